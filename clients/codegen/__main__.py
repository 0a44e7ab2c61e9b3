"""Writes the part of each client that follows from service/openapi.json: types, options, queries and orders."""

import argparse
import json
import sys
from pathlib import Path

import java_client
import lua_client
import python_client
import typescript_client
from document import Api

CLIENTS = Path(__file__).resolve().parent.parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 clients/codegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    check = parser.parse_args().check

    document = json.loads((CLIENTS.parent / "service/openapi.json").read_text(encoding="utf-8"))
    by_hand = json.loads((CLIENTS / "routes.json").read_text(encoding="utf-8"))
    api = Api(document, set(by_hand))
    outdated = []
    for client in (typescript_client, java_client, lua_client, python_client):
        for name, text in client.files(api).items():
            file = CLIENTS / name
            if file.exists() and file.read_text(encoding="utf-8") == text:
                continue
            outdated.append(name)
            if not check:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, encoding="utf-8", newline="\n")
    for name in outdated:
        print(f"clients/{name} is behind service/openapi.json" if check else f"wrote clients/{name}")
    if check and outdated:
        print("Run: python3 clients/codegen")
        return 1
    return 0


sys.exit(main())

"""Names, comments and literals, laid out within the line width."""

import json
import re
import textwrap
from dataclasses import dataclass

WIDTH = 120
NOTICE = "Generated from service/openapi.json by `python3 clients/codegen`. Do not edit."


def capitalised(name: str) -> str:
    return name[0].upper() + name[1:]


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda upper: "_" + upper[0].lower(), name)


def wrapped(text: str, prefix: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=prefix, subsequent_indent=prefix, break_on_hyphens=False)


def block_comment(text: str, indent: str) -> list[str]:
    text = text.replace("*/", "* /")
    if len(f"{indent}/** {text} */") <= WIDTH:
        return [f"{indent}/** {text} */"] if text else []
    return [f"{indent}/**", *wrapped(text, f"{indent} * "), f"{indent} */"]


def listed(opening: str, items: list[str], closing: str, step: str) -> list[str]:
    """One line if it fits, or else an item a line, `step` further in than the opening."""
    line = opening + ", ".join(items) + closing
    if len(line) <= WIDTH or not items:
        return [line]
    indent = opening[: len(opening) - len(opening.lstrip())]
    return [opening, *(f"{indent}{step}{item}," for item in items[:-1]), indent + step + items[-1], indent + closing]


def source(lines: list[str]) -> str:
    return "\n".join(lines).rstrip() + "\n"


@dataclass(frozen=True)
class Syntax:
    """How a language writes lists and tables."""

    step: str
    list_brackets: str
    name_key: str
    string_key: str
    padding: str

    def literal(self, value: object, indent: str = "", taken: int = 0) -> str:
        if isinstance(value, dict):
            brackets, padding = "{}", self.padding if value else ""
            keys = [(self.name_key if key.isidentifier() else self.string_key).format(key) for key in value]
            values = list(value.values())
        elif isinstance(value, list):
            brackets, padding = self.list_brackets, ""
            keys, values = [""] * len(value), value
        else:
            return json.dumps(value)
        inner = indent + self.step
        items = [key + self.literal(item, inner, len(key)) for key, item in zip(keys, values, strict=True)]
        line = brackets[0] + padding + ", ".join(items) + padding + brackets[1]
        if "\n" not in line and len(indent.expandtabs(4)) + taken + len(line) < WIDTH:
            return line
        return "\n".join([brackets[0], *(f"{inner}{item}," for item in items), indent + brackets[1]])

"""Types a page's blocks into one shell, as a reader would, in a scratch folder and on free loopback ports.

The shell starts with a server of `demo`. A `voxnav serve` in the foreground takes that server's place and returns once
it listens, as if it had a terminal of its own.
"""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from pages import ROOT, Block, Fault
from sample_save import write_save

PORTS = ("7450", "7451", "7452", "7453", "6379")
TIMEOUT_SECONDS = 120

PRELUDE = r"""
set -euo pipefail
server=
stop_server() {
    [ -z "$server" ] || { kill "$server"; wait "$server"; }
    server=
}
voxnav() {
    if [ "$1" != serve ] || [ "$BASH_SUBSHELL" != 0 ] || [[ " $* " = *" --help "* ]]; then
        "$BINARY" "$@"
        return
    fi
    stop_server
    : >.listening
    "$BINARY" "$@" >.listening 2>.server-log &
    server=$!
    until [ -s .listening ]; do
        kill -0 "$server" 2>/dev/null || { cat .server-log >&2; return 1; }
        sleep 0.02
    done
}
# The binary under test stands in for the one that cargo would build.
cargo() {
    [ "${*:1:5}" = "run --release -p voxnav --" ] || { echo "only voxnav is run through cargo here" >&2; return 1; }
    voxnav "${@:6}"
}
# Debian keeps it off a user's path.
haproxy() {
    "$(PATH=$PATH:/usr/sbin type -P haproxy)" "$@"
}
python() {
    "$PYTHON" "$@"
}
curl() {
    command curl --disable --silent --show-error --fail-with-body --noproxy '*' "$@"
}
"""


def free_ports() -> dict[str, str]:
    """A free port for each one that the manual names."""
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in PORTS]
        return {port: str(listener.getsockname()[1]) for port, listener in zip(PORTS, listeners, strict=True)}


def environment(binary: Path, ports: dict[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("VOXNAV_")}
    return inherited | {
        "BINARY": str(binary),
        "PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT / "clients/python"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "no_proxy": "*",
        "VOXNAV_LISTEN": f"127.0.0.1:{ports['7450']}",
        # A development build on a busy machine must not fail by being slow.
        "VOXNAV_QUERY_TIMEOUT": "2m",
        # For deploy/haproxy.cfg.
        "BIND": f"127.0.0.1:{ports['7450']}",
        **{f"REPLICA{number}": f"127.0.0.1:{ports[f'745{number}']}" for number in (1, 2, 3)},
    }


def as_shell(block: Block, ports: dict[str, str]) -> str:
    # The clients' default addresses would reach whatever else runs on this machine.
    if re.search(r"World\((?![^)]*:7450)|redis://(?!\S*:6379)|redis-server(?!.* --port 6379)", block.text):
        raise Fault(f"{block.place}: spell the port out, so that a free one can take its place")
    text = re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: ports[port[0]], block.text)
    if block.mark == "file":
        return f"printf %s {shlex.quote(text)} >{shlex.quote(block.value)}"
    if block.mark == "fails":
        return f"if {{\n{text}}}; then echo 'it should have failed' >&2; exit 1; fi"
    if block.language == "python":
        return f"python -c {shlex.quote(text)}"
    # HAProxy takes the server's port.
    return f"stop_server\n{text}" if "haproxy " in text else text


def run_blocks(blocks: list[Block], binary: Path, folder: Path) -> dict[Block, str]:
    """Gives what each block printed, or raises for the first that fails."""
    write_save(folder / "saves/Home")
    (folder / "deploy").symlink_to(ROOT / "deploy")
    ports = free_ports()
    steps = [f"{{\n{as_shell(block, ports)}\n}} >.out-{index} 2>.errors" for index, block in enumerate(blocks)]
    script = "\n".join([PRELUDE, "voxnav serve 2>.errors", *steps])
    shell = subprocess.Popen(
        ["bash", "-c", script], cwd=folder, env=environment(binary, ports), stdin=subprocess.DEVNULL, process_group=0
    )
    try:
        failure = f"exit status {status}" if (status := shell.wait(TIMEOUT_SECONDS)) else None
    except subprocess.TimeoutExpired:
        failure = f"still running after {TIMEOUT_SECONDS} s"
    finally:
        # The group holds the shell and the servers that it left running.
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    outputs = {block: folder / f".out-{index}" for index, block in enumerate(blocks)}
    printed = {block: file.read_text(errors="replace") for block, file in outputs.items() if file.exists()}
    if failure:
        last = list(printed)[-1] if printed else blocks[0]
        errors = (folder / ".errors").read_text(errors="replace")
        raise Fault(f"{last.place}: {failure}\n{printed.get(last, '')[-2000:]}\n{errors[-2000:]}")
    return printed

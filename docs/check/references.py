"""Checks what the pages refer to without running it: links, flags, and the commands that cannot run here."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pages import ROOT, Block, Fault, Page, read_page

FLAG = r"--[a-z][a-z-]*"


def git(*arguments: str) -> list[str]:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True, text=True).stdout.splitlines()


def broken_links() -> Iterator[str]:
    """Looks at every Markdown file, and at each mention of a page in any other file."""
    for name in git("ls-files", "*.md"):
        page = read_page(name)
        for link in re.finditer(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.prose):
            path, anchor = link.groups()
            target = (ROOT / name).parent / path if path else ROOT / name
            if not target.exists():
                yield f"{page.place(link.start())}: {path} does not exist"
            elif anchor and anchor not in read_page(str(target)).anchors():
                yield f"{page.place(link.start())}: {target.name} has no heading #{anchor}"
    for mention in git("grep", "-noE", r"docs/[a-z]+\.md", "--", ":!*.md"):
        place, path = mention.rsplit(":", 1)
        if not (ROOT / path).exists():
            yield f"{place}: {path} does not exist"


def unlisted_pages(pages: list[Page]) -> Iterator[str]:
    contents = read_page("docs/README.md").prose
    for page in pages:
        name = Path(page.name).name
        if name != "README.md" and f"]({name}" not in contents:
            yield f"docs/README.md: {name} is not in the contents"


def help_text(binary: Path) -> str:
    """The help of a program and of all its commands."""

    def ask(*command: str) -> str:
        # Standard error stays ours, so that a command that fails says why.
        return subprocess.run([binary, *command, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout

    overview = ask()
    commands = re.findall(r"^  (?!help)([a-z]+) ", overview, re.MULTILINE)
    return overview + "".join(ask(command) for command in commands)


def known_names(binary: Path) -> set[str]:
    """The flags and variables of `voxnav`, and of the `voxnav-bench` beside it."""
    return set(re.findall(rf"{FLAG}|VOXNAV_\w+", help_text(binary) + help_text(binary.with_name("voxnav-bench"))))


def unknown_flags(page: Page, known: set[str]) -> Iterator[str]:
    """Looks at the code spans that start with a flag, a variable or one of our programs."""
    for span in re.finditer(r"`((?:--|VOXNAV_|voxnav)[^`]*)`", page.prose):
        for name in set(re.findall(rf"{FLAG}|VOXNAV_\w+", span[1])) - known:
            yield f"{page.place(span.start())}: no --help has {name}"


def commands(block: Block) -> list[list[str]]:
    return [shlex.split(line, comments=True) for line in block.text.replace("\\\n", " ").splitlines()]


def check_run_by(block: Block, script: str) -> None:
    """The script must have each word of the block. A word in capitals stands for any."""
    if not (ROOT / script).is_file():
        raise Fault(f"{block.place}: {script} does not exist")
    source = (ROOT / script).read_text(encoding="utf-8")
    for command in commands(block):
        for word in command:
            if not word.isupper() and word not in source:
                raise Fault(f"{block.place}: {script} does not have {word!r}")


def check_without_running(block: Block, known: set[str]) -> None:
    """The shell must parse the block, and the deployment files, flags and variables that it names must exist."""
    parsed = subprocess.run(["bash", "-n"], input=block.text, check=False, capture_output=True, text=True)
    if parsed.returncode:
        raise Fault(f"{block.place}: {parsed.stderr}")
    names = re.findall(r"VOXNAV_\w+", block.text)
    for command in filter(None, commands(block)):
        if Path(command[0]).name.startswith("voxnav"):
            names += [word for word in command if re.fullmatch(FLAG, word)]
        for word in command:
            if word.startswith("deploy") and not (ROOT / word).exists():
                raise Fault(f"{block.place}: {word} does not exist")
    if unknown := set(names) - known:
        raise Fault(f"{block.place}: no --help has {sorted(unknown)}")

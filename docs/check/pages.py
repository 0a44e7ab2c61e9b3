"""Reads a Markdown page: its fenced blocks, its headings' anchors and its links."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Fault(Exception):
    """Something in the manual that is wrong. The message starts with its place."""


@dataclass(frozen=True)
class Block:
    """A fenced block. Its opening fence reads `language`, `language mark` or `language mark=value`."""

    place: str
    language: str
    mark: str
    value: str
    text: str


@dataclass(frozen=True)
class Page:
    name: str
    """Its path from the root of the repository."""
    blocks: list[Block]
    prose: str
    """The text with each block's lines left empty, so that line numbers hold."""

    def place(self, offset: int) -> str:
        line = self.prose.count("\n", 0, offset) + 1
        return f"{self.name}:{line}"

    def anchors(self) -> set[str]:
        headings = re.findall(r"^#+ +(.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def read_page(name: str) -> Page:
    lines = enumerate((ROOT / name).read_text(encoding="utf-8").splitlines(), 1)
    blocks: list[Block] = []
    prose: list[str] = []
    for number, line in lines:
        opening = re.fullmatch(r" *(```+|~~~+)(\S*) *([^=]*)=?(.*)", line)
        if not opening:
            prose.append(line)
            continue
        fence, language, mark, value = opening.groups()
        body: list[str] = []
        for _, inner in lines:
            if inner.strip() == fence:
                break
            body.append(inner + "\n")
        else:
            raise Fault(f"{name}:{number}: the block is never closed")
        blocks.append(Block(f"{name}:{number}", language, mark, value, "".join(body)))
        prose += [""] * (len(body) + 2)
    return Page(name, blocks, "\n".join(prose))

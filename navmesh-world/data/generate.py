#!/usr/bin/env python3
"""Prints blocks.txt from the npm package minecraft-data.

    npm pack minecraft-data@3.119.0 && tar xf minecraft-data-3.119.0.tgz
    ./generate.py package/minecraft-data/data/pc/26.1 > blocks.txt
"""

import itertools
import json
import sys
from pathlib import Path

UNIT = 160
HEADER = """\
# Block states and collision shapes of Minecraft Java {version}. Made by generate.py: do not edit.
# Source: PrismarineJS/minecraft-data (https://github.com/PrismarineJS/minecraft-data), MIT licence.
# Lines of one kind are numbered from 0, and later lines refer to them by number.
#   s BOX...                    a shape; a box is x0,y0,z0,x1,y1,z1 in 1/160 block
#   p NAME VALUE...             a property
#   l SHAPE[*COUNT]...          the shapes of a block's states, repeated to cover them all
#   b NAME DEFAULT LIST PROP... a block; its states count up with the last property fastest"""


class Lines:
    """Distinct lines of one kind, in order of first use."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.numbers: dict[str, int] = {}

    def number(self, words: list[str]) -> int:
        return self.numbers.setdefault(" ".join([self.kind, *words]), len(self.numbers))


def box_word(box: list[float]) -> str:
    scaled = [side * UNIT for side in box]
    if any(abs(side - round(side)) > 1e-4 for side in scaled):
        raise ValueError(f"{box} is not in whole 1/{UNIT} blocks")
    return ",".join(str(round(side)) for side in scaled)


def run_words(shapes: list[int]) -> list[str]:
    period = next(n for n in range(1, len(shapes) + 1) if shapes == shapes[:n] * (len(shapes) // n))
    runs = [(shape, len(list(run))) for shape, run in itertools.groupby(shapes[:period])]
    return [f"{shape}*{count}" if count > 1 else str(shape) for shape, count in runs]


def main(folder: Path) -> None:
    collisions = json.loads((folder / "blockCollisionShapes.json").read_text())
    shapes, properties, lists, blocks = Lines("s"), Lines("p"), Lines("l"), Lines("b")
    for block in json.loads((folder / "blocks.json").read_text()):
        ids = collisions["blocks"][block["name"]]
        numbers = [
            shapes.number([box_word(box) for box in collisions["shapes"][str(shape)]])
            for shape in (ids if isinstance(ids, list) else [ids])
        ]
        own = [
            properties.number([state["name"], *state.get("values", ["true", "false"])])
            for state in block["states"]
        ]
        default = block["defaultState"] - block["minStateId"]
        blocks.number([block["name"], str(default), str(lists.number(run_words(numbers))), *map(str, own)])
    print(HEADER.format(version=folder.name))
    for lines in (shapes, properties, lists, blocks):
        print("\n".join(lines.numbers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

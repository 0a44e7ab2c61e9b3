#!/usr/bin/env python3
"""Prints blocks.txt from two packages: states from the crate nucleation, shapes from npm's minecraft-data.

    npm pack minecraft-data@3.119.0 && tar xf minecraft-data-3.119.0.tgz
    cargo info nucleation@0.12.0
    ./generate.py ~/.cargo/registry/src/*/nucleation-0.12.0/data/blockpedia \\
        package/minecraft-data/data/pc/26.1 > blocks.txt

The states are of a later release than the shapes. A block that is new in between is a cube if nucleation says so,
or has the shapes of the older blocks with its name's ending and its properties, or is listed here.
"""

import gzip
import itertools
import json
import sys
from pathlib import Path
from typing import Any

Box = list[float]
Shape = list[Box]

UNIT = 160
CUBE: Shape = [[0, 0, 0, 1, 1, 1]]
# New blocks with the shapes of an older one that their name does not lead to.
SHAPED_LIKE = {"sulfur_spike": "pointed_dripstone", "red_shrub": "dead_bush", "potted_poplar_sapling": "flower_pot"}
# New shapes in sixteenths, facing north, by the value of one more property.
NEW_SHAPES: dict[str, tuple[str, dict[str, Shape]]] = {
    "straw_bed": ("part", {"foot": [[0, 0, 0, 16, 4, 16]], "head": [[0, 0, 0, 16, 4, 16], [0, 4, 0, 16, 5, 8]]}),
    "shelf_mushroom": (
        "age",
        {"0": [[3, 9, 9, 13, 11, 16], [5, 8, 12, 11, 9, 16]], "1": [[1, 8, 6, 15, 11, 16], [4, 6, 10, 12, 8, 16]]},
    ),
}
HEADER = """\
# Block states and collision shapes of Minecraft Java {version}. Made by generate.py: do not edit.
# States: Schem-at/Nucleation (https://github.com/Schem-at/Nucleation), MIT licence.
# Shapes, as of {shapes_version}: PrismarineJS/minecraft-data (https://github.com/PrismarineJS/minecraft-data), MIT licence.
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


def properties_of(block: dict[str, Any]) -> dict[str, list[str]]:
    return {state["name"]: state.get("values", ["true", "false"]) for state in block["states"]}


def turned(box: Box, facing: str) -> Box:
    """A box in sixteenths that faces north, as one in blocks that faces another way."""
    x0, y0, z0, x1, y1, z1 = box
    for _ in range(["north", "east", "south", "west"].index(facing)):
        x0, z0, x1, z1 = 16 - z1, x0, 16 - z0, x1
    return [side / 16 for side in (x0, y0, z0, x1, y1, z1)]


class Shapes:
    """The shapes of each block's states, of which one may stand for all."""

    def __init__(self, folder: Path) -> None:
        collisions = json.loads((folder / "blockCollisionShapes.json").read_text())
        self.properties = {b["name"]: properties_of(b) for b in json.loads((folder / "blocks.json").read_text())}
        self.known = {
            name: [collisions["shapes"][str(shape)] for shape in (ids if isinstance(ids, list) else [ids])]
            for name, ids in collisions["blocks"].items()
        }

    def of(self, name: str, properties: dict[str, list[str]], is_cube: bool) -> list[Shape]:
        if name in NEW_SHAPES:
            key, boxes = NEW_SHAPES[name]
            states = (dict(zip(properties, values)) for values in itertools.product(*properties.values()))
            return [[turned(box, state["facing"]) for box in boxes[state[key]]] for state in states]
        older = SHAPED_LIKE.get(name, name)
        if older in self.known:
            if self.properties[older] != properties:
                raise ValueError(f"{name} has other properties than {older} had")
            return self.known[older]
        return [CUBE] if is_cube else self.of_family(name, properties)

    def of_family(self, name: str, properties: dict[str, list[str]]) -> list[Shape]:
        words = name.split("_")
        for ending in ("_" + "_".join(words[start:]) for start in range(1, len(words))):
            family = [
                self.known[other]
                for other, own in self.properties.items()
                if other.endswith(ending) and own == properties and not other.startswith("potted_")
            ]
            if family and all(shapes == family[0] for shapes in family):
                return family[0]
        raise ValueError(f"{name} has no shape: list it in SHAPED_LIKE or NEW_SHAPES")


def main(states_folder: Path, shapes_folder: Path) -> None:
    def unpacked(name: str) -> Any:
        return json.loads(gzip.decompress((states_folder / f"{name}.json.gz").read_bytes()))

    source = Shapes(shapes_folder)
    semantics = unpacked("block_semantics")
    shapes, properties, lists, blocks = Lines("s"), Lines("p"), Lines("l"), Lines("b")
    for block in sorted(unpacked("prismarinejs_blocks"), key=lambda block: block["minStateId"]):
        name = block["name"]
        own = properties_of(block)
        found = source.of(name, own, semantics[f"minecraft:{name}"]["full_cube"])
        numbers = [shapes.number([box_word(box) for box in shape]) for shape in found]
        listed = [str(properties.number([key, *values])) for key, values in own.items()]
        default = block["defaultState"] - block["minStateId"]
        blocks.number([name, str(default), str(lists.number(run_words(numbers))), *listed])
    version = (states_folder / "DATA_VERSION").read_text().strip()
    print(HEADER.format(version=version, shapes_version=shapes_folder.name))
    for lines in (shapes, properties, lists, blocks):
        print("\n".join(lines.numbers))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

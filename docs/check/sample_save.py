"""Writes the Minecraft save that the manual's commands know as `saves/Home`.

It is flat land, 64 blocks square round the origin, with its surface at y = 64. Four houses have a door and a bed each,
and across the street from each stands a composter.
"""

import struct
import zlib
from collections import defaultdict
from itertools import product
from pathlib import Path

Nbt = int | str | list["Nbt"] | dict[str, "Nbt"] | bytes
"""An NBT tag. `bytes` holds an array of longs."""
Cell = tuple[int, int, int]

DATA_VERSION = 3700  # Minecraft 1.20.4
SECTOR = 4096
CHUNKS = range(-2, 2)


def village() -> dict[Cell, str]:
    blocks = {(x, 63, z): "grass_block" for x, z in product(range(-32, 32), repeat=2)}
    for west in (-24, -12, 4, 16):
        for x, y, z in product(range(west, west + 7), range(64, 68), range(-16, -9)):
            if x in (west, west + 6) or z in (-16, -10) or y == 67:
                blocks[x, y, z] = "oak_planks"
        blocks[west + 3, 64, -10] = "oak_door[facing=north,half=lower]"
        blocks[west + 3, 65, -10] = "oak_door[facing=north,half=upper]"
        blocks[west + 1, 64, -15] = "red_bed[facing=north,part=head]"
        blocks[west + 1, 64, -14] = "red_bed[facing=north,part=foot]"
        blocks[west + 3, 64, 12] = "composter"
    return blocks


def tag_id(value: Nbt) -> bytes:
    return bytes([{int: 3, str: 8, list: 9, dict: 10, bytes: 12}[type(value)]])


def payload(value: Nbt) -> bytes:
    if isinstance(value, int):
        return struct.pack(">i", value)
    if isinstance(value, str):
        return struct.pack(">H", len(value)) + value.encode("ascii")
    if isinstance(value, bytes):
        return payload(len(value) // 8) + value
    if isinstance(value, list):
        return tag_id(value[0]) + payload(len(value)) + b"".join(map(payload, value))
    return b"".join(tag_id(field) + payload(name) + payload(field) for name, field in value.items()) + b"\0"


def palette_entry(state: str) -> Nbt:
    name, _, properties = state.rstrip("]").partition("[")
    pairs = (pair.split("=") for pair in properties.split(",") if pair)
    return {"Name": f"minecraft:{name}", "Properties": {key: value for key, value in pairs}}


def section(blocks: dict[Cell, str], cx: int, sy: int, cz: int) -> Nbt:
    states = [blocks.get((cx * 16 + x, sy * 16 + y, cz * 16 + z), "air") for y, z, x in product(range(16), repeat=3)]
    palette = sorted(set(states))
    indices = [palette.index(state) for state in states]
    # Four bits to an index, the first in the lowest.
    longs = [sum(index << 4 * at for at, index in enumerate(indices[row : row + 16])) for row in range(0, 4096, 16)]
    block_states: dict[str, Nbt] = {"palette": [palette_entry(state) for state in palette]}
    if len(palette) > 1:
        block_states["data"] = struct.pack(">256Q", *longs)
    return {"Y": sy, "block_states": block_states}


def write_save(folder: Path) -> None:
    blocks = village()
    regions: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(2 * SECTOR))
    for cx, cz in product(CHUNKS, repeat=2):
        sections = [section(blocks, cx, sy, cz) for sy in (3, 4)]
        chunk: Nbt = {"DataVersion": DATA_VERSION, "xPos": cx, "zPos": cz, "Status": "full", "sections": sections}
        packed = zlib.compress(tag_id(chunk) + payload("") + payload(chunk))
        region = regions[f"r.{cx >> 5}.{cz >> 5}.mca"]
        struct.pack_into(">I", region, 4 * (cx % 32 + cz % 32 * 32), len(region) // SECTOR << 8 | 1)
        region += (struct.pack(">IB", len(packed) + 1, 2) + packed).ljust(SECTOR, b"\0")
    (folder / "region").mkdir(parents=True)
    for name, region in regions.items():
        (folder / "region" / name).write_bytes(region)

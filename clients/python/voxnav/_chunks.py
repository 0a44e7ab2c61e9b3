"""Chunks: packing them from NumPy arrays, and choosing those that a request will need."""

import base64
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .types import Position, Section

Place = tuple[int, int]
"""A chunk's x and z."""
Palette = Sequence[str] | Mapping[int, str]
ChunkSource = Callable[[int, int], Sequence[Section] | None]
"""Gives the chunk at x and z as it is at this moment, or None if the game does not have it."""

# A section with more runs than this is shorter as a list of indices.
MOST_RUNS = 2048
# Chunks are sent this far round each place, and at most FURTHEST from a request's first place.
NEAR = 16
FURTHEST = 256
WORLD_EDGE = 3e7


def _indexed(blocks: ArrayLike, palette: Palette | None) -> tuple[NDArray[np.intp], list[str]]:
    """The blocks as indices into a list of states, whose first is air."""
    array = np.asarray(blocks)
    if array.ndim != 3:
        raise ValueError(f"blocks has the shape {array.shape}, but must have three axes: x, y and z")
    values, indices = np.unique(array, return_inverse=True)
    if palette is None and array.dtype.kind == "b":
        palette = ["air", "stone"]
    states = ["air"]
    for value in values.tolist():
        if isinstance(value, str):
            states.append(value)
        elif palette is None:
            raise ValueError(f"blocks holds {value!r}, so it needs a palette that names each number")
        elif value in (palette if isinstance(palette, Mapping) else range(len(palette))):
            states.append(palette[int(value)])
        else:
            raise ValueError(f"blocks holds {value!r}, which the palette does not name")
    return indices.reshape(array.shape) + 1, states


def _pack(indices: NDArray[np.intp], states: list[str], bottom: int) -> list[Section]:
    """`indices` is 16 by any height by 16."""
    below = bottom % 16
    padded = np.pad(indices, ((0, 0), (below, -(below + indices.shape[1]) % 16), (0, 0)))
    packed: list[Section] = []
    for level, cells in enumerate(padded.transpose(1, 2, 0).reshape(-1, 4096)):
        used, local = np.unique(cells, return_inverse=True)
        section: Section = {"y": bottom // 16 + level, "palette": [states[index] for index in used]}
        starts = np.flatnonzero(np.diff(local, prepend=-1))
        if len(starts) > MOST_RUNS:
            section["data"] = base64.b64encode(local.astype("<u2").tobytes()).decode()
        else:
            section["runs"] = np.column_stack([np.diff(starts, append=4096), local[starts]]).ravel().tolist()
        if set(section["palette"]) != {"air"}:
            packed.append(section)
    return packed


def sections(blocks: ArrayLike, palette: Palette | None = None, bottom: int = 0) -> list[Section]:
    """Packs one chunk from `blocks[x, y, z]`, which is 16 by any height by 16 and starts at the height `bottom`.

    It holds block states, or numbers that `palette` names, or booleans for stone and air.
    """
    indices, states = _indexed(blocks, palette)
    if (indices.shape[0], indices.shape[2]) != (16, 16):
        raise ValueError(f"blocks has the shape {indices.shape}, but a chunk is 16 by any height by 16")
    return _pack(indices, states, bottom)


def chunks_of(blocks: ArrayLike, palette: Palette | None, origin: Position) -> dict[Place, list[Section]]:
    """Cuts an array of any size into chunks. What it leaves of them is air."""
    if len(origin) != 3 or any(value != int(value) for value in origin):
        raise ValueError(f"origin is {origin!r}, but must be three whole numbers")
    x, y, z = map(int, origin)
    indices, states = _indexed(blocks, palette)
    width, _, depth = indices.shape
    padded = np.pad(indices, ((x % 16, -(x + width) % 16), (0, 0), (z % 16, -(z + depth) % 16)))
    return {
        (x // 16 + left // 16, z // 16 + near // 16): _pack(padded[left : left + 16, :, near : near + 16], states, y)
        for left in range(0, padded.shape[0], 16)
        for near in range(0, padded.shape[2], 16)
    }


def _is_position(value: Any) -> bool:
    """Anything else is left for the server to refuse."""
    is_triple = isinstance(value, list) and len(value) == 3
    return is_triple and all(isinstance(part, int | float) and abs(part) <= WORLD_EDGE for part in value)


def _around(x: float, z: float, reach_x: float, reach_z: float) -> Iterator[Place]:
    def span(centre: float, reach: float) -> range:
        return range(int((centre - min(reach, FURTHEST)) // 16), int((centre + min(reach, FURTHEST)) // 16) + 1)

    return ((chunk_x, chunk_z) for chunk_x in span(x, reach_x) for chunk_z in span(z, reach_z))


def foreseen(request: Mapping[str, Any]) -> Iterator[Place]:
    """The chunks under a request's box; or those round its first place, and on the lines to its others."""
    low: Any = request.get("min")
    high: Any = request.get("max")
    if _is_position(low) and _is_position(high):
        half_x, half_z = (high[0] - low[0]) / 2, (high[2] - low[2]) / 2
        yield from _around(low[0] + half_x, low[2] + half_z, abs(half_x), abs(half_z))
    start: Any = request.get("from") or request.get("position") or request.get("near")
    if not _is_position(start):
        return
    radius = request.get("radius")
    reach = max(NEAR, radius) if isinstance(radius, int | float) else NEAR
    yield from _around(start[0], start[2], reach, reach)
    ends: list[Any] = [request.get(name) for name in ("to", "threat", "toward")]
    for end in filter(_is_position, ends + (ends[0] if isinstance(ends[0], list) else [])):
        dx, dz = end[0] - start[0], end[2] - start[2]
        length = math.hypot(dx, dz)
        for step in range(1, math.ceil(min(length, FURTHEST) / NEAR) + 1):
            share = min(1, step * NEAR / length)
            yield from _around(start[0] + dx * share, start[2] + dz * share, NEAR, NEAR)

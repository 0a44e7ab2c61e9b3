"""Arrays arrive block for block."""

from typing import Any

import numpy as np
import pytest

import voxnav

STATES = ["air", "stone", "dirt", "glass"]


@pytest.mark.parametrize("origin", [(0, 0, 0), (-21, -7, 13)])
@pytest.mark.parametrize("filled", [0.02, 0.9], ids=["as runs", "as indices"])
def test_an_array_of_any_size_arrives_at_its_origin(
    url: str, name: str, origin: tuple[int, ...], filled: float
) -> None:
    random = np.random.default_rng(1)
    blocks = random.integers(1, 4, (35, 33, 21)) * (random.random((35, 33, 21)) < filled)
    with voxnav.World(name, url) as world:
        world.set_chunks(blocks, STATES, origin)
        found = world.blocks(np.subtract(origin, 2).tolist(), np.add(origin, 36).tolist())["blocks"]
    expected = {tuple((at + origin).tolist()): f"minecraft:{STATES[blocks[*at]]}" for at in np.argwhere(blocks)}
    assert {tuple(block["at"]): block["block"] for block in found} == expected


def test_states_booleans_and_a_sparse_palette_pack_alike() -> None:
    solid = np.zeros((16, 20, 16), dtype=bool)
    solid[3, 1, 2] = True

    def cells(sections: list[voxnav.types.Section]) -> list[tuple[int, list[str]]]:
        return [
            (each["y"], np.repeat(np.take(each["palette"], each["runs"][1::2]), each["runs"][::2]).tolist())
            for each in sections
        ]

    expected = [(-4, ["stone" if index == 256 + 2 * 16 + 3 else "air" for index in range(4096)])]
    assert cells(voxnav.sections(solid, bottom=-64)) == expected
    assert cells(voxnav.sections(np.where(solid, "stone", "air"), bottom=-64)) == expected
    assert cells(voxnav.sections(solid * 70.0, {0: "air", 70: "stone"}, -64)) == expected


@pytest.mark.parametrize(
    ("blocks", "palette", "message"),
    [
        (np.zeros((16, 16)), ["air"], "three axes"),
        (np.zeros((8, 16, 16)), ["air"], "16 by any height"),
        (np.ones((16, 1, 16), dtype=int), None, "needs a palette"),
        (np.full((16, 1, 16), -1), ["air", "stone"], "-1, which the palette does not name"),
        (np.full((16, 1, 16), 0.5), ["air", "stone"], "0.5, which the palette does not name"),
    ],
)
def test_a_bad_array_is_refused(blocks: Any, palette: list[str] | None, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        voxnav.sections(blocks, palette)

"""The real binary, named by VOXNAV, on a loopback port of its own; and a small game."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.typing import NDArray

import voxnav

WEST = [2.5, 1, 8.5]
EAST = [45.5, 1, 8.5]
PALETTE = ["air", "stone", "chest"]


@contextmanager
def serve(*flags: str, url: str = "http://127.0.0.1:0") -> Iterator[str]:
    command = [os.environ["VOXNAV"], "serve", "--listen", url.removeprefix("http://"), "--log-level", "error", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield process.stdout.readline().strip().removeprefix("listening on ")
        finally:
            process.kill()


def floor() -> NDArray[np.int64]:
    """Three chunks in a row."""
    blocks = np.zeros((48, 6, 16), dtype=np.int64)
    blocks[:, 0, :] = 1
    return blocks


@pytest.fixture(scope="session")
def url() -> Iterator[str]:
    with serve() as address:
        yield address


@pytest.fixture
def name(request: pytest.FixtureRequest) -> str:
    return str(request.node.name)


@pytest.fixture
def world(url: str, name: str) -> Iterator[voxnav.World]:
    with voxnav.World(name, url) as opened:
        opened.set_chunks(floor(), PALETTE)
        yield opened


@pytest.fixture
def blocks() -> NDArray[np.int64]:
    return floor()


@pytest.fixture
def sourced(url: str, name: str, blocks: NDArray[np.int64]) -> Iterator[voxnav.World]:
    """A world that reads `blocks` when it needs them."""

    def source(x: int, z: int) -> list[voxnav.types.Section] | None:
        return voxnav.sections(blocks[x * 16 : x * 16 + 16], PALETTE) if z == 0 and 0 <= x < 3 else None

    with voxnav.World(name, url, chunks=source) as opened:
        yield opened

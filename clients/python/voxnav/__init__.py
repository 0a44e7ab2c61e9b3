"""A client for the voxnav pathfinding service. Start at `World`, or `AsyncWorld`; `voxnav.types` has the JSON."""

from ._agents import Agent, Tick, TickError
from ._chunks import ChunkSource, sections
from ._io import VoxnavError
from ._path import AsyncPath, Path
from ._world import AsyncWorld, World
from .types import AgentBody, Options, Position

__all__ = [
    "Agent",
    "AgentBody",
    "AsyncPath",
    "AsyncWorld",
    "ChunkSource",
    "Options",
    "Path",
    "Position",
    "Tick",
    "TickError",
    "VoxnavError",
    "World",
    "sections",
]

"""One world on a voxnav server."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import types as api
from ._agents import Agent, Crowd, Tick
from ._chunks import ChunkSource, Palette, chunks_of
from ._io import DEFAULT_URL, TIMEOUT_SECONDS, AsyncDriver, Awaiting, Blocking, Driver, Fields, Request, Steps, io
from ._methods import Calls
from ._path import AsyncPath, Path
from ._session import Session, escaped, request_body


class Content(TypedDict, total=False):
    """With any of these, or by `set_chunks`, the client creates the world. Otherwise the server must have it."""

    chunks: ChunkSource
    """Asked for the chunks that searches and agents need."""
    blocks: Mapping[str, api.BlockDefinition]
    """The game's own blocks, by name."""
    missing_chunks: api.MissingChunks
    """What a chunk that was never sent is taken for."""


class BaseWorld(Calls):
    """What `World` and `AsyncWorld` share."""

    def __init__(self, name: str, content: Content) -> None:
        if unknown := content.keys() - Content.__annotations__.keys():
            raise TypeError(f"unknown settings {sorted(unknown)}; known are {sorted(Content.__annotations__)}")
        settings = request_body({"blocks": content.get("blocks"), "missingChunks": content.get("missing_chunks")})
        self._session = Session(name, settings if content else None, content.get("chunks"))
        self._crowd = Crowd(self._session)

    def set_agent(self, agent_id: str, body: api.AgentBody) -> Agent:
        """Adds an agent at the next tick, or gives one a new place and body."""
        return self._crowd.set(agent_id, body)

    @io
    def tick(self, ticks: int = 1, *, changed_only: bool = False) -> Steps[Tick]:
        """Delivers what the agents have been told, and moves them all by `ticks` of 50 ms.

        With `changed_only`, the answer leaves out the agents that read as they did before.
        """
        return self._crowd.tick(ticks, changed_only)

    @io
    def set_chunks(
        self, blocks: ArrayLike, palette: Palette | None = None, origin: api.Position = (0, 0, 0)
    ) -> Steps[None]:
        """Replaces the chunks under `blocks[x, y, z]`, whose first block is at `origin`. The rest of them becomes air.

        It holds block states, or numbers that `palette` names, or booleans for stone and air. The world is created
        if the server lacks it.
        """
        return self._session.put_chunks(chunks_of(blocks, palette, origin))

    @io
    def update_chunk(self, x: int, z: int) -> Steps[None]:
        """Reads the chunk from `chunks` again and sends it; or removes it, if the game does not have it."""
        if self._session.source is None:
            raise TypeError("update_chunk needs the `chunks` setting")
        return self._session.update_chunk((int(x), int(z)))

    @io
    def set_block(self, position: api.Position, block: str) -> Steps[None]:
        """Sets the block that holds `position`. `edit` sets many in one call."""
        yield from self._call("POST", "/edits", {"edits": [{"at": [value // 1 for value in position], "block": block}]})

    @io
    def set_part(self, part_id: str, part: api.Part | None) -> Steps[None]:
        """Adds or moves a part; None removes it."""
        return self._session.set_item("parts", part_id, part)

    @io
    def set_link(self, link_id: str, link: api.Link | None) -> Steps[None]:
        """Adds or moves a link; None removes it."""
        return self._session.set_item("links", link_id, link)

    @io
    def set_model(self, model_id: str, model: api.Model | None) -> Steps[None]:
        """Sets the modifier of every part that names the model; None removes it."""
        return self._session.set_item("models", model_id, model)

    @io
    def events(self, wait: float = 0) -> Steps[Sequence[api.Event]]:
        """What has happened to kept paths since the last call. It waits up to `wait` seconds (60 at most) for one."""
        yield from self._session.open()
        route = f"/events?after={self._session.last_event}&wait={round(wait * 1000)}"
        answer: api.EventList = yield from self._session.call("GET", route, lambda: None, wait)
        self._session.last_event = answer["last"]
        return answer["events"]

    @io
    def repro(
        self,
        start: api.Position,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        within: float | None = None,
        in_sight: bool | None = None,
        margin: int | None = None,
    ) -> Steps[bytes]:
        """A file with a trip and the blocks within `margin` of it, which `voxnav find` replays."""
        trip: Fields = {"from": start, "to": to, "options": options, "within": within, "inSight": in_sight}
        if self._session.source:
            # The search draws in the chunks that it needs.
            yield from self._call("POST", "/compute", trip, lists_missing=True)
        file: bytes = (yield from self._call("POST", "/repro", trip | {"margin": margin}, lists_missing=True))["file"]
        return file

    def _call(self, method: str, route: str, fields: Fields, lists_missing: bool = False) -> Steps[Any]:
        body = request_body(fields)
        if "{id}" in route:
            route = route.replace("{id}", escaped(body.pop("id")))
        answer = yield from self._session.ask(method, route, body, lists_missing)
        if route == "/edits":
            self._session.note_edits(body["edits"])
        elif (method, route) == ("DELETE", ""):
            self._session.forget()
        return answer

    def _release(self) -> Steps[None]:
        yield from self._crowd.close()
        yield from self._session.free_paths()


def _list_worlds() -> Steps[Sequence[api.WorldHead]]:
    answer: api.WorldList = yield Request("GET", "")
    return answer["worlds"]


class World(BaseWorld, Blocking):
    """One world on a voxnav server. If the server loses it, the client sends again what it had sent."""

    def __init__(
        self,
        name: str,
        url: str = DEFAULT_URL,
        *,
        token: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        **content: Unpack[Content],
    ) -> None:
        super().__init__(name, content)
        self._driver = Driver(url, token, timeout)

    @staticmethod
    def list_worlds(url: str = DEFAULT_URL, *, token: str | None = None) -> Sequence[api.WorldHead]:
        """The worlds that a server has."""
        driver = Driver(url, token, TIMEOUT_SECONDS)
        with driver.client:
            return driver.run(_list_worlds())

    def create(self, options: api.Options | None = None) -> Path:
        """A path to compute, read and watch. Destroy it when done."""
        return Path(self._driver, self._session, options)

    def close(self) -> None:
        """Frees the kept paths and the agents. The world stays on the server."""
        self._driver.run(self._release())
        self._driver.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncWorld(BaseWorld, Awaiting):
    """A `World` for asyncio. Each method that talks to the server is a coroutine."""

    def __init__(
        self,
        name: str,
        url: str = DEFAULT_URL,
        *,
        token: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        **content: Unpack[Content],
    ) -> None:
        super().__init__(name, content)
        self._driver = AsyncDriver(url, token, timeout)

    @staticmethod
    async def list_worlds(url: str = DEFAULT_URL, *, token: str | None = None) -> Sequence[api.WorldHead]:
        """The worlds that a server has."""
        driver = AsyncDriver(url, token, TIMEOUT_SECONDS)
        async with driver.client:
            return await driver.run(_list_worlds())

    def create(self, options: api.Options | None = None) -> AsyncPath:
        """A path to compute, read and watch. Destroy it when done."""
        return AsyncPath(self._driver, self._session, options)

    async def close(self) -> None:
        """Frees the kept paths and the agents. The world stays on the server."""
        await self._driver.run(self._release())
        await self._driver.client.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

"""The conversation with the server. It remembers what it has written, and writes it again after a new epoch."""

import itertools
import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ._chunks import ChunkSource, Place, foreseen
from ._io import Alone, Fields, Request, Steps, VoxnavError, plain
from .types import LEAST_SIZE, Section

CHUNKS_A_CALL = 16
EDITS_A_REPLAY = 1024
# How often one call is made again, after new chunks or a new epoch.
MOST_RETRIES = 16


def escaped(name: str) -> str:
    """Dots too, or `..` would be taken for a step up the path."""
    return quote(name, safe="").replace(".", "%2E")


def request_body(fields: Mapping[str, Any]) -> Fields:
    """Without its absent fields. A body below the server's least size fits wherever that does."""
    body: Fields = plain({name: value for name, value in fields.items() if value is not None})
    options = body.get("options")
    for name, least in LEAST_SIZE.items() if isinstance(options, dict) else ():
        if isinstance(size := body["options"].get(name), int | float) and 0 < size < least:
            body["options"][name] = least
    return body


@dataclass(frozen=True)
class Write:
    """One chunk or edit, which goes in the list that its route takes; or the body of a part, link or model."""

    route: str
    value: Fields


class Session:
    def __init__(self, name: str, settings: Fields | None, source: ChunkSource | None) -> None:
        """`settings` creates the world. Without it, the server must have the world."""
        self.base = f"/{escaped(name)}"
        self.source = source
        self.losses = 0
        """How often the server has lost the world."""
        self.last_event = 0
        self.paths: set[str] = set()
        """The ids of the kept paths."""
        self._settings = settings
        self._epoch: str | None = None
        # The last write to each thing, in order. Replayed, they give the same world.
        self._journal: dict[Hashable, Write] = {}
        # The source's chunks that the server has.
        self._sent: set[Place] = set()

    def open(self) -> Steps[None]:
        """Makes sure that the server has the world, as far as is known."""
        if self._epoch is None:
            yield Alone("open", self._open())

    def call(self, method: str, route: str, body: Callable[[], Fields | None], wait: float = 0) -> Steps[Any]:
        """If the server has lost the world, it is sent again, and so is the call, with a new `body()`."""
        for retries in itertools.count():
            yield from self.open()
            epoch = self._epoch
            try:
                answer = yield Request(method, self.base + route, body(), wait)
                if answer.get("epoch", epoch) == epoch or retries == MOST_RETRIES:
                    return answer
            except VoxnavError as error:
                if error.code != "noSuchWorld" or retries == MOST_RETRIES:
                    raise
            if self._epoch == epoch:
                self._epoch = None
                self.losses += 1

    def ask(self, method: str, route: str, body: Fields, lists_missing: bool) -> Steps[Any]:
        """A call that gets the source's chunks: those that its answer lists as missing, or else those nearby."""
        if not lists_missing:
            yield from self.offer(foreseen(body))
        for retries in itertools.count():
            answer = yield from self.call(method, route, lambda: body if method == "POST" else None)
            missing = [(x, z) for x, z in answer.get("missing", [])]
            if retries == MOST_RETRIES or not (yield from self.offer(missing)):
                return answer

    def offer(self, places: Iterable[Place]) -> Steps[bool]:
        """Sends those of the chunks that the source has and the server lacks. False if the server has none of them."""
        wanted = dict.fromkeys(places) if self.source else {}
        lacking = [place for place in wanted if place not in self._sent and ("chunk", place) not in self._journal]
        for chunks in self._read(lacking):
            yield from self._send_read(chunks)
        return any(place in self._sent for place in wanted)

    def update_chunk(self, place: Place) -> Steps[None]:
        self._journal.pop(("chunk", place), None)
        if chunks := next(iter(self._read([place])), None):
            yield from self._send_read(chunks)
        else:
            yield from self.delete(f"/chunks/{place[0]}/{place[1]}")
            self._sent.discard(place)

    def put_chunks(self, chunks: Mapping[Place, Sequence[Section]]) -> Steps[None]:
        self._settings = self._settings or {}
        bodies: list[Fields] = [{"x": x, "z": z, "sections": sections} for (x, z), sections in chunks.items()]
        for start in range(0, len(bodies), CHUNKS_A_CALL):
            some = bodies[start : start + CHUNKS_A_CALL]
            yield from self.call("POST", "/chunks", {"chunks": some}.copy)
            for chunk in some:
                self._sent.discard((chunk["x"], chunk["z"]))
                self._note(("chunk", (chunk["x"], chunk["z"])), Write("/chunks", chunk))

    def note_edits(self, edits: list[Fields]) -> None:
        """A source's chunks hold their edits themselves."""
        for edit in edits if self.source is None else []:
            self._note(json.dumps([edit.get(name) for name in ("at", "min", "max")]), Write("/edits", edit))

    def set_item(self, kind: str, item_id: str, item: Mapping[str, Any] | None) -> Steps[None]:
        route = f"/{kind}/{escaped(item_id)}"
        if item is None:
            self._journal.pop(route, None)
            yield from self.delete(route)
        else:
            body: Fields = plain(item)
            yield from self.call("PUT", route, body.copy)
            self._note(route, Write(route, body))

    def delete(self, route: str) -> Steps[None]:
        """Deletes what may be gone already."""
        try:
            yield from self.call("DELETE", route, lambda: None)
        except VoxnavError as error:
            if error.code not in ("noSuchItem", "noSuchPath"):
                raise

    def free_paths(self) -> Steps[None]:
        """If this fails, the server lets them expire."""
        paths, self.paths = self.paths, set()
        for path in paths:
            try:
                yield Request("DELETE", f"{self.base}/paths/{path}")
            except VoxnavError as error:
                if error.code == "unreachable":
                    return

    def forget(self) -> None:
        """The world has been deleted on purpose, so nothing of it is to be sent again."""
        self._journal.clear()
        self._sent.clear()

    def _note(self, key: Hashable, write: Write) -> None:
        self._journal.pop(key, None)
        self._journal[key] = write

    def _read(self, places: Sequence[Place]) -> Iterable[list[Fields]]:
        """Reads from the source a call's worth at a time, and leaves out what the game does not have."""
        for start in range(0, len(places), CHUNKS_A_CALL):
            read = [(x, z, self.source and self.source(x, z)) for x, z in places[start : start + CHUNKS_A_CALL]]
            if chunks := [{"x": x, "z": z, "sections": sections} for x, z, sections in read if sections is not None]:
                yield chunks

    def _send_read(self, chunks: list[Fields]) -> Steps[None]:
        yield from self.call("POST", "/chunks", {"chunks": chunks}.copy)
        self._sent.update((chunk["x"], chunk["z"]) for chunk in chunks)

    def _open(self) -> Steps[None]:
        if self._epoch is not None:
            return
        if self._settings is not None:
            yield Request("PUT", self.base, self._settings)
        state = yield Request("GET", f"{self.base}/events")
        for route, group in itertools.groupby(list(self._journal.values()), lambda write: write.route):
            values = [write.value for write in group]
            size = {"/chunks": CHUNKS_A_CALL, "/edits": EDITS_A_REPLAY}.get(route)
            if size is None:
                yield Request("PUT", self.base + route, values[0])
                continue
            for start in range(0, len(values), size):
                yield Request("POST", self.base + route, {route[1:]: values[start : start + size]})
        resent: set[Place] = set()
        for chunks in self._read(sorted(self._sent)):
            yield Request("POST", f"{self.base}/chunks", {"chunks": chunks})
            resent.update((chunk["x"], chunk["z"]) for chunk in chunks)
        self._sent = resent
        self._epoch, self.last_event = state["epoch"], state["last"]

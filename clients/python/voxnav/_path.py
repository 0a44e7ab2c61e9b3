"""Paths that the server keeps and watches."""

from collections.abc import Sequence
from typing import Any

from ._io import AsyncDriver, Awaiting, Blocking, Driver, Fields, Steps, VoxnavError, io
from ._session import Session, request_body
from .types import Options, Position, Waypoint


class KeptPath:
    """A path that the server keeps and watches. Indices count from 0."""

    def __init__(self, session: Session, options: Options | None) -> None:
        self.id: str | None = None
        """Its id on the server, and in events, once it has been computed."""
        self.status: str = "notComputed"
        self.target: int | None = None
        """The index of the target that it leads to, if `to` was a list."""
        self._session = session
        self._settings = request_body({"options": options})
        self._waypoints: Sequence[Waypoint] = []

    def waypoints(self) -> Sequence[Waypoint]:
        """The first is the start."""
        return self._waypoints

    @io
    def compute(
        self,
        start: Position,
        to: Position | Sequence[Position],
        *,
        within: float | None = None,
        in_sight: bool | None = None,
    ) -> Steps[str]:
        """Finds the way, keeps it, and starts the watch over. Gives the status."""
        body = request_body({"from": start, "to": to, "within": within, "inSight": in_sight})
        try:
            answer = yield from self._compute(body)
        except VoxnavError as error:
            if error.code != "noSuchPath":
                raise
            self._forget()
            answer = yield from self._compute(body)
        self.status = str(answer["status"])
        self.target = answer.get("target")
        self._waypoints = answer["waypoints"]
        return self.status

    @io
    def blocked(self) -> Steps[int]:
        """The first waypoint that the server's watch has found blocked, or -1."""
        index: int = yield from self._blocked("GET", "", None)
        return index

    @io
    def check_occlusion(self, start: int = 0) -> Steps[int | None]:
        """Checks now for the first blocked waypoint after `start`, or -1. None if that needs more than `maxTiles`."""
        index: int | None = yield from self._blocked("POST", "/checkOcclusion", {"start": start})
        return index

    @io
    def progress(self, index: int) -> Steps[None]:
        """Says that the body has reached this waypoint, so that what happens behind it is not watched."""
        yield from self._blocked("POST", "/progress", {"index": index})

    @io
    def destroy(self) -> Steps[None]:
        """Ends the watch and frees the path on the server."""
        if self.id is not None:
            yield from self._session.delete(f"/paths/{self.id}")
        self._forget()

    def _forget(self) -> None:
        self._session.paths.discard(self.id or "")
        self.id = None

    def _compute(self, body: Fields) -> Steps[Any]:
        if self.id is None:
            created = yield from self._session.call("POST", "/paths", self._settings.copy)
            self.id = created["id"]
            self._session.paths.add(created["id"])
        return (yield from self._session.ask("POST", f"/paths/{self.id}/compute", body, lists_missing=True))

    def _blocked(self, method: str, route: str, body: Fields | None) -> Steps[Any]:
        """A path that the server has lost raises `noSuchPath`, and needs computing again."""
        if self.id is None:
            return -1
        sent = body and request_body(body)
        return (yield from self._session.call(method, f"/paths/{self.id}{route}", lambda: sent))["blocked"]


class Path(KeptPath, Blocking):
    """A kept path of a `World`."""

    def __init__(self, driver: Driver, session: Session, options: Options | None) -> None:
        super().__init__(session, options)
        self._driver = driver


class AsyncPath(KeptPath, Awaiting):
    """A kept path of an `AsyncWorld`."""

    def __init__(self, driver: AsyncDriver, session: Session, options: Options | None) -> None:
        super().__init__(session, options)
        self._driver = driver

"""A method for each route and each order.

Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from . import types as api
from ._io import Fields, Steps, io
from ._path import KeptPath


class Calls(ABC):
    """The queries and other calls of a world."""

    @abstractmethod
    def _call(self, method: str, route: str, fields: Fields, lists_missing: bool = False) -> Steps[Any]: ...

    @io
    def batch(
        self,
        *,
        deadline_ms: float | None = None,
        dry_run: bool | None = None,
        edits: Sequence[api.Edit] | None = None,
        epoch: str | None = None,
        events_after: int | None = None,
        links: Mapping[str, api.Link | Literal[False]] | None = None,
        min_revision: int | None = None,
        parts: Mapping[str, api.Part | Literal[False]] | None = None,
        queries: Sequence[Mapping[str, Any]] | None = None
    ) -> Steps[api.BatchAnswer]:
        """Writes as one revision, then many queries, then events."""
        fields: Fields = {
            "deadlineMs": deadline_ms,
            "dryRun": dry_run,
            "edits": edits,
            "epoch": epoch,
            "eventsAfter": events_after,
            "links": links,
            "minRevision": min_revision,
            "parts": parts,
            "queries": queries
        }
        answer: api.BatchAnswer = yield from self._call("POST", "/batch", fields)
        return answer

    @io
    def blocks(
        self,
        min: api.Position,
        max: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        match: Sequence[str] | None = None,
        min_revision: int | None = None
    ) -> Steps[api.FoundBlocks]:
        """The blocks in a box, or those with certain names."""
        fields: Fields = {
            "min": min,
            "max": max,
            "epoch": epoch,
            "match": match,
            "minRevision": min_revision,
            "options": options
        }
        answer: api.FoundBlocks = yield from self._call("POST", "/blocks", fields, lists_missing=True)
        return answer

    @io
    def check_occlusion(
        self,
        waypoints: Sequence[api.Waypoint],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None,
        start: int | None = None
    ) -> Steps[api.Occlusion]:
        """The first blocked waypoint of a path."""
        fields: Fields = {
            "waypoints": waypoints,
            "epoch": epoch,
            "minRevision": min_revision,
            "options": options,
            "start": start
        }
        answer: api.Occlusion = yield from self._call("POST", "/checkOcclusion", fields)
        return answer

    @io
    def compute(
        self,
        start: api.Position,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        in_sight: bool | None = None,
        min_revision: int | None = None,
        within: float | None = None
    ) -> Steps[api.Computed]:
        """A path with its actions, labels, length and cost."""
        fields: Fields = {
            "from": start,
            "to": to,
            "epoch": epoch,
            "inSight": in_sight,
            "minRevision": min_revision,
            "options": options,
            "within": within
        }
        answer: api.Computed = yield from self._call("POST", "/compute", fields, lists_missing=True)
        return answer

    @io
    def cover(
        self,
        start: api.Position,
        threat: api.Position,
        radius: float,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Computed]:
        """The cheapest path to a place that a threat does not see."""
        fields: Fields = {
            "from": start,
            "threat": threat,
            "radius": radius,
            "epoch": epoch,
            "minRevision": min_revision,
            "options": options
        }
        answer: api.Computed = yield from self._call("POST", "/cover", fields)
        return answer

    @io
    def delete_world(self) -> Steps[api.WorldState]:
        """Delete a world, and describe it as it was."""
        fields: Fields = {}
        answer: api.WorldState = yield from self._call("DELETE", "", fields)
        return answer

    @io
    def distances(
        self,
        start: api.Position,
        to: Sequence[api.Position],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        in_sight: bool | None = None,
        max_cost: float | None = None,
        min_revision: int | None = None,
        within: float | None = None
    ) -> Steps[api.TargetCosts]:
        """The cost of the path to each of many targets."""
        fields: Fields = {
            "from": start,
            "to": to,
            "epoch": epoch,
            "inSight": in_sight,
            "maxCost": max_cost,
            "minRevision": min_revision,
            "options": options,
            "within": within
        }
        answer: api.TargetCosts = yield from self._call("POST", "/distances", fields)
        return answer

    @io
    def edit(self, edits: Sequence[api.Edit]) -> Steps[api.Written]:
        """Set and fill blocks, in order, all or none."""
        fields: Fields = {"edits": edits}
        answer: api.Written = yield from self._call("POST", "/edits", fields)
        return answer

    @io
    def explain(
        self,
        start: api.Position,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        in_sight: bool | None = None,
        min_revision: int | None = None,
        within: float | None = None
    ) -> Steps[api.Explained]:
        """Why there is no path, where, and which options would give one."""
        fields: Fields = {
            "from": start,
            "to": to,
            "epoch": epoch,
            "inSight": in_sight,
            "minRevision": min_revision,
            "options": options,
            "within": within
        }
        answer: api.Explained = yield from self._call("POST", "/explain", fields, lists_missing=True)
        return answer

    @io
    def find(
        self,
        start: api.Position,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        in_sight: bool | None = None,
        min_revision: int | None = None,
        within: float | None = None
    ) -> Steps[Sequence[api.Position] | None]:
        """The corners of a path. It gives the answer's `corners`, which may be None."""
        fields: Fields = {
            "from": start,
            "to": to,
            "epoch": epoch,
            "inSight": in_sight,
            "minRevision": min_revision,
            "options": options,
            "within": within
        }
        answer: api.Found = yield from self._call("POST", "/find", fields, lists_missing=True)
        return answer["corners"]

    @io
    def get_agent(self, id: str) -> Steps[api.AgentDetail]:
        """An agent, with its order and its waypoints."""
        fields: Fields = {"id": id}
        answer: api.AgentDetail = yield from self._call("GET", "/agents/{id}", fields)
        return answer

    @io
    def get_link(self, id: str) -> Steps[api.Link]:
        """A link, as it was put."""
        fields: Fields = {"id": id}
        answer: api.Link = yield from self._call("GET", "/links/{id}", fields)
        return answer

    @io
    def get_model(self, id: str) -> Steps[api.Model]:
        """A model, as it was put."""
        fields: Fields = {"id": id}
        answer: api.Model = yield from self._call("GET", "/models/{id}", fields)
        return answer

    @io
    def get_part(self, id: str) -> Steps[api.Part]:
        """A part, as it was put."""
        fields: Fields = {"id": id}
        answer: api.Part = yield from self._call("GET", "/parts/{id}", fields)
        return answer

    @io
    def get_world(self) -> Steps[api.WorldState]:
        """Describe a world."""
        fields: Fields = {}
        answer: api.WorldState = yield from self._call("GET", "", fields)
        return answer

    @io
    def is_reachable(
        self,
        start: api.Position,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        in_sight: bool | None = None,
        min_revision: int | None = None,
        within: float | None = None
    ) -> Steps[bool | None]:
        """Whether there is a path, without finding it. It gives the answer's `reachable`, which may be None."""
        fields: Fields = {
            "from": start,
            "to": to,
            "epoch": epoch,
            "inSight": in_sight,
            "minRevision": min_revision,
            "options": options,
            "within": within
        }
        answer: api.Reachability = yield from self._call("POST", "/isReachable", fields, lists_missing=True)
        return answer["reachable"]

    @io
    def landing_pad(
        self,
        near: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Place]:
        """A dry, clear place to come down on."""
        fields: Fields = {"near": near, "epoch": epoch, "minRevision": min_revision, "options": options}
        answer: api.Place = yield from self._call("POST", "/landingPad", fields)
        return answer

    @io
    def line_of_sight(
        self,
        start: api.Position,
        to: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Seen]:
        """A thin ray against collision shapes and parts."""
        fields: Fields = {"from": start, "to": to, "epoch": epoch, "minRevision": min_revision, "options": options}
        answer: api.Seen = yield from self._call("POST", "/lineOfSight", fields)
        return answer

    @io
    def list_agents(self) -> Steps[api.AgentList]:
        """Every agent, as the last tick left it."""
        fields: Fields = {}
        answer: api.AgentList = yield from self._call("GET", "/agents", fields)
        return answer

    @io
    def list_chunks(self) -> Steps[api.ChunkList]:
        """List the chunks sent or edited, with their tags."""
        fields: Fields = {}
        answer: api.ChunkList = yield from self._call("GET", "/chunks", fields)
        return answer

    @io
    def list_links(self) -> Steps[api.LinkList]:
        """Every link, by id."""
        fields: Fields = {}
        answer: api.LinkList = yield from self._call("GET", "/links", fields)
        return answer

    @io
    def list_models(self) -> Steps[api.ModelList]:
        """Every model, by id."""
        fields: Fields = {}
        answer: api.ModelList = yield from self._call("GET", "/models", fields)
        return answer

    @io
    def list_parts(self) -> Steps[api.PartList]:
        """Every part, by id."""
        fields: Fields = {}
        answer: api.PartList = yield from self._call("GET", "/parts", fields)
        return answer

    @io
    def nearest(
        self,
        position: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Place]:
        """The standing place that a position resolves to."""
        fields: Fields = {"position": position, "epoch": epoch, "minRevision": min_revision, "options": options}
        answer: api.Place = yield from self._call("POST", "/nearest", fields)
        return answer

    @io
    def random_point_near(
        self,
        start: api.Position,
        radius: float,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None,
        returnable: bool | None = None,
        seed: int | None = None
    ) -> Steps[api.Position | None]:
        """A reachable standing place, uniform by area. It gives the answer's `point`, which may be None."""
        fields: Fields = {
            "from": start,
            "radius": radius,
            "epoch": epoch,
            "minRevision": min_revision,
            "options": options,
            "returnable": returnable,
            "seed": seed
        }
        answer: api.Place = yield from self._call("POST", "/randomPointNear", fields)
        return answer["point"]

    @io
    def raycast(
        self,
        start: api.Position,
        to: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Walked]:
        """Whether the body can walk straight there, or else where it stops."""
        fields: Fields = {"from": start, "to": to, "epoch": epoch, "minRevision": min_revision, "options": options}
        answer: api.Walked = yield from self._call("POST", "/raycast", fields)
        return answer

    @io
    def schedule(
        self,
        schedule: api.ScheduleDay,
        minute: int,
        at: str | api.Position,
        options: api.Options | None = None,
        *,
        blocks_per_minute: float | None = None,
        buffer_minutes: int | None = None,
        epoch: str | None = None,
        issue: bool | None = None,
        locations: Mapping[str, api.Position] | None = None,
        min_revision: int | None = None,
        plan_next: bool | None = None,
        travel_minutes: int | None = None
    ) -> Steps[api.Scheduled]:
        """Where an NPC should be heading at a minute of its day."""
        fields: Fields = {
            "schedule": schedule,
            "minute": minute,
            "at": at,
            "blocksPerMinute": blocks_per_minute,
            "bufferMinutes": buffer_minutes,
            "epoch": epoch,
            "issue": issue,
            "locations": locations,
            "minRevision": min_revision,
            "options": options,
            "planNext": plan_next,
            "travelMinutes": travel_minutes
        }
        answer: api.Scheduled = yield from self._call("POST", "/schedule", fields, lists_missing=True)
        return answer

    @io
    def snap(
        self,
        position: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None
    ) -> Steps[api.Snapped]:
        """Lifts a spawn position that is slightly buried, and trusts any other."""
        fields: Fields = {"position": position, "epoch": epoch, "minRevision": min_revision, "options": options}
        answer: api.Snapped = yield from self._call("POST", "/snap", fields, lists_missing=True)
        return answer

    @io
    def terrain(
        self,
        position: api.Position,
        options: api.Options | None = None,
        *,
        epoch: str | None = None,
        min_revision: int | None = None,
        toward: api.Position | None = None
    ) -> Steps[api.Surveyed]:
        """The slope, class and cover of the ground."""
        fields: Fields = {
            "position": position,
            "epoch": epoch,
            "minRevision": min_revision,
            "options": options,
            "toward": toward
        }
        answer: api.Surveyed = yield from self._call("POST", "/terrain", fields)
        return answer

    @io
    def warm(self, min: api.Position, max: api.Position, options: api.Options | None = None) -> Steps[api.Warmed]:
        """Build the tiles under a box now, in parallel."""
        fields: Fields = {"min": min, "max": max, "options": options}
        answer: api.Warmed = yield from self._call("POST", "/warm", fields)
        return answer


class Orders(ABC):
    """The orders of an agent. Each replaces the one before."""

    @abstractmethod
    def _give(self, op: str, fields: Fields) -> None: ...

    def walk_to(
        self,
        to: api.Position | Sequence[api.Position],
        options: api.Options | None = None,
        *,
        in_sight: bool | None = None,
        within: float | None = None
    ) -> None:
        """Gives the order `walkTo` at the next tick."""
        fields: Fields = {"to": to, "inSight": in_sight, "options": options, "within": within}
        self._give("walkTo", fields)

    def follow(self, target: str, distance: float, options: api.Options | None = None) -> None:
        """Gives the order `follow` at the next tick."""
        fields: Fields = {"target": target, "distance": distance, "options": options}
        self._give("follow", fields)

    def walk_along(self, path: KeptPath) -> None:
        """Gives the order `walkAlong` at the next tick."""
        fields: Fields = {"path": path}
        self._give("walkAlong", fields)

    def flee(
        self,
        threat: str | api.Position,
        options: api.Options | None = None,
        *,
        distance: float | None = None
    ) -> None:
        """Gives the order `flee` at the next tick."""
        fields: Fields = {"from": threat, "distance": distance, "options": options}
        self._give("flee", fields)

    def wander(self, radius: float, options: api.Options | None = None) -> None:
        """Gives the order `wander` at the next tick."""
        fields: Fields = {"radius": radius, "options": options}
        self._give("wander", fields)

    def stop(self) -> None:
        """Gives the order `stop` at the next tick."""
        fields: Fields = {}
        self._give("stop", fields)

"""A client's agents. What they are told waits for the next tick, and stays queued until a tick has delivered it.

The server keeps agents only in memory, so one that it has lost is put back where it was, with its order.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, TypedDict

from ._chunks import Place, foreseen
from ._io import Alone, Fields, Request, Steps, VoxnavError, plain
from ._methods import Orders
from ._session import Session, request_body
from .types import AgentBody, AgentEvent, AgentReading, Position

Bodies = dict[str, Fields | Literal[False]]


class TickError(TypedDict):
    agent: str
    code: str
    """`noWay` means that an order was well formed, but is impossible."""
    detail: str


class Tick(TypedDict):
    """What a tick did."""

    agents: Sequence[AgentReading]
    events: Sequence[AgentEvent]
    errors: Sequence[TickError]
    """The bodies and orders that were refused, each of which leaves its agent as it was."""
    waiting: int
    """How many searches are left for later ticks."""
    revision: int


class Agent(Orders):
    """An NPC that the server walks. What it is told takes effect at the world's next `tick`."""

    def __init__(self, crowd: "Crowd", agent_id: str) -> None:
        self.id = agent_id
        self.position: Position = []
        """Where the last tick left it, or where it has been put since."""
        self.reading: AgentReading | None = None
        """All that the last tick said of it: its velocity, yaw, gait and more."""
        self._crowd = crowd
        # The last body and the unfinished order that the server has accepted.
        self._body: Fields | None = None
        self._order: Fields | None = None

    def __repr__(self) -> str:
        return f"<Agent {self.id!r} at {self.position}>"

    def report(self, position: Position) -> None:
        """Says where the game has moved the body. The next tick steers it from there, and does not move it."""
        self._crowd.reported[self.id] = plain(position)

    def remove(self) -> None:
        self._crowd.remove(self.id)

    def _give(self, op: str, fields: Fields) -> None:
        if "path" in fields:
            if fields["path"].id is None:
                raise ValueError("an agent can walk along a path only once it is computed")
            fields["path"] = fields["path"].id
        self._crowd.commands[self.id] = request_body(fields | {"op": op, "agent": self.id})


def _dequeue(queued: dict[str, Any], agent_id: str, delivered: object) -> None:
    """Leaves whatever has replaced the delivered value meanwhile."""
    if queued.get(agent_id) is delivered:
        del queued[agent_id]


class Crowd:
    def __init__(self, session: Session) -> None:
        self.commands: dict[str, Fields] = {}
        self.reported: dict[str, Position] = {}
        self._session = session
        self._agents: dict[str, Agent] = {}
        self._bodies: Bodies = {}
        # The chunks round the agents at the last tick, which have been offered to the server.
        self._nearby: set[Place] = set()
        self._losses = 0
        # Whether the server may have restarted since the last tick.
        self._doubtful = False

    def set(self, agent_id: str, body: AgentBody) -> Agent:
        sent = request_body(body)
        position = sent["position"]
        agent = self._agents.setdefault(agent_id, Agent(self, agent_id))
        agent.position = position
        if self._bodies.get(agent_id) is False:
            # The put replaces a removal that has not been sent, so the old agent's order needs ending.
            agent.stop()
        self._bodies[agent_id] = sent
        return agent

    def remove(self, agent_id: str) -> None:
        self._bodies[agent_id] = False
        for held in (self._agents, self.commands, self.reported):
            held.pop(agent_id, None)

    def tick(self, ticks: int, changed_only: bool) -> Steps[Tick]:
        positions, self.reported = self.reported, {}
        fields = plain({"ticks": ticks, "changedOnly": changed_only}) | {"positions": positions}
        try:
            answer: Tick = yield Alone("tick", self._tick(fields))
        except VoxnavError:
            self._doubtful = True
            raise
        return answer

    def close(self) -> Steps[None]:
        """Removes the agents, if the server can be reached."""
        for agent_id in list(self._agents):
            self.remove(agent_id)
        removals, self._bodies = self._bodies, {}
        if removals:
            with suppress(VoxnavError):
                yield Request("POST", f"{self._session.base}/tick", {"ticks": 0, "agents": removals})

    def _tick(self, fields: Fields) -> Steps[Tick]:
        if self._session.source:
            yield from self._supply_chunks(fields["positions"])
        sent: Fields = {}

        def draft() -> Fields:
            if self._losses != self._session.losses:
                self._losses = self._session.losses
                self._put_back(list(self._agents.values()))
            sent.update(fields, agents=dict(self._bodies), commands=list(self.commands.values()))
            return sent

        answer = yield from self._session.call("POST", "/tick", draft)
        self._take(sent["agents"], answer)
        lost = yield from self._lost(answer, fields["changedOnly"])
        return self._absorb(answer, sent["commands"], lost)

    def _supply_chunks(self, positions: dict[str, Position]) -> Steps[None]:
        """A tick does not say which chunks it lacks. So those round each agent go first, and those on a new way."""
        nearby: set[Place] = set()
        for agent in list(self._agents.values()):
            start = positions.get(agent.id, agent.position)
            nearby.update(foreseen({"from": start}))
            command = self.commands.get(agent.id)
            if command is None or command == agent._order:
                continue
            if command["op"] == "walkTo":
                body = self._bodies.get(agent.id) or agent._body or {}
                options = body.get("options", {}) | command.get("options", {})
                options |= {"mode": "fly"} if body.get("canFly") else {"mode": "swim"} if body.get("canSwim") else {}
                search = {name: value for name, value in command.items() if name not in ("op", "agent")}
                # What is wrong with an order, the tick itself says.
                with suppress(VoxnavError):
                    yield from self._session.ask(
                        "POST", "/isReachable", search | {"from": start, "options": options}, True
                    )
            else:
                target = self._agents.get(command.get("target", ""))
                radius = command.get("radius", command.get("distance"))
                yield from self._session.offer(
                    foreseen({"from": start, "to": target and target.position, "radius": radius})
                )
        yield from self._session.offer(sorted(nearby - self._nearby))
        self._nearby = nearby

    def _take(self, bodies: Bodies, answer: Fields) -> None:
        refused = {error["id"] for error in answer["agentErrors"]}
        for agent_id, body in bodies.items():
            _dequeue(self._bodies, agent_id, body)
            agent = self._agents.get(agent_id)
            if agent and body and agent_id not in refused:
                agent._body = body
            elif agent and agent._body is None and agent_id not in self._bodies:
                del self._agents[agent_id]
        for reading in answer["agents"]:
            if (agent := self._agents.get(reading["id"])) and agent.id not in self._bodies:
                agent.reading, agent.position = reading, reading["position"]

    def _lost(self, answer: Fields, changed_only: bool) -> Steps[list[Agent]]:
        """The agents that the server lacks though its epoch is the same, as after a restart with stored worlds."""
        if changed_only:
            self._doubtful |= bool(answer["unknown"]) or any(each["code"] == "noSuchAgent" for each in answer["errors"])
            if not self._doubtful:
                return []
            try:
                answer = yield Request("GET", f"{self._session.base}/agents")
            except VoxnavError:
                return []
        self._doubtful = False
        present = {reading["id"] for reading in answer["agents"]}
        return [agent for agent in list(self._agents.values()) if agent._body and agent.id not in present]

    def _absorb(self, answer: Fields, commands: list[Fields], lost: list[Agent]) -> Tick:
        lost_ids = {agent.id for agent in lost}
        for command, accepted in zip(commands, answer["accepted"], strict=True):
            if accepted and (agent := self._agents.get(command["agent"])):
                agent._order = command
            if command["agent"] not in lost_ids:
                _dequeue(self.commands, command["agent"], command)
        for event in answer["events"]:
            if (agent := self._agents.get(event["agent"])) and agent._order:
                endings = ("arrived", "stopped", "stuck") if agent._order["op"] == "walkTo" else ("arrived", "stopped")
                agent._order = None if event["type"] in endings else agent._order
        self._put_back(lost)
        refusals = [(error["id"], error) for error in answer["agentErrors"]]
        for error in answer["errors"]:
            if (agent_id := commands[error["index"]]["agent"]) not in lost_ids:
                refusals.append((agent_id, error))
        return Tick(
            agents=answer["agents"],
            events=answer["events"],
            errors=[TickError(agent=agent_id, code=why["code"], detail=why["detail"]) for agent_id, why in refusals],
            waiting=answer["waiting"],
            revision=answer["revision"],
        )

    def _put_back(self, agents: list[Agent]) -> None:
        for agent in agents:
            if agent._body:
                self._bodies.setdefault(agent.id, agent._body | {"position": agent.position})
            if agent._order:
                self.commands.setdefault(agent.id, agent._order)

"""The agents that the server walks."""

import asyncio
import math
from pathlib import Path

import httpx
import numpy as np
import pytest
from conftest import EAST, PALETTE, WEST, floor, serve
from numpy.typing import NDArray

import voxnav
from voxnav import VoxnavError, World

CHESTS = [[44.5, 1.5, 8.5], [20.5, 1.5, 3.5]]


def until(world: World, kind: str, changed_only: bool = False) -> voxnav.types.AgentEvent:
    for _ in range(60):
        tick = world.tick(20, changed_only=changed_only)
        assert tick["errors"] == []
        for event in tick["events"]:
            if event["type"] == kind:
                return event
    pytest.fail(f"no {kind} within a minute")


def test_an_agent_walks_to_the_nearest_of_two_chests(sourced: World, blocks: NDArray[np.int64]) -> None:
    blocks[44, 1, 8] = blocks[20, 1, 3] = 2
    baker = sourced.set_agent("the baker", {"position": WEST, "walkSpeed": 3, "movement": {"maxTurn": 20}})
    baker.walk_to(CHESTS, within=1.5, in_sight=True)
    arrival = until(sourced, "arrived")
    assert (arrival["agent"], arrival.get("target")) == ("the baker", 1)
    assert math.dist(baker.position, CHESTS[1]) < 2
    assert sourced.get_agent("the baker")["position"] == baker.position


def test_an_async_agent_does_too(url: str, name: str, blocks: NDArray[np.int64]) -> None:
    async def main() -> voxnav.Tick:
        async with voxnav.AsyncWorld(name, url) as world:
            await world.set_chunks(blocks, PALETTE)
            world.set_agent("baker", {"position": WEST}).walk_to(CHESTS, within=1.5)
            return await world.tick(200)

    blocks[44, 1, 8] = blocks[20, 1, 3] = 2
    assert [(event["type"], event.get("target")) for event in asyncio.run(main())["events"]] == [("arrived", 1)]


def test_each_order_is_carried_out(world: World) -> None:
    cat = world.set_agent("cat", {"position": WEST})
    dog = world.set_agent("dog", {"position": [30.5, 1, 8.5]})
    dog.follow("cat", 2)
    until(world, "reached")
    assert math.dist(cat.position, dog.position) < 2.5
    dog.flee("cat", distance=10)
    until(world, "arrived")
    assert math.dist(cat.position, dog.position) >= 9.5
    dog.remove()
    path = world.create()
    with pytest.raises(ValueError, match="computed"):
        cat.walk_along(path)
    path.compute(cat.position, [2.5, 1, 2.5])
    cat.walk_along(path)
    assert math.dist(until(world, "arrived")["position"], [2.5, 1, 2.5]) < 0.6
    cat.wander(5)
    assert any(world.tick(20)["agents"][0]["walking"] for _ in range(10))
    cat.stop()
    cat.report([10.5, 1, 8.5])
    assert [reading["position"] for reading in world.tick()["agents"]] == [[10.5, 1, 8.5]]


def test_a_bad_body_order_or_position_fails_alone(world: World) -> None:
    world.set_agent("good", {"position": WEST}).walk_to(EAST)
    world.set_agent("bad", {"position": WEST, "walkSpeed": -1})
    blocked = world.set_agent("blocked", {"position": [2.5, 1, 2.5]})
    blocked.walk_to([2.5, 30, 2.5])
    errors = [(error["agent"], error["code"]) for error in world.tick()["errors"]]
    assert errors == [("bad", "invalidValue"), ("blocked", "noWay")]
    blocked.report([math.nan, 1, 1])
    with pytest.raises(VoxnavError, match="positions"):
        world.tick()
    assert until(world, "arrived")["agent"] == "good"


def test_an_agent_goes_on_in_a_world_made_anew_and_leaves_at_the_close(world: World, url: str, name: str) -> None:
    agent = world.set_agent("a", {"position": WEST})
    agent.walk_to(EAST)
    world.tick(100)
    before = agent.position
    httpx.delete(f"{url}/v1/worlds/{name}")
    httpx.put(f"{url}/v1/worlds/{name}")
    world.tick()
    assert before[0] > 15
    assert math.dist(agent.position, before) < 0.5
    until(world, "arrived")
    world.close()
    assert httpx.get(f"{url}/v1/worlds/{name}/agents").json()["agents"] == []


@pytest.mark.parametrize("changed_only", [False, True])
def test_an_agent_goes_on_after_a_restart_with_stored_worlds(tmp_path: Path, changed_only: bool) -> None:
    with serve("--data", str(tmp_path)) as url:
        world = World("stored", url)
        world.set_chunks(floor(), PALETTE)
        world.set_agent("a", {"position": WEST}).walk_to(EAST)
        world.tick(100)
    with pytest.raises(VoxnavError, match="unreachable"):
        world.tick()
    with serve("--data", str(tmp_path), url=url), world:
        assert math.dist(until(world, "arrived", changed_only)["position"], EAST) < 0.6

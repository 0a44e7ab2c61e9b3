"""Queries, writes, kept paths and outages."""

import asyncio
import gzip
import json
import math
import re
from pathlib import Path
from typing import Any, assert_type

import httpx
import numpy as np
import pytest
from conftest import EAST, PALETTE, WEST, floor, serve
from numpy.typing import NDArray

import voxnav
from voxnav import VoxnavError, World


def wall(world: World, x: int = 20, block: str = "stone") -> None:
    world.edit([{"min": [x, 1, 0], "max": [x, 3, 15], "block": block}])


def test_every_route_order_and_option_of_the_server_is_reached(url: str) -> None:
    document = httpx.get(f"{url}/openapi.json").json()
    by_hand = json.loads((Path(__file__).parents[2] / "routes.json").read_text())
    schemas = document["components"]["schemas"]
    routes = [methods for path, methods in document["paths"].items() if path.startswith("/v1/")]
    operations = [operation["operationId"] for methods in routes for operation in methods.values()]
    names = [by_hand.get(operation, f"World.{operation}") for operation in operations]
    names += [f"Agent.{order['allOf'][1]['properties']['op']['enum'][0]}" for order in schemas["Command"]["oneOf"]]

    def exists(name: str) -> bool:
        owner, _, member = name.partition(".")
        return hasattr(getattr(voxnav, owner), re.sub("(?=[A-Z])", "_", member).lower() or "__init__")

    assert [name for name in names if not exists(name)] == []
    assert set(voxnav.Options.__annotations__) == set(schemas["Options"]["properties"])


def test_a_search_takes_several_targets_a_distance_and_any_option(world: World) -> None:
    assert assert_type(world.is_reachable(WEST, EAST), bool | None) is True
    way = world.compute(WEST, [EAST, (12.5, 1, 8.5)], {"smooth": True}, within=2)
    assert (way.get("target"), round(way["length"])) == (1, 8)
    assert world.check_occlusion(way["waypoints"], start=1)["blocked"] == -1
    wall(world)
    assert world.find(WEST, EAST) is None
    assert world.is_reachable(WEST, EAST, {"mode": "fly", "radius": 0.01})
    assert not world.is_reachable(WEST, [12.5, 1, 8.5], {"costs": {"stone": math.inf}})


def test_each_query_answers(world: World) -> None:
    wall(world)
    assert world.raycast(WEST, EAST)["hit"] == pytest.approx([19.7, 1, 8.5], abs=0.05)
    assert world.line_of_sight([2.5, 2.5, 8.5], [45.5, 2.5, 8.5])["hit"] == [20, 2.5, 8.5]
    assert world.explain(WEST, EAST)["cause"] == "highStep"
    assert world.nearest([2.5, 2, 8.5])["point"] == WEST
    assert world.landing_pad([2.5, 5, 8.5])["point"] == WEST
    assert world.snap([2.5, 0.5, 8.5])["position"] == WEST
    assert world.terrain([8.5, 1, 8.5], toward=EAST)["class"] == "flat"
    assert world.random_point_near(WEST, 5, seed=7) == world.random_point_near(WEST, 5, seed=7)
    day: voxnav.types.ScheduleDay = {"id": "baker", "blocks": [{"id": "work", "startMinute": 0, "location": "shop"}]}
    assert world.schedule(day, 10, "home", locations={"home": WEST, "shop": [9.5, 1, 8.5]})["state"] == "toCurrent"
    assert b"stone" in gzip.decompress(world.repro(WEST, EAST, margin=4))
    assert world.distances(WEST, [[12.5, 1, 8.5], EAST])["costs"] == [10, None]
    assert world.cover(WEST, [45.5, 2.5, 8.5], 3)["status"] == "success"
    assert world.warm(WEST, EAST, {"radius": 0.5})["tilesBuilt"] > 0
    assert len(world.list_chunks()["chunks"]) == 3
    assert world.batch(queries=[{"op": "isReachable", "from": WEST, "to": EAST}])["results"][0]["reachable"] is False


def test_bad_input_is_refused_by_name(world: World) -> None:
    misspelt: Any = {"radios": 1}
    with pytest.raises(VoxnavError, match="radius") as refusal:
        world.find(WEST, EAST, misspelt)
    assert (refusal.value.status, refusal.value.code) == (400, "unknownField")
    with pytest.raises(VoxnavError, match=r"from\[0\]"):
        world.find([math.nan, 1, 1], EAST)
    with pytest.raises(TypeError, match="radios"):
        World("name", **misspelt)


def test_numpy_values_are_taken_wherever_numbers_are(world: World) -> None:
    targets: Any = np.array([EAST, [12.5, 1, 8.5]], dtype=np.float32)
    assert world.find(WEST, targets, within=targets[0][1] - 1) == [[12.5, 1, 8.5]]


def test_a_source_is_asked_for_the_chunks_that_a_call_needs(sourced: World, blocks: NDArray[np.int64]) -> None:
    assert sourced.find(WEST, EAST) == [EAST]
    assert sourced.find(WEST, [100, 1, 8]) is None
    blocks[20, 1:4, :] = 1
    sourced.update_chunk(1, 0)
    assert not sourced.is_reachable(WEST, EAST)
    sourced.delete_world()
    assert sourced.line_of_sight([2.5, 2.5, 8.5], [45.5, 2.5, 8.5])["hit"] == [20, 2.5, 8.5]


def test_a_kept_path_is_blocked_and_unblocked(world: World) -> None:
    path = world.create({"spacing": 4.4})
    assert (path.status, path.blocked()) == ("notComputed", -1)
    assert path.compute(WEST, EAST) == "success"
    wall(world, 8)
    assert [(event["type"], event["path"], event["index"]) for event in world.events(10)] == [("blocked", path.id, 2)]
    assert (path.blocked(), path.check_occlusion(3)) == (2, -1)
    path.progress(3)
    assert [event["type"] for event in world.events(10)] == ["unblocked"]
    path.destroy()
    assert world.get_world()["paths"] == 0


def test_a_restart_loses_nothing() -> None:
    with serve() as url:
        world = World("a/b ..", url)
        world.set_chunks(floor(), PALETTE)
        wall(world, 40)
        wall(world, 20)
        world.set_block([20.7, 1.2, 3.9], "air")
        world.set_block([20, 2, 3], "air")
        # This replaces the wall at 40, which must not come back.
        world.set_chunks(floor()[:16], PALETTE, origin=(32, 0, 0))
        world.set_part("..", {"position": [10, 3, 8], "size": [1, 4, 20], "model": "gate"})
        world.set_model("gate", {"modifier": {"passThrough": True}})
        world.set_link("gone", {"from": WEST, "to": EAST})
        world.set_link("gone", None)
        path = world.create()
        assert path.compute(WEST, EAST) == "success"
        before = path.waypoints()
    with pytest.raises(VoxnavError, match="unreachable"):
        world.find(WEST, EAST)
    with serve(url=url), world:
        assert (path.compute(WEST, EAST), path.waypoints()) == ("success", before)
        assert len(before) > 2
        assert world.get_part("..").get("model") == "gate"
        state = world.get_world()
        assert (state["parts"], state["models"], state["links"]) == (1, 1, 0)


def test_a_token_is_sent_and_a_world_without_content_must_exist(tmp_path: Path) -> None:
    token = "a-token-for-this-test"
    (tmp_path / "tokens").write_text(f"{token}\n")
    with serve("--token-file", str(tmp_path / "tokens")) as url:
        with World("demo", url) as world, pytest.raises(VoxnavError, match="unauthorized"):
            world.get_world()
        with World("misspelt", url, token=token) as world, pytest.raises(VoxnavError, match="noSuchWorld"):
            world.get_world()
        assert [head["name"] for head in World.list_worlds(url, token=token)] == ["demo"]


def test_tasks_share_an_async_world_across_a_new_epoch(url: str, name: str) -> None:
    async def main() -> None:
        async with voxnav.AsyncWorld(name, url) as world:
            await world.set_chunks(floor(), PALETTE)
            assert assert_type(await world.is_reachable(WEST, EAST), bool | None)
            async with httpx.AsyncClient() as other:
                await other.delete(f"{url}/v1/worlds/{name}")
                await other.put(f"{url}/v1/worlds/{name}")
            assert await asyncio.gather(*(world.find(WEST, EAST) for _ in range(20))) == [[EAST]] * 20
            assert await world.create().compute(WEST, EAST) == "success"
        assert name in [head["name"] for head in await voxnav.AsyncWorld.list_worlds(url)]

    asyncio.run(main())
    with World(name, url) as world:
        assert world.get_world()["paths"] == 0

"""A baker walks round a wall to the nearer of two chests. Usage: python example.py [URL]"""

import sys

import numpy as np

import voxnav

blocks = np.zeros((32, 4, 16), dtype=int)  # x, y, z
blocks[:, 0, :] = 1
blocks[8, 1:, :12] = 1
blocks[30, 1, 2] = blocks[13, 1, 2] = 2
chests = np.argwhere(blocks == 2) + 0.5

with voxnav.World("example", *sys.argv[1:2]) as world:
    world.set_chunks(blocks, ["air", "stone", "chest"])
    baker = world.set_agent("baker", {"position": (2.5, 1, 2.5)})
    baker.walk_to(chests.tolist(), within=1.5, in_sight=True)
    for second in range(1, 60):
        tick = world.tick(20)  # A game would copy each agent's position and yaw to its entity.
        if arrivals := [event for event in tick["events"] if event["type"] == "arrived"]:
            print("arrived at chest", arrivals[0]["target"], "within", second, "seconds")
            break

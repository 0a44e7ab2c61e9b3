-- Loads before voxnav and keeps the engine's own function, so that voxnav's wrapper never sees its calls.

voxnav_early = {set_node = minetest.set_node}

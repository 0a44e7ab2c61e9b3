-- Changes of the map that no call of `set_node` tells of. Each test runs alone, or it could have its mapblocks
-- read again for a change in the next lane.

local t = ...
local equal, reachable = t.equal, t.reachable

-- The name of the block that the server has at a node, if that is in a ray's way.
local function block_at(pos)
	local from, to = pos:offset(0.5, 0.6, 0.5), pos:offset(0.5, 0.4, 0.5)
	return t.await(voxnav.ask, "lineOfSight", {from = from, to = to}).block
end

local function write_wall(lane, name)
	local manip = VoxelManip(lane.at(8, 0, 0), lane.at(8, 2, 7))
	for z = 0, 7 do for y = 0, 2 do manip:set_node_at(lane.at(8, y, z), {name = name}) end end
	t.in_engine(function() manip:write_to_map() end)
end

t.test_alone("a VoxelManip's write is seen by the next query", function(lane)
	equal(reachable(lane), true)
	write_wall(lane, "default:stone")
	equal(reachable(lane), false)
	write_wall(lane, "air")
	equal(reachable(lane), true)
end)

t.test_alone("a tree that grows from a schematic is seen", function(lane)
	local root = lane.at(8, 0, 4)
	equal(reachable(lane), true)
	equal(block_at(root), nil)
	t.in_engine(function() default.grow_new_apple_tree(root) end)
	equal(block_at(root), "default:tree")
end)

t.test_alone("a tree that grows from an L-system is seen", function(lane)
	local root = lane.at(8, 0, 4)
	equal(reachable(lane), true)
	t.in_engine(function()
		minetest.spawn_tree(root, {
			axiom = "TTTT", trunk = "default:tree", leaves = "default:leaves",
			angle = 30, iterations = 1, random_level = 0, trunk_type = "single",
		})
	end)
	equal(block_at(root:offset(0, 2, 0)), "default:tree")
end)

t.test_alone("an explosion breaks a bridge, and the path over it is blocked", function(lane)
	lane.fill("air", 4, -1, 0, 11, -1, 7)
	lane.fill("default:stone", 4, -1, 3, 11, -1, 3)
	local path = voxnav.create()
	equal(t.await(path.compute, path, lane.feet(1, 0, 3), lane.feet(14, 0, 3)), "success")
	local is_blocked = false
	path.blocked:connect(function() is_blocked = true end)
	t.in_engine(function() tnt.boom(lane.at(8, -1, 3), {radius = 3, damage_radius = 0, explode_center = true}) end)
	equal(reachable(lane, {canJump = false}), false)
	t.eventually("the path is blocked", function() return is_blocked end)
	path:destroy()
end)

local function wall_unseen(lane)
	t.in_engine(function()
		for z = 0, 7 do for y = 0, 2 do voxnav_early.set_node(lane.at(8, y, z), {name = "default:stone"}) end end
	end)
end

t.test_alone("a change that goes round the wrappers is seen", function(lane)
	equal(reachable(lane), true)
	wall_unseen(lane)
	t.eventually("the wall is seen", function() return not reachable(lane) end)
end)

t.test_alone("updateArea shows such a change to the next query", function(lane)
	equal(reachable(lane), true)
	wall_unseen(lane)
	voxnav.updateArea(lane.at(8, 0, 0), lane.at(8, 2, 7))
	equal(reachable(lane), false)
end)

t.test_alone("a fence gains an arm towards such a change in the next mapblock", function(lane)
	local fence = lane.at(7, 0, 3)
	local function has_arm()
		local ray = {from = fence:offset(0.9, 1.9, 0.5), to = fence:offset(0.9, 0.1, 0.5)}
		return not t.await(voxnav.ask, "lineOfSight", ray).clear
	end
	lane.fill("default:fence_wood", 7, 0, 3, 7, 0, 3)
	reachable(lane)
	equal(has_arm(), false)
	t.in_engine(function() voxnav_early.set_node(lane.at(8, 0, 3), {name = "default:fence_wood"}) end)
	t.eventually("the arm is seen", has_arm)
end)

t.test_alone("a change of metadata, or one that is undone at once, writes nothing", function(lane)
	local function revision()
		return t.await(voxnav.ask, "nearest", {position = lane.at(3, 0, 3)}).revision
	end
	reachable(lane)
	local before = revision()
	t.in_engine(function()
		minetest.get_meta(lane.at(3, -1, 3)):set_int("fuel", 7)
		minetest.set_node(lane.at(5, 0, 3), {name = "default:stone"})
		minetest.remove_node(lane.at(5, 0, 3))
	end)
	t.await(minetest.after, 0.3)
	equal(revision(), before)
end)

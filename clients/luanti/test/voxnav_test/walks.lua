local t = ...
local equal = t.equal

minetest.register_entity("voxnav_test:walker", {
	-- Its position is its middle, as with many mobs.
	initial_properties = {physical = true, collisionbox = {-0.3, -0.9, -0.3, 0.3, 0.9, 0.3}, static_save = false},
	on_step = function(self, dtime, moveresult)
		if self.walk then self.walk:step(dtime, moveresult) end
	end,
})

-- With no player near, entities live only in forceloaded mapblocks.
local function spawn(lane, name, pos)
	return t.in_engine(function()
		for _, x in ipairs({0, 15}) do
			assert(minetest.forceload_block(lane.at(x, 0, 0), true) and minetest.forceload_block(lane.at(x, -1, 0), true))
		end
		return minetest.add_entity(pos, name)
	end)
end

local function set_off(lane, from, to, options)
	local object = spawn(lane, "voxnav_test:walker", from:offset(0, 0.9, 0))
	local walk = voxnav.walkTo(object, to, options)
	object:get_luaentity().walk = walk
	return object, walk
end

local function arrives(object, walk, to, plans)
	repeat coroutine.yield() until walk.state ~= "planning" and walk.state ~= "walking"
	local feet = object:get_pos():offset(0, -0.9, 0)
	equal(("%s after %d plans"):format(walk.state, walk.plans), ("arrived after %d plans"):format(plans))
	assert(feet:distance(to) < 0.3, "ended at " .. tostring(feet))
end

t.test("an entity walks round a wall, and plans again when a node is placed in its way", function(lane)
	lane.fill("default:stone", 11, 0, 0, 11, 2, 7)
	lane.fill("air", 11, 0, 3, 11, 1, 3)
	lane.fill("air", 11, 0, 7, 11, 1, 7)
	local to = lane.feet(14, 0, 0)
	local object, walk = set_off(lane, lane.feet(0, 0, 0), to)
	repeat coroutine.yield() until walk.state ~= "planning"
	lane.fill("default:stone", 11, 1, 3, 11, 1, 3)
	repeat coroutine.yield() until object:get_pos().x > lane.at(11, 0, 0).x or walk.state == "failed"
	assert(object:get_pos().z > lane.at(0, 0, 6).z, "it did not take the far opening")
	arrives(object, walk, to, 2)
end)

t.test("an entity takes stairs, a step, a gap and a drop", function(lane)
	lane.fill("stairs:stair_stone", 3, 0, 0, 3, 0, 7, 1)
	lane.fill("default:stone", 4, 0, 0, 7, 0, 7)
	lane.fill("default:stone", 6, 1, 0, 7, 1, 7)
	lane.fill("air", 8, -1, 0, 8, -1, 7)
	lane.fill("default:stone", 9, 0, 0, 11, 2, 7)
	local to = lane.feet(14, 0, 6)
	local object, walk = set_off(lane, lane.feet(0, 0, 1), to)
	arrives(object, walk, to, 1)
end)

t.test("an entity climbs up a ladder and down another", function(lane)
	lane.fill("default:stone", 6, 0, 0, 9, 4, 7)
	lane.fill("default:ladder_wood", 5, 0, 2, 5, 4, 2, 2)
	lane.fill("default:ladder_wood", 10, 0, 5, 10, 4, 5, 3)
	local to = lane.feet(13, 0, 3)
	local object, walk = set_off(lane, lane.feet(2, 0, 3), to)
	arrives(object, walk, to, 1)
end)

t.test("a slow entity makes a long jump and a diagonal one", function(lane)
	lane.fill("default:stone", 0, 4, 0, 2, 4, 1)
	lane.fill("default:stone", 6, 4, 0, 7, 4, 1)
	lane.fill("default:stone", 10, 5, 4, 12, 5, 5)
	local to = lane.feet(12, 6, 5)
	local object, walk = set_off(lane, lane.feet(0, 5, 0), to, {maxGap = 3, speed = 2})
	arrives(object, walk, to, 1)
end)

t.test("an entity with a high step walks up a node", function(lane)
	lane.fill("default:stone", 6, 0, 0, 9, 0, 7)
	local to = lane.feet(8, 1, 3)
	local object, walk = set_off(lane, lane.feet(3, 0, 3), to, {stepHeight = 1})
	while walk.state == "planning" or walk.state == "walking" do
		assert(object:get_velocity().y <= 0, "it jumped")
		coroutine.yield()
	end
	arrives(object, walk, to, 1)
end)

t.test("an entity climbs over a wall", function(lane)
	lane.fill("default:stone", 6, 0, 0, 9, 4, 7)
	local to = lane.feet(13, 0, 3)
	local object, walk = set_off(lane, lane.feet(2, 0, 3), to, {canClimbWalls = true})
	arrives(object, walk, to, 1)
end)

t.test("an entity that starts on a ladder climbs on", function(lane)
	lane.fill("default:stone", 6, 0, 0, 9, 7, 7)
	lane.fill("default:ladder_wood", 5, 0, 2, 5, 7, 2, 2)
	local to = lane.feet(8, 8, 3)
	local object, walk = set_off(lane, lane.feet(5, 5, 2), to)
	while walk.state == "planning" or walk.state == "walking" do
		assert(object:get_pos().y > lane.at(0, 4, 0).y, "it fell")
		coroutine.yield()
	end
	arrives(object, walk, to, 1)
end)

t.test("a walk fails at a closed door, and arrives through an open one", function(lane)
	lane.fill("default:stone", 8, 0, 0, 8, 2, 7)
	lane.fill("doors:door_wood_a", 8, 0, 3, 8, 0, 3, 1)
	lane.fill("doors:hidden", 8, 1, 3, 8, 1, 3, 1)
	local to = lane.feet(11, 0, 5)
	local object, walk = set_off(lane, lane.feet(5, 0, 1), to)
	repeat coroutine.yield() until walk.state ~= "planning"
	equal(walk.state, "failed")
	t.in_engine(function() doors.get(lane.at(8, 0, 3)):open() end)
	walk = voxnav.walkTo(object, to)
	object:get_luaentity().walk = walk
	arrives(object, walk, to, 1)
end)

-- The actions that a walk takes, in order.
local function actions_of(walk)
	local actions = {}
	while walk.state == "planning" or walk.state == "walking" do
		if walk.waypoint and walk.waypoint.action ~= actions[#actions] then
			table.insert(actions, walk.waypoint.action)
		end
		coroutine.yield()
	end
	return table.concat(actions, " ")
end

local function stays(object, at)
	t.await(minetest.after, 0.5)
	assert(object:get_pos():offset(0, -0.9, 0):distance(at) < 0.1, "it went on to " .. tostring(object:get_pos()))
end

t.test("an entity flies through a window, and hovers", function(lane)
	lane.fill("default:stone", 8, 0, -3, 8, 14, 10)
	lane.fill("air", 8, 4, 3, 8, 5, 3)
	local to = lane.feet(13, 2, 6)
	local object, walk = set_off(lane, lane.feet(2, 0, 0), to, {mode = "fly", speed = 6})
	equal(actions_of(walk), "fly")
	arrives(object, walk, to, 1)
	stays(object, to)
end)

local function pool(lane)
	lane.fill("default:stone", 0, 0, 0, 15, 3, 7)
	lane.fill("default:water_source", 4, 0, 1, 11, 3, 6)
	lane.fill("default:stone", 8, 3, 0, 8, 7, 7)
end

t.test("an entity swims under a wall, and climbs out", function(lane)
	pool(lane)
	local to = lane.feet(14, 4, 3)
	local object, walk = set_off(lane, lane.feet(1, 4, 3), to, {mode = "swim"})
	equal(actions_of(walk), "walk swim walk")
	arrives(object, walk, to, 1)
	assert(object:get_acceleration().y < 0, "it has no weight on land")
end)

t.test("an entity that stops in water floats", function(lane)
	pool(lane)
	local to = lane.feet(6, 1, 5)
	local object, walk = set_off(lane, lane.feet(1, 4, 3), to, {mode = "swim"})
	arrives(object, walk, to, 1)
	stays(object, to)
end)

t.test("an entity dives from a high bank", function(lane)
	pool(lane)
	lane.fill("default:stone", 0, 4, 0, 3, 10, 7)
	local to = lane.feet(14, 4, 3)
	local object, walk = set_off(lane, lane.feet(1, 11, 3), to, {mode = "swim"})
	equal(actions_of(walk), "walk swim walk")
	arrives(object, walk, to, 1)
end)

t.test("an aquatic entity swims under a wall, and stays there", function(lane)
	pool(lane)
	local to = lane.feet(10, 3, 5)
	local object, walk = set_off(lane, lane.feet(5, 3, 2), to, {mode = "aquatic"})
	arrives(object, walk, to, 1)
	stays(object, to)
end)

t.test("a walk ends within reach of the nearest of several places", function(lane)
	local targets = {lane.feet(15, 0, 3), lane.feet(8, 0, 3)}
	local object, walk = set_off(lane, lane.feet(1, 0, 3), targets, {within = 2})
	arrives(object, walk, lane.feet(6, 0, 3), 1)
	equal(walk.target, 2)
end)

t.test("the example wanders", function(lane)
	local entity = spawn(lane, "voxnav_example:wanderer", lane.feet(8, 0, 4)):get_luaentity()
	repeat coroutine.yield() until entity.walk
	local walk = entity.walk
	repeat coroutine.yield() until walk.state ~= "planning" and walk.state ~= "walking"
	equal(walk.state, "arrived")
	t.in_engine(function() entity.object:remove() end)
end)

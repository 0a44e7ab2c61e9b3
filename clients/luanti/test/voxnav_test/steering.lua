-- The cases that all three followers share.

local t = ...
local folder = minetest.get_modpath("voxnav")
local flight, Leap = dofile(folder .. "/flight.lua"), dofile(folder .. "/leap.lua")
local Steering = assert(loadfile(folder .. "/steering.lua"))(flight, Leap)
local cases = t.shared("steering.json").cases

local function position(row)
	return vector.new(row[1] - 0.5, row[2] - 0.5, row[3] - 0.5)
end

local function agrees(move, expected, waypoints)
	if type(move) == "string" or type(expected) == "string" then
		return move == expected
	end
	local speeds = vector.new(expected.x or 0, expected.y or 0, expected.z or 0)
	return speeds:distance(vector.new(move.x, move.y or 0, move.z)) <= 0.001
		and (move.y == nil) == (expected.y == nil)
		and move.jump == (expected.jump or false)
		and move.sprint == expected.sprint
		and move.climb == expected.climb
		and move.waypoint == waypoints[expected.to + 1]
end

t.test("the shared steering cases pass", function()
	for _, case in ipairs(cases) do
		local waypoints = {}
		for index, row in ipairs(case.waypoints) do
			waypoints[index] = {position = position(row), action = row[4]}
		end
		local steering = Steering.new(waypoints, {
			speed = 4,
			radius = 0.3,
			step_height = case.stepHeight or 0.6,
			takeoff = case.takeoff or "rim",
			aquatic = case.aquatic == true,
		})
		for index, tick in ipairs(case.ticks) do
			local by, move = vector.new(unpack(tick.by or {0, 0, 0})), nil
			for time = 0, (tick.times or 1) - 1 do
				move = steering:steer(position(tick.at) + by * time, not tick.air, 0.05)
			end
			assert(agrees(move, tick.gives, waypoints), ("%s, tick %d: %s"):format(case.name, index, dump(move, "")))
		end
	end
end)

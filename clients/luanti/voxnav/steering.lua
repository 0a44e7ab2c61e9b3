-- Keeps a body on the line between waypoints. Paths graze corners and run along the edges of ledges, so the
-- body neither turns early nor aims past the next waypoint. The waypoints must be computed with `steps`.

-- The rise that a body takes without jumping.
local STEP = 0.6
-- How near a waypoint counts as on it, along the stretch and across it.
local SHORT, ASIDE = 0.02, 0.2
-- The body rejoins the line this far ahead.
local LOOK_AHEAD = 0.4
-- How far from a waypoint the body presses when it has yet to rise or fall to it.
local PRESS = 0.1
-- A side of the body this near a node boundary is taken to graze, or barely overlap, a node.
local GRAZE, TOUCH = 0.06, 0.005
-- A rise and fall, or a fall and rise, within this distance is a clipped corner, which a body slides past.
local BLIP = 0.15
-- A body jumps for a step when it is this near it.
local JUMP_REACH = 0.8
-- Coming this much nearer the waypoint is progress.
local GAIN = 0.05
-- Without progress, a body gropes round in a circle, at so many radians a second, and then gives up.
local GROPE_SECONDS, GROPE_RATE, LOST_SECONDS = 0.5, 4, 4
local LOST_ASIDE = 1.5

--- A body's place relative to a stretch, on the ground plan: its direction, what is left, and how far beside it.
---@alias voxnav.Bearing {dx: number, dz: number, length: number, left: number, aside: number}

--- Velocity on the ground plan. `climb` is 1, 0 or -1 on a ladder.
---@alias voxnav.Move {x: number, z: number, jump: boolean, climb: integer?, waypoint: voxnav.Waypoint}

---@class voxnav.Steering
---@field reached integer The last waypoint that the body has passed.
---@field package waypoints voxnav.Waypoint[]
---@field package kept integer[] Indices into `waypoints`.
---@field package next integer An index into `kept`.
---@field package speed number
---@field package radius number
---@field package nearest number
---@field package stalled number
local Steering = {}
Steering.__index = Steering

---@param x number
---@param z number
---@return number
local function hypot(x, z)
	return math.sqrt(x * x + z * z)
end

---@param from voxnav.Vector
---@param to voxnav.Vector
---@param at voxnav.Vector
---@return voxnav.Bearing
local function bearing(from, to, at)
	local length, x, z = hypot(to.x - from.x, to.z - from.z), to.x - at.x, to.z - at.z
	if length < 1e-6 then
		return {dx = 0, dz = 0, length = length, left = 0, aside = hypot(x, z)}
	end
	local dx, dz = (to.x - from.x) / length, (to.z - from.z) / length
	return {dx = dx, dz = dz, length = length, left = x * dx + z * dz, aside = math.abs(x * dz - z * dx)}
end

--- Which way to press on one axis at a step. Steps are mostly at node boundaries, so a side that has just
--- cleared one moves further clear, and for a rise, a side that has just crossed one moves further over.
---@param centre number
---@param radius number
---@param rising boolean
---@param otherwise number
---@return number
local function press(centre, radius, rising, otherwise)
	local wish = 0
	for side = -1, 1, 2 do
		local edge = centre + side * radius
		local over = side * (edge - math.floor(edge) - 0.5)
		if math.abs(over) <= GRAZE then
			wish = wish + (rising and over > 0 and side or (rising or over < TOUCH) and -side or 0)
		end
	end
	return wish ~= 0 and math.sign(wish) or otherwise
end

---@param waypoints voxnav.Waypoint[]
---@return integer[]
local function without_blips(waypoints)
	local kept = {}
	for index, waypoint in ipairs(waypoints) do
		local at = waypoint.position
		for back = waypoint.action == "walk" and #kept or 0, 1, -1 do
			local earlier = waypoints[kept[back]]
			if hypot(earlier.position.x - at.x, earlier.position.z - at.z) > BLIP then break end
			while #kept > back and math.abs(earlier.position.y - at.y) <= STEP do
				kept[#kept] = nil
			end
			if earlier.action ~= "walk" then break end
		end
		kept[#kept + 1] = index
	end
	return kept
end

---@param waypoints voxnav.Waypoint[]
---@param speed number
---@param radius number
---@return voxnav.Steering
function Steering.new(waypoints, speed, radius)
	local steering = {waypoints = waypoints, kept = without_blips(waypoints), speed = speed, radius = radius}
	steering.next, steering.reached, steering.nearest, steering.stalled = 1, 1, math.huge, 0
	return setmetatable(steering, Steering)
end

---@param waypoint voxnav.Waypoint
---@param after voxnav.Waypoint?
---@param way voxnav.Bearing
---@param rise number
---@param on_ground boolean
---@return boolean
local function has_reached(waypoint, after, way, rise, on_ground)
	if way.left > SHORT or way.left < -2 * ASIDE or way.aside > ASIDE then
		return false
	elseif waypoint.action == "climb" or after and after.action == "climb" then
		return rise <= 0.01 and rise > -0.3
	elseif on_ground then
		return math.abs(rise) <= STEP + 0.01
	end
	return rise <= 0 and rise > -STEP and after ~= nil and after.action ~= "jump"
end

---@param at voxnav.Vector
---@param on_ground boolean
---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@param seconds number
---@return voxnav.Move
function Steering:move(at, on_ground, waypoint, way, seconds)
	local to, back = waypoint.position, math.max(0, way.left - LOOK_AHEAD)
	local x, z, rise = to.x - way.dx * back - at.x, to.z - way.dz * back - at.z, to.y - at.y
	if self.stalled > GROPE_SECONDS then
		local angle = self.stalled * GROPE_RATE
		x, z = x + 1.5 * PRESS * math.cos(angle), z + 1.5 * PRESS * math.sin(angle)
	elseif back == 0 and waypoint.action == "walk" and (rise > 0.01 or rise < -STEP) then
		x = x + PRESS * press(to.x, self.radius, rise > 0, way.dx)
		z = z + PRESS * press(to.z, self.radius, rise > 0, way.dz)
	end
	local aim = hypot(x, z)
	local scale = aim > 1e-9 and math.min(self.speed, math.max(aim, way.left) / seconds) / aim or 0
	local move = {x = x * scale, z = z * scale, jump = false, waypoint = waypoint}
	if waypoint.action == "climb" then
		move.climb = rise > TOUCH and 1 or rise < -0.2 and -1 or 0
	elseif on_ground then
		move.jump = way.left < JUMP_REACH and rise > STEP or waypoint.action == "jump" and way.left > way.length / 2
	end
	return move
end

---@param at voxnav.Vector The centre of the body's underside.
---@param on_ground boolean
---@param seconds number
---@return voxnav.Move|"arrived"|"lost"
function Steering:steer(at, on_ground, seconds)
	while self.kept[self.next] do
		local waypoint = self.waypoints[self.kept[self.next]]
		local way = bearing(self.waypoints[self.reached].position, waypoint.position, at)
		local rise = waypoint.position.y - at.y
		if not has_reached(waypoint, self.waypoints[self.kept[self.next + 1]], way, rise, on_ground) then
			local distance = hypot(way.left, way.aside) + math.abs(rise)
			if distance < self.nearest - GAIN or waypoint.action == "custom" then
				self.nearest, self.stalled = distance, 0
			else
				self.stalled = self.stalled + seconds
			end
			local astray = self.next > 1 and way.aside > LOST_ASIDE and waypoint.action ~= "custom"
			return (astray or self.stalled > LOST_SECONDS) and "lost" or self:move(at, on_ground, waypoint, way, seconds)
		end
		self.reached, self.next, self.nearest, self.stalled = self.kept[self.next], self.next + 1, math.huge, 0
	end
	return "arrived"
end

return Steering

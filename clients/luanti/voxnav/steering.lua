-- Keeps a body on the line between waypoints. Paths graze corners and run along the edges of ledges, so the
-- body neither turns early nor aims past the next waypoint. The waypoints must be computed with `steps`.
-- The TypeScript and Java clients have the same follower, and clients/steering.json holds all three to it.

---@type voxnav.Flight, voxnav.Leap
local flight, Leap = ...

-- A rise or fall over this has a waypoint on each side. A lesser one has none, whatever the body's `stepHeight`.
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
-- Speed for each node left to go: a body brakes at once on the ground, and slowly in the air.
local BRAKE_ON_GROUND, BRAKE_IN_AIR, CRAWL = 12, 4, 0.5
-- A body jumps for a step when it is this near it.
local JUMP_REACH = 0.8
-- Coming this much nearer the waypoint is progress.
local GAIN = 0.05
-- Without progress, a body steps sideways, then hops, then gropes round in a circle, and then gives up.
local SNAG_SECONDS, HOP_SECONDS, GROPE_SECONDS, LOST_SECONDS = 0.3, 0.6, 1.2, 4
-- In radians a second.
local GROPE_RATE = 4
local LOST_ASIDE = 1.5
-- A body with a `stepHeight` under STEP hops sooner, since it meets rises that no waypoint tells of.
local EARLY_HOP_SECONDS = 0.18
-- A swimmer that goes down at this many times its speed has dived, and may plunge far below the line.
local PLUNGE = 1.5

--- A body's place relative to a stretch, as seen from above: its direction, what is left, and how far beside it.
---@alias voxnav.Bearing {dx: number, dz: number, length: number, left: number, aside: number}

--- A velocity, and what else to do in this step.
---@class voxnav.Move
---@field x number
---@field y number? Only in flight and in water.
---@field z number
---@field jump boolean
---@field sprint boolean? Set in a long jump, where the velocity may be more than the gait's speed.
---@field climb integer? 1, 0 or -1 on a ladder or a wall.
---@field waypoint voxnav.Waypoint?

--- A body jumps for a gap as its centre leaves the `edge`, or as its `rim` does, which needs Minecraft's physics.
---@alias voxnav.Gait {speed: number, radius: number, step_height: number, takeoff: "edge"|"rim", aquatic: boolean}

---@class voxnav.Steering
---@field reached integer The last waypoint that the body has passed.
---@field package waypoints voxnav.Waypoint[]
---@field package kept integer[] Indices into `waypoints`.
---@field package next integer An index into `kept`.
---@field package gait voxnav.Gait
---@field package leap voxnav.Leap?
---@field package plunged boolean?
---@field package sunk boolean?
---@field package nearest number
---@field package stalled number
---@field package height number
---@field package came_by {dx: number, dz: number}
---@field package side number The side of the line to keep to after a snag.
---@field package side_until number It keeps to that until this much of the stretch is left.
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
---@param gait voxnav.Gait
---@return voxnav.Steering
function Steering.new(waypoints, gait)
	local steering = {waypoints = waypoints, kept = without_blips(waypoints), gait = table.copy(gait)}
	-- The server keeps waypoints this far from walls: the radius in its steps of 0.05.
	steering.gait.radius = math.ceil((gait.radius - 0.001) * 20) / 20
	steering.next, steering.reached, steering.nearest, steering.stalled = 1, 1, math.huge, 0
	steering.height, steering.came_by, steering.side, steering.side_until = -math.huge, {dx = 0, dz = 0}, 0, math.huge
	return setmetatable(steering, Steering)
end

---@param waypoint voxnav.Waypoint
---@param after voxnav.Waypoint?
---@param way voxnav.Bearing
---@param rise number
---@param on_ground boolean
---@return boolean
function Steering:has_reached(waypoint, after, way, rise, on_ground)
	if way.left > SHORT or way.left < -2 * ASIDE or way.aside > ASIDE then
		return false
	elseif self.next == 1 and after and after.action == "climb" then
		-- A body that starts on a ladder has slid while it waited, and climbs on from where it is.
		return true
	elseif waypoint.action == "climb" or after and after.action == "climb" then
		return rise <= 0.01 and rise > -0.3
	elseif on_ground or flight.is_free(after) then
		return math.abs(rise) <= STEP + 0.01
	end
	return rise <= 0 and rise > -STEP and after ~= nil and after.action ~= "jump"
end

---@param at voxnav.Vector
---@param waypoint voxnav.Waypoint
---@param aside number
---@param seconds number
---@return boolean
function Steering:is_lost(at, waypoint, aside, seconds)
	if waypoint.action == "custom" then
		return false
	end
	local to = waypoint.position
	local distance = hypot(to.x - at.x, to.z - at.z) + math.abs(to.y - at.y)
	-- Sinking through water or a cobweb is slow, but it ends.
	local sinking = at.y < self.height and at.y > to.y
	local swimming = waypoint.action == "swim"
	local plunging = swimming and self.height - at.y > PLUNGE * self.gait.speed * seconds
	self.plunged = plunging or self.plunged and swimming and aside > ASIDE
	self.height = at.y
	if plunging or distance < self.nearest - GAIN then
		self.nearest, self.stalled = distance, 0
	elseif not sinking then
		self.stalled = self.stalled + seconds
	end
	return self.stalled > LOST_SECONDS or self.next > 1 and not self.plunged and aside > LOST_ASIDE
end

--- Where to head, relative to the body.
---@param at voxnav.Vector
---@param on_ground boolean
---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@return number x, number z
function Steering:aim(at, on_ground, waypoint, way)
	local to, back = waypoint.position, math.max(0, way.left - LOOK_AHEAD)
	local x, z, rise = to.x - way.dx * back - at.x, to.z - way.dz * back - at.z, to.y - at.y
	if waypoint.action == "climb" and on_ground and rise < -STEP then
		-- The body stands on the ladder's own top edge.
		return x + PRESS * self.came_by.dx, z + PRESS * self.came_by.dz
	elseif waypoint.action == "climb" or waypoint.action == "custom" then
		return x, z
	elseif self.stalled > GROPE_SECONDS then
		local angle = self.stalled * GROPE_RATE
		return x + 1.5 * PRESS * math.cos(angle), z + 1.5 * PRESS * math.sin(angle)
	elseif back == 0 and (rise > 0.01 or rise < -STEP) then
		local radius = self.gait.radius
		return x + PRESS * press(to.x, radius, rise > 0, way.dx), z + PRESS * press(to.z, radius, rise > 0, way.dz)
	end
	-- A corner has caught the body on one side of the line, so the other side is free.
	local to_line = x * way.dz - z * way.dx
	if self.stalled > SNAG_SECONDS and way.left <= self.side_until then
		self.side, self.side_until = math.sign(to_line), way.left - LOOK_AHEAD
	end
	if way.left <= self.side_until then
		return x, z
	elseif to_line * self.side > 0 then
		x, z = 0, 0
	end
	return x + 2 * PRESS * self.side * way.dz, z - 2 * PRESS * self.side * way.dx
end

--- Whether a jump follows straight on, so that the body should keep its speed.
---@param at voxnav.Vector
---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@return boolean
function Steering:is_run_up(at, waypoint, way)
	local after = self.waypoints[self.kept[self.next + 1]]
	if not after or after.action ~= "jump" or way.left <= SHORT then
		return false
	end
	local leap = bearing(waypoint.position, after.position, at)
	return math.abs(waypoint.position.y - at.y) < 0.01 and leap.dx * way.dx + leap.dz * way.dz > 0.9
end

---@param at voxnav.Vector
---@param on_ground boolean
---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@param seconds number
---@return voxnav.Move
function Steering:move(at, on_ground, waypoint, way, seconds)
	local gait = self.gait
	local x, z = self:aim(at, on_ground, waypoint, way)
	local aim, leaping = hypot(x, z), waypoint.action == "jump"
	local remaining = on_ground and self:is_run_up(at, waypoint, way) and math.huge or math.max(aim, way.left)
	local braked = CRAWL + remaining * ((on_ground or leaping) and BRAKE_ON_GROUND or BRAKE_IN_AIR)
	local scale = aim > 1e-9 and math.min(gait.speed, braked, remaining / seconds) / aim or 0
	local move = {x = x * scale, z = z * scale, jump = false, waypoint = waypoint}

	local rise = waypoint.position.y - at.y
	if waypoint.action == "climb" then
		-- An opening in a wall may be hardly taller than the body, which then has to come down to its sill.
		local slack = self.stalled > SNAG_SECONDS and SHORT or ASIDE
		-- A vine may end at the height of the ledge, so a body that is to go up it starts rising as it gets on.
		local after = self.waypoints[self.kept[self.next + 1]]
		local mounting = on_ground and rise > -ASIDE and after and after.action == "climb" and after.position.y > at.y + STEP
		move.climb = (rise > 0 or mounting) and 1 or rise < -slack and -1 or 0
		return move
	end
	local at_step = way.left < JUMP_REACH and (not leaping or way.length < JUMP_REACH)
	local stepping = at_step and rise > (on_ground and gait.step_height + TOUCH or 0)
	local off_ledge = gait.takeoff == "edge" or way.length - way.left > gait.radius - Leap.FOOTHOLD
	local patience = gait.step_height < STEP and EARLY_HOP_SECONDS or HOP_SECONDS
	local hopping = on_ground and self.stalled > patience and rise > -STEP
	-- A body that has slipped off a rim into deep water swims up to its stretch again.
	local depth = math.min(rise, (self.waypoints[self.kept[self.next - 1]] or waypoint).position.y - at.y)
	self.sunk = self.sunk and depth > 0 or depth > STEP and self.stalled > HOP_SECONDS
	move.jump = stepping or leaping and not self.leap and off_ledge and way.left > ASIDE or hopping or self.sunk
	return move
end

---@param at voxnav.Vector The centre of the body's underside.
---@param on_ground boolean
---@param seconds number
---@return voxnav.Move|"arrived"|"lost"
function Steering:steer(at, on_ground, seconds)
	while self.kept[self.next] do
		local waypoint, after = self.waypoints[self.kept[self.next]], self.waypoints[self.kept[self.next + 1]]
		local from = self.waypoints[self.reached].position
		local way = bearing(from, waypoint.position, at)
		-- The start has no stretch of its own, and is reached in the manner of the first one.
		if flight.is_free(self.next == 1 and after or waypoint) then
			local leg = {from = from, waypoint = waypoint, after = after, stalled = self.stalled, aquatic = self.gait.aquatic}
			local velocity = flight.stroke(leg, at, self.gait.speed, seconds)
			if velocity then
				local lost = self:is_lost(at, waypoint, flight.bearing(from, waypoint.position, at).aside, seconds)
				return lost and "lost" or {x = velocity.x, y = velocity.y, z = velocity.z, jump = false, waypoint = waypoint}
			end
		elseif not self:has_reached(waypoint, after, way, waypoint.position.y - at.y, on_ground) then
			if not self.leap and Leap.is_long(waypoint, way) then
				self.leap = Leap.new(from, waypoint, way, self.gait)
			end
			if self.leap and self.leap.phase == "backing" then
				self.nearest = math.huge
			end
			if self:is_lost(at, waypoint, way.aside, seconds) then
				return "lost"
			end
			return self.leap and self.leap:steer(at, on_ground, way, seconds) or self:move(at, on_ground, waypoint, way, seconds)
		end
		self.leap = nil
		self.reached, self.next, self.came_by = self.kept[self.next], self.next + 1, way
		self.nearest, self.stalled, self.side_until = math.huge, 0, math.huge
	end
	return "arrived"
end

return Steering

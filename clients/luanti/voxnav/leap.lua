-- Steers a long jump: the run-up, the takeoff and the flight. A short one needs none of this, and is taken in stride.

-- A jump is long from this distance between its ends.
local LONG = 1.6
-- How long a Minecraft player is in the air on the way to a floor of the same height, and to a higher one. An entity
-- stays up longer, so it is over its landing in good time.
local LEVEL_SECONDS, RISING_SECONDS = 0.5, 0.35
-- A run-up starts this far before the body's rim leaves the ledge.
local RUN_UP = 0.605
-- A body with momentum needs no run-up for a jump up to this long, if it is this near the line.
local STANDING_JUMP, ON_LINE = 3.4, 0.02
-- The run-up begins once the body has been at its start for this long, or has tried to get there for this long.
local SETTLE_SECONDS, BACKING_SECONDS = 0.12, 0.8
-- The body rejoins the line this far ahead.
local LOOK_AHEAD = 0.8
-- In water a jump is a swim, this far above its higher end for each node left to go, until NEAR is left.
local GLIDE, NEAR = 0.3, 0.2
-- Speed for each node left to go.
local BRAKE = 12

---@class voxnav.Leap
---@field phase "backing"|"running"|"flying"|"landed" While it is backing, it goes away from the waypoint on purpose.
---@field package waypoint voxnav.Waypoint
---@field package gait voxnav.Gait
---@field package pace number
---@field package top number The height of the higher end.
---@field package rim number How far along the stretch the body's rim leaves the ledge.
---@field package backed number
---@field package settled number
local Leap = {}
Leap.__index = Leap

-- A jump's stretch starts with the centre at the edge. This much of the rim is on the ledge at a late takeoff.
Leap.FOOTHOLD = 0.01

---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@return boolean
function Leap.is_long(waypoint, way)
	return waypoint.action == "jump" and way.length > LONG
end

---@param from voxnav.Vector
---@param waypoint voxnav.Waypoint
---@param way voxnav.Bearing
---@param gait voxnav.Gait
---@return voxnav.Leap
function Leap.new(from, waypoint, way, gait)
	local leap = {waypoint = waypoint, gait = gait, top = math.max(from.y, waypoint.position.y), backed = 0, settled = 0}
	leap.pace = math.max(gait.speed, way.length / (leap.top > from.y + 0.01 and RISING_SECONDS or LEVEL_SECONDS))
	leap.rim = gait.radius / math.max(math.abs(way.dx), math.abs(way.dz))
	local needs_run_up = gait.takeoff == "rim" and (way.length > STANDING_JUMP or way.aside > ON_LINE)
	leap.phase = needs_run_up and "backing" or "running"
	return setmetatable(leap, Leap)
end

--- A move towards the place on the line at which so much is left.
---@param waypoint voxnav.Waypoint
---@param at voxnav.Vector
---@param way voxnav.Bearing
---@param left number
---@param speed number
---@return voxnav.Move
local function head(waypoint, at, way, left, speed)
	local x, z = waypoint.position.x - way.dx * left - at.x, waypoint.position.z - way.dz * left - at.z
	local scale = speed / math.max(math.sqrt(x * x + z * z), 1e-9)
	return {x = x * scale, z = z * scale, jump = false, waypoint = waypoint}
end

--- nil once the body has come down, wherever that is.
---@param at voxnav.Vector
---@param on_ground boolean
---@param way voxnav.Bearing
---@param seconds number
---@return voxnav.Move?
function Leap:steer(at, on_ground, way, seconds)
	local brake = math.min(BRAKE, 1 / seconds)
	if self.phase == "backing" then
		-- No further back than its rim reaches, since nothing is known of the floor there.
		local start = way.length + math.max(0, math.min(self.rim, RUN_UP - self.rim))
		local distance = math.sqrt((start - way.left) ^ 2 + way.aside ^ 2)
		self.settled = distance <= ON_LINE and self.settled + seconds or 0
		self.backed = self.backed + seconds
		if self.settled < SETTLE_SECONDS and self.backed < BACKING_SECONDS then
			return head(self.waypoint, at, way, start, self.settled > 0 and 0 or math.min(self.gait.speed, distance * brake))
		end
		self.phase = "running"
	end
	local off_ledge = self.gait.takeoff == "edge" or way.length - way.left > self.rim - Leap.FOOTHOLD
	if self.phase == "running" and not on_ground and off_ledge then
		self.phase = "flying"
	elseif self.phase == "flying" and on_ground then
		self.phase = "landed"
	end
	if self.phase == "landed" then
		return nil
	end

	local speed = math.min(self.pace, math.sqrt(way.left ^ 2 + way.aside ^ 2) * brake)
	local move = head(self.waypoint, at, way, math.max(0, way.left - LOOK_AHEAD), speed)
	if self.phase == "running" then
		move.jump = off_ledge
	else
		move.jump = at.y < (way.left > NEAR and self.top + GLIDE * way.left or self.waypoint.position.y)
	end
	move.sprint = true
	return move
end

return Leap

-- Steers along a stretch of flight or swimming, where the body's velocity is free in three dimensions.

-- How near a waypoint counts as on it, along the stretch and across it.
local SHORT, ASIDE = 0.02, 0.2
-- A body that floats lower than the line has reached a waypoint from this far below, once it gets no nearer.
local DRAUGHT = 0.6
-- The cosine of the sharpest turn that is taken at full speed.
local GENTLE = 0.9
-- Before any other, the speed is CRAWL, plus BRAKE for each node left to go.
local BRAKE, CRAWL = 4, 0.5
-- How far a swimmer presses against the bank as it rises, and a snagged body to each side in turn.
local PRESS, SNAG_SECONDS = 0.1, 0.3
-- Only a rise of at most this is taken for a bank, and pressed against for at most this long in vain.
local BANK, BANK_SECONDS = 1.2, 1.2
-- In radians a second.
local GROPE_RATE = 4

--- The stretch that ends at `waypoint`.
---@class voxnav.Leg
---@field from voxnav.Vector
---@field waypoint voxnav.Waypoint
---@field after voxnav.Waypoint?
---@field stalled number For how many seconds the body has got no nearer.
---@field aquatic boolean Whether the feet must stay in the water.

---@class voxnav.Flight
local flight = {}

---@param a voxnav.Vector
---@param b voxnav.Vector
---@param times number
---@return voxnav.Vector
local function plus(a, b, times)
	return vector.new(a.x + b.x * times, a.y + b.y * times, a.z + b.z * times)
end

---@param waypoint voxnav.Waypoint?
---@return boolean
function flight.is_free(waypoint)
	return waypoint ~= nil and (waypoint.action == "fly" or waypoint.action == "swim")
end

--- A body's place relative to a stretch: its direction, or zero; what is left of it; and how far off the line it is.
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param at voxnav.Vector
---@return {direction: voxnav.Vector, length: number, left: number, aside: number}
function flight.bearing(from, to, at)
	local line, rest = plus(to, from, -1), plus(to, at, -1)
	local length = vector.length(line)
	local direction = vector.multiply(line, length < 1e-6 and 0 or 1 / length)
	local left = vector.dot(rest, direction)
	return {direction = direction, length = length, left = left, aside = vector.length(plus(rest, direction, -left))}
end

--- The velocity for this step, or nil if the body has reached the waypoint.
---@param leg voxnav.Leg
---@param at voxnav.Vector
---@param speed number
---@param seconds number
---@return voxnav.Vector?
function flight.stroke(leg, at, speed, seconds)
	local to, swims = leg.waypoint.position, leg.waypoint.action == "swim"
	local way = flight.bearing(leg.from, to, at)
	local onward = flight.bearing(to, leg.after and leg.after.position or to, at)
	local gentle = flight.is_free(leg.after) and vector.dot(way.direction, onward.direction) > GENTLE
	if way.left <= SHORT and (gentle or way.left > -2 * ASIDE and way.aside <= ASIDE) then
		return nil
	end
	local rest = plus(to, at, -1)
	if math.sqrt(rest.x * rest.x + rest.z * rest.z) <= ASIDE and rest.y > 0 then
		-- It has fallen in where it was to sink, or floats as high as it can.
		if onward.direction.y < -GENTLE or swims and leg.stalled > SNAG_SECONDS and rest.y <= DRAUGHT then
			return nil
		end
	end

	local pace = gentle and speed or math.min(speed, CRAWL + BRAKE * vector.length(rest))
	-- It aims one step ahead on the line, so that it is on the line after that step: an opening may fit it exactly.
	local short = math.min(way.left, way.length) - pace * seconds
	local aim = plus(to, way.direction, -math.max(0, short))
	if gentle and short < 0 then
		aim = plus(to, onward.direction, math.min(-short, onward.length))
	end
	local at_bank = way.direction.y > GENTLE and way.length <= BANK and math.abs(onward.direction.y) < 1e-6
	if swims and not leg.aquatic and at_bank and leg.stalled <= BANK_SECONDS then
		aim = plus(aim, onward.direction, PRESS)
	elseif leg.stalled > SNAG_SECONDS then
		local angle = leg.stalled * GROPE_RATE
		aim = plus(aim, vector.new(math.cos(angle), math.sin(angle / 2), math.sin(angle)), PRESS)
	end
	if leg.aquatic then
		aim.y = math.min(aim.y, math.max(leg.from.y, to.y, gentle and leg.after.position.y or to.y))
	end
	local offset = plus(aim, at, -1)
	return vector.multiply(offset, math.min(1 / seconds, pace / math.max(vector.length(offset), 1e-9)))
end

return flight

-- Luanti's values in the server's terms. A node is centred on whole numbers here, and starts at them there.

---@alias voxnav.Vector {x: number, y: number, z: number}
---@alias voxnav.Error {status: integer, code: string, detail: string}
---@alias voxnav.Callback fun(answer: table?, err: voxnav.Error?)

---@class voxnav.Options
---@field radius number?
---@field height number?
---@field canJump boolean?
---@field jumpHeight number?
---@field canClimb boolean?
---@field maxDrop number?
---@field spacing number?
---@field steps boolean?
---@field costs table<string, number>? `math.huge` forbids.
---@field partial boolean?
---@field maxTiles integer?
---@field speed number? For `walkTo` alone, in nodes a second.

---@class voxnav.Waypoint
---@field position voxnav.Vector
---@field action string
---@field label string?

---@class voxnav.Wire
local wire = {}

-- The smallest body that the server takes. A smaller one fits wherever that does.
local LEAST_RADIUS = 0.1
local LEAST_HEIGHT = 0.5

---@param pos voxnav.Vector
---@return number[]
function wire.position(pos)
	return {pos.x + 0.5, pos.y + 0.5, pos.z + 0.5}
end

---@param position number[]
---@return voxnav.Vector
function wire.vector(position)
	return vector.new(position[1] - 0.5, position[2] - 0.5, position[3] - 0.5)
end

---@param waypoint table
---@return voxnav.Waypoint
function wire.waypoint(waypoint)
	return {position = wire.vector(waypoint.position), action = waypoint.action, label = waypoint.label}
end

---@generic T
---@param list table[]
---@param convert fun(item: table): T
---@return T[]
function wire.each(list, convert)
	local converted = {}
	for index, item in ipairs(list) do
		converted[index] = convert(item)
	end
	return converted
end

--- A copy in which the named fields are positions.
---@param item table
---@param ... string
---@return table
function wire.placed(item, ...)
	local copy = table.copy(item)
	for _, field in ipairs({...}) do
		copy[field] = wire.position(item[field])
	end
	assert(minetest.write_json(copy))
	return copy
end

---@param size number?
---@param least number
---@return number?
local function at_least(size, least)
	return size and size > 0 and math.max(least, size) or size
end

---@param options voxnav.Options?
---@return voxnav.Options
function wire.options(options)
	local copy = table.copy(options or {})
	copy.radius = at_least(copy.radius, LEAST_RADIUS)
	copy.height = at_least(copy.height, LEAST_HEIGHT)
	assert(minetest.write_json(copy))
	return copy
end

return wire

-- Luanti's values in the server's terms. A node is centred on whole numbers here, and starts at them there.

---@alias voxnav.Vector {x: number, y: number, z: number}
---@alias voxnav.Error {status: integer, code: string, detail: string}
---@alias voxnav.Callback fun(answer: table?, err: voxnav.Error?)

---@class voxnav.Options
---@field radius number? Rounded up to 0.05.
---@field height number? Rounded up to 0.1.
---@field canJump boolean?
---@field jumpHeight number? Rounded down to 0.05.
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

-- Sizes that passed through a 32-bit float must not be rounded up by its error.
local SLACK = 1e-4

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
---@param parts integer
---@param least number
---@return number?
local function round_up(size, parts, least)
	return size and size > 0 and math.max(least, math.ceil(size * parts - SLACK) / parts) or size
end

--- The server rounds to the nearest, and its promises hold for the rounded body: so round the safe way.
---@param options voxnav.Options?
---@return voxnav.Options
function wire.options(options)
	local copy = table.copy(options or {})
	copy.radius = round_up(copy.radius, 20, 0.1)
	copy.height = round_up(copy.height, 10, 0.5)
	copy.jumpHeight = copy.jumpHeight and math.floor(copy.jumpHeight * 20 + SLACK) / 20
	assert(minetest.write_json(copy))
	return copy
end

return wire

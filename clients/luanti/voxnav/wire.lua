-- Luanti's values in the server's terms. A node is centred on whole numbers here, and starts at them there.

local tables = ...

---@alias voxnav.Vector {x: number, y: number, z: number}
---@alias voxnav.Error {status: integer, code: string, detail: string}
---@alias voxnav.Callback fun(answer: any, err: voxnav.Error?)

--- Where in a value the positions, indices and options are. The key `*` stands for every item of a list or map.
---@alias voxnav.Shape "position"|"block"|"vector"|"index"|"options"|table<string, voxnav.Shape>

--- A request: its optional fields other than `options`, and its shape.
---@alias voxnav.Form {optional: string[], request: voxnav.Shape}

---@class voxnav.Wire
local wire = {}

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

--- A name as it stands in a URL.
---@param name string
---@return string
function wire.escaped(name)
	return (name:gsub("[^%w._-]", function(character)
		return ("%%%02X"):format(character:byte())
	end))
end

--- A body below the server's least size fits wherever that does.
---@param size number?
---@param least number
---@return number?
local function at_least(size, least)
	return size and size > 0 and math.max(least, size) or size
end

---@param options table?
---@return voxnav.Options
function wire.options(options)
	local copy = table.copy(options or {})
	copy.radius = at_least(copy.radius, tables.least.radius)
	copy.height = at_least(copy.height, tables.least.height)
	if type(copy.terrain) == "table" and not next(copy.terrain) then
		-- An empty table is written as null, which means "absent". Here that is what `slopeCost` is, and not `terrain`.
		copy.terrain = {slopeCost = {}}
	end
	assert(minetest.write_json(copy))
	return copy
end

---@param value any
---@param shape voxnav.Shape?
---@param leaf fun(value: any, kind: string): any
---@return any
local function convert(value, shape, leaf)
	if type(value) ~= "table" then
		return shape == "index" and type(value) == "number" and leaf(value, "index") or value
	elseif type(shape) == "string" and (shape == "options" or value.x or type(value[1]) == "number") then
		return leaf(value, shape)
	end
	local copy = {}
	for key, item in pairs(value) do
		copy[key] = convert(item, type(shape) == "table" and (shape[key] or shape["*"] or {}) or shape, leaf)
	end
	return copy
end

--- A copy as the server takes it.
---@param value table
---@param shape voxnav.Shape
---@return table
function wire.outgoing(value, shape)
	local copy = convert(value, shape, function(leaf, kind)
		if kind == "index" then
			return leaf - 1
		elseif kind == "options" then
			return wire.options(leaf)
		end
		local pos = leaf.x and leaf or {x = leaf[1], y = leaf[2], z = leaf[3]}
		return kind == "position" and wire.position(pos) or {pos.x, pos.y, pos.z}
	end)
	-- A value that cannot be sent is the caller's error, not that of a later batch.
	assert(minetest.write_json(copy))
	return copy
end

--- A copy of the server's value in Luanti's terms.
---@param value table
---@param shape voxnav.Shape
---@return any
function wire.incoming(value, shape)
	return convert(value, shape, function(leaf, kind)
		if kind == "index" then
			return leaf >= 0 and leaf + 1 or leaf
		elseif kind == "options" then
			return leaf
		end
		return kind == "position" and wire.vector(leaf) or vector.new(leaf[1], leaf[2], leaf[3])
	end)
end

--- Parts a function's table of options into the fields that `names` lists, and the rest.
---@param given table?
---@param names string[]
---@return table own, table rest
function wire.split(given, names)
	local own, rest = {}, table.copy(given or {})
	for _, name in ipairs(names) do
		own[name], rest[name] = rest[name], nil
	end
	return own, rest
end

--- What is not one of the request's own fields goes as an option, which the server refuses by name if it is none.
---@param form voxnav.Form
---@param fields table
---@param parameters table?
---@return table
function wire.request(form, fields, parameters)
	local body, options = wire.split(parameters, form.optional)
	for name, value in pairs(fields) do
		body[name] = value
	end
	body.options = next(options) and options or nil
	return wire.outgoing(body, form.request)
end

return wire

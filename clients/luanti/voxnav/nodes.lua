-- Nodes as the server's blocks. Each shape of a node is defined when it is first met.

---@class voxnav.Nodes
local nodes = {}

local CUBE = {{-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}}
local MOST_BOXES = 64
local AXES = {"x", "y", "z"}
-- How far from its centre the server lets a block's box reach.
local REACH = {x = {-0.75, 0.75}, y = {-0.75, 1}, z = {-0.75, 0.75}}
local FACEDIR_UP = {
	[0] = vector.new(0, 1, 0), vector.new(0, 0, 1), vector.new(0, 0, -1),
	vector.new(1, 0, 0), vector.new(-1, 0, 0), vector.new(0, -1, 0),
}
local WALL_FACEDIR = {[0] = 20, 0, 17, 15, 8, 6, 21, 1}
local WALL_BOX = {[0] = "wall_top", "wall_bottom", "wall_side", "wall_side", "wall_side", "wall_side", "wall_top"}
local WALL_TURN = {[2] = 2, [4] = 1, [5] = 3}
local WALL_DEFAULT = {
	wall_top = {-0.5, 7 / 16, -0.5, 0.5, 0.5, 0.5},
	wall_bottom = {-0.5, -0.5, -0.5, 0.5, -7 / 16, 0.5},
	wall_side = {-0.5, -0.5, -0.5, -7 / 16, 0.5, 0.5},
}

---@type {name: string, step: voxnav.Vector}[]
nodes.SIDES = {
	{name = "top", step = vector.new(0, 1, 0)},
	{name = "bottom", step = vector.new(0, -1, 0)},
	{name = "front", step = vector.new(0, 0, -1)},
	{name = "back", step = vector.new(0, 0, 1)},
	{name = "left", step = vector.new(-1, 0, 0)},
	{name = "right", step = vector.new(1, 0, 0)},
}

---@type table<string, table>, table<string, table>
local defined, unsent = {}, {}
--- By content id * 256 + param2, for nodes whose shape does not depend on their neighbours.
---@type table<integer, string>
local cached = {}

--- Adds one box or a list of boxes, which stay shared with the node's definition. `table.copy` is no way to part them:
--- once it is hot, LuaJIT's `pairs` may skip an element (its issues 827 and 1510).
---@param boxes number[][]
---@param more table?
---@return number[][]
local function add(boxes, more)
	for _, box in ipairs(more and type(more[1]) == "number" and {more} or more or {}) do
		boxes[#boxes + 1] = box
	end
	return boxes
end

--- The nodebox that the engine collides with.
---@param def table
---@return table
local function nodebox(def)
	local own = def.collision_box
	return own and own.fixed and #own.fixed > 0 and own or def.node_box or {type = "regular"}
end

---@param name string
---@return boolean
function nodes.is_connected(name)
	local def = minetest.registered_nodes[name]
	return def ~= nil and def.walkable ~= false and nodebox(def).type == "connected"
end

---@param from string
---@param to string
---@return boolean
local function reaches(from, to)
	for _, wanted in ipairs(minetest.registered_nodes[from].connects_to or {}) do
		local group = wanted:match("^group:(.*)")
		if wanted == to or group and minetest.get_item_group(to, group) ~= 0 then
			return true
		end
	end
	return false
end

---@param name string
---@param shape table
---@param pos voxnav.Vector
---@return number[][] boxes, string variant
local function connected_boxes(name, shape, pos)
	local boxes, variant = add({}, shape.fixed), ""
	for _, side in ipairs(nodes.SIDES) do
		local beside = vector.add(pos, side.step)
		minetest.load_area(beside)
		local other = minetest.get_node(beside).name
		local joined = reaches(name, other) and (not nodes.is_connected(other) or reaches(other, name))
		add(boxes, shape[(joined and "connect_" or "disconnected_") .. side.name])
		variant = variant .. (joined and "1" or "0")
	end
	add(boxes, variant == "000000" and shape.disconnected or nil)
	return add(boxes, variant:sub(3) == "0000" and shape.disconnected_sides or nil), variant
end

---@param def table
---@param param2 integer
---@return integer
local function facedir_of(def, param2)
	local kind = def.paramtype2 or ""
	return kind:find("facedir") and param2 % 32 % 24
		or kind:find("4dir") and param2 % 4
		or kind:find("wallmounted") and WALL_FACEDIR[param2 % 8]
		or 0
end

--- A node's boxes before they are turned, the facedir that turns them, and a name for that shape.
---@param name string
---@param param2 integer
---@param pos voxnav.Vector
---@return number[][] boxes, integer facedir, string? variant
local function shape_of(name, param2, pos)
	local def = minetest.registered_nodes[name]
	local shape = nodebox(def)
	if shape.type == "connected" then
		local boxes, variant = connected_boxes(name, shape, pos)
		return boxes, 0, variant
	elseif shape.type == "wallmounted" then
		local wall = (def.paramtype2 or ""):find("wallmounted") and param2 % 8 or 0
		local field = WALL_BOX[wall] or "wall_bottom"
		return add({}, shape[field] or WALL_DEFAULT[field]), WALL_TURN[wall] or 0, tostring(wall)
	elseif shape.type ~= "fixed" and shape.type ~= "leveled" then
		return CUBE, 0, nil
	end
	local boxes, facedir, level = add({}, shape.fixed), facedir_of(def, param2), 0
	if shape.type == "leveled" then
		level = def.paramtype2 == "leveled" and param2 % 128 > 0 and param2 % 128 or def.leveled or 0
		for index, box in ipairs(boxes) do
			boxes[index] = {box[1], box[2], box[3], box[4], level / 64 - 0.5, box[6]}
		end
	end
	return boxes, facedir, facedir .. "_" .. level
end

--- Turns the boxes, and measures them from the node's corner.
---@param boxes number[][]
---@param facedir integer
---@return number[][]
local function placed(boxes, facedir)
	if #boxes > MOST_BOXES then
		return placed(CUBE, 0)
	end
	local up, back = FACEDIR_UP[math.floor(facedir / 4)], minetest.facedir_to_dir(facedir)
	local right = vector.cross(up, back)
	local result = {}
	for index, box in ipairs(boxes) do
		result[index] = {0, 0, 0, 0, 0, 0}
		for i, axis in ipairs(AXES) do
			local a = box[1] * right[axis] + box[2] * up[axis] + box[3] * back[axis]
			local b = box[4] * right[axis] + box[5] * up[axis] + box[6] * back[axis]
			local low, high = REACH[axis][1], REACH[axis][2]
			result[index][i] = math.max(low, math.min(a, b, high)) + 0.5
			result[index][i + 3] = math.min(high, math.max(a, b, low)) + 0.5
		end
	end
	return result
end

--- A node's block state. The server ignores case and Luanti does not, so a property lists where the capitals are.
---@param name string
---@param variant string?
---@return string
local function state_of(name, variant)
	local capitals, properties = {}, {}
	for position in name:gmatch("()%u") do
		capitals[#capitals + 1] = position
	end
	properties[#properties + 1] = capitals[1] and "capitals=" .. table.concat(capitals, "_") or nil
	properties[#properties + 1] = variant and "shape=" .. variant or nil
	return properties[1] and name .. "[" .. table.concat(properties, ",") .. "]" or name
end

---@param name string
---@param param2 integer
---@param pos voxnav.Vector
---@return string state, table? definition
local function describe(name, param2, pos)
	local def = minetest.registered_nodes[name]
	if name == "ignore" or not def then
		return "luanti:unknown", {boxes = placed(CUBE, 0)}
	end
	local hurts = (def.damage_per_second or 0) > 0
	local liquid = (def.liquidtype or "none") ~= "none"
	local block = {climbable = def.climbable == true, hazard = hurts and not liquid}
	block.fluid = liquid and (hurts and "lava" or "water") or nil
	if def.walkable == false then
		local matters = block.climbable or hurts or liquid
		return matters and state_of(name) or "air", matters and block or nil
	end
	local boxes, facedir, variant = shape_of(name, param2, pos)
	block.boxes = placed(boxes, facedir)
	return state_of(name, variant), block
end

--- The block state for the node at x, y, z.
---@param id integer
---@param param2 integer
---@param x integer
---@param y integer
---@param z integer
---@return string
function nodes.state(id, param2, x, y, z)
	local known = cached[id * 256 + param2]
	if known then
		return known
	end
	local name = minetest.get_name_from_content_id(id)
	local state, definition = describe(name, param2, vector.new(x, y, z))
	if definition and not defined[state] then
		defined[state], unsent[state] = definition, definition
	end
	if not nodes.is_connected(name) then
		cached[id * 256 + param2] = state
	end
	return state
end

--- The definitions that the server lacks, if any.
---@return table<string, table>?
function nodes.unsent()
	return next(unsent) and unsent or nil
end

function nodes.delivered()
	unsent = {}
end

function nodes.start_over()
	unsent = table.copy(defined)
end

return nodes

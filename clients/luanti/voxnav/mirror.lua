-- What the server's copy of the map still lacks. Nodes are read as they are sent, so only places are kept.

local nodes = ... --[[@as voxnav.Nodes]]

---@class voxnav.Mirror
local mirror = {nodes = nodes}

---@param name string
---@param default integer
---@return integer
local function mapblock_setting(name, default)
	local y = tonumber(minetest.settings:get(name)) or default
	return math.floor(math.max(-2048, math.min(2047, y)) / 16)
end

local LOWEST, HIGHEST = mapblock_setting("voxnav.min_y", -64), mapblock_setting("voxnav.max_y", 127)
-- Reading chunks stops for the step once it has taken this long.
local READING_MICROSECONDS = 10000
-- Beyond this many changed nodes, whole chunks are sent instead.
local MOST_EDITS = 4096
-- How far from a query's start chunks are sent before it asks for them.
local FORESIGHT = 256

---@class voxnav.Chunk
---@field x integer
---@field z integer

--- Every chunk that a query has wanted. One that is not generated is not sent.
---@type table<string, voxnav.Chunk>, table<voxnav.Chunk, true>
local chunks, stale = {}, {}
---@type table<integer, voxnav.Vector>
local touched = {}
local touched_count = 0
---@alias voxnav.Items table<string, table<string, table|false>>
---@type voxnav.Items, voxnav.Items
local items, changed = {parts = {}, links = {}}, {}
local ids, param2s = {}, {}

---@param x integer
---@param z integer
---@return string
local function key(x, z)
	return ("%d,%d"):format(x, z)
end

---@param coordinate number
---@return integer
local function chunk_of(coordinate)
	return math.floor((coordinate + 0.5) / 16)
end

--- Queues a chunk unless it has been looked at. True if it is queued.
---@param x integer
---@param z integer
---@return boolean
function mirror.want(x, z)
	-- This also turns away NaN.
	if not (math.abs(x) < 2048 and math.abs(z) < 2048) then
		return false
	end
	local name = key(x, z)
	if not chunks[name] then
		chunks[name] = {x = x, z = z}
		stale[chunks[name]] = true
	end
	return stale[chunks[name]] == true
end

---@param pos voxnav.Vector
---@param radius number
function mirror.want_around(pos, radius)
	local reach = math.min(radius, FORESIGHT)
	for x = chunk_of(pos.x - reach), chunk_of(pos.x + reach) do
		for z = chunk_of(pos.z - reach), chunk_of(pos.z + reach) do
			mirror.want(x, z)
		end
	end
end

---@param from voxnav.Vector
---@param to voxnav.Vector
function mirror.want_between(from, to)
	local direction = vector.direction(from, to)
	for distance = 0, math.min(vector.distance(from, to), FORESIGHT), 16 do
		mirror.want_around(vector.add(from, vector.multiply(direction, distance)), 16)
	end
	mirror.want_around(to, 16)
end

---@param min voxnav.Vector
---@param max voxnav.Vector
function mirror.update_area(min, max)
	min, max = vector.sort(min, max)
	if chunk_of(max.y) < LOWEST or chunk_of(min.y) > HIGHEST then
		return
	end
	-- A fence beside the area may have gained or lost an arm.
	local x0, x1, z0, z1 = chunk_of(min.x - 1), chunk_of(max.x + 1), chunk_of(min.z - 1), chunk_of(max.z + 1)
	for _, chunk in pairs(chunks) do
		if chunk.x >= x0 and chunk.x <= x1 and chunk.z >= z0 and chunk.z <= z1 then
			stale[chunk] = true
		end
	end
end

--- Notes that a node may have changed.
---@param pos voxnav.Vector
function mirror.touch(pos)
	pos = vector.round(pos)
	local chunk, level = chunks[key(chunk_of(pos.x), chunk_of(pos.z))], chunk_of(pos.y)
	if not chunk or stale[chunk] or level < LOWEST or level > HIGHEST then
		return
	end
	local hash = minetest.hash_node_position(pos)
	if touched_count >= MOST_EDITS then
		stale[chunk] = true
	elseif not touched[hash] then
		touched[hash], touched_count = pos, touched_count + 1
	end
end

---@param kind "parts"|"links"
---@param id string
---@param item table?
function mirror.set_item(kind, id, item)
	assert(type(id) == "string", "an id is a string")
	items[kind][id] = item
	changed[kind] = changed[kind] or {}
	changed[kind][id] = item or false
end

---@param chunk voxnav.Chunk
---@param level integer
---@param area any The VoxelArea of `ids` and `param2s`.
---@return table section, boolean generated
local function pack_section(chunk, level, area)
	local palette, indices, runs = {}, {}, {}
	local last, count, generated = nil, 0, false
	local x0 = chunk.x * 16
	for y = level * 16, level * 16 + 15 do
		for z = chunk.z * 16, chunk.z * 16 + 15 do
			local row = area:index(x0, y, z)
			generated = generated or ids[row] ~= minetest.CONTENT_IGNORE
			for x = 0, 15 do
				local state = nodes.state(ids[row + x], param2s[row + x], x0 + x, y, z)
				if state ~= last then
					if not indices[state] then
						indices[state] = #palette
						palette[#palette + 1] = state
					end
					last, count = state, count + 2
					runs[count - 1], runs[count] = 0, indices[state]
				end
				runs[count - 1] = runs[count - 1] + 1
			end
		end
	end
	return {y = level, palette = palette, runs = runs}, generated
end

---@param chunk voxnav.Chunk
---@return table? body nil if none of it is generated.
local function read_chunk(chunk)
	local min = vector.new(chunk.x * 16, LOWEST * 16, chunk.z * 16)
	local max = vector.new(min.x + 15, HIGHEST * 16 + 15, min.z + 15)
	local manip = VoxelManip(min, max)
	manip:get_data(ids)
	manip:get_param2_data(param2s)
	local area, sections, any = VoxelArea:new({MinEdge = min, MaxEdge = max}), {}, false
	for level = LOWEST, HIGHEST do
		local section, generated = pack_section(chunk, level, area)
		sections[#sections + 1], any = section, any or generated
	end
	return any and {x = chunk.x, z = chunk.z, sections = sections} or nil
end

---@return boolean
function mirror.has_stale_chunks()
	return next(stale) ~= nil
end

---@return boolean
function mirror.has_writes()
	return touched_count > 0 or next(changed) ~= nil
end

--- Reads some stale chunks.
---@return table[] bodies, fun() restore
function mirror.take_chunks()
	local bodies, taken, stop = {}, {}, minetest.get_us_time() + READING_MICROSECONDS
	for chunk in pairs(stale) do
		stale[chunk], taken[chunk] = nil, true
		bodies[#bodies + 1] = read_chunk(chunk)
		if minetest.get_us_time() > stop then
			break
		end
	end
	return bodies, function()
		for chunk in pairs(taken) do
			stale[chunk] = true
		end
	end
end

--- The changed nodes as edits, and the changed parts and links.
---@return table[] edits, voxnav.Items items, fun(items_too: boolean) restore
function mirror.take_writes()
	local places, taken, edits = touched, changed, {}
	touched, touched_count, changed = {}, 0, {}
	local function edit(pos, node)
		local block = nodes.state(minetest.get_content_id(node.name), node.param2, pos.x, pos.y, pos.z)
		edits[#edits + 1] = {at = {pos.x, pos.y, pos.z}, block = block}
	end
	for _, pos in pairs(places) do
		minetest.load_area(pos)
		local node = minetest.get_node(pos)
		edit(pos, minetest.registered_nodes[node.name] and node or {name = "ignore", param2 = 0})
		for _, side in ipairs(nodes.SIDES) do
			local beside = vector.add(pos, side.step)
			local other = minetest.get_node(beside)
			if nodes.is_connected(other.name) and beside.y >= LOWEST * 16 and beside.y < HIGHEST * 16 + 16 then
				edit(beside, other)
			end
		end
	end
	return edits, taken, function(items_too)
		for _, pos in pairs(places) do
			mirror.touch(pos)
		end
		for kind, by_id in pairs(items_too and taken or {}) do
			for id in pairs(by_id) do
				mirror.set_item(kind, id, items[kind][id] or nil)
			end
		end
	end
end

--- The server has lost its copy.
function mirror.start_over()
	nodes.start_over()
	changed = table.copy(items)
	for _, chunk in pairs(chunks) do
		stale[chunk] = true
	end
end

return mirror

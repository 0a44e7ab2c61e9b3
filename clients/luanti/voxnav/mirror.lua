-- What the server's copy of the map still lacks. A chunk is first sent whole. After that, a mapblock that may have
-- changed is compared with the record of what was sent, and the differences go as edits.

---@type voxnav.Nodes, voxnav.Sections
local nodes, sections = ...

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
-- The patrol passes over at most this many unloaded chunks in a step.
local PATROL_LOOKS = 16
-- How far from a query's start chunks are sent before it asks for them.
local FORESIGHT = 256

---@class voxnav.Chunk
---@field x integer
---@field z integer
---@field records table<integer, voxnav.Record>? By level: what the server has, or is about to get. nil if nothing.

--- Every chunk that a query has wanted. One that is not generated is not sent.
---@type table<integer, voxnav.Chunk>
local chunks = {}
--- The same, in the order of the patrol.
---@type voxnav.Chunk[]
local listed = {}
local patrolled = 0
--- The chunks that are to be sent whole.
---@type table<voxnav.Chunk, true>
local stale = {}
--- The levels of the mapblocks that may have changed.
---@type table<voxnav.Chunk, table<integer, true>>
local suspect = {}
---@type table<voxnav.Chunk, table[]>
local edits = {}
local edit_count = 0
---@alias voxnav.Items table<string, table<string, table|false>>
---@type voxnav.Items, voxnav.Items
local items, changed = {parts = {}, links = {}, models = {}}, {}

---@param x integer
---@param z integer
---@return integer
local function key(x, z)
	return x * 65536 + z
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
		listed[#listed + 1] = chunks[name]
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

---@param chunk voxnav.Chunk
local function make_stale(chunk)
	stale[chunk] = true
	suspect[chunk] = nil
	edits[chunk] = nil
end

---@param chunk voxnav.Chunk?
---@param lowest integer
---@param highest integer
local function suspect_levels(chunk, lowest, highest)
	if chunk and not stale[chunk] then
		for level = math.max(lowest, LOWEST), math.min(highest, HIGHEST) do
			suspect[chunk] = suspect[chunk] or {}
			suspect[chunk][level] = true
		end
	end
end

--- Notes that a mapblock may have changed, and with it the arms of fences beside it.
---@param mapblock voxnav.Vector Its position, in mapblocks.
function mirror.update_mapblock(mapblock)
	suspect_levels(chunks[key(mapblock.x, mapblock.z)], mapblock.y, mapblock.y)
	for _, side in ipairs(nodes.SIDES) do
		local beside = vector.add(mapblock, side.step)
		local chunk = chunks[key(beside.x, beside.z)]
		local record = chunk and chunk.records and chunk.records[beside.y]
		if record and record.connected then
			suspect_levels(chunk, beside.y, beside.y)
		end
	end
end

--- The first and last mapblock of an area along one axis. A fence beside it may have gained or lost an arm.
---@param a number
---@param b number
---@return integer, integer
local function span(a, b)
	return chunk_of(math.min(a, b) - 1), chunk_of(math.max(a, b) + 1)
end

--- Notes that the nodes between two corners may have changed.
---@param a voxnav.Vector
---@param b voxnav.Vector
function mirror.update_area(a, b)
	local x0, x1 = span(a.x, b.x)
	local z0, z1 = span(a.z, b.z)
	local lowest, highest = span(a.y, b.y)
	if (x1 - x0 + 1) * (z1 - z0 + 1) <= #listed then
		for x = x0, x1 do
			for z = z0, z1 do
				suspect_levels(chunks[key(x, z)], lowest, highest)
			end
		end
		return
	end
	for _, chunk in ipairs(listed) do
		if chunk.x >= x0 and chunk.x <= x1 and chunk.z >= z0 and chunk.z <= z1 then
			suspect_levels(chunk, lowest, highest)
		end
	end
end

--- Suspects the next chunk in turn, as far as it is loaded, for an engine that does not report changes.
function mirror.patrol()
	for _ = 1, math.min(#listed, PATROL_LOOKS) do
		patrolled = patrolled % #listed + 1
		local chunk = listed[patrolled]
		for level in pairs(chunk.records or {}) do
			local node = minetest.get_node_or_nil(vector.new(chunk.x * 16, level * 16, chunk.z * 16))
			if node and node.name ~= "ignore" then
				suspect_levels(chunk, level, level)
			end
		end
		if suspect[chunk] then
			return
		end
	end
end

---@param chunk voxnav.Chunk
---@param level integer
local function compare_mapblock(chunk, level)
	if not chunk.records then
		return make_stale(chunk)
	end
	local _, now = sections.read(chunk, level, level)
	local differences = sections.differences(chunk.records[level], now[level])
	if edit_count + #differences > MOST_EDITS then
		return make_stale(chunk)
	end
	chunk.records[level] = now[level]
	local corner = vector.new(chunk.x * 16, level * 16, chunk.z * 16)
	for _, difference in ipairs(differences) do
		local pos = vector.add(corner, difference.offset)
		edits[chunk] = edits[chunk] or {}
		table.insert(edits[chunk], {at = {pos.x, pos.y, pos.z}, block = difference.block})
	end
	edit_count = edit_count + #differences
end

--- Turns the suspect mapblocks into edits, or into stale chunks if much has changed.
function mirror.compare()
	for chunk, levels in pairs(suspect) do
		suspect[chunk] = nil
		for level in pairs(levels) do
			if not stale[chunk] then
				compare_mapblock(chunk, level)
			end
		end
	end
end

---@param kind "parts"|"links"|"models"
---@param id string
---@param item table?
function mirror.set_item(kind, id, item)
	assert(type(id) == "string", "an id is a string")
	items[kind][id] = item
	changed[kind] = changed[kind] or {}
	changed[kind][id] = item or false
end

---@param chunk voxnav.Chunk
---@return table? body nil if none of it is generated.
local function read_chunk(chunk)
	local read, records = sections.read(chunk, LOWEST, HIGHEST)
	local generated = false
	for _, record in pairs(records) do
		generated = generated or record.generated
	end
	-- One that has been sent and then deleted from the map is sent again, as unknown nodes.
	if not generated and not chunk.records then
		return nil
	end
	chunk.records = records
	return {x = chunk.x, z = chunk.z, sections = read}
end

---@return boolean
function mirror.has_stale_chunks()
	return next(stale) ~= nil
end

---@return boolean
function mirror.has_writes()
	return edit_count > 0 or next(changed) ~= nil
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
			make_stale(chunk)
		end
	end
end

--- The changed models.
---@return table<string, table|false> models, fun(id: string) restore
function mirror.take_models()
	local models = changed.models or {}
	changed.models = nil
	return models, function(id)
		mirror.set_item("models", id, items.models[id] or nil)
	end
end

--- The changed nodes as edits, and the changed parts and links.
---@return table[] edits, voxnav.Items items, fun(items_too: boolean) restore
function mirror.take_writes()
	local edited = edits
	local taken = changed
	edits = {}
	edit_count = 0
	changed = {}
	local all = {}
	for _, own in pairs(edited) do
		table.insert_all(all, own)
	end
	return all, taken, function(items_too)
		for chunk in pairs(edited) do
			make_stale(chunk)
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
	for _, chunk in ipairs(listed) do
		make_stale(chunk)
	end
end

return mirror

-- Reading mapblocks as the server's sections, and finding where one differs from an earlier reading.

local nodes = ... --[[@as voxnav.Nodes]]

---@class voxnav.Sections
local sections = {}

--- What is kept of a section, in little memory.
---@class voxnav.Record
---@field palette string[]
---@field runs string The same numbers, as text.
---@field generated boolean
---@field connected boolean Whether it has a node, such as a fence, whose shape depends on its neighbours.

local ids, param2s = {}, {}

---@param chunk voxnav.Chunk
---@param level integer
---@param area any The VoxelArea of `ids` and `param2s`.
---@return voxnav.Section, voxnav.Record
local function pack(chunk, level, area)
	local palette, indices, runs = {}, {}, {}
	local last, count = nil, 0
	local generated = false
	local connected = false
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
						connected = connected or nodes.is_connected(minetest.get_name_from_content_id(ids[row + x]))
					end
					last, count = state, count + 2
					runs[count - 1], runs[count] = 0, indices[state]
				end
				runs[count - 1] = runs[count - 1] + 1
			end
		end
	end
	local record = {palette = palette, runs = table.concat(runs, " "), generated = generated, connected = connected}
	return {y = level, palette = palette, runs = runs}, record
end

--- The mapblocks of a chunk between two levels: a list of sections, and their records by level.
---@param chunk voxnav.Chunk
---@param lowest integer
---@param highest integer
---@return voxnav.Section[], table<integer, voxnav.Record>
function sections.read(chunk, lowest, highest)
	local min = vector.new(chunk.x * 16, lowest * 16, chunk.z * 16)
	local max = vector.new(min.x + 15, highest * 16 + 15, min.z + 15)
	local manip = VoxelManip(min, max)
	manip:get_data(ids)
	manip:get_param2_data(param2s)
	local area = VoxelArea:new({MinEdge = min, MaxEdge = max})
	local read = {}
	local records = {}
	for level = lowest, highest do
		read[#read + 1], records[level] = pack(chunk, level, area)
	end
	return read, records
end

--- The block at each of the 4,096 places, counted from 1.
---@param record voxnav.Record
---@return string[]
local function unpacked(record)
	local blocks = {}
	local filled = 0
	for count, index in record.runs:gmatch("(%d+) (%d+)") do
		local block = record.palette[tonumber(index) + 1]
		for _ = 1, tonumber(count) do
			filled = filled + 1
			blocks[filled] = block
		end
	end
	return blocks
end

--- The places, from the mapblock's corner, whose blocks differ, and what is there now.
---@param before voxnav.Record
---@param now voxnav.Record
---@return {offset: voxnav.Vector, block: string}[]
function sections.differences(before, now)
	local found = {}
	if before.runs == now.runs and table.concat(before.palette, " ") == table.concat(now.palette, " ") then
		return found
	end
	local old = unpacked(before)
	for place, block in ipairs(unpacked(now)) do
		if block ~= old[place] then
			local index = place - 1
			local offset = vector.new(index % 16, math.floor(index / 256), math.floor(index / 16) % 16)
			found[#found + 1] = {offset = offset, block = block}
		end
	end
	return found
end

return sections

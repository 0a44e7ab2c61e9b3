-- Tells the mirror where the map may have changed.
--
-- From 5.7 on the engine reports every changed mapblock, but only at the end of the step. So the functions that
-- write are wrapped on every engine, which lets a query see a change made just before it.

local mirror = ... --[[@as voxnav.Mirror]]

-- How far the engine lets an L-system tree grow from its root.
local TREE_MIN = vector.new(-32, -32, -32)
local TREE_MAX = vector.new(32, 64, 32)
-- For a schematic that is given by its handle. The rest of a larger one is found as any unwrapped write is.
local ASSUMED_SIZE = vector.new(32, 32, 32)

--- Has `note` called with the arguments of each call of a function, after it, if the engine has that function.
---@param owner table
---@param name string
---@param note function
local function watch(owner, name, note)
	local original = owner[name]
	owner[name] = original and function(...)
		-- Each of these gives one value at most.
		local result = original(...)
		note(...)
		return result
	end
end

---@param pos voxnav.Vector
local function touch(pos)
	mirror.update_area(pos, pos)
end

---@param positions voxnav.Vector[]
local function touch_all(positions)
	for _, pos in ipairs(positions) do
		touch(pos)
	end
end

--- The size in the header of an .mts file. `read_schematic` would crash 5.6 on one that has been placed.
---@param path string
---@return voxnav.Vector?
local function size_in_file(path)
	local is_allowed, file = pcall(io.open, path, "rb")
	if not (is_allowed and file) then
		return nil
	end
	local header = file:read(12) or ""
	file:close()
	local function number(at)
		return header:byte(at) * 256 + header:byte(at + 1)
	end
	return #header == 12 and header:sub(1, 4) == "MTSM" and vector.new(number(7), number(9), number(11)) or nil
end

---@param schematic table|string|integer
---@return voxnav.Vector
local function size_of(schematic)
	return type(schematic) == "table" and schematic.size
		or type(schematic) == "string" and size_in_file(schematic)
		or ASSUMED_SIZE
end

for _, name in ipairs({"set_node", "add_node", "swap_node", "remove_node", "set_node_level", "add_node_level"}) do
	watch(minetest, name, touch)
end
watch(minetest, "bulk_set_node", touch_all)
watch(minetest, "bulk_swap_node", touch_all)
watch(minetest, "delete_area", mirror.update_area)
watch(minetest, "spawn_tree", function(pos)
	mirror.update_area(vector.add(pos, TREE_MIN), vector.add(pos, TREE_MAX))
end)
watch(minetest, "place_schematic", function(pos, schematic)
	local size = size_of(schematic)
	-- It may have been turned, or centred on `pos`.
	local side = math.max(size.x, size.z)
	local reach = vector.new(side, size.y, side)
	mirror.update_area(vector.subtract(pos, reach), vector.add(pos, reach))
end)
-- All VoxelManips share their methods, but none can be made while mods load.
minetest.after(0, function()
	watch(getmetatable(VoxelManip()), "write_to_map", function(manip)
		mirror.update_area(manip:get_emerged_area())
	end)
end)

minetest.register_on_liquid_transformed(touch_all)
minetest.register_on_generated(function(min, max)
	-- Trees and caves reach one mapblock beyond what is generated.
	mirror.update_area(vector.subtract(min, 16), vector.add(max, 16))
end)

-- What is left are calls that go round the wrappers, as of a mod that kept a function from before they were made.
if minetest.register_on_mapblocks_changed then
	minetest.register_on_mapblocks_changed(function(hashes)
		for hash in pairs(hashes) do
			mirror.update_mapblock(minetest.get_position_from_hash(hash))
		end
	end)
else
	minetest.register_globalstep(mirror.patrol)
end

std = "luajit"
globals = {"voxnav", "voxnav_early", "minetest"}
read_globals = {
	"default", "doors", "dump", "tnt", "vector", "VoxelArea", "VoxelManip",
	math = {fields = {"sign"}},
	table = {fields = {"copy", "insert_all"}},
}
files["voxnav/generated"] = {max_line_length = false}
files["engine.d.lua"] = {globals = {"math", "table"}, unused_args = false}

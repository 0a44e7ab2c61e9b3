std = "luajit"
globals = {"voxnav", "minetest"}
read_globals = {
	"doors", "dump", "vector", "VoxelArea", "VoxelManip",
	math = {fields = {"sign"}},
	table = {fields = {"copy", "insert_all"}},
}
files["engine.d.lua"] = {globals = {"math", "table"}, unused_args = false}

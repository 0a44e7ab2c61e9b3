-- The public functions. Positions are Luanti's, and indices count from 1.

local folder = minetest.get_modpath("voxnav")
local http = minetest.request_http_api and minetest.request_http_api()
assert(http, "voxnav needs `secure.http_mods = voxnav` in minetest.conf, and a build with cURL")

---@param name string
---@return any
local function load(name, ...)
	return assert(loadfile(folder .. "/" .. name .. ".lua"))(...)
end

local wire = load("wire") --[[@as voxnav.Wire]]
local nodes = load("nodes") --[[@as voxnav.Nodes]]
local mirror = load("mirror", nodes, load("sections", nodes)) --[[@as voxnav.Mirror]]
local session = load("session", load("http", http), mirror) --[[@as voxnav.Session]]
local Path = load("path", wire, mirror, session) --[[@as voxnav.Path]]
local Walk = load("walk", Path, load("steering")) --[[@as voxnav.Walk]]

voxnav = {}

---@param op string
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param options voxnav.Options?
---@param callback voxnav.Callback
local function trip(op, from, to, options, callback)
	mirror.want_between(from, to)
	session.ask({op = op, from = wire.position(from), to = wire.position(to), options = wire.options(options)}, callback)
end

--- The corners of the way, without the start; nil if there is none.
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param options voxnav.Options?
---@param callback fun(corners: voxnav.Vector[]?, err: voxnav.Error?)
function voxnav.find(from, to, options, callback)
	trip("find", from, to, options, function(answer, err)
		callback(answer and answer.corners and wire.each(answer.corners, wire.vector), err)
	end)
end

--- nil without an error means that the search needs more than `maxTiles`.
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param options voxnav.Options?
---@param callback fun(reachable: boolean?, err: voxnav.Error?)
function voxnav.isReachable(from, to, options, callback)
	trip("isReachable", from, to, options, function(answer, err)
		callback(answer and answer.reachable, err)
	end)
end

--- A place within `radius` that the body can walk to, or nil.
---@param from voxnav.Vector
---@param radius number
---@param options voxnav.Options?
---@param callback fun(point: voxnav.Vector?, err: voxnav.Error?)
function voxnav.randomPointNear(from, radius, options, callback)
	mirror.want_around(from, radius)
	local body = {op = "randomPointNear", from = wire.position(from), radius = radius, options = wire.options(options)}
	body.seed = math.random(0, 2 ^ 30)
	session.ask(body, function(answer, err)
		callback(answer and answer.point and wire.vector(answer.point), err)
	end)
end

--- Any query of the HTTP API, with its body and answer as they are there: positions are Luanti's plus 0.5.
---@param op string
---@param body table
---@param callback voxnav.Callback
function voxnav.ask(op, body, callback)
	body = table.copy(body)
	body.op, body.options = op, wire.options(body.options)
	session.ask(body, callback)
end

--- A path to compute, read and watch. Destroy it when done.
---@param options voxnav.Options?
---@return voxnav.Path
function voxnav.create(options)
	return Path.new(options)
end

--- A follower that takes an entity to `to`. Call its `step` from the entity's `on_step`.
---@param object any An ObjectRef. Its collision box gives the body's size.
---@param to voxnav.Vector
---@param options voxnav.Options?
---@return voxnav.Walk
function voxnav.walkTo(object, to, options)
	return Walk.new(object, to, options)
end

--- Has an area read again before the next query. The mod finds changes by itself, but some a moment later.
---@param min voxnav.Vector
---@param max voxnav.Vector
function voxnav.updateArea(min, max)
	mirror.update_area(min, max)
end

--- Adds or moves a part; nil removes it.
---@param id string
---@param part table? As in the HTTP API, with vectors for `position` and `size`.
function voxnav.setPart(id, part)
	mirror.set_item("parts", id, part and wire.placed(part, "position"))
end

--- Adds or moves a link; nil removes it.
---@param id string
---@param link {from: voxnav.Vector, to: voxnav.Vector, label: string?, bidirectional: boolean?}?
function voxnav.setLink(id, link)
	mirror.set_item("links", id, link and wire.placed(link, "from", "to"))
end

load("changes", mirror)
minetest.register_globalstep(session.step)

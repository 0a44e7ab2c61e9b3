-- The public functions. Positions are Luanti's, and indices count from 1.

local folder = minetest.get_modpath("voxnav")
local http = minetest.request_http_api and minetest.request_http_api()
assert(http, "voxnav needs `secure.http_mods = voxnav` in minetest.conf, and a build with cURL")

---@param name string
---@return any
local function load(name, ...)
	return assert(loadfile(folder .. "/" .. name .. ".lua"))(...)
end

local tables = load("generated/tables")
local wire = load("wire", tables) --[[@as voxnav.Wire]]
local request = load("http", http, wire) --[[@as voxnav.Request]]
local nodes = load("nodes") --[[@as voxnav.Nodes]]
local mirror = load("mirror", nodes, load("sections", nodes)) --[[@as voxnav.Mirror]]
local foresee = load("foresight", wire, mirror) --[[@as voxnav.Foresee]]
local session = load("session", request, wire, mirror, load("calls", request)) --[[@as voxnav.Session]]
local crowd = load("crowd", tables, wire, foresee, session) --[[@as voxnav.Crowd]]
local Path = load("path", tables, wire, foresee, session) --[[@as voxnav.Path]]
local Steering = load("steering", load("flight"), load("leap")) --[[@as voxnav.Steering]]
local Walk = load("walk", tables, wire, Path, Steering) --[[@as voxnav.Walk]]

voxnav = {}

--- With `gist`, the callback gets that field of the answer alone.
---@alias voxnav.Call fun(name: string, fields: table, options: table?, callback: voxnav.Callback?, gist: string?)

---@type voxnav.Call
local function call(name, fields, options, callback, gist)
	local route = tables.routes[name]
	local body = wire.request(route, fields, options)
	local function answered(answer, err)
		answer = answer and wire.incoming(answer, route.answer)
		if answer and gist then answer = answer[gist] end
		if callback then callback(answer, err) end
	end
	foresee(body)
	if route.batched then
		body.op = name
		return session.ask(body, answered)
	end
	local path = route.path:gsub("{id}", function() return wire.escaped(body.id) end)
	session.call(route.method, path, function() return body end, answered)
end

-- This adds a function to `voxnav` for each query, and gives a method for each order.
setmetatable(crowd.Agent, {__index = load("generated/functions", call, crowd.give)})

--- The worlds that the server has.
---@param callback fun(worlds: voxnav.WorldHead[]?, err: voxnav.Error?)
function voxnav.listWorlds(callback)
	request("GET", nil, nil, function(answer, err)
		callback(answer and answer.worlds, err)
	end)
end

--- The bytes of a file with a trip and the nodes within `margin` of it, which `voxnav find` replays.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.ComputeParameters?
---@param margin integer?
---@param callback fun(file: string?, err: voxnav.Error?)
function voxnav.repro(from, to, options, margin, callback)
	local body = wire.request(tables.routes.compute, {from = from, to = to, margin = margin}, options)
	-- The search draws in the chunks that it needs.
	call("compute", {from = from, to = to}, options, function()
		session.call("POST", "/repro", function() return body end, function(answer, err)
			callback(answer and answer.file, err)
		end)
	end)
end

--- A query with its body and answer as they are in the HTTP API: positions are Luanti's plus 0.5.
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
---@param to voxnav.Vector|voxnav.Vector[] Of several places, the cheapest to reach wins.
---@param options voxnav.WalkOptions?
---@return voxnav.Walk
function voxnav.walkTo(object, to, options)
	return Walk.new(object, to, options)
end

--- Adds an agent at the next tick, or gives one a new place and body.
---@param id string
---@param body voxnav.AgentBody
---@return voxnav.Agent
function voxnav.setAgent(id, body)
	return crowd.set(id, body)
end

--- Delivers what the agents have been told, and moves them all by `ticks` of 50 ms. With `changedOnly`, the answer
--- leaves out the agents that read as they did before.
---@param ticks integer
---@param options {changedOnly: boolean?}?
---@param callback fun(tick: voxnav.Tick?, err: voxnav.Error?)?
function voxnav.tick(ticks, options, callback)
	crowd.tick(ticks, options and options.changedOnly, callback)
end

--- Has an area read again before the next query. The mod finds changes by itself, but some a moment later.
---@param min voxnav.Vector
---@param max voxnav.Vector
function voxnav.updateArea(min, max)
	mirror.update_area(min, max)
end

--- Adds or moves a part; nil removes it.
---@param id string
---@param part voxnav.Part?
function voxnav.setPart(id, part)
	mirror.set_item("parts", id, part and wire.outgoing(part, tables.shapes.Part))
end

--- Adds or moves a link; nil removes it.
---@param id string
---@param link voxnav.Link?
function voxnav.setLink(id, link)
	mirror.set_item("links", id, link and wire.outgoing(link, tables.shapes.Link))
end

--- Sets the modifier of every part that names the model; nil removes it.
---@param id string
---@param model voxnav.Model?
function voxnav.setModel(id, model)
	mirror.set_item("models", id, model and wire.outgoing(model, tables.shapes.Model))
end

load("changes", mirror)
minetest.register_globalstep(session.step)

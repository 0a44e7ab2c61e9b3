-- A path that the server keeps and watches. The server counts waypoints from 0, and callers from 1.

---@type table, voxnav.Wire, voxnav.Foresee, voxnav.Session
local tables, wire, foresee, session = ...

local COMPUTE = tables.routes.compute

---@class voxnav.Signal
---@field package _listeners table<fun(index: integer), true>
local Signal = {}
Signal.__index = Signal

--- Calls `listener` with a waypoint's index each time.
---@param listener fun(index: integer)
---@return fun() disconnect
function Signal:connect(listener)
	self._listeners[listener] = true
	return function()
		self._listeners[listener] = nil
	end
end

---@param signal voxnav.Signal
---@param index integer
local function fire(signal, index)
	local listeners = {}
	for listener in pairs(signal._listeners) do
		listeners[#listeners + 1] = listener
	end
	for _, listener in ipairs(listeners) do
		listener(index + 1)
	end
end

---@class voxnav.Path
---@field status string
---@field target integer? The index of the target that it leads to, if `to` was a list.
---@field blocked voxnav.Signal The first waypoint out of reach; or the next one, if the server has lost the path.
---@field unblocked voxnav.Signal That waypoint can be reached again, or another is the first blocked one.
---@field package _watcher voxnav.Watcher
---@field package _waypoints table[]
---@field package _revision integer
---@field package _progress integer
---@field package _blocked_at integer
---@field package _computing integer
---@field package _destroyed boolean?
local Path = {}
Path.__index = Path

---@param path voxnav.Path
---@param index integer
local function set_blocked(path, index)
	local before = path._blocked_at
	if index == before or path._destroyed then
		return
	end
	path._blocked_at = index
	if before >= 0 then fire(path.unblocked, before) end
	if index >= 0 then fire(path.blocked, index) end
end

---@param path voxnav.Path
local function lose(path)
	if path._computing == 0 and path._progress + 1 < #path._waypoints then
		set_blocked(path, path._progress + 1)
	end
end

---@param path voxnav.Path
---@param event table
local function hear(path, event)
	local waypoints = path._waypoints
	if event.revision <= path._revision then
		return
	elseif event.type == "unblocked" and event.index == path._blocked_at then
		set_blocked(path, -1)
	elseif event.type == "blocked" and event.index > path._progress then
		set_blocked(path, event.index)
	elseif event.type == "blocked" then
		-- Progress costs a call of its own, so the server is told only when it matters.
		session.hold("/paths/" .. path._watcher.id .. "/progress", {index = path._progress}, function(answer)
			if path._waypoints ~= waypoints then
				return
			end
			if answer then set_blocked(path, answer.blocked) else lose(path) end
		end)
	end
end

---@param options voxnav.Options?
---@return voxnav.Path
function Path.new(options)
	local path = setmetatable({status = "notComputed", _waypoints = {}}, Path)
	path._revision, path._progress, path._blocked_at, path._computing = 0, 0, -1, 0
	path.blocked, path.unblocked = setmetatable({_listeners = {}}, Signal), setmetatable({_listeners = {}}, Signal)
	path._watcher = {
		options = wire.options(options),
		hear = function(event) hear(path, event) end,
		lose = function() lose(path) end,
	}
	return path
end

--- Finds the way, keeps it, and starts the watch over. Of a list of targets, the cheapest to reach wins.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param goal voxnav.Goal|function|nil It may be left out.
---@param callback fun(status: string?, err: voxnav.Error?)?
function Path:compute(from, to, goal, callback)
	if type(goal) == "function" then
		goal, callback = nil, goal
	end
	local body = wire.request(COMPUTE, {op = "compute", from = from, to = to}, goal)
	foresee(body)
	session.ask(body, function(answer, err)
		self._computing = self._computing - 1
		if answer then
			self.status, self._waypoints, self._revision = answer.status, answer.waypoints, answer.revision
			self.target = answer.target and answer.target + 1
			self._progress, self._blocked_at = 0, -1
		end
		if self._destroyed then self:destroy() end
		if callback then callback(answer and answer.status, err) end
	end, self._watcher)
	self._computing = self._computing + 1
end

--- Its id on the server, while it is kept there.
---@return string?
function Path:id()
	return self._watcher.id
end

--- The first is the start.
---@return voxnav.Waypoint[]
function Path:waypoints()
	return wire.incoming(self._waypoints, COMPUTE.answer.waypoints)
end

--- The first blocked waypoint after `start`, or -1.
---@param start integer?
---@param callback fun(index: integer?, err: voxnav.Error?)
function Path:checkOcclusion(start, callback)
	if #self._waypoints == 0 then
		minetest.after(0, callback, -1)
		return
	end
	local body = {op = "checkOcclusion", waypoints = self._waypoints, options = self._watcher.options}
	body.start = (start or 1) - 1
	session.ask(body, function(answer, err)
		local index = answer and answer.blocked
		callback(index and index >= 0 and index + 1 or index, err)
	end)
end

--- Says that the body has reached this waypoint, so that what happens behind it fires nothing.
---@param index integer
function Path:progress(index)
	self._progress = index - 1
end

--- Ends the watch and frees the path on the server.
function Path:destroy()
	self._destroyed = true
	if self._computing == 0 then
		session.release(self._watcher)
	end
end

return Path

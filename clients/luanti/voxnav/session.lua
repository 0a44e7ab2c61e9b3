-- The conversation with the server. It goes one call at a time: chunks, then one batch of writes and queries.
-- So a query sees every change made before it, and whatever is asked meanwhile shares the next batch.

---@type voxnav.Request, voxnav.Wire, voxnav.Mirror, voxnav.Calls
local request, wire, mirror, calls = ...

---@class voxnav.Session
---@field losses integer How often the server has lost the world.
local session = {losses = 0, call = calls.add}

local QUERIES_A_BATCH = 1024
local POLL_SECONDS = 0.1
local RETRY_SECONDS = 1
-- How often one query is asked again, after new chunks.
local MOST_RETRIES = 16

--- A kept path, as the session sees it.
---@class voxnav.Watcher
---@field id string?
---@field options voxnav.Options
---@field hear fun(event: table)
---@field lose fun()

---@class voxnav.Query
---@field body table
---@field callback voxnav.Callback
---@field path voxnav.Watcher?
---@field retries integer

---@type voxnav.Query[], table<string, voxnav.Watcher>
local queries, watchers = {}, {}
---@type string?
local epoch = nil
local last_event, in_flight, pause, quiet, failing = 0, 0, 0, 0, false

---@param err voxnav.Error
local function report(err)
	minetest.log("error", "[voxnav] " .. err.detail)
end

--- Whether the fault is in what was sent, so that sending it again cannot help.
---@param err voxnav.Error
---@return boolean
local function is_refusal(err)
	return err.status == 400 or err.status == 413
end

--- Removes the queries that `chosen` picks, and gives them the error.
---@param err voxnav.Error
---@param chosen fun(query: voxnav.Query): boolean
local function reject(err, chosen)
	local rejected, left = {}, {}
	for _, query in ipairs(queries) do
		table.insert(chosen(query) and rejected or left, query)
	end
	queries = left
	for _, query in ipairs(rejected) do
		query.callback(nil, err)
	end
end

--- Deletes a kept path. If that fails, the server lets it expire.
---@param path voxnav.Watcher
function session.release(path)
	if path.id then
		request("DELETE", "/paths/" .. path.id, nil, function() end)
		watchers[path.id], path.id = nil, nil
	end
end

local function lose_paths()
	for _, path in pairs(watchers) do
		session.release(path)
		path.lose()
	end
end

local function start_over()
	epoch, session.losses = nil, session.losses + 1
	mirror.start_over()
	calls.start_over()
	lose_paths()
end

---@param err voxnav.Error
local function fail(err)
	if err.code == "noSuchWorld" then
		return start_over()
	end
	if not failing then
		report(err)
	end
	failing, pause = true, RETRY_SECONDS
	reject(err, function() return true end)
	calls.reject(err)
end

--- A call that holds up the next stage.
---@param method string
---@param route string
---@param body table?
---@param on_answer fun(answer: table)
---@param on_error fun(err: voxnav.Error)
local function call(method, route, body, on_answer, on_error)
	in_flight = in_flight + 1
	request(method, route, body, function(answer, err)
		in_flight = in_flight - 1
		if answer then
			failing = false
			on_answer(answer)
		elseif err then
			on_error(err)
		end
	end)
end

--- Posts to a route before the next batch goes.
---@param route string
---@param body table
---@param callback voxnav.Callback
function session.hold(route, body, callback)
	call("POST", route, body, callback, function(err) callback(nil, err) end)
end

--- What an earlier run left on the server may not match the map, so the world starts empty.
local function open()
	local function create()
		call("PUT", "", nil, function(answer)
			epoch, last_event = answer.epoch, 0
		end, fail)
	end
	call("DELETE", "", nil, create, function(err)
		if err.code == "noSuchWorld" then create() else fail(err) end
	end)
end

--- Sends the definitions of the nodes just read, then the body.
---@param route string
---@param body table
---@param on_answer fun(answer: table)
---@param on_error fun(err: voxnav.Error)
local function post(route, body, on_answer, on_error)
	local blocks = mirror.nodes.unsent()
	if not blocks then
		return call("POST", route, body, on_answer, on_error)
	end
	call("PUT", "", {blocks = blocks}, function()
		mirror.nodes.delivered()
		call("POST", route, body, on_answer, on_error)
	end, function(err)
		if is_refusal(err) then
			mirror.nodes.delivered()
		end
		on_error(err)
	end)
end

local function keep_paths()
	local asked = {}
	for _, query in ipairs(queries) do
		local path = query.path
		if path and not path.id and not asked[path] then
			asked[path] = true
			call("POST", "/paths", {options = path.options}, function(answer)
				path.id, watchers[answer.id] = answer.id, path
			end, function(err)
				if not is_refusal(err) then
					return fail(err)
				end
				reject(err, function(other) return other.path == path end)
			end)
		end
	end
end

local function send_chunks()
	local chunks, restore = mirror.take_chunks()
	if #chunks > 0 then
		post("/chunks", {chunks = chunks}, function() end, function(err)
			if is_refusal(err) then
				return report(err)
			end
			restore()
			fail(err)
		end)
	end
end

--- Whether new chunks or a new kept path make the query worth asking again.
---@param query voxnav.Query
---@param result table
---@return boolean
local function is_worth_retrying(query, result)
	query.retries = query.retries + 1
	if query.retries > MOST_RETRIES then
		return false
	elseif result.error and result.error.code == "noSuchPath" and query.path then
		session.release(query.path)
		return true
	end
	local worth = false
	for _, chunk in ipairs(result.missing or {}) do
		worth = mirror.want(chunk[1], chunk[2]) or worth
	end
	return worth
end

---@param due voxnav.Query[]
---@param answer table
local function take_answer(due, answer)
	-- Paths take in their new waypoints first, and so can tell which events are about older ones.
	for index, query in ipairs(due) do
		local result = answer.results[index]
		if is_worth_retrying(query, result) then
			queries[#queries + 1] = query
		else
			result.revision = answer.revision
			query.callback(not result.error and result or nil, result.error)
		end
	end
	last_event = answer.last
	for _, event in ipairs(answer.events) do
		local path = watchers[event.path]
		if event.type == "reset" then
			lose_paths()
		elseif path and event.type == "expired" then
			session.release(path)
			path.lose()
		elseif path then
			path.hear(event)
		end
	end
end

--- A batch is atomic, so one bad part or link takes the rest with it. Sent alone, each answers for itself.
---@param items voxnav.Items
local function send_singly(items)
	for kind, by_id in pairs(items) do
		for id, item in pairs(by_id) do
			call("POST", "/batch", {[kind] = {[id] = item}}, function() end, report)
		end
	end
end

--- A batch has no field for models.
local function send_models()
	local models, restore = mirror.take_models()
	for id, model in pairs(models) do
		call(model and "PUT" or "DELETE", "/models/" .. wire.escaped(id), model or nil, function() end, function(err)
			if is_refusal(err) then
				report(err)
			elseif err.code ~= "noSuchItem" then
				restore(id)
				fail(err)
			end
		end)
	end
end

local function send_batch()
	local edits, items, restore = mirror.take_writes()
	local clear_calls = calls.mark()
	local due, left, bodies = {}, {}, {}
	for _, query in ipairs(queries) do
		if #due < QUERIES_A_BATCH and (not query.path or query.path.id) then
			query.body.path = query.path and query.path.id
			due[#due + 1], bodies[#due + 1] = query, query.body
		else
			left[#left + 1] = query
		end
	end
	queries, quiet = left, 0
	local function requeue()
		queries = table.insert_all(due, queries)
	end
	local body = {edits = edits, parts = items.parts, links = items.links, queries = bodies, eventsAfter = last_event}
	post("/batch", body, function(answer)
		if answer.epoch == epoch then
			clear_calls()
			return take_answer(due, answer)
		end
		requeue()
		start_over()
	end, function(err)
		requeue()
		if not is_refusal(err) then
			restore(true)
			fail(err)
		elseif next(items) then
			restore(false)
			send_singly(items)
		else
			fail(err)
		end
	end)
end

---@param body table
---@param callback voxnav.Callback
---@param path voxnav.Watcher?
function session.ask(body, callback, path)
	-- A value that cannot be sent is the caller's error, not the batch's.
	assert(minetest.write_json(body))
	queries[#queries + 1] = {body = body, callback = callback, path = path, retries = 0}
end

---@param lost string
local function on_loss(lost)
	if epoch == lost then start_over() end
end

local function converse()
	mirror.compare()
	local behind = mirror.has_writes() or mirror.has_stale_chunks()
	if epoch and not behind then
		calls.mark()()
	end
	local polling = next(watchers) ~= nil and quiet >= POLL_SECONDS
	if not (#queries > 0 or polling or behind or not epoch and calls.waiting()) then
		return
	elseif not epoch then
		return open()
	end
	keep_paths()
	send_models()
	if mirror.has_stale_chunks() then
		send_chunks()
	end
	if in_flight == 0 and not mirror.has_stale_chunks() then
		send_batch()
	end
end

---@param dtime number
function session.step(dtime)
	pause, quiet = pause - dtime, quiet + dtime
	if in_flight == 0 and pause <= 0 then
		converse()
	end
	if epoch then
		calls.advance(epoch, on_loss)
	end
end

return session

-- The mod's agents. What they are told waits for the next tick, and stays queued until a tick has delivered it.
-- The server keeps agents only in memory, so one that it has lost is put back where it was, with its order.

---@type table, voxnav.Wire, voxnav.Foresee, voxnav.Session
local tables, wire, foresee, session = ...

---@class voxnav.Crowd
local crowd = {}

--- An NPC that the server walks. What it is told takes effect at the next `voxnav.tick`.
---@class voxnav.Agent: voxnav.Orders
---@field id string
---@field position voxnav.Vector Where the last tick left it, or where it has been put since.
---@field reading voxnav.AgentReading? All that the last tick said of it: its velocity, yaw, gait and more.
---@field package _body table? The last body that the server has accepted.
---@field package _order table? The unfinished order that it has accepted.
local Agent = {}
Agent.__index = Agent
crowd.Agent = Agent

--- What a tick did.
---@class voxnav.Tick
---@field agents voxnav.AgentReading[]
---@field events voxnav.AgentEvent[]
---@field errors {agent: string, code: string, detail: string}[] The bodies and orders that were refused.
---@field waiting integer How many searches are left for later ticks.
---@field revision integer

---@alias voxnav.Queue {bodies: table<string, table|false>, commands: table<string, table>}
---@alias voxnav.TickCall {ticks: integer, changedOnly: boolean?, positions: table<string, number[]>}

---@type table<string, voxnav.Agent>
local agents = {}
---@type voxnav.Queue
local queue = {bodies = {}, commands = {}}
--- These are about one tick, and are never sent again.
---@type table<string, number[]>
local reported = {}
--- The first is under way.
---@type {call: voxnav.TickCall, callback: voxnav.Callback?}[]
local ticks = {}
local losses = 0
-- Whether the server may have restarted since the last tick.
local doubtful = false

--- Says where the game has moved the body. The next tick steers it from there, and does not move it.
---@param position voxnav.Vector
function Agent:report(position)
	reported[self.id] = wire.position(position)
end

--- Moves an entity to where the agent is, and turns it.
---@param object any An ObjectRef.
function Agent:place(object)
	local properties = object:get_properties()
	if properties then
		local box = properties.collisionbox
		object:move_to(vector.subtract(self.position, vector.new((box[1] + box[4]) / 2, box[2], (box[3] + box[6]) / 2)))
		object:set_yaw(math.rad(self.reading and self.reading.yaw or 0))
	end
end

function Agent:remove()
	agents[self.id], reported[self.id] = nil, nil
	queue.bodies[self.id], queue.commands[self.id] = false, nil
end

---@alias voxnav.Give fun(agent: table, op: string, fields: table, options: table?)

---@type voxnav.Give
function crowd.give(agent, op, fields, options)
	if fields.path then
		fields.path = assert(fields.path:id(), "an agent can walk along a path only once it is computed")
	end
	local command = wire.request(tables.orders[op], fields, options)
	command.op, command.agent = op, agent.id
	queue.commands[agent.id] = command
end

---@param id string
---@param body voxnav.AgentBody
---@return voxnav.Agent
function crowd.set(id, body)
	assert(type(id) == "string", "an id is a string")
	local sent = wire.outgoing(body, tables.shapes.AgentBody)
	local agent = agents[id] or setmetatable({id = id}, Agent)
	agents[id], agent.position = agent, wire.vector(sent.position)
	if queue.bodies[id] == false then
		-- The put replaces a removal that has not been sent, so the old agent's order needs ending.
		agent:stop()
	end
	queue.bodies[id] = sent
	return agent
end

--- Leaves whatever has replaced the delivered value meanwhile.
---@param queued table
---@param id string
---@param delivered any
local function dequeue(queued, id, delivered)
	if queued[id] == delivered then
		queued[id] = nil
	end
end

---@param agent voxnav.Agent
local function put_back(agent)
	if agent._body and queue.bodies[agent.id] == nil then
		local body = table.copy(agent._body)
		body.position = wire.position(agent.position)
		queue.bodies[agent.id] = body
	end
	queue.commands[agent.id] = queue.commands[agent.id] or agent._order
end

---@param body table
---@param command table
---@return table
local function options_of(body, command)
	local options = table.copy(body.options or {})
	for name, value in pairs(command.options or {}) do
		options[name] = value
	end
	options.mode = body.canFly and "fly" or body.canSwim and "swim" or options.mode
	return options
end

--- A tick does not say which chunks it lacks. So those round each agent go first, and those on a new way.
---@param positions table<string, number[]>
---@param done fun()
local function supply_chunks(positions, done)
	local waiting = 1
	-- What is wrong with an order, the tick itself says.
	local function answered()
		waiting = waiting - 1
		if waiting == 0 then done() end
	end
	for id, agent in pairs(agents) do
		local request = {from = positions[id] or wire.position(agent.position)}
		local command = queue.commands[id]
		local is_new = command and minetest.write_json(command) ~= minetest.write_json(agent._order or {})
		if is_new and command.op == "walkTo" then
			local search = table.copy(command)
			search.op, search.agent, search.from = "isReachable", nil, request.from
			search.options = options_of(queue.bodies[id] or agent._body or {}, command)
			request, waiting = search, waiting + 1
			session.ask(search, answered)
		elseif is_new then
			local target = agents[command.target]
			request.to, request.radius = target and wire.position(target.position), command.radius or command.distance
		end
		foresee(request)
	end
	answered()
end

---@param bodies table<string, table|false>
---@param answer voxnav.TickAnswer
local function take(bodies, answer)
	local refused = {}
	for _, refusal in ipairs(answer.agentErrors) do
		refused[refusal.id] = true
	end
	for id, body in pairs(bodies) do
		dequeue(queue.bodies, id, body)
		if agents[id] and body and not refused[id] then
			agents[id]._body = body
		elseif agents[id] and not agents[id]._body and not queue.bodies[id] then
			agents[id] = nil
		end
	end
	for _, reading in ipairs(answer.agents) do
		local agent = agents[reading.id]
		if agent and queue.bodies[agent.id] == nil then
			agent.reading, agent.position = reading, reading.position
		end
	end
end

--- Gives the agents that the server lacks though its epoch is the same, as after a restart with stored worlds.
---@param answer voxnav.TickAnswer
---@param changed_only boolean?
---@param done fun(lost: table<string, voxnav.Agent>)
local function find_lost(answer, changed_only, done)
	local function compare(list)
		local lost = {}
		for id, agent in pairs(list and agents or {}) do
			lost[id] = agent._body and agent or nil
		end
		for _, reading in ipairs(list and list.agents or {}) do
			lost[reading.id] = nil
		end
		doubtful = doubtful and not list
		done(lost)
	end
	doubtful = doubtful or #answer.unknown > 0
	for _, refusal in ipairs(answer.errors) do
		doubtful = doubtful or refusal.code == "noSuchAgent"
	end
	if changed_only and doubtful then
		session.call("GET", "/agents", function() end, compare)
	else
		compare(not changed_only and answer or nil)
	end
end

---@param answer voxnav.TickAnswer
---@param commands table[]
---@param lost table<string, voxnav.Agent>
---@return voxnav.Tick
local function absorb(answer, commands, lost)
	for index, command in ipairs(commands) do
		if agents[command.agent] and answer.accepted[index] then
			agents[command.agent]._order = command
		end
		if not lost[command.agent] then
			dequeue(queue.commands, command.agent, command)
		end
	end
	for _, event in ipairs(answer.events) do
		local agent = agents[event.agent]
		local walks_to = agent and agent._order and agent._order.op == "walkTo"
		if agent and (event.type == "arrived" or event.type == "stopped" or event.type == "stuck" and walks_to) then
			agent._order = nil
		end
	end
	for _, agent in pairs(lost) do
		put_back(agent)
	end
	local errors = {}
	for _, refusal in ipairs(answer.agentErrors) do
		errors[#errors + 1] = {agent = refusal.id, code = refusal.code, detail = refusal.detail}
	end
	for _, refusal in ipairs(answer.errors) do
		local id = commands[refusal.index + 1].agent
		errors[#errors + 1] = not lost[id] and {agent = id, code = refusal.code, detail = refusal.detail} or nil
	end
	return {
		agents = answer.agents, events = answer.events, errors = errors, waiting = answer.waiting, revision = answer.revision,
	}
end

--- The body of a tick, with all that is queued.
---@param call voxnav.TickCall
---@return table
local function draft(call)
	for _, agent in pairs(losses ~= session.losses and agents or {}) do
		put_back(agent)
	end
	losses = session.losses
	local body = {ticks = call.ticks, changedOnly = call.changedOnly, positions = call.positions}
	body.agents, body.commands = {}, {}
	for id, each in pairs(queue.bodies) do
		body.agents[id] = each
	end
	for _, command in pairs(queue.commands) do
		table.insert(body.commands, command)
	end
	table.sort(body.commands, function(a, b) return a.agent < b.agent end)
	return body
end

---@param call voxnav.TickCall
---@param done voxnav.Callback
local function send(call, done)
	local sent
	session.call("POST", "/tick", function()
		sent = draft(call)
		return sent
	end, function(raw, err)
		if err then
			return done(nil, err)
		end
		local answer = wire.incoming(raw, tables.shapes.TickAnswer)
		take(sent.agents, answer)
		find_lost(answer, call.changedOnly, function(lost)
			done(absorb(answer, sent.commands, lost))
		end)
	end)
end

local function start_next()
	local tick = ticks[1]
	supply_chunks(tick.call.positions, function()
		send(tick.call, function(answer, err)
			doubtful = doubtful or err ~= nil
			if tick.callback then tick.callback(answer, err) end
			table.remove(ticks, 1)
			if ticks[1] then start_next() end
		end)
	end)
end

--- Ticks go one at a time, in the order of the calls.
---@param count integer
---@param changed_only boolean?
---@param callback voxnav.Callback?
function crowd.tick(count, changed_only, callback)
	ticks[#ticks + 1] = {call = {ticks = count, changedOnly = changed_only, positions = reported}, callback = callback}
	reported = {}
	if #ticks == 1 then start_next() end
end

return crowd

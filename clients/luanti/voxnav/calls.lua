-- The calls that no batch can hold, such as ticks. They go one at a time, each after the writes made before it.

---@type voxnav.Request
local request = ...

-- How often one call is made again, after the server has lost the world.
local MOST_RETRIES = 16

---@class voxnav.QueuedCall
---@field method string
---@field route string
---@field body fun(): table? Asked anew for each try.
---@field callback voxnav.Callback
---@field retries integer
---@field cleared boolean? Whether the writes before it have arrived.

---@class voxnav.Calls
local calls = {}

---@type voxnav.QueuedCall[]
local queue = {}
local in_flight = false

---@param method string
---@param route string
---@param body fun(): table?
---@param callback voxnav.Callback
function calls.add(method, route, body, callback)
	queue[#queue + 1] = {method = method, route = route, body = body, callback = callback, retries = 0}
end

---@return boolean
function calls.waiting()
	return #queue > 0
end

--- Gives a function to call once the writes made so far have arrived.
---@return fun()
function calls.mark()
	local marked = table.insert_all({}, queue)
	return function()
		for _, call in ipairs(marked) do
			call.cleared = true
		end
	end
end

---@param err voxnav.Error
function calls.reject(err)
	local rejected = queue
	queue = {}
	for _, call in ipairs(rejected) do
		call.callback(nil, err)
	end
end

--- Makes the next call, if it is cleared.
---@param epoch string
---@param on_loss fun(epoch: string) Hears that the server no longer has the world of this epoch.
function calls.advance(epoch, on_loss)
	if in_flight or not (queue[1] and queue[1].cleared) then
		return
	end
	local call = table.remove(queue, 1)
	in_flight = true
	request(call.method, call.route, call.body(), function(answer, err)
		in_flight, call.retries = false, call.retries + 1
		local lost = answer and (answer.epoch or epoch) ~= epoch or err and err.code == "noSuchWorld"
		if not lost or call.retries > MOST_RETRIES then
			return call.callback(answer, err)
		end
		table.insert(queue, 1, call)
		on_loss(epoch)
	end)
end

--- The server has lost the world, so no call may go until it has been sent again.
function calls.start_over()
	for _, call in ipairs(queue) do
		call.cleared = false
	end
end

return calls

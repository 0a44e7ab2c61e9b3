-- Runs each test as a coroutine in a lane of its own: 16 × 8 nodes of floor whose top is y = -0.5.

local http = minetest.request_http_api()
local t = {}
local together, alone = {}, {}

function t.test(name, body) together[#together + 1] = {name = name, body = body} end
function t.test_alone(name, body) alone[#alone + 1] = {name = name, body = body} end

-- Calls `start` with a callback, and gives what that is called with.
function t.await(start, ...)
	local args, result = {n = select("#", ...) + 1, ...}, nil
	args[args.n] = function(...) result = {...} end
	start(unpack(args, 1, args.n))
	repeat coroutine.yield() until result
	return result[1], result[2]
end

function t.equal(actual, expected)
	if actual ~= expected then
		error(("expected %s, got %s"):format(dump(expected), dump(actual)), 2)
	end
end

-- The patience is for a loaded machine, and measures nothing.
function t.eventually(what, holds)
	local deadline = minetest.get_us_time() + 60e6
	while not holds() do
		assert(minetest.get_us_time() < deadline, "gave up waiting until " .. what)
		coroutine.yield()
	end
end

-- Whether a body can go from one end of a lane to the other.
function t.reachable(lane, options)
	local answer, err = t.await(voxnav.isReachable, lane.feet(1, 0, 3), lane.feet(14, 0, 3), options)
	t.equal(err, nil)
	return answer
end

function t.call_server(method)
	local url = minetest.settings:get("voxnav.url") .. "/v1/worlds/luanti?_method=" .. method
	t.equal(t.await(http.fetch, {url = url, method = "POST", data = "{}"}).code < 300, true)
end

function t.document()
	return minetest.parse_json(t.await(http.fetch, {url = minetest.settings:get("voxnav.url") .. "/openapi.json"}).data)
end

-- One of the files that all the clients' tests share.
local folder = minetest.get_modpath("voxnav_test")
function t.shared(name)
	local file = assert(io.open(folder .. "/" .. name))
	local content = minetest.parse_json(file:read("*a"))
	file:close()
	return content
end

-- The engine's functions that run callbacks must not be called from a coroutine.
function t.in_engine(action)
	return t.await(minetest.after, 0, function(done) done(action()) end)
end

local function lane(index)
	local origin = vector.new(-8, 0, index * 16 - 64)
	local self = {}
	function self.at(x, y, z) return origin:offset(x, y, z) end
	function self.feet(x, y, z) return origin:offset(x, y - 0.5, z) end
	function self.fill(name, x0, y0, z0, x1, y1, z1, param2)
		t.in_engine(function()
			for x = x0, x1 do for y = y0, y1 do for z = z0, z1 do
				minetest.set_node(self.at(x, y, z), {name = name, param2 = param2})
			end end end
		end)
	end
	return self
end

for _, file in ipairs({"queries", "calls", "steering", "walks", "agents", "changes"}) do
	assert(loadfile(folder .. "/" .. file .. ".lua"))(t)
end

local running, lanes, passed, failed, generated = {}, 0, 0, 0, false

local function start(case)
	local own = lane(lanes)
	lanes = lanes + 1
	running[case] = coroutine.create(function()
		own.fill("default:stone", 0, -1, 0, 15, -1, 7)
		case.body(own)
	end)
end

minetest.after(0, function()
	local last = lane(#together + #alone).at(15, 15, 15)
	minetest.emerge_area(lane(0).at(0, -16, 0), last, function(_, _, left) generated = left == 0 end)
end)

minetest.register_globalstep(function()
	if generated and not next(running) then
		if lanes == 0 then
			for _, case in ipairs(together) do start(case) end
		elseif #alone > 0 then
			start(table.remove(alone, 1))
		else
			print("engine " .. minetest.get_version().string)
			print(("luanti: %d passed, %d failed"):format(passed, failed))
			generated = false
			minetest.request_shutdown()
		end
	end
	for case, thread in pairs(running) do
		local ok, problem = coroutine.resume(thread)
		if coroutine.status(thread) == "dead" then
			running[case], passed, failed = nil, passed + (ok and 1 or 0), failed + (ok and 0 or 1)
			print(ok and "ok " .. case.name or "not ok " .. case.name .. ": " .. tostring(problem))
		end
	end
end)

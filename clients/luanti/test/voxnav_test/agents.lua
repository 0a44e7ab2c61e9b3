-- The agents that the server walks. Each test runs alone, because a tick moves them all.

local t = ...
local await, equal = t.await, t.equal

local function tick_until(kind)
	for _ = 1, 30 do
		local answer, err = await(voxnav.tick, 40, {changedOnly = true})
		equal(err, nil)
		equal(answer.errors[1], nil)
		for _, event in ipairs(answer.events) do
			if event.type == kind then
				return event
			end
		end
	end
	error("no " .. kind .. " within a minute")
end

t.test_alone("an agent walks to the nearest of two chests", function(lane)
	lane.fill("default:chest", 15, 0, 6, 15, 0, 6)
	lane.fill("default:chest", 9, 0, 1, 9, 0, 1)
	local chests = {lane.at(15, 0, 6), lane.at(9, 0, 1)}
	local baker = voxnav.setAgent("the baker", {position = lane.feet(1, 0, 3), walkSpeed = 3})
	baker:walkTo(chests, {within = 1.5, inSight = true})
	local arrival = tick_until("arrived")
	equal(arrival.agent, "the baker")
	equal(arrival.target, 2)
	assert(baker.position:distance(chests[2]) < 2)
	equal(await(voxnav.getAgent, "the baker").position, baker.position)
	t.in_engine(function()
		assert(minetest.forceload_block(lane.at(8, 0, 0), true))
		local object = minetest.add_entity(lane.at(8, 1, 1), "voxnav_test:walker")
		baker:place(object)
		assert(object:get_pos():distance(baker.position:offset(0, 0.9, 0)) < 0.01)
		assert(minetest.yaw_to_dir(object:get_yaw()).x > 0.8, "it does not face the way that it came")
		object:remove()
	end)
	baker:remove()
end)

t.test_alone("each order is carried out", function(lane)
	local cat = voxnav.setAgent("cat", {position = lane.feet(1, 0, 3)})
	local dog = voxnav.setAgent("dog", {position = lane.feet(14, 0, 3)})
	dog:follow("cat", 2)
	tick_until("reached")
	assert(cat.position:distance(dog.position) < 2.5)
	dog:flee(cat.position, {distance = 8})
	tick_until("arrived")
	assert(cat.position:distance(dog.position) >= 7.5)
	dog:remove()
	local path = voxnav.create()
	await(path.compute, path, cat.position, lane.feet(1, 0, 6))
	cat:walkAlong(path)
	assert(tick_until("arrived").position:distance(lane.feet(1, 0, 6)) < 0.6)
	path:destroy()
	local before = cat.position
	cat:wander(5)
	await(voxnav.tick, 100, nil)
	assert(cat.position ~= before)
	cat:stop()
	cat:report(lane.feet(5, 0, 5))
	equal(#await(voxnav.tick, 1, nil).agents, 1)
	equal(cat.position, lane.feet(5, 0, 5))
	cat:remove()
end)

t.test_alone("a bad body or order fails alone, and an agent goes on in a world made anew", function(lane)
	local good = voxnav.setAgent("good", {position = lane.feet(0, 0, 1)})
	local blocked = voxnav.setAgent("blocked", {position = lane.feet(0, 0, 6)})
	voxnav.setAgent("bad", {position = lane.feet(1, 0, 3), walkSpeed = -1})
	good:walkTo(lane.feet(15, 0, 1))
	blocked:walkTo(lane.feet(15, 12, 6))
	local answer = await(voxnav.tick, 40, nil)
	equal(#answer.agents, 2)
	equal(answer.errors[1].agent .. " " .. answer.errors[1].code, "bad invalidValue")
	equal(answer.errors[2].agent .. " " .. answer.errors[2].code, "blocked noWay")
	local before = good.position
	t.call_server("DELETE")
	t.call_server("PUT")
	await(voxnav.tick, 1, nil)
	assert(before.x > lane.at(4, 0, 0).x and good.position:distance(before) < 0.5)
	equal(tick_until("arrived").agent, "good")
	good:remove()
	blocked:remove()
end)

local t = ...
local await, equal, reachable = t.await, t.equal, t.reachable

t.test("positions are Luanti's", function(lane)
	local corners = await(voxnav.find, lane.feet(1, 0, 3), lane.at(14, 0, 3), nil)
	equal(#corners, 1)
	equal(corners[1], lane.feet(14, 0, 3))
	local point = await(voxnav.randomPointNear, lane.feet(4, 0, 4), 3, nil)
	equal(point.y, -0.5)
	equal(point:distance(lane.feet(4, 0, 4)) <= 3, true)
	local _, err = await(voxnav.find, lane.feet(1, 0, 3), lane.feet(14, 0, 3), {radios = 1})
	equal(err.code, "unknownField")
end)

t.test("changes are seen, and no size is rounded in the body's favour", function(lane)
	equal(reachable(lane), true)
	lane.fill("default:stone", 8, 0, 0, 8, 3, 7)
	equal(reachable(lane), false)
	lane.fill("air", 8, 0, 3, 8, 1, 3)
	equal(reachable(lane, {height = 2}), true)
	equal(reachable(lane, {radius = 0.05, height = 0.2}), true)
	equal(reachable(lane, {height = 2.01}), false)
	equal(reachable(lane, {costs = {["default:stone"] = math.huge}}), false)
end)

t.test("a fence has arms only towards its neighbours", function(lane)
	lane.fill("default:fence_wood", 8, 0, 0, 8, 1, 7)
	equal(reachable(lane, {radius = 0.45}), false)
	lane.fill("air", 8, 0, 3, 8, 1, 3)
	equal(reachable(lane, {radius = 0.7}), true)
end)

t.test("indices count from 1", function(lane)
	local path = voxnav.create({spacing = 3.3})
	equal(path.status, "notComputed")
	equal(await(path.compute, path, lane.feet(1, 0, 3), lane.feet(14, 0, 3)), "success")
	equal(path:waypoints()[1].position, lane.feet(1, 0, 3))
	equal(await(path.checkOcclusion, path, 1), -1)
	local heard = {}
	path.blocked:connect(function(index) heard[#heard + 1] = "blocked " .. index end)
	path.unblocked:connect(function(index) heard[#heard + 1] = "unblocked " .. index end)
	local function hears(event)
		repeat coroutine.yield() until #heard > 0
		equal(table.remove(heard, 1), event)
	end
	lane.fill("default:stone", 6, 0, 3, 6, 1, 3)
	hears("blocked 3")
	equal(await(path.checkOcclusion, path, 2), 3)
	equal(await(path.checkOcclusion, path, 3), -1)
	lane.fill("air", 6, 0, 3, 6, 1, 3)
	hears("unblocked 3")
	path:progress(3)
	lane.fill("default:stone", 6, 0, 3, 6, 1, 3)
	lane.fill("default:stone", 12, 0, 3, 12, 1, 3)
	hears("blocked 5")
	path:destroy()
end)

-- The engine turns selection boxes as it does collision boxes, and its rays hit those.
local LOPSIDED = {-0.5, -0.5, -0.5, 0.125, -0.125, 0.375}
local TURNED = {
	facedir = {24, "facedir", {type = "fixed", fixed = LOPSIDED}},
	hung = {6, "wallmounted", {type = "fixed", fixed = LOPSIDED}},
	wall = {6, "wallmounted", {type = "wallmounted", wall_side = LOPSIDED}},
	leveled = {5, "leveled", {type = "leveled", fixed = LOPSIDED}, 8},
}
for name, kind in pairs(TURNED) do
	minetest.register_node("voxnav_test:" .. name, {
		drawtype = "nodebox", paramtype2 = kind[2], node_box = kind[3], selection_box = kind[3], leveled = 16,
	})
end

t.test("turned nodes have the engine's shapes", function(lane)
	local count, waiting, hits, wrong = 0, 0, 0, {}
	local placed = {}
	t.in_engine(function()
		for name, kind in pairs(TURNED) do
			for turn = 0, kind[1] - 1 do
				local pos = lane.at(count % 8 * 2, 2, math.floor(count / 8) * 2)
				minetest.set_node(pos, {name = "voxnav_test:" .. name, param2 = turn * (kind[4] or 1)})
				placed[name .. turn], count = pos, count + 1
			end
		end
	end)
	reachable(lane)
	for name, pos in pairs(placed) do
		for corner = 0, 7 do
			local way = vector.new(corner % 2 - 0.5, math.floor(corner / 2) % 2 - 0.5, math.floor(corner / 4) - 0.5)
			local from, to = pos + way * 1.4, pos + vector.new(0.03, -0.31, 0.07) - way * 0.2
			local seen = minetest.raycast(from, to, false):next()
			waiting = waiting + 1
			voxnav.ask("lineOfSight", {from = from:add(0.5), to = to:add(0.5)}, function(answer)
				local hit = answer.hit and vector.new(unpack(answer.hit)):subtract(0.5)
				local agree = hit and seen and hit:distance(seen.intersection_point) < 0.01 or not hit and not seen
				waiting, hits, wrong[#wrong + 1] = waiting - 1, hits + (hit and 1 or 0), not agree and name or nil
			end)
		end
	end
	repeat coroutine.yield() until waiting == 0
	equal(table.concat(wrong, " "), "")
	equal(hits > count, true)
end)

minetest.register_node("voxnav_test:Mist", {})
minetest.register_node("voxnav_test:mist", {walkable = false, climbable = true})

t.test("nodes whose names differ only in case keep their own shapes", function(lane)
	lane.fill("voxnav_test:Mist", 8, 0, 0, 8, 3, 7)
	equal(reachable(lane), false)
	lane.fill("voxnav_test:mist", 10, 0, 0, 10, 0, 0)
	equal(reachable(lane), false)
	lane.fill("voxnav_test:mist", 8, 0, 0, 8, 3, 7)
	equal(reachable(lane), true)
end)

t.test_alone("a lost world is sent again, without its refused link", function(lane)
	lane.fill("default:stone", 8, 0, 0, 8, 3, 7)
	voxnav.setLink("zip", {from = lane.feet(6, 0, 3), to = lane.feet(10, 0, 3), label = "zip"})
	voxnav.setLink("bad", {from = lane.feet(6, 9000, 3), to = lane.feet(10, 0, 3)})
	equal(reachable(lane), true)
	t.call_server("DELETE")
	t.call_server("PUT")
	equal(reachable(lane), true)
	voxnav.setLink("zip", nil)
	equal(reachable(lane), false)
end)

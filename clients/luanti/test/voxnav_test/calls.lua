-- The generated functions, and whether the mod reaches all of the API.

local t = ...
local await, equal = t.await, t.equal
local by_hand = t.shared("routes.json")
-- The mod has no World to make, and reads chunks by area.
local OTHERWISE = {World = "World.getWorld", ["World.updateChunk"] = "World.updateArea"}

t.test("every route and order of the server has a function", function(lane)
	local document, names, lacking = t.document(), {}, {}
	for path, methods in pairs(document.paths) do
		for _, operation in pairs(path:find("^/v1/") and methods or {}) do
			table.insert(names, by_hand[operation.operationId] or "World." .. operation.operationId)
		end
	end
	for _, order in ipairs(document.components.schemas.Command.oneOf) do
		table.insert(names, "Agent." .. order.allOf[2].properties.op.enum[1])
	end
	local owners = {World = voxnav, Path = voxnav.create(), Agent = voxnav.setAgent("a", {position = lane.feet(1, 0, 1)})}
	owners.Agent:remove()
	for _, name in ipairs(names) do
		local owner, member = (OTHERWISE[name] or name):match("(%w+)%.(%w+)")
		lacking[#lacking + 1] = not owners[owner][member] and name or nil
	end
	equal(table.concat(lacking, " "), "")
end)

t.test("a search takes several targets, a distance and any option", function(lane)
	local from, targets = lane.feet(1, 0, 3), {lane.feet(15, 0, 3), lane.feet(11, 0, 3)}
	local way = await(voxnav.compute, from, targets, {within = 2, smooth = true})
	equal(way.target, 2)
	equal(way.waypoints[1].position, from)
	equal(math.floor(way.length + 0.5), 8)
	equal(await(voxnav.checkOcclusion, way.waypoints, {start = 1}).blocked, -1)
	lane.fill("default:stone", 8, 0, 0, 8, 0, 7)
	local level = await(voxnav.compute, from, targets[1], nil)
	assert(await(voxnav.compute, from, targets[1], {terrain = {}}).cost > level.cost + 1, "the slope cost nothing")
end)

t.test("each query gives its answer in Luanti's terms", function(lane)
	local west, east = lane.feet(1, 0, 3), lane.feet(14, 0, 3)
	lane.fill("default:stone", 8, 0, 0, 8, 3, 7)
	equal(await(voxnav.lineOfSight, lane.at(1, 1, 3), lane.at(14, 1, 3), nil).hit, lane.at(7.5, 1, 3))
	assert(await(voxnav.raycast, west, east, nil).hit:distance(lane.feet(7.2, 0, 3)) < 0.05)
	equal(await(voxnav.explain, west, east, nil).block.at.x, lane.at(8, 0, 0).x)
	equal(await(voxnav.nearest, lane.at(1, 1, 3), nil).point, west)
	equal(await(voxnav.landingPad, lane.at(1, 4, 3), nil).point, west)
	equal(await(voxnav.snap, lane.at(1, -1, 3), nil).position, west)
	equal(await(voxnav.terrain, lane.feet(3, 0, 3), {toward = east}).class, "flat")
	equal(await(voxnav.randomPointNear, west, 5, {seed = 7}), (await(voxnav.randomPointNear, west, 5, {seed = 7})))
	local day = {id = "baker", blocks = {{id = "work", startMinute = 0, location = "shop"}}}
	local locations = {home = west, shop = lane.feet(6, 0, 3)}
	equal(await(voxnav.schedule, day, 10, "home", {locations = locations}).waypoints[2].position, locations.shop)
	local costs = await(voxnav.distances, west, {east, locations.shop}, nil).costs
	equal(costs[1], nil)
	equal(costs[2], 5)
	equal(await(voxnav.blocks, lane.at(0, 3, 0), lane.at(15, 3, 0), nil).blocks[1].at, lane.at(8, 3, 0))
	equal(await(voxnav.cover, west, lane.at(14, 1, 3), 3, nil).status, "success")
	equal(await(voxnav.repro, west, east, nil, 4):sub(1, 2), "\31\139")
end)

t.test_alone("the other calls see the writes before them", function(lane)
	local west, east = lane.feet(1, 0, 3), lane.feet(14, 0, 3)
	voxnav.setPart("gate", {position = lane.at(8, 1, 3.5), size = vector.new(1, 4, 9), model = "a gate"})
	equal(await(voxnav.getWorld).parts, 1)
	equal(await(voxnav.getPart, "gate").position, lane.at(8, 1, 3.5))
	equal(await(voxnav.listParts).parts.gate.size, vector.new(1, 4, 9))
	assert(await(voxnav.warm, west, east, nil).tilesBuilt > 0)
	assert(#await(voxnav.listChunks).chunks > 0)
	equal(t.reachable(lane), false)
	voxnav.setModel("a gate", {modifier = {passThrough = true}})
	equal(await(voxnav.batch, {queries = {{op = "find", from = west, to = east}}}).results[1].corners[1], east)
	await(voxnav.deleteWorld)
	equal(await(voxnav.getWorld).models, 1)
	voxnav.setModel("a gate", nil)
	voxnav.setPart("gate", nil)
	equal(await(voxnav.getWorld).models, 0)
	equal(#await(voxnav.listWorlds), 2)
end)

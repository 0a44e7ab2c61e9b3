-- Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

---@type voxnav.Call, voxnav.Give
local call, give = ...

--- The orders of an agent. Each replaces the one before.
---@class voxnav.Orders
local Orders = {}

--- Writes as one revision, then many queries, then events.
---@param options voxnav.BatchParameters?
---@param callback fun(answer: voxnav.BatchAnswer?, err: voxnav.Error?)
function voxnav.batch(options, callback)
	call("batch", {}, options, callback)
end

--- The blocks in a box, or those with certain names.
---@param min voxnav.Vector
---@param max voxnav.Vector
---@param options voxnav.BlocksParameters?
---@param callback fun(answer: voxnav.FoundBlocks?, err: voxnav.Error?)
function voxnav.blocks(min, max, options, callback)
	call("blocks", {min = min, max = max}, options, callback)
end

--- The first blocked waypoint of a path.
---@param waypoints voxnav.Waypoint[]
---@param options voxnav.CheckOcclusionParameters?
---@param callback fun(answer: voxnav.Occlusion?, err: voxnav.Error?)
function voxnav.checkOcclusion(waypoints, options, callback)
	call("checkOcclusion", {waypoints = waypoints}, options, callback)
end

--- A path with its actions, labels, length and cost.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.ComputeParameters?
---@param callback fun(answer: voxnav.Computed?, err: voxnav.Error?)
function voxnav.compute(from, to, options, callback)
	call("compute", {from = from, to = to}, options, callback)
end

--- The cheapest path to a place that a threat does not see.
---@param from voxnav.Vector
---@param threat voxnav.Vector
---@param radius number
---@param options voxnav.CoverParameters?
---@param callback fun(answer: voxnav.Computed?, err: voxnav.Error?)
function voxnav.cover(from, threat, radius, options, callback)
	call("cover", {from = from, threat = threat, radius = radius}, options, callback)
end

--- Delete a world, and describe it as it was.
---@param callback fun(answer: voxnav.WorldState?, err: voxnav.Error?)
function voxnav.deleteWorld(callback)
	call("deleteWorld", {}, nil, callback)
end

--- The cost of the path to each of many targets.
---@param from voxnav.Vector
---@param to voxnav.Vector[]
---@param options voxnav.DistancesParameters?
---@param callback fun(answer: voxnav.TargetCosts?, err: voxnav.Error?)
function voxnav.distances(from, to, options, callback)
	call("distances", {from = from, to = to}, options, callback)
end

--- Set and fill blocks, in order, all or none.
---@param edits voxnav.Edit[]
---@param callback fun(answer: voxnav.Written?, err: voxnav.Error?)
function voxnav.edit(edits, callback)
	call("edit", {edits = edits}, nil, callback)
end

--- Why there is no path, where, and which options would give one.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.ExplainParameters?
---@param callback fun(answer: voxnav.Explained?, err: voxnav.Error?)
function voxnav.explain(from, to, options, callback)
	call("explain", {from = from, to = to}, options, callback)
end

--- The corners of a path.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.FindParameters?
---@param callback fun(corners: voxnav.Vector[]?, err: voxnav.Error?)
function voxnav.find(from, to, options, callback)
	call("find", {from = from, to = to}, options, callback, "corners")
end

--- An agent, with its order and its waypoints.
---@param id string
---@param callback fun(answer: voxnav.AgentDetail?, err: voxnav.Error?)
function voxnav.getAgent(id, callback)
	call("getAgent", {id = id}, nil, callback)
end

--- A link, as it was put.
---@param id string
---@param callback fun(answer: voxnav.Link?, err: voxnav.Error?)
function voxnav.getLink(id, callback)
	call("getLink", {id = id}, nil, callback)
end

--- A model, as it was put.
---@param id string
---@param callback fun(answer: voxnav.Model?, err: voxnav.Error?)
function voxnav.getModel(id, callback)
	call("getModel", {id = id}, nil, callback)
end

--- A part, as it was put.
---@param id string
---@param callback fun(answer: voxnav.Part?, err: voxnav.Error?)
function voxnav.getPart(id, callback)
	call("getPart", {id = id}, nil, callback)
end

--- Describe a world.
---@param callback fun(answer: voxnav.WorldState?, err: voxnav.Error?)
function voxnav.getWorld(callback)
	call("getWorld", {}, nil, callback)
end

--- Whether there is a path, without finding it.
---@param from voxnav.Vector
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.IsReachableParameters?
---@param callback fun(reachable: boolean?, err: voxnav.Error?)
function voxnav.isReachable(from, to, options, callback)
	call("isReachable", {from = from, to = to}, options, callback, "reachable")
end

--- A dry, clear place to come down on.
---@param near voxnav.Vector
---@param options voxnav.LandingPadParameters?
---@param callback fun(answer: voxnav.Place?, err: voxnav.Error?)
function voxnav.landingPad(near, options, callback)
	call("landingPad", {near = near}, options, callback)
end

--- A thin ray against collision shapes and parts.
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param options voxnav.LineOfSightParameters?
---@param callback fun(answer: voxnav.Seen?, err: voxnav.Error?)
function voxnav.lineOfSight(from, to, options, callback)
	call("lineOfSight", {from = from, to = to}, options, callback)
end

--- Every agent, as the last tick left it.
---@param callback fun(answer: voxnav.AgentList?, err: voxnav.Error?)
function voxnav.listAgents(callback)
	call("listAgents", {}, nil, callback)
end

--- List the chunks sent or edited, with their tags.
---@param callback fun(answer: voxnav.ChunkList?, err: voxnav.Error?)
function voxnav.listChunks(callback)
	call("listChunks", {}, nil, callback)
end

--- Every link, by id.
---@param callback fun(answer: voxnav.LinkList?, err: voxnav.Error?)
function voxnav.listLinks(callback)
	call("listLinks", {}, nil, callback)
end

--- Every model, by id.
---@param callback fun(answer: voxnav.ModelList?, err: voxnav.Error?)
function voxnav.listModels(callback)
	call("listModels", {}, nil, callback)
end

--- Every part, by id.
---@param callback fun(answer: voxnav.PartList?, err: voxnav.Error?)
function voxnav.listParts(callback)
	call("listParts", {}, nil, callback)
end

--- The standing place that a position resolves to.
---@param position voxnav.Vector
---@param options voxnav.NearestParameters?
---@param callback fun(answer: voxnav.Place?, err: voxnav.Error?)
function voxnav.nearest(position, options, callback)
	call("nearest", {position = position}, options, callback)
end

--- A reachable standing place, uniform by area.
---@param from voxnav.Vector
---@param radius number
---@param options voxnav.RandomPointNearParameters?
---@param callback fun(point: voxnav.Vector?, err: voxnav.Error?)
function voxnav.randomPointNear(from, radius, options, callback)
	call("randomPointNear", {from = from, radius = radius}, options, callback, "point")
end

--- Whether the body can walk straight there, or else where it stops.
---@param from voxnav.Vector
---@param to voxnav.Vector
---@param options voxnav.RaycastParameters?
---@param callback fun(answer: voxnav.Walked?, err: voxnav.Error?)
function voxnav.raycast(from, to, options, callback)
	call("raycast", {from = from, to = to}, options, callback)
end

--- Where an NPC should be heading at a minute of its day.
---@param schedule voxnav.ScheduleDay
---@param minute integer
---@param at string|voxnav.Vector
---@param options voxnav.ScheduleParameters?
---@param callback fun(answer: voxnav.Scheduled?, err: voxnav.Error?)
function voxnav.schedule(schedule, minute, at, options, callback)
	call("schedule", {schedule = schedule, minute = minute, at = at}, options, callback)
end

--- Lifts a spawn position that is slightly buried, and trusts any other.
---@param position voxnav.Vector
---@param options voxnav.SnapParameters?
---@param callback fun(answer: voxnav.Snapped?, err: voxnav.Error?)
function voxnav.snap(position, options, callback)
	call("snap", {position = position}, options, callback)
end

--- The slope, class and cover of the ground.
---@param position voxnav.Vector
---@param options voxnav.TerrainParameters?
---@param callback fun(answer: voxnav.Surveyed?, err: voxnav.Error?)
function voxnav.terrain(position, options, callback)
	call("terrain", {position = position}, options, callback)
end

--- Build the tiles under a box now, in parallel.
---@param min voxnav.Vector
---@param max voxnav.Vector
---@param options voxnav.Options?
---@param callback fun(answer: voxnav.Warmed?, err: voxnav.Error?)
function voxnav.warm(min, max, options, callback)
	call("warm", {min = min, max = max}, options, callback)
end

--- Gives the order `walkTo` at the next tick.
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.WalkToParameters?
function Orders:walkTo(to, options)
	give(self, "walkTo", {to = to}, options)
end

--- Gives the order `follow` at the next tick.
---@param target string
---@param distance number
---@param options voxnav.Options?
function Orders:follow(target, distance, options)
	give(self, "follow", {target = target, distance = distance}, options)
end

--- Gives the order `walkAlong` at the next tick.
---@param path voxnav.Path
function Orders:walkAlong(path)
	give(self, "walkAlong", {path = path}, nil)
end

--- Gives the order `flee` at the next tick.
---@param from string|voxnav.Vector
---@param options voxnav.FleeParameters?
function Orders:flee(from, options)
	give(self, "flee", {from = from}, options)
end

--- Gives the order `wander` at the next tick.
---@param radius number
---@param options voxnav.Options?
function Orders:wander(radius, options)
	give(self, "wander", {radius = radius}, options)
end

--- Gives the order `stop` at the next tick.
function Orders:stop()
	give(self, "stop", {}, nil)
end

return Orders

-- Takes one entity to one place, and plans again when the way is blocked or the entity is pushed off it.

---@type table, voxnav.Wire, voxnav.Path, voxnav.Steering
local tables, wire, Path, Steering = ...

-- Mishaps in a row, none with fewer waypoints left than the one before, that fail the walk.
local MOST_MISHAPS = 4
local RETRY_SECONDS = 1
local GRAVITY = 9.81
local STEP_HEIGHT = 0.6
-- How far a jump rises above `jumpHeight`.
local JUMP_MARGIN = 0.15
-- The engine steps up only what is lower than `stepheight`.
local STEP_MARGIN = 0.01
-- A climb aims this far above its waypoint, at a crawl plus this much speed for each node left to go.
local CLIMB_MARGIN, CLIMB_CRAWL, CLIMB_BRAKE = 0.02, 0.2, 6
-- A swimmer that is out of the water and this far above its waypoint falls freely.
local DIVE = 1.2

-- Each entity's gravity, which a walk that ends in the air or in water leaves switched off.
local gravities = setmetatable({}, {__mode = "k"})

---@class voxnav.WalkOptions: voxnav.Options, voxnav.Goal
---@field speed number? In nodes a second; 4 if absent.

---@class voxnav.Walk
---@field state "planning"|"walking"|"arrived"|"failed"|"stopped" The last three are final.
---@field plans integer How many paths it has been given.
---@field waypoint voxnav.Waypoint? Where it is heading.
---@field target integer? The index of the target that it is heading for, if it was given a list.
---@field error voxnav.Error? Why the last plan got no answer. A refusal fails the walk; an outage is waited out.
---@field package _object any
---@field package _feet voxnav.Vector From the entity's position to the centre of its underside.
---@field package _to voxnav.Vector|voxnav.Vector[]
---@field package _goal voxnav.Goal
---@field package _options voxnav.Options
---@field package _speed number
---@field package _gravity number
---@field package _path voxnav.Path
---@field package _steering voxnav.Steering
---@field package _asking boolean?
---@field package _weightless boolean?
---@field package _climbing boolean?
---@field package _pause number
---@field package _mishaps integer
---@field package _fewest_left number?
local Walk = {}
Walk.__index = Walk

---@param object any
---@param to voxnav.Vector|voxnav.Vector[]
---@param options voxnav.WalkOptions?
---@return voxnav.Walk
function Walk.new(object, to, options)
	local properties = object:get_properties()
	local box = properties.collisionbox
	local goal, own = wire.split(options, tables.goal)
	own.radius = own.radius or math.max(box[4] - box[1], box[6] - box[3]) / 2
	own.height = own.height or box[5] - box[2]
	own.steps, own.speed = true, nil

	local walk = setmetatable({state = "planning", plans = 0, _pause = 0, _mishaps = 0}, Walk)
	walk._object, walk._to, walk._goal = object, table.copy(to), goal
	walk._options, walk._speed = wire.options(own), options and options.speed or 4
	walk._feet = vector.new((box[1] + box[4]) / 2, box[2], (box[3] + box[6]) / 2)
	local pull = -object:get_acceleration().y
	walk._gravity = pull > 0 and pull or gravities[object] or GRAVITY
	gravities[object] = walk._gravity
	object:set_acceleration(vector.new(0, -walk._gravity, 0))
	local step = own.stepHeight and own.stepHeight + STEP_MARGIN or STEP_HEIGHT
	if properties.stepheight < step then
		object:set_properties({stepheight = step})
	end
	walk._path = Path.new(own)
	walk._path.blocked:connect(function()
		walk._fewest_left = nil
		walk.state = walk.state == "walking" and "planning" or walk.state
	end)
	return walk
end

---@param walk voxnav.Walk
---@return voxnav.Vector
local function feet_of(walk)
	return vector.add(walk._object:get_pos(), walk._feet)
end

--- The definition of the node that holds the entity's feet.
---@param walk voxnav.Walk
---@return table
local function node_at_feet(walk)
	return minetest.registered_nodes[minetest.get_node(feet_of(walk)).name] or {liquidtype = "none"}
end

--- Whether the entity stays where it is when it has nowhere to go. A flyer does, and a swimmer that is in a liquid. A
--- climber holds on while it waits for a plan.
---@param walk voxnav.Walk
---@return boolean
local function stays_up(walk)
	local mode, node = walk._options.mode or "walk", node_at_feet(walk)
	local on_ladder = node.climbable and walk._options.canClimb ~= false
	local holds_on = walk.state == "planning" and (on_ladder or walk._climbing)
	return mode == "fly" or mode ~= "walk" and node.liquidtype ~= "none" or holds_on == true
end

--- The vertical velocity that takes the place of gravity, if any does.
---@param walk voxnav.Walk
---@param move voxnav.Move?
---@return number?
local function lift_of(walk, move)
	if not move then
		return stays_up(walk) and 0 or nil
	elseif move.climb then
		-- It slows down to stop just above the waypoint, since an opening may be hardly taller than it is.
		local left = math.abs(move.waypoint.position.y + CLIMB_MARGIN - feet_of(walk).y)
		return move.climb * math.min(walk._speed / 2, CLIMB_CRAWL + left * CLIMB_BRAKE)
	end
	local dives = move.waypoint.action == "swim" and move.y and move.y < 0 and node_at_feet(walk).liquidtype == "none"
		and feet_of(walk).y - move.waypoint.position.y > DIVE
	return not dives and move.y or nil
end

---@param walk voxnav.Walk
---@param move voxnav.Move? nil stands still.
---@param on_ground boolean?
local function drive(walk, move, on_ground)
	local object = walk._object
	local velocity = object:get_velocity()
	if not velocity then
		return
	end
	local lift = lift_of(walk, move)
	if move then
		walk._climbing = move.climb ~= nil and not on_ground
	end
	local y = lift or walk._weightless and 0 or velocity.y
	if move and move.jump and on_ground then
		y = math.sqrt(2 * walk._gravity * ((walk._options.jumpHeight or 1.2) + JUMP_MARGIN))
	end
	if (not lift) == (walk._weightless == true) then
		object:set_acceleration(vector.new(0, lift and 0 or -walk._gravity, 0))
	end
	walk._weightless, walk.waypoint = lift and true or false, move and move.waypoint
	object:set_velocity(vector.new(move and move.x or 0, y, move and move.z or 0))
	if move and move.x * move.x + move.z * move.z > 1 then
		object:set_yaw(math.atan2(-move.x, move.z))
	end
end

---@param walk voxnav.Walk
---@param state "arrived"|"failed"|"stopped"
local function finish(walk, state)
	walk.state = state
	walk._path:destroy()
	drive(walk, nil)
end

---@param walk voxnav.Walk
---@param from voxnav.Vector
local function plan(walk, from)
	walk._asking = true
	walk._path:compute(from, walk._to, walk._goal, function(status, err)
		walk._asking, walk.error = false, err
		if walk.state ~= "planning" then
			return
		elseif err and (err.status == 0 or err.status >= 429) then
			walk._pause = RETRY_SECONDS
			return
		end
		local waypoints = walk._path:waypoints()
		if err or status ~= "success" and not (walk._options.partial and #waypoints > 0) then
			return finish(walk, "failed")
		end
		walk._steering = Steering.new(waypoints, {
			speed = walk._speed,
			radius = walk._options.radius,
			step_height = walk._options.stepHeight or STEP_HEIGHT,
			takeoff = "edge",
			aquatic = walk._options.mode == "aquatic",
		})
		walk.target = walk._path.target
		walk.state, walk.plans = "walking", walk.plans + 1
	end)
end

--- Sets the entity's velocity for this step.
---@param dtime number
---@param moveresult table? As `on_step` is given it.
---@return string state
function Walk:step(dtime, moveresult)
	local pos = self._object:get_pos()
	if not pos then
		self:stop()
	elseif self.state == "planning" then
		self._pause = self._pause - dtime
		if not self._asking and self._pause <= 0 then
			plan(self, vector.add(pos, self._feet))
		end
		drive(self, nil)
	elseif self.state == "walking" then
		local on_ground = moveresult ~= nil and moveresult.touching_ground
		local move = self._steering:steer(vector.add(pos, self._feet), on_ground, math.max(dtime, 0.01))
		self._path:progress(self._steering.reached)
		drive(self, type(move) == "table" and move or nil, on_ground)
		if move == "arrived" then
			finish(self, "arrived")
		elseif move == "lost" then
			local left, fewest = #self._path:waypoints() - self._steering.reached, self._fewest_left or math.huge
			self._mishaps, self._fewest_left = left < fewest and 1 or self._mishaps + 1, math.min(left, fewest)
			self.state = "planning"
			if self._mishaps >= MOST_MISHAPS then finish(self, "failed") end
		end
	end
	return self.state
end

--- Call it also when the entity is deactivated, to free its path.
function Walk:stop()
	if self.state == "planning" or self.state == "walking" then
		finish(self, "stopped")
	end
end

return Walk

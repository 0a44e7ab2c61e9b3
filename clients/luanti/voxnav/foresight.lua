-- Queues the chunks that a request is likely to need, ahead of it.

---@type voxnav.Wire, voxnav.Mirror
local wire, mirror = ...

-- Chunks are sent this far round each place.
local NEAR = 16

--- Anything else is left for the server to refuse.
---@param value any
---@return voxnav.Vector?
local function place(value)
	for axis = 1, 3 do
		if not (type(value) == "table" and type(value[axis]) == "number" and math.abs(value[axis]) <= 3e7) then
			return nil
		end
	end
	return wire.vector(value)
end

--- Those under a request's box; or those round its first place, and on the lines to its others.
---@alias voxnav.Foresee fun(request: table)

---@type voxnav.Foresee
return function(request)
	local min, max = place(request.min), place(request.max)
	if min and max then
		local half = math.max(math.abs(max.x - min.x), math.abs(max.z - min.z)) / 2
		mirror.want_around(vector.divide(vector.add(min, max), 2), half + 1)
	end
	local start = place(request.from or request.position or request.near)
	if not start then
		return
	end
	mirror.want_around(start, math.max(NEAR, tonumber(request.radius) or 0))
	local ends = {request.to or false, request.threat or false, request.toward or false}
	for _, each in ipairs(table.insert_all(ends, type(request.to) == "table" and request.to or {})) do
		local to = place(each)
		if to then
			mirror.want_between(start, to)
		end
	end
end

-- Calls to the routes of one world. The HTTP table stays in here: other mods must not reach it.

---@type table, voxnav.Wire
local http, wire = ...

local GZIP_MARK = "\31\139"

local url = (minetest.settings:get("voxnav.url") or "http://127.0.0.1:7450"):gsub("/+$", "")
local name = wire.escaped(minetest.settings:get("voxnav.world") or "luanti")
local token = minetest.settings:get("voxnav.token") or ""

-- An empty Expect keeps cURL from waiting for leave to send a large body.
local headers = {"Content-Type: application/json", "Expect:"}
headers[3] = token ~= "" and "Authorization: Bearer " .. token or nil

--- Without a route, it calls the list of worlds. An answer that is a file has its bytes in `file`.
---@alias voxnav.Request fun(method: string, route: string?, body: table?, callback: voxnav.Callback)

---@type voxnav.Request
return function(method, route, body, callback)
	local is_native = method == "GET" or method == "POST"
	http.fetch({
		url = url .. "/v1/worlds" .. (route and "/" .. name .. route or "") .. (is_native and "" or "?_method=" .. method),
		method = is_native and method or "POST",
		data = method ~= "GET" and (body and next(body) and assert(minetest.write_json(body)) or "{}") or nil,
		extra_headers = headers,
		timeout = 30,
	}, function(result)
		local answer = result.succeeded and result.data:sub(1, 1) == "{" and minetest.parse_json(result.data)
		if result.succeeded and result.data:sub(1, 2) == GZIP_MARK then
			callback({file = result.data})
		elseif not answer then
			callback(nil, {status = 0, code = "unreachable", detail = "no answer from " .. url})
		elseif result.code >= 300 then
			callback(nil, {status = result.code, code = answer.code, detail = answer.detail or result.data})
		else
			callback(answer)
		end
	end)
end

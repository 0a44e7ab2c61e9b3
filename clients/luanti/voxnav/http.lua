-- Calls to the routes of one world. The HTTP table stays in here: other mods must not reach it.

local http = ...

local url = (minetest.settings:get("voxnav.url") or "http://127.0.0.1:7450"):gsub("/+$", "")
local name = (minetest.settings:get("voxnav.world") or "luanti"):gsub("[^%w._-]", function(character)
	return ("%%%02X"):format(character:byte())
end)
local token = minetest.settings:get("voxnav.token") or ""

-- An empty Expect keeps cURL from waiting for leave to send a large body.
local headers = {"Content-Type: application/json", "Expect:"}
headers[3] = token ~= "" and "Authorization: Bearer " .. token or nil

---@alias voxnav.Request fun(method: string, route: string, body: table?, callback: voxnav.Callback)

---@type voxnav.Request
return function(method, route, body, callback)
	http.fetch({
		url = url .. "/v1/worlds/" .. name .. route .. (method == "POST" and "" or "?_method=" .. method),
		method = "POST",
		data = body and next(body) and assert(minetest.write_json(body)) or "{}",
		extra_headers = headers,
		timeout = 30,
	}, function(result)
		local answer = result.succeeded and result.data:sub(1, 1) == "{" and minetest.parse_json(result.data)
		if not answer then
			callback(nil, {status = 0, code = "unreachable", detail = "no answer from " .. url})
		elseif result.code >= 300 then
			callback(nil, {status = result.code, code = answer.code, detail = answer.detail or result.data})
		else
			callback(answer)
		end
	end)
end

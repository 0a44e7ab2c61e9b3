-- Replaces the stamp that names the log's server. Given a seed, it gives every world a new epoch as well.
-- `restart.rs` decides when. The answer is the number of new epochs, or false if the stamp is not the expected one.
local stamp, heads = unpack(KEYS)
local expected, replacement, seed = unpack(ARGV)

if (redis.call('GET', stamp) or '') ~= expected then
  return false
end

--- A head under a new epoch; nil if it has another format. It raises an error if the head is damaged.
---@param world string
---@param stored string
---@return string?
local function renewed(world, stored)
  local head = cjson.decode(stored)
  if head.format ~= 1 then
    return nil
  end
  local epoch = redis.sha1hex(seed .. world):sub(1, 16)
  local generation = head.at.generation + 1
  for _, position in ipairs({head.at, head.checkpoint.at}) do
    position.epoch = epoch
    position.generation = generation
  end
  head.renewed = head.at.revision
  return cjson.encode(head)
end

local fields = seed and redis.call('HGETALL', heads) or {}
-- A full server lets a script go on writing once it has begun, and it may always begin with a deletion.
redis.call('UNLINK', stamp)
redis.call('SET', stamp, replacement)
local count = 0
for index = 1, #fields, 2 do
  local is_readable, head = pcall(renewed, fields[index], fields[index + 1])
  if is_readable and head then
    redis.call('HSET', heads, fields[index], head)
    count = count + 1
  end
end
return count

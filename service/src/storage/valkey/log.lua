-- Every change to a world's log, each of them atomic. ARGV[1] names the change; `Log` in log.rs says what it does.
local heads, news, stream, deleted, claim = unpack(KEYS)
local world, checkpoints = ARGV[2], ARGV[3]

local NEWS_KEPT = 4096
local DELETION_SECONDS = 7 * 24 * 3600

local stored = redis.call('HGET', heads, world)
local head = stored and cjson.decode(stored)
if head and head.format ~= 1 then
  return redis.error_reply('ERR this world has the format of a newer voxnav')
end

---@param revision integer
---@return string
local function id(revision)
  return string.format('%d-0', revision)
end

--- Whether a position is in the world's history, as far as the stream still shows that.
---@param at {epoch: string, revision: integer, mark: string}
---@return boolean
local function holds(at)
  if not head or head.at.epoch ~= at.epoch then
    return false
  elseif head.at.revision == at.revision then
    return head.at.mark == at.mark
  end
  local following = redis.call('XRANGE', stream, id(at.revision + 1), id(at.revision + 1))[1]
  return following ~= nil and following[2][2] == at.mark
end

---@param checkpoint {id: string, pieces: integer}
---@return boolean
local function is_whole(checkpoint)
  return redis.call('LLEN', checkpoints .. checkpoint.id) == checkpoint.pieces
end

---@param checkpoint {id: string}?
---@return nil
local function drop(checkpoint)
  if checkpoint then
    redis.call('UNLINK', checkpoints .. checkpoint.id)
  end
end

---@return nil
local function drop_history()
  redis.call('UNLINK', stream)
  if head then
    drop(head.checkpoint)
    drop(head.previous)
  end
end

---@return nil
local function announce()
  redis.call('XADD', news, 'MAXLEN', '~', NEWS_KEPT, '*', 'world', world)
end

---@type table<string, fun(): table|integer|false>
local changes = {}

function changes.append()
  local after = cjson.decode(ARGV[4])
  if not holds(after) then
    return false
  end
  local between = redis.call('XRANGE', stream, id(after.revision + 1), '+')
  local at, mark = head.at, ARGV[5]
  for index = 7, #ARGV do
    at.revision = at.revision + 1
    redis.call('XADD', stream, id(at.revision), 'previous', at.mark, 'mark', mark, 'write', ARGV[index])
    at.mark = mark
  end
  head.weight = head.weight + tonumber(ARGV[6])
  stored = cjson.encode(head)
  redis.call('HSET', heads, world, stored)
  announce()
  return {stored, between}
end

-- The checkpoint before stays, with the writes since it, for the replicas that are reading them.
function changes.publish()
  local checkpoint = cjson.decode(ARGV[4])
  redis.call('UNLINK', claim)
  if not (holds(checkpoint.at) and checkpoint.at.revision > head.checkpoint.at.revision and is_whole(checkpoint)) then
    drop(checkpoint)
    return 0
  end
  redis.call('PERSIST', checkpoints .. checkpoint.id)
  drop(head.previous)
  redis.call('XTRIM', stream, 'MINID', id(head.checkpoint.at.revision + 1))
  head.previous, head.checkpoint, head.weight = head.checkpoint, checkpoint, 0
  redis.call('HSET', heads, world, cjson.encode(head))
  return 1
end

function changes.begin()
  local checkpoint = cjson.decode(ARGV[4]).checkpoint
  local found = head and head.at.epoch or redis.call('GET', deleted) or ''
  redis.call('UNLINK', claim)
  if found ~= ARGV[5] or not is_whole(checkpoint) then
    drop(checkpoint)
    return 0
  end
  drop_history()
  redis.call('UNLINK', deleted)
  redis.call('PERSIST', checkpoints .. checkpoint.id)
  redis.call('HSET', heads, world, ARGV[4])
  announce()
  return 1
end

function changes.finish()
  drop_history()
  if head then
    redis.call('HDEL', heads, world)
    redis.call('SET', deleted, head.at.generation, 'EX', DELETION_SECONDS)
    announce()
  end
  return head and 1 or 0
end

return changes[ARGV[1]]()

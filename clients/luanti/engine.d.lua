---@meta
-- What Luanti adds to Lua's own libraries, for the type checker.

---@generic T
---@param original T
---@return T
function table.copy(original) end

---@generic T
---@param list T[]
---@param more T[]
---@return T[]
function table.insert_all(list, more) end

---@param x number
---@return integer
function math.sign(x) end

#!lua flags=no-writes
-- Finds the games whose first commit holds one of some players' ids.
--
-- KEYS: the games' streams. ARGV: the players' ids. Returns each such stream's key and first commit.
local found = {}
for _, stream in ipairs(KEYS) do
  -- pcall, since a damaged key must not hide the other games.
  local first = redis.pcall('XRANGE', stream, '-', '+', 'COUNT', '1')[1]
  for _, player in ipairs(first and ARGV or {}) do
    if string.find(first[2][2], player, 1, true) then
      found[#found + 1] = {stream, first[2][2]}
      break
    end
  end
end
return found

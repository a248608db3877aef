#!lua flags=no-writes
-- Reads the newest results of several kinds of game, merged, each with its place in the listing.
--
-- KEYS: the listing, the log of results.
-- ARGV: the most to read, the place to stay below, the lowest place, and then the kinds.
-- A result that has left the log comes as an empty string.
local count, places = tonumber(ARGV[1]), {}
for k = 4, #ARGV do
  local prefix = ARGV[k] .. ':'
  local upper, lower = '(' .. prefix .. ARGV[2], '[' .. prefix .. ARGV[3]
  for _, member in ipairs(redis.call('ZRANGE', KEYS[1], upper, lower, 'BYLEX', 'REV', 'LIMIT', '0', ARGV[1])) do
    places[#places + 1] = string.sub(member, #prefix + 1)
  end
end
table.sort(places)
local results = {}
for at = #places, math.max(#places - count + 1, 1), -1 do
  local position = string.sub(places[at], -12)
  local entry = redis.call('XRANGE', KEYS[2], position, position)[1]
  results[#results + 1] = {places[at], entry and entry[2][2] or ''}
end
return results

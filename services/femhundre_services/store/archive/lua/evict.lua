#!lua flags=allow-oom
-- Removes a game that the archive holds, if its stream still ends with the commit that was archived.
--
-- KEYS: its stream, its partition's archived games and score sheets, and its reviews.
-- ARGV: the game's id, its last entry's id. Returns 1 if it removed the game.
local last = redis.pcall('XREVRANGE', KEYS[1], '+', '-', 'COUNT', '1')
if last.err or not last[1] or last[1][1] ~= ARGV[2] then
  return 0
end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
redis.call('DEL', KEYS[1], KEYS[4])
redis.call('HDEL', KEYS[3], ARGV[1])
return 1

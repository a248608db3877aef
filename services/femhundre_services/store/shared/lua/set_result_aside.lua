#!lua flags=allow-oom
-- Moves a damaged result out of the log, and lets the game that it stood for have a result again.
--
-- KEYS: the log, the set of games in it, the kept results. ARGV: the position, then the games with no sound result.
-- Returns 1 if there was such a result.
local entry = redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[1])[1]
if not entry then
  return 0
end
redis.call('HSET', KEYS[3], ARGV[1], entry[2][2])
redis.call('XDEL', KEYS[1], entry[1])
for i = 2, #ARGV do
  redis.call('SREM', KEYS[2], ARGV[i])
end
return 1

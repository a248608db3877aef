#!lua flags=allow-oom
-- Takes a damaged result out of the log, and lets the game that it stood for have a result again.
--
-- KEYS: the log, what has been trimmed off it, the games that wait for the archive, the kept results.
-- ARGV: the position, the result, and then the games with no sound result.
if redis.call('HSETNX', KEYS[4], ARGV[1], ARGV[2]) == 1 and redis.call('XDEL', KEYS[1], ARGV[1] .. '-0') == 0 then
  redis.call('HINCRBY', KEYS[2], 'entries', -1)
end
for i = 3, #ARGV do
  redis.call('ZREM', KEYS[3], ARGV[i])
end

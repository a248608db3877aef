#!lua
-- Appends a game's result unless it is there already. Entries are numbered from 1.
--
-- KEYS: the log, the set of games in it. ARGV: the game's id, its result, the channel to wake.
if redis.call('SADD', KEYS[2], ARGV[1]) == 0 then
  return 0
end
redis.call('XADD', KEYS[1], string.format('%d-0', redis.call('XLEN', KEYS[1]) + 1), 'r', ARGV[2])
redis.call('PUBLISH', ARGV[3], '1')
return 1

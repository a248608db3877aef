#!lua
-- Appends a game's result unless it is there already.
--
-- KEYS: the log, the set of games in it, the erased players.
-- ARGV: the game's id, its result, the channel to wake, and then the ids of the players whom it names.
-- Returns 1 or 0 or, with nothing appended, the id of a player who has been erased.
if redis.call('SISMEMBER', KEYS[2], ARGV[1]) == 1 then
  return 0
end
for at = 4, #ARGV do
  if redis.call('SISMEMBER', KEYS[3], ARGV[at]) == 1 then
    return ARGV[at]
  end
end
-- The counter is the stream's own last id, which removing entries does not lower.
local last = 0
if redis.call('EXISTS', KEYS[1]) == 1 then
  local info = redis.call('XINFO', 'STREAM', KEYS[1])
  for i = 1, #info, 2 do
    if info[i] == 'last-generated-id' then
      last = string.match(info[i + 1], '^%d+')
    end
  end
end
redis.call('XADD', KEYS[1], string.format('%d-0', last + 1), 'r', ARGV[2])
redis.call('SADD', KEYS[2], ARGV[1])
redis.call('PUBLISH', ARGV[3], '1')
return 1

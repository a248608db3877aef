#!lua
-- Appends the results of games that have none yet.
--
-- KEYS: the log, the games that wait for the archive, the erased players, the count of departures from those games.
-- ARGV: that count when the caller looked in the archive, the channels for results and for inboxes, and then for each
-- game its id, its result, when it ended, and the ids of the players whom it names.
-- Returns 1 or 0 for each. With nothing appended, it returns the id of a player who has been erased, or 0 if games
-- have left for the archive since the caller looked there.
local log, waiting, erased, departures = unpack(KEYS)
if (redis.call('GET', departures) or '') ~= ARGV[1] then
  return 0
end
for at = 7, #ARGV, 4 do
  for player in string.gmatch(ARGV[at], '%S+') do
    if redis.call('SISMEMBER', erased, player) == 1 then
      return player
    end
  end
end
-- The counter is the stream's own last id, which removing entries does not lower.
local last = 0
if redis.call('EXISTS', log) == 1 then
  local info = redis.call('XINFO', 'STREAM', log)
  for i = 1, #info, 2 do
    if info[i] == 'last-generated-id' then
      last = tonumber(string.match(info[i + 1], '^%d+'))
    end
  end
end
local added, position = {}, last
for at = 4, #ARGV, 4 do
  added[#added + 1] = redis.call('ZADD', waiting, 'NX', ARGV[at + 2], ARGV[at])
  if added[#added] == 1 then
    position = position + 1
    redis.call('XADD', log, string.format('%d-0', position), 'r', ARGV[at + 1])
    redis.call('PUBLISH', ARGV[3], ARGV[at + 3] .. ' ') -- An empty message would mean a new subscription.
  end
end
if position > last then
  redis.call('PUBLISH', ARGV[2], '1')
end
return added

#!lua flags=no-writes
-- Finds the games that have moved in their feeds since the cursors.
--
-- KEYS, two a partition: its sheets and its feed. ARGV: the most games to give of each.
-- Returns for each partition its cursor, the number of such games, and for the first of them
-- the id, the position and the stored sheet.
local results = {}
for k = 1, #KEYS, 2 do
  local cursor = redis.call('HGET', KEYS[k], '#cursor')
  local after = '(' .. string.match(cursor or '0', '^%d+')
  local unread, games = redis.call('ZCOUNT', KEYS[k + 1], after, '+inf'), {}
  if unread > 0 then
    local feed = redis.call('ZRANGE', KEYS[k + 1], after, '+inf', 'BYSCORE', 'LIMIT', '0', ARGV[1], 'WITHSCORES')
    for i = 1, #feed, 2 do
      games[#games + 1] = {feed[i], feed[i + 1], redis.call('HGET', KEYS[k], feed[i])}
    end
  end
  results[#results + 1] = {cursor, unread, games}
end
return results

#!lua
-- Appends to several games, each only if its stream still ends where the writer believes.
--
-- KEYS, four a game: its stream, and its partition's deadlines, feed and open games.
-- ARGV: the channels for wake-ups and for the feed; then for each game its id, the expected last entry
-- ('' for a new game), the deadline ('' keeps it, '-' drops it), '1' if the feed is to hear of this,
-- the players who open or close it ('+id -id'), the number of entries, and each entry's id and commit.
-- Returns 1 or 0 for each game.
local results, woken, fed = {}, {}, false
local at = 3
for k = 1, #KEYS, 4 do
  local stream, game, due, count = KEYS[k], ARGV[at], ARGV[at + 2], tonumber(ARGV[at + 5])
  -- pcall, so that one damaged key fails its own game and not the batch.
  local last = redis.pcall('XREVRANGE', stream, '+', '-', 'COUNT', '1')
  local accepted = not last.err and (last[1] and last[1][1] or '') == ARGV[at + 1]
  if accepted then
    for entry = at + 6, at + 4 + 2 * count, 2 do
      redis.call('XADD', stream, ARGV[entry], 'c', ARGV[entry + 1])
    end
    if due == '-' then
      redis.call('ZREM', KEYS[k + 1], game)
    elseif due ~= '' then
      redis.call('ZADD', KEYS[k + 1], due, game)
    end
    if ARGV[at + 3] == '1' then
      local top = redis.call('ZRANGE', KEYS[k + 2], '-1', '-1', 'WITHSCORES')[2] or 0
      redis.call('ZADD', KEYS[k + 2], string.format('%d', top + 1), game)
      fed = true
      for sign, player in string.gmatch(ARGV[at + 4], '([+-])(%w+)') do
        if sign == '+' then
          redis.call('ZADD', KEYS[k + 3], '0', player .. ':' .. game)
        else
          redis.call('ZREM', KEYS[k + 3], player .. ':' .. game)
        end
      end
    end
    if count > 0 then
      woken[#woken + 1] = game .. ARGV[at + 4 + 2 * count]
    end
  end
  results[#results + 1] = accepted and 1 or 0
  at = at + 6 + 2 * count
end
if #woken > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(woken, ' '))
end
if fed then
  redis.call('PUBLISH', ARGV[2], '1')
end
return results

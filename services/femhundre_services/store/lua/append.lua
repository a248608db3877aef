#!lua
-- Appends to several games, each only if its stream still ends where the writer believes.
--
-- ARGV: the channels for wake-ups and for the feed, a JSON list of the appends, and then all their commits.
-- An append is a list: the game's id, the expected last entry ('' for a new game), the new entries' ids, the
-- deadline (false keeps it, '0' drops it), and for a milestone the players who open and who close the game.
-- KEYS, for each append: its stream; with a deadline, its partition's deadlines; with a milestone, its
-- partition's feed and open games.
-- Returns 1 or 0 for each.
local results, woken, fed = {}, {}, false
local key, commit = 1, 3
for index, append in ipairs(cjson.decode(ARGV[3])) do
  local game, expected, entries, due, opened_by, closed_by = unpack(append)
  local stream, deadlines = KEYS[key], KEYS[key + 1]
  key = key + (due and 2 or 1)
  -- pcall, so that one damaged key fails its own game and not the batch.
  local last = redis.pcall('XREVRANGE', stream, '+', '-', 'COUNT', '1')
  local accepted = not last.err and (last[1] and last[1][1] or '') == expected
  if accepted then
    for number, entry in ipairs(entries) do
      redis.call('XADD', stream, entry, 'c', ARGV[commit + number])
    end
    if due == '0' then
      redis.call('ZREM', deadlines, game)
    elseif due then
      redis.call('ZADD', deadlines, due, game)
    end
    if opened_by then
      local feed, open = KEYS[key], KEYS[key + 1]
      local top = redis.call('ZRANGE', feed, '-1', '-1', 'WITHSCORES')[2] or 0
      redis.call('ZADD', feed, string.format('%d', top + 1), game)
      fed = true
      for _, player in ipairs(opened_by) do
        redis.call('ZADD', open, '0', player .. ':' .. game)
      end
      for _, player in ipairs(closed_by) do
        redis.call('ZREM', open, player .. ':' .. game)
      end
    end
    if #entries > 0 then
      woken[#woken + 1] = game .. entries[#entries]
    end
  end
  results[index] = accepted and 1 or 0
  key, commit = key + (opened_by and 2 or 0), commit + #entries
end
if #woken > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(woken, ' '))
end
if fed then
  redis.call('PUBLISH', ARGV[2], '1')
end
return results

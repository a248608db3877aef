#!lua
-- Appends to several games, each only if its stream still ends where the writer believes.
--
-- ARGV: a JSON list, and then each append's commits and activity records. The list holds the channels for all wake-ups,
-- for milestones and for activity, how many entries an activity stream keeps, and the appends.
-- An append is a list: the game's id, the expected last entry ('' for a new game), the new entries' ids, the
-- deadline (false keeps it, '0' drops it), whether the writer itself listens to the partition's wake-ups, the number of
-- activity records, and for a milestone the players who open and who close the game, and the count of evictions that it
-- depends on (or false).
-- KEYS, for each append: its stream; with a deadline, its partition's deadlines; with records, its partition's activity
-- and latest records; with a milestone, its partition's milestones, their counter, the open games and the count of
-- evictions.
-- Returns 1 or 0 for each.
local wake_channel, milestone_channel, activity_channel, activity_kept, appends = unpack(cjson.decode(ARGV[1]))
local results, woken, reached, active = {}, {}, {}, {}
local by_channel, is_heard = {}, {}
local key, commit = 1, 1
for index, append in ipairs(appends) do
  local game, expected, entries, due, listens, records, opened_by, closed_by, evictions = unpack(append)
  local stream, deadlines = KEYS[key], KEYS[key + 1]
  key = key + (due and 2 or 1)
  local activity, latest = KEYS[key], KEYS[key + 1]
  key = key + (records > 0 and 2 or 0)
  -- pcall, so that one damaged key fails its own game and not the batch.
  local last = redis.pcall('XREVRANGE', stream, '+', '-', 'COUNT', '1')
  local accepted = not last.err and (last[1] and last[1][1] or '') == expected
  if accepted and evictions then
    accepted = (redis.call('GET', KEYS[key + 3]) or '0') == evictions
  end
  if accepted then
    for number, entry in ipairs(entries) do
      redis.call('XADD', stream, entry, 'c', ARGV[commit + number])
    end
    for number = 1, records do
      -- pcall again: the commit is written, so a damaged activity stream must not fail it.
      redis.pcall('XADD', activity, 'MAXLEN', '~', activity_kept, '0-*', 'r', ARGV[commit + #entries + number])
    end
    if records > 0 then
      redis.pcall('HSET', latest, game, ARGV[commit + #entries + records])
      active[#active + 1] = string.match(activity, '%d+')
    end
    if due == '0' then
      redis.call('ZREM', deadlines, game)
    elseif due then
      redis.call('ZADD', deadlines, due, game)
    end
    if opened_by then
      local milestones, counter, open = KEYS[key], KEYS[key + 1], KEYS[key + 2]
      -- A store of format 1 has no counter, so the counter may be behind the top score.
      local top = redis.call('ZRANGE', milestones, '-1', '-1', 'WITHSCORES')[2] or 0
      local position = string.format('%d', math.max(top, redis.call('GET', counter) or 0) + 1)
      redis.call('SET', counter, position)
      redis.call('ZADD', milestones, position, game)
      reached[#reached + 1] = game
      for _, player in ipairs(opened_by) do
        redis.call('ZADD', open, '0', player .. ':' .. game)
      end
      for _, player in ipairs(closed_by) do
        redis.call('ZREM', open, player .. ':' .. game)
      end
    end
    if #entries > 0 then
      woken[#woken + 1] = game .. entries[#entries]
      -- A writer needs no word of its own moves, so nothing is sent where it alone listens.
      local channel = string.match(stream, '^.-}') .. ':wake'
      if is_heard[channel] == nil then
        is_heard[channel] = redis.call('PUBSUB', 'SHARDNUMSUB', channel)[2] > (listens and 1 or 0)
      end
      if is_heard[channel] then
        by_channel[channel] = (by_channel[channel] or '') .. woken[#woken] .. ' '
      end
    end
  end
  results[index] = accepted and 1 or 0
  key, commit = key + (opened_by and 4 or 0), commit + #entries + records
end
for channel, names in pairs(by_channel) do
  redis.call('SPUBLISH', channel, names)
end
if #woken > 0 and redis.call('PUBSUB', 'NUMSUB', wake_channel)[2] > 0 then
  redis.call('PUBLISH', wake_channel, table.concat(woken, ' '))
end
if #reached > 0 then
  redis.call('PUBLISH', milestone_channel, table.concat(reached, ' '))
end
if #active > 0 then
  redis.call('PUBLISH', activity_channel, table.concat(active, ' '))
end
return results

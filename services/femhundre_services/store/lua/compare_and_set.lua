#!lua
-- Replaces records, all or none, provided that each is still what the writer read. With them it keeps
-- their index entries and due times, and hands over the match that the change makes.
--
-- KEYS: the records, the index, the due times, and the matches if there is one.
-- ARGV: the channel to wake, the match, and then five for each record: its id, its bytes before and after
-- ('' for none), the milliseconds until it is due ('' for never), and its index changes. These read
-- '-entry' or 'N+entry', where N, if given, is the most entries that may share the part up to the last ':'.
-- Returns 'SWAPPED', 'STALE', or the entry that has no room.
local records, index, due = KEYS[1], KEYS[2], KEYS[3]
for at = 3, #ARGV, 5 do
  if (redis.call('HGET', records, ARGV[at]) or '') ~= ARGV[at + 1] then
    return 'STALE'
  end
  for most, group, last in string.gmatch(ARGV[at + 4], '(%d+)%+(%S+):(%w+)') do
    if redis.call('ZLEXCOUNT', index, '[' .. group .. ':', '(' .. group .. ';') >= tonumber(most) then
      return group .. ':' .. last
    end
  end
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local changed = {}
for at = 3, #ARGV, 5 do
  local id, after, delay = ARGV[at], ARGV[at + 2], ARGV[at + 3]
  if after == '' then
    redis.call('HDEL', records, id)
  else
    redis.call('HSET', records, id, after)
  end
  if delay == '' then
    redis.call('ZREM', due, id)
  else
    redis.call('ZADD', due, string.format('%d', now + delay), id)
  end
  for sign, entry in string.gmatch(ARGV[at + 4], '%d*([+-])(%S+)') do
    if sign == '+' then
      redis.call('ZADD', index, '0', entry)
    else
      redis.call('ZREM', index, entry)
    end
  end
  changed[#changed + 1] = id
end
if KEYS[4] then
  redis.call('XADD', KEYS[4], '*', 'm', ARGV[2])
end
if #changed > 0 then
  redis.call('PUBLISH', ARGV[1], table.concat(changed, ' '))
end
return 'SWAPPED'

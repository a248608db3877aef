#!lua flags=no-writes
-- Reads the matches that a replica must see to: those of its partitions, and those that are overdue.
--
-- KEYS: the matches, in which an entry's field is its partition, or 'm' for one that is anybody's.
-- ARGV: the id after which to read, the most to give, the ms after which one is overdue, and the partitions with a
-- space on both sides of each. Returns each match as {id, value}.
local time = redis.call('TIME')
local now, found, after = time[1] * 1000 + math.floor(time[2] / 1000), {}, ARGV[1]
repeat
  local entries = redis.call('XRANGE', KEYS[1], '(' .. after, '+', 'COUNT', ARGV[2])
  for _, entry in ipairs(entries) do
    after = entry[1]
    local field, age = entry[2][1], now - string.match(after, '^%d+')
    -- An id lies in the future if the clock has been set back.
    if field == 'm' or age < 0 or age > tonumber(ARGV[3]) or string.find(ARGV[4], ' ' .. field .. ' ', 1, true) then
      found[#found + 1] = {after, entry[2][2]}
      if #found == tonumber(ARGV[2]) then
        return found
      end
    end
  end
until #entries < tonumber(ARGV[2])
return found

#!lua flags=no-writes
-- Reads the tickets on either side of one, in each lane where it waits.
--
-- KEYS: the records, the index, the due times. ARGV, three a lane: the lane, the ticket's entry in it, and
-- the lane's table size. Returns each lane's records in order, with 0 for one whose lease has run out.
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000

local function ticket(entry)
  local id = string.match(entry, '[^:]+$')
  return tonumber(redis.call('ZSCORE', KEYS[3], id) or 0) > now and redis.call('HGET', KEYS[1], id) or 0
end

local lanes = {}
for at = 1, #ARGV, 3 do
  local lane, entry, size, tickets = ARGV[at], ARGV[at + 1], ARGV[at + 2], {}
  local below = redis.call('ZRANGE', KEYS[2], '(' .. entry, '[' .. lane .. ':', 'BYLEX', 'REV', 'LIMIT', '0', size - 1)
  for i = #below, 1, -1 do
    tickets[#tickets + 1] = ticket(below[i])
  end
  for _, above in ipairs(redis.call('ZRANGE', KEYS[2], '[' .. entry, '(' .. lane .. ';', 'BYLEX', 'LIMIT', '0', size)) do
    tickets[#tickets + 1] = ticket(above)
  end
  lanes[#lanes + 1] = tickets
end
return lanes

#!lua flags=allow-oom
-- Extends the leases of waiting tickets, and counts their pools.
--
-- KEYS: the index, the due times. ARGV: the lease in milliseconds, then each ticket's id and its pool's
-- group in the index. Returns the size of each one's pool.
local time = redis.call('TIME')
local lease = string.format('%d', time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[1])
local counted, sizes = {}, {}
for at = 2, #ARGV, 2 do
  local pool = ARGV[at + 1]
  -- A ticket that has stopped waiting meanwhile is due later or never, and stays so.
  redis.call('ZADD', KEYS[2], 'XX', 'GT', lease, ARGV[at])
  counted[pool] = counted[pool] or redis.call('ZLEXCOUNT', KEYS[1], '[' .. pool .. ':', '(' .. pool .. ';')
  sizes[#sizes + 1] = counted[pool]
end
return sizes

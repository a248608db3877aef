#!lua flags=allow-oom
-- Ranks the public tables of some hosts whose tables have changed.
--
-- KEYS: those hosts, the ranking, the deserted tables, the tables' index. ARGV: the most hosts to take.
-- Returns how many it took.
local changed, ranking, deserted, index = unpack(KEYS)
local hosts = redis.call('ZRANGE', changed, '0', ARGV[1] - 1)
for _, host in ipairs(hosts) do
  local tables = redis.call('ZRANGE', index, '(hosted:' .. host .. ':', '(hosted:' .. host .. ';', 'BYLEX')
  for age, entry in ipairs(tables) do
    local position, id, room = string.match(entry, '(%d+:(%x+)):(%l+)$')
    local rank = #tables == 1 and 0 or 1
    if age > 1 then
      rank = 3
    elseif room == 'full' or redis.call('SISMEMBER', deserted, id) == 1 then
      rank = 2
    end
    redis.call('ZREM', ranking, '0-' .. position, '1-' .. position, '2-' .. position, '3-' .. position)
    redis.call('ZADD', ranking, '0', rank .. '-' .. position)
  end
  redis.call('ZREM', changed, host)
end
return #hosts

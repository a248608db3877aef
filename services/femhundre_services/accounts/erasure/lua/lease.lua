#!lua flags=allow-oom
-- Takes, renews or ends the lease on erasing.
--
-- KEYS: the lease. ARGV: the caller's token, the milliseconds ('0' ends it). Returns 0 if another holds it.
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then
  return 0
elseif ARGV[2] == '0' then
  redis.call('DEL', KEYS[1])
else
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
end
return 1

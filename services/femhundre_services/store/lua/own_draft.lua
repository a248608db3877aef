#!lua flags=allow-oom
-- Takes a stream's draft over from whoever had it, or gives it up. Either way the draft is emptied.
--
-- KEYS: the draft, its owner. ARGV: the caller's token, and 'take' or 'give up'.
if ARGV[2] == 'take' then
  redis.call('UNLINK', KEYS[1])
  redis.call('XADD', KEYS[1], 'MAXLEN', '0', '0-1', 'empty', '')
  redis.call('SET', KEYS[2], ARGV[1])
elseif redis.call('GET', KEYS[2]) == ARGV[1] then
  redis.call('UNLINK', KEYS[1], KEYS[2])
end

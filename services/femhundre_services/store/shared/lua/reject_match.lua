#!lua flags=allow-oom
-- Replaces a match with an empty entry, unless it is gone already, and wakes the lobby.
--
-- KEYS: the matches. ARGV: the entry's id, the channel.
if redis.call('XDEL', KEYS[1], ARGV[1]) == 1 then
  redis.call('XADD', KEYS[1], '*', 'm', '')
  redis.call('PUBLISH', ARGV[2], 'rejected')
end

#!lua
-- Stores an invitation, if the stored one is still as it was read.
--
-- KEYS: the invitations. ARGV: its id, the invitation before ('' for a new one), the invitation.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then
  return 0
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1

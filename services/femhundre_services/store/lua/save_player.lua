#!lua
-- Appends a player's new record, if the one before it is still the latest and its token is free.
--
-- KEYS: the log, the records by id, the ids by token hash.
-- ARGV: the player's id, the record before ('' for a new player), the new record, and its token hash if
-- that is new. A replaced token's hash is kept, so that it can never come back to life.
if (redis.call('HGET', KEYS[2], ARGV[1]) or '') ~= ARGV[2] then
  return 'STALE'
end
if ARGV[4] ~= '' and redis.call('HSETNX', KEYS[3], ARGV[4], ARGV[1]) == 0 then
  return 'TOKEN_TAKEN'
end
redis.call('XADD', KEYS[1], '*', 'p', ARGV[3])
redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
return 'SAVED'

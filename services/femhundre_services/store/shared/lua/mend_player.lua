#!lua
-- Replaces a damaged record in the index of players, if it is still there.
--
-- KEYS: the records by id. ARGV: the player's id, the damaged bytes, the record from the log.
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
end

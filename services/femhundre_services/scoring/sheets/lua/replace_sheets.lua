#!lua
-- Replaces score sheets that are still what the caller read, and starts a new generation of the checkpoint. A batch
-- that scoring worked out from the old names is then refused.
--
-- KEYS: a partition's sheets. ARGV: the generation, and then each game's id and its sheet before and after.
for at = 2, #ARGV, 3 do
  if redis.call('HGET', KEYS[1], ARGV[at]) == ARGV[at + 1] then
    redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 2])
  end
end
local position = string.match(redis.call('HGET', KEYS[1], '#cursor') or '0', '^[^@]*')
redis.call('HSET', KEYS[1], '#cursor', position .. '@' .. ARGV[1])

#!lua
-- The least that a durable move needs: one entry in its game's stream.
for k, stream in ipairs(KEYS) do
  redis.call('XADD', stream, '*', 'c', ARGV[k])
end
return 1

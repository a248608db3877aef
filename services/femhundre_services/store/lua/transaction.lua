#!lua
-- Runs a list of checks, and then a list of writes if every check has passed.
--
-- KEYS: every key that the steps touch. ARGV, for each step: its kind, a value, the number of words in its command,
-- and those words. With 'equals' and 'below', the command's reply must be so. With 'due', it is a ZADD whose score
-- becomes the time that many milliseconds from now. Returns 0, or the number of the check that failed.
local at, step = 1, 0
while at <= #ARGV do
  local kind, value, last = ARGV[at], ARGV[at + 1], at + 2 + ARGV[at + 2]
  local command = {unpack(ARGV, at + 3, last)}
  at, step = last + 1, step + 1
  if kind == 'due' then
    local time = redis.call('TIME')
    command[3] = string.format('%d', time[1] * 1000 + math.floor(time[2] / 1000) + value)
  end
  local reply = redis.call(unpack(command))
  if (kind == 'equals' and (reply or '') ~= value) or (kind == 'below' and tonumber(reply or 0) >= tonumber(value)) then
    return step
  end
end
return 0

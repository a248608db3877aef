#!lua flags=no-writes
-- Reads what follows a known entry in each of several games' streams.
--
-- KEYS: the streams. ARGV: how many entries to read of each, then the known entry of each ('' for none).
-- Returns for each the later commits, or 0 if the known entry is not there.
local results = {}
for k, stream in ipairs(KEYS) do
  local known = ARGV[k + 1]
  local skip = known == '' and 0 or 1
  local entries = redis.pcall('XRANGE', stream, skip == 0 and '-' or known, '+', 'COUNT', ARGV[1] + skip)
  if entries.err or (skip == 1 and (not entries[1] or entries[1][1] ~= known)) then
    results[k] = 0
  else
    local commits = {}
    for i = 1 + skip, #entries do
      commits[i - skip] = entries[i][2][2]
    end
    results[k] = commits
  end
end
return results

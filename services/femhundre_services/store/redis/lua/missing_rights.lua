#!lua flags=no-writes
-- Asks which of some commands this user may not run, and runs none of them.
--
-- ARGV: the commands, each with its arguments after spaces. Returns those that are not allowed.
local missing = {}
for _, command in ipairs(ARGV) do
  local words = {}
  for word in string.gmatch(command, '%S+') do
    words[#words + 1] = word
  end
  -- It fails for a command that the server has renamed or lacks, which is no matter of rights.
  local is_known, is_allowed = pcall(redis.acl_check_cmd, unpack(words))
  if is_known and not is_allowed then
    missing[#missing + 1] = command
  end
end
return missing

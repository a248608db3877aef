#!lua
-- Appends a player's new record, if the one before it is still the latest and what it claims is free.
--
-- KEYS: the log, the records by id, the ids by token hash, the ids by user name, the invitations, their uses,
-- the erased players, the unfinished erasures.
-- ARGV: the player's id; the record before ('' for a new player); the new record; the user name's key before
-- and now; a new player's invitation id, that invitation as it was read ('' to skip the check) and its most
-- uses; another player's id and their record, which must be unchanged ('' for none); 1 if this record erases the player;
-- the id and the new value of an invitation that it withdraws ('' for none);
-- then each new token hash. A revoked token's hash is kept, so that it can never come back to life.
local id, before, record, old_name, name, invitation_id, invitation, most_uses = unpack(ARGV, 1, 8)
if (redis.call('HGET', KEYS[2], id) or '') ~= before then
  return 'STALE'
end
if ARGV[9] ~= '' and redis.call('HGET', KEYS[2], ARGV[9]) ~= ARGV[10] then
  return 'STALE'
end
for i = 14, #ARGV do
  if redis.call('HEXISTS', KEYS[3], ARGV[i]) == 1 then
    return 'TOKEN_TAKEN'
  end
end
if name ~= '' and (redis.call('HGET', KEYS[4], name) or id) ~= id then
  return 'USER_NAME_TAKEN'
end
if invitation ~= '' then
  local used = tonumber(redis.call('HGET', KEYS[6], invitation_id) or 0)
  if redis.call('HGET', KEYS[5], invitation_id) ~= invitation or used >= tonumber(most_uses) then
    return 'INVITATION_ENDED'
  end
end
redis.call('XADD', KEYS[1], '*', 'p', record)
redis.call('HSET', KEYS[2], id, record)
for i = 14, #ARGV do
  redis.call('HSET', KEYS[3], ARGV[i], id)
end
if old_name ~= '' then
  redis.call('HDEL', KEYS[4], old_name)
end
if name ~= '' then
  redis.call('HSET', KEYS[4], name, id)
end
if invitation_id ~= '' then
  redis.call('HINCRBY', KEYS[6], invitation_id, 1)
end
if ARGV[12] ~= '' then
  redis.call('HSET', KEYS[5], ARGV[12], ARGV[13])
end
if ARGV[11] == '1' then
  redis.call('SADD', KEYS[7], id)
  -- A first record that is erased comes from a backup, and the player has never had a name here.
  if before ~= '' then
    redis.call('SADD', KEYS[8], id)
  end
end
return 'SAVED'

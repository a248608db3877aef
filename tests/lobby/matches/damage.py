"""The ways in which a match can turn out impossible to create."""

from femhundre_services.game.play import creation
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.matches import MATCHES_KEY
from tests.lobby.seating import pending_matches
from tests.support.waiting import eventually

DAMAGE = ("undecodable", "no game id", "bad rules", "no seats", "wrong type of key", "undecodable log")
_REPLACE = "redis.call('XDEL', KEYS[1], ARGV[1]); redis.call('XADD', KEYS[1], '*', 'm', ARGV[2])"


def spoil_all_matches(monkeypatch):
    """For tests whose game service runs from the start, and so reads a match before it can be damaged."""
    create_game = creation.create_game

    def with_bad_rules(store, position, match, context):
        match.setup.rules.target = 0
        return create_game(store, position, match, context)

    monkeypatch.setattr(creation, "create_game", with_bad_rules)


async def damage_next_match(store, damage):
    """Wait for a match, and damage it or its game's key. No game service may be running."""
    entry_id, match = (await eventually(lambda: pending_matches(store)))[0]
    game_key = stream_key(match.setup.game_id, store.partitions)
    match damage:
        case "wrong type of key":
            return await store.call("SET", game_key, "not a stream")
        case "undecodable log":
            return await store.call("XADD", game_key, "1-1", "c", b"\xff")
        case "no game id":
            match.setup.game_id = ""
        case "bad rules":
            match.setup.rules.target = 0
        case "no seats":
            del match.setup.seats[:]
    payload = b"\xff" if damage == "undecodable" else match.SerializeToString()
    return await store.call("EVAL", _REPLACE, 1, MATCHES_KEY, entry_id, payload)

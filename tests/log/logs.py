"""Games as exported files, and ways to alter those as a forger would."""

import hashlib
import io
import json

from femhundre.v1.setup_pb2 import Rules
from femhundre_log import LineError, read_game
from femhundre_log.files.writing import game_lines
from tests.support.games import played, setup_of


def short_game(seats=2, seed=0, moves=None, **fields):
    return played(setup_of(seats, rules=Rules(target=50), **fields), seed, moves)


def text_of(commits):
    return "".join(game_lines(commits))


def records_of(text):
    return [json.loads(line) for line in text.splitlines()]


def text_from(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def digest_of(records):
    """As docs/api/logs.md describes it."""
    lines = (json.dumps(each, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for each in records)
    return hashlib.sha256("".join(line + "\n" for line in lines).encode(errors="surrogatepass")).hexdigest()


def forged(events):
    """A game's file with these event lines, with the versions, the count and the digest made to fit."""
    records = [{"header": {"formatVersion": 1, "content": "EXPORT_CONTENT_GAME"}}]
    records += [event | {"version": version} for version, event in enumerate(events, 1)]
    return text_from([*records, {"footer": {"count": len(events), "digest": digest_of(records)}}])


def resealed(records):
    """A backup's text with its footer made to fit."""
    covered = [record for record in records[:-1] if "event" not in record]
    return text_from([*records[:-1], {"footer": {"count": len(covered) - 1, "digest": digest_of(covered)}}])


def events_of(commits):
    return records_of(text_of(commits))[1:-1]


def read(content, **options):
    return read_game(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def fault_in(content):
    """What `verify` finds wrong with a game's file, if anything."""
    try:
        read(content, verify=True)
    except LineError as error:
        return error
    return None

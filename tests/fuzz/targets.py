"""What the fuzzer feeds. A target takes any bytes, and may raise nothing but its reader's own error."""

import gzip
import io
import json
from contextlib import suppress
from pathlib import Path

from femhundre_engine import NotationError, parse_cards, parse_move
from femhundre_engine.referee import MalformedCase, read_case, settle
from femhundre_log import LineError, LogError
from femhundre_log.files.lines import read_json_lines
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import verified_parts
from femhundre_services.cli.offline.replay_text import story_lines, table_lines
from tests.log.logs import events_of, forged, read, records_of, resealed, text_from, text_of
from tests.support.random_games import eventful_game

_TESTS = Path(__file__).parents[1]
FINDS = _TESTS / "fuzz" / "finds"
_ODD_VALUES = [None, True, 0, 1, 2, 7, 99, -1, 2**32 - 1, 2**64, 1.5, 1e308, "", "AH", "ZZ", "\ud800", "\x1b"]
_ODD_VALUES += [
    "0001-01-01T00:00:00Z",
    "9999-12-31T23:59:59Z",
    "MAKER_BOT",
    [],
    [[]],
    [None],
    [{}],
    {},
    {"a": 1},
]
_ODD_VALUES += [10**400, "1e999", {"\ud800": 1}]

_GAMES = [eventful_game(seed, steps=14) for seed in range(8)]
_EVENTS = [text_from(events_of(commits)) for commits in _GAMES]
_SAMPLES = _TESTS / "formats" / "store-1-file-1"
_EVENTS.append(text_from(records_of((_SAMPLES / "game.jsonl").read_text())[1:-1]))
_BACKUP = records_of(gzip.decompress((_SAMPLES / "backup.jsonl.gz").read_bytes()).decode())
_BACKUP_WITHOUT_EVENTS = text_from(record for record in _BACKUP if "event" not in record)
_CASES = [line for file in sorted(_TESTS.glob("engine/*.jsonl")) for line in file.read_bytes().splitlines()]


def cards(data):
    with suppress(NotationError):
        found = parse_cards(data.decode(errors="surrogateescape"))
        assert parse_cards(" ".join(found)) == found


def moves(data):
    with suppress(NotationError):
        move = parse_move(data.decode(errors="surrogateescape"))
        assert parse_move(str(move)) == move


def cases(data):
    with suppress(LineError):
        for _, record in read_json_lines(io.BytesIO(data)):
            if not isinstance(record, LineError):
                with suppress(MalformedCase):
                    json.dumps(settle(read_case(record)))


def logs(data):
    with suppress(LineError):
        list(verified_parts(ExportFile(io.BytesIO(data))))
    with suppress(LogError):
        log = read(data)
        for seat in (None, 0):
            view = log.view(seat=seat)
            lines = [*table_lines(view, log.version), *story_lines(view, log.version, log.story(seat=seat))]
            assert b"\x1b" not in "".join(lines).encode()


def forgeries(data):
    """Random bytes seldom get past the JSON and the digest, so here they choose edits to a sound file."""
    choice, *edits = data or b"\0"
    is_backup = choice % 16 >= 14
    records = records_of(_BACKUP_WITHOUT_EVENTS if is_backup else _EVENTS[choice % 16 % len(_EVENTS)])
    for line, place, value in zip(edits[0:12:3], edits[1::3], edits[2::3], strict=False):
        places = list(_places(records[line % len(records)]))
        holder, key = places[place % len(places)]
        holder[key] = json.loads(json.dumps(_ODD_VALUES[value % len(_ODD_VALUES)]))
    logs((resealed(records) if is_backup else forged(records)).encode())


def _places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:3]):
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


_LOG = text_of(_GAMES[0][:3])
SEEDS = {
    cards: [b"AH 10S, qd", "♥️A t♠".encode()],
    moves: [b"draw", b"take-pile", b"meld AH 2H 3H", b"layoff 4H 5H on 1", b"discard KD"],
    cases: [*_CASES, gzip.compress(_CASES[0]), _CASES[0].decode().encode("utf-16")],
    logs: [
        _LOG.encode(),
        _LOG.encode("utf-16"),
        gzip.compress(_LOG.encode()),
        _BACKUP_WITHOUT_EVENTS.encode(),
    ],
    forgeries: [bytes([choice, 1, 2, 3]) for choice in range(16)],
}
TARGETS = {target.__name__: target for target in SEEDS}

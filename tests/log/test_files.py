"""Files as people save them, and as accidents leave them."""

import gzip
import io
import itertools
import json
import os

import pytest
from google.protobuf.json_format import ParseDict

from femhundre.v1.export_pb2 import EventLine
from femhundre_log import LineError
from femhundre_log.files.lines import read_json_lines
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.writing import as_json
from tests.log.logs import fault_in, forged, read, records_of, short_game, text_from, text_of
from tests.support.random_games import eventful_game

COMMITS = short_game()
COMMITS[0].events[0].game_started.setup.seats[0].name = "Åse 🂡"
TEXT = text_of(COMMITS)
LINES = TEXT.splitlines(keepends=True)
RETYPED = "".join(
    json.dumps(record, ensure_ascii=False, sort_keys=True) + "\n" for record in records_of(TEXT)
)
SAVED = {
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "a byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16 from PowerShell": RETYPED.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16 with no mark": RETYPED.encode("utf-16-be"),
    "blank lines": ("\n" + TEXT.replace("\n", "\n \t\n\n")).encode(),
    "no last newline": TEXT.rstrip().encode(),
    "other spacing and key order": RETYPED.encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "UTF-32": RETYPED.encode("utf-32"),
    "gzipped UTF-16": gzip.compress(RETYPED.encode("utf-16")),
    "two gzip members": gzip.compress(TEXT[:999].encode()) + gzip.compress(TEXT[999:].encode()),
}


class Pipe(io.RawIOBase):
    """Gives its pieces one at a time, and cannot seek."""

    def __init__(self, pieces):
        self.pieces = iter(pieces)

    def read(self, size=-1):
        return next(self.pieces, b"")


@pytest.mark.parametrize("how", SAVED)
def test_a_log_is_the_same_however_it_was_saved(how):
    assert read(SAVED[how], verify=True).story() == read(TEXT).story()
    byte_by_byte = Pipe(bytes([byte]) for byte in SAVED[how])
    assert ExportFile(byte_by_byte).single_game().commits == COMMITS


def test_a_file_gives_back_the_very_commits_with_markers_and_receipts():
    commits = eventful_game(1)
    assert any(commit.HasField("receipt") for commit in commits)
    assert ExportFile(io.BytesIO(text_of(commits).encode())).single_game().commits == commits


def test_an_event_line_is_protobufs_json_form_with_zero_values_spelt_out():
    for record in records_of(text_of(eventful_game(1)))[1:-1]:
        assert as_json(ParseDict(record, EventLine())) == record
    assert '"turnBegan":{"seat":0}' in TEXT
    assert TEXT.isascii()


@pytest.mark.parametrize("how", ["CRLF", "UTF-16 from PowerShell", "gzip"])
def test_a_file_cut_off_anywhere_is_refused(how):
    whole = SAVED[how]
    for size in [*range(8), *range(8, len(whole) - 4, len(whole) // 60), len(whole) - 5]:
        with pytest.raises(LineError):
            read(whole[:size])


def test_a_file_cut_off_between_lines_says_so():
    assert str(fault_in("".join(LINES[:20]))) == "line 20: the file is cut off: it ends with no footer"


def test_line_numbers_count_blank_lines():
    assert fault_in("\r\n\r\n" + "".join(LINES[:5]) + "\n{oops\n").line == 9


def test_the_digest_shows_a_change_that_breaks_no_rule():
    fault = fault_in(TEXT.replace("Player 1", "Player 2"))
    assert fault.line == len(LINES)
    assert "digest" in fault.reason


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("", 1, "empty"),
        ("name,score\n", 1, "not a Fem hundre export"),
        ("".join(LINES[1:]), 1, "begins with a header"),
        (
            '{"header": {"formatVersion": 4, "novelty": 1}}',
            1,
            "format 4, and this program knows only up to 3",
        ),
        ('{"header": {}}', 1, "format version"),
        (TEXT + TEXT, len(LINES) + 1, "goes on after its footer"),
        ("".join(LINES[:6] + LINES[7:]), 7, "expected version 6, not 7"),
        (TEXT.replace('"drew"', '"stole"', 1), 5, 'no field named "stole"'),
        (
            TEXT.replace('"footer":{"count":', '"footer":{"count":1'),
            len(LINES),
            "the count is",
        ),
        (TEXT.replace('"name":', '"age":9,"name":', 1), 2, 'no field named "age"'),
        (TEXT.replace('"MAKER_SERVER"', "1e999", 1), 2, "a number is too large"),
        (forged([]), 2, "no events"),
        (text_from([*records_of(TEXT)[:1], {"event": {}}]), 2, "the event is empty"),
    ],
    ids=itertools.count(),
)
def test_a_damaged_file_gets_its_line_and_the_cause(content, line, words):
    fault = fault_in(content)
    assert fault.line == line
    assert words in fault.reason


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"{oops", "not JSON"),
        (b"[1]", "JSON object"),
        (b'{"a": NaN}', "not JSON"),
        (b'{"a": 1, "a": 2}', "twice"),
        ('{"name": "Åse"}'.encode("latin-1"), "not UTF-8"),
        (b'{"a": ' + b"9" * 5000 + b"}", "too many digits"),
        (b'{"a": ' + b"[" * 32 + b"]" * 32 + b"}", "limit of 32"),
        (b"[" * 900_000, "limit of 32"),
    ],
    ids=itertools.count(),
)
def test_a_bad_line_spoils_no_other(line, words):
    first, (number, error), last = read_json_lines(io.BytesIO(b'{"n": 1}\n' + line + b'\n{"n": 3}'))
    assert (first, number, error.line, last) == ((1, {"n": 1}), 2, 2, (3, {"n": 3}))
    assert words in error.reason


def test_brackets_in_strings_are_no_nesting():
    record = {"name": '\\"' + "[" * 100, "deep": json.loads("[" * 31 + "]" * 31)}
    assert list(read_json_lines(io.BytesIO(json.dumps(record).encode()))) == [(1, record)]


def test_an_endless_line_is_refused():
    with pytest.raises(LineError, match="line 2: the line is longer than the limit"):
        list(read_json_lines(Pipe(itertools.chain([b"{}\n"], itertools.repeat(b"x" * 60_000)))))


@pytest.mark.parametrize("line", [b"\n", b"\r", b" \r\n", b"\n" * 5000 + b"{}\n"], ids=len)
def test_a_flood_of_blank_lines_is_refused_near_its_start(line):
    with pytest.raises(LineError, match="limit of 100,000 blank lines") as refusal:
        list(read_json_lines(Pipe(itertools.repeat(gzip.compress(line * 1000)))))
    assert refusal.value.line < 110_000


def test_an_endless_gzip_bomb_is_refused():
    with pytest.raises(LineError, match="unpacks to over the limit"):
        list(read_json_lines(Pipe(itertools.repeat(gzip.compress((b" " * 1023 + b"\n") * 1024)))))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (gzip.compress(b"{}\n\n{}\n")[:-3], "the gzip data is cut off"),
        (gzip.compress(b"{}\n\n{}\n") + b"junk", "the gzip data is damaged"),
        ("{}\n\n{}\n{".encode("utf-16")[:-1], "the text is cut off"),
    ],
    ids=itertools.count(),
)
def test_a_stream_that_breaks_off_names_the_first_line_that_was_lost(data, words):
    with pytest.raises(LineError, match=f"line 4: {words}"):
        list(read_json_lines(io.BytesIO(data)))


def test_the_callers_stream_is_left_open():
    stream = io.BytesIO(gzip.compress(b"{}"))
    assert list(read_json_lines(stream)) == [(1, {})]
    assert not stream.closed


def test_a_line_is_given_before_the_pipe_closes():
    source, sink = os.pipe()
    with os.fdopen(source, "rb") as stream, os.fdopen(sink, "wb", buffering=0) as writer:
        writer.write(b'{"n": 1}\n')
        assert next(read_json_lines(stream)) == (1, {"n": 1})

"""The promise Checkable. Every forgery has its versions, count and digest made to fit."""

import copy
import hashlib
import json
from collections import Counter

import pytest

from femhundre.v1.event_pb2 import Event, Maker
from femhundre.v1.setup_pb2 import Rules
from femhundre_engine import Discard, Draw
from femhundre_log import LineError
from tests.log.logs import events_of, fault_in, forged, read, text_of
from tests.support.games import GameBuilder, played, setup_of
from tests.support.random_games import eventful_game

EVENTS = events_of(played(setup_of(3, rules=Rules(target=100)), seed=44))
EVERY = range(len(EVENTS))


def kind(line):
    return next(iter(line["event"]))


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def changed(events, index, path, value):
    line = inner = copy.deepcopy(events[index])
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return [*events[:index], line, *events[index + 1 :]]


def test_the_game_to_forge_is_sound_and_has_a_bit_of_everything():
    assert fault_in(forged(EVENTS)) is None
    kinds = Counter(map(kind, EVENTS))
    assert min(kinds[name] for name in ("took", "melded", "laidOff", "roundEnded")) >= 2


@pytest.mark.slow
def test_no_event_can_be_dropped():
    for index in EVERY:
        fault = fault_in(forged(EVENTS[:index] + EVENTS[index + 1 :]))
        assert fault, index
        assert fault.line > index


@pytest.mark.slow
def test_no_event_can_be_repeated():
    for index in EVERY:
        fault = fault_in(forged(EVENTS[: index + 1] + EVENTS[index:]))
        assert fault, index
        assert fault.line in (index + 2, index + 3)


def could_come_first(index):
    """Whether the rules let a turn's second lay be made before its first, with the same effect."""
    first, second = (EVENTS[at]["event"] for at in (index, index + 1))
    if "commit" not in EVENTS[index + 1] or not {*first, *second} <= {"melded", "laidOff"}:
        return False
    (one,), (other,) = first.values(), second.values()
    if "laidOff" in first:
        return one["meld"] != other["meld"] or (one["below"] > 0) != (other["below"] > 0)
    deal = max(at for at in range(index) if kind(EVENTS[at]) == "roundDealt")
    melders = {line["event"]["melded"]["seat"] for line in EVENTS[deal:index] if kind(line) == "melded"}
    return "laidOff" in second and one["meld"] != other["meld"] and one["seat"] in melders


@pytest.mark.slow
def test_two_events_can_be_swapped_only_where_that_is_another_legal_game():
    accepted = set()
    for index in EVERY[:-1]:
        first, second = EVENTS[index : index + 2]
        swapped = [second | {"time": first["time"]}, first | {"time": second["time"]}]
        if fault_in(forged(EVENTS[:index] + swapped + EVENTS[index + 2 :])) is None:
            accepted.add(index)
    assert accepted == set(filter(could_come_first, EVERY[:-1]))
    assert accepted


def test_no_card_can_be_changed():
    for index in EVERY[1:]:
        cards = [(path, v) for path, v in leaves(EVENTS[index]) if str(v)[-1] in "CDHS" and len(str(v)) <= 3]
        for path, card in cards[::5]:
            other = card[:-1] + "CDHSC"["CDHS".index(card[-1]) + 1]
            fault = fault_in(forged(changed(EVENTS, index, path, other)))
            assert fault, (index, path)
            # Another card from the hand is a legal move, and shows only when the first one is missed.
            is_choice = kind(EVENTS[index]) in ("discarded", "melded", "laidOff")
            assert fault.line >= index + 2 if is_choice else fault.line == index + 2


@pytest.mark.slow
def test_no_points_seat_or_other_number_can_be_changed():
    for index in EVERY[1:]:
        for path, number in leaves(EVENTS[index]["event"], ("event",)):
            if type(number) is int:
                fault = fault_in(forged(changed(EVENTS, index, path, number + 5)))
                assert fault, (index, path)
                assert fault.line == index + 2


def test_a_wrong_score_is_named_with_the_right_one():
    index = next(at for at in EVERY if kind(EVENTS[at]) == "roundEnded")
    total = EVENTS[index]["event"]["roundEnded"]["scores"][1]["total"]
    fault = fault_in(forged(changed(EVENTS, index, ("event", "roundEnded", "scores", 1, "total"), 499)))
    assert fault.reason == f"roundEnded.scores[1].total is 499, where the rules give {total}"


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (("seed",), "ab" * 32, "hash that was published"),
        (("seed",), "", "64 hexadecimal digits"),
        (("rulesVersion",), 99, "version 99 of the rules: upgrade"),
        (("setup", "gameId"), "../etc", "32 hexadecimal digits"),
        (("setup", "rules", "target"), 5, "target must be"),
        (("setup", "seats"), [], "2 to 8 seats"),
        (("setup", "hostSeat"), 3, "host"),
        (("setup", "seats", 0, "playerId"), "a +b", "id of their own"),
    ],
)
def test_the_opening_must_be_one_that_a_server_could_make(path, value, words):
    fault = fault_in(forged(changed(EVENTS, 0, ("event", "gameStarted", *path), value)))
    assert fault.line == 2
    assert words in fault.reason


def test_another_seed_with_its_own_hash_does_not_give_the_deal():
    events = copy.deepcopy(EVENTS)
    events[0]["event"]["gameStarted"] |= {
        "seed": "00" * 32,
        "seedHash": hashlib.sha256(bytes(32)).hexdigest(),
    }
    assert fault_in(forged(events)).line == 3


def test_time_does_not_go_back():
    fault = fault_in(forged(changed(EVENTS, 3, ("time",), "2001-01-01T00:00:00Z")))
    assert str(fault) == "line 5: the time is before that of the event before"


def test_whole_commits_cut_from_the_end_leave_a_sound_unfinished_game():
    assert not read(forged(EVENTS[:4]), verify=True).view().HasField("ended")


@pytest.mark.slow
def test_all_that_the_game_service_can_write_verifies():
    kinds, makers = set(), set()
    long_round = played(setup_of(2), moves=900, choose=lambda v: Discard(v.hand[0]) if v.drawn else Draw())
    for commits in [long_round, *map(eventful_game, range(60))]:
        assert fault_in(text_of(commits)) is None
        kinds |= {event.WhichOneof("kind") for commit in commits for event in commit.events}
        makers |= {commit.maker for commit in commits}
    assert kinds == set(Event.DESCRIPTOR.fields_by_name)
    assert makers == set(Maker.values()[1:])


def test_a_players_move_cannot_be_attributed_to_anyone_else():
    for maker in Maker.keys():  # noqa: SIM118
        fault = fault_in(forged(changed(EVENTS, 3, ("maker",), maker)))
        assert fault is None if maker == "MAKER_PLAYER" else fault.line == 5


def test_a_bots_move_cannot_be_attributed_to_a_player():
    events = [events_of(eventful_game(seed)) for seed in range(5)]
    events = max(events, key=lambda lines: sum(line["maker"] == "MAKER_BOT" for line in lines))
    bots = [at for at, line in enumerate(events) if line["maker"] == "MAKER_BOT" and kind(line) == "drew"]
    assert bots
    for index in bots:
        assert fault_in(forged(changed(events, index, ("maker",), "MAKER_PLAYER"))).line == index + 2


def test_a_laid_joker_cannot_be_given_another_name_or_none():
    events = events_of(played(setup_of(2, rules=Rules(jokers=3, rounds=3))))
    melds = {at: line["event"]["melded"]["cards"] for at, line in enumerate(events) if kind(line) == "melded"}
    index, cards = next((at, cards) for at, cards in melds.items() if "JK" in "".join(cards))
    for name in ("JK", "JK=ZZ", next(card for card in cards if card.startswith("JK")).removeprefix("JK=")):
        other = [name if card.startswith("JK") else card for card in cards]
        assert fault_in(forged(changed(events, index, ("event", "melded", "cards"), other))).line == index + 2


def test_a_hint_is_recorded_once_and_only_where_hints_are_on():
    events = events_of(GameBuilder().use_hint().commits)
    assert fault_in(forged(events)) is None
    no_hints = changed(events, 0, ("event", "gameStarted", "setup", "noHints"), True)
    for forgery in (no_hints, events + events[-1:]):
        assert "only a player's first hint is recorded" in fault_in(forged(forgery)).reason


def timed_out(late):
    """A game whose first turn the clock finishes this many milliseconds after its deadline."""
    built = GameBuilder(turn_seconds=30).time_out()
    commit = built.commits[-1]
    for time in (commit.time, commit.events[-1].turn_began.deadline):
        time.FromMilliseconds(time.ToMilliseconds() + late)
    return events_of(built.commits)


def test_the_clock_waits_for_the_deadline():
    assert fault_in(forged(timed_out(0))) is None
    assert "once a deadline has passed" in fault_in(forged(timed_out(-1))).reason


def test_the_clock_makes_only_its_own_discard():
    events = timed_out(0)
    seat, card = (events[4]["event"]["discarded"][key] for key in ("seat", "card"))
    other = next(held for held in events[1]["event"]["roundDealt"]["hands"][seat]["cards"] if held != card)
    assert fault_in(forged(changed(events, 4, ("event", "discarded", "card"), other))).line == 6


def test_a_deadline_gives_the_whole_turn():
    events = timed_out(0)
    hasty = changed(events, 5, ("event", "turnBegan", "deadline"), events[5]["time"])
    assert str(fault_in(forged(hasty))) == "line 7: the deadline must give the player 30 seconds"


@pytest.mark.parametrize(
    "absence", ["seatHandedToBot", "playerReturned", "gamePaused", "gameResumed", "playerLeft"]
)
def test_an_absence_event_cannot_be_repeated(absence):
    games = (events_of(eventful_game(seed)) for seed in range(60))
    events, index = next((e, at) for e in games for at, line in enumerate(e) if kind(line) == absence)
    assert fault_in(forged(events[: index + 1] + events[index:])).line == index + 3


@pytest.mark.parametrize(("seat", "by"), [(1, 0), (0, 1), (1, 2)])
@pytest.mark.parametrize("request_id", ["", "with a receipt"])
def test_a_hand_over_of_a_player_who_was_there_verifies(seat, by, request_id):
    built = GameBuilder(3, rules_version=2).hand_to_bot(seat, by, was_there=True, request_id=request_id)
    assert built.commits[-1].events[0].seat_handed_to_bot.was_there
    assert fault_in(text_of(built.commits)) is None


def test_no_win_can_be_claimed_over_a_player_who_was_there():
    events = events_of(GameBuilder(rules_version=2).hand_to_bot(1, by=0).claim_win(0).commits)
    assert fault_in(forged(events)) is None
    index = next(at for at, line in enumerate(events) if kind(line) == "seatHandedToBot")
    fault = fault_in(forged(changed(events, index, ("event", "seatHandedToBot", "wasThere"), True)))
    assert fault.line == index + 3


async def test_the_command_exits_0_or_1_with_the_first_bad_line(femhundre):
    assert (await femhundre("verify", "-", input=forged(EVENTS))).stdout.startswith("OK")
    assert "UNFINISHED" in (await femhundre("verify", "-", input=forged(EVENTS[:4]))).stdout
    failed = await femhundre("verify", "-", "--json", input=forged(EVENTS[:4] + EVENTS[3:]), status=1)
    assert failed.failure.startswith("standard input: line 6: the rules refuse seat")
    assert json.loads(failed.stdout)["problems"][0]["line"] == 6


def test_a_file_with_an_unknown_house_rule_or_kind_of_event_asks_for_an_upgrade():
    house_rule = changed(EVENTS, 0, ("event", "gameStarted", "setup", "rules", "wilds"), True)
    for events, name in ((house_rule, "wilds"), (changed(EVENTS, 3, ("event",), {"peeked": {}}), "peeked")):
        with pytest.raises(LineError, match=f"{name}.*upgrade femhundre"):
            read(forged(events))


def test_a_refused_move_is_reported_on_its_own_line_after_a_return():
    events = events_of(GameBuilder(seed=1).hand_to_bot(0).hand_to_bot(1).move("draw").commits)
    seat, card = events[-1]["event"]["drew"].values()
    fault = fault_in(
        forged(changed(events, len(events) - 1, ("event",), {"discarded": {"seat": seat, "card": card}}))
    )
    assert str(fault) == f"line {len(events) + 1}: the rules refuse seat {seat} this move: MUST_DRAW_FIRST"

"""A game is never played, shown or passed on under rules or with events that this program does not know."""

from dataclasses import dataclass
from typing import get_args

import pytest

import femhundre_engine as engine
from femhundre.v1.event_pb2 import Event
from femhundre.v1.log_pb2 import Commit
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log import LogError
from femhundre_log.table.commands import Start, TimeOut
from femhundre_log.table.decider import decide
from femhundre_log.table.game import fold
from femhundre_log.table.schedule import millis
from femhundre_log.table.versions import VERSIONS
from femhundre_log.wire.codec import DECODERS, TABLE_EVENTS
from femhundre_log.wire.public import Publication
from femhundre_services.game.play.commits import new_commit
from tests.support.games import GameBuilder, setup_of

UNKNOWN_FIELD = b"\xc0\x3e\x01"  # field number 1000, with the value 1


def with_rules_version_99(commits):
    commits[0].events[0].game_started.rules_version = 99


def with_unknown_house_rule(commits):
    commits[0].events[0].game_started.setup.rules.MergeFromString(UNKNOWN_FIELD)


def with_unknown_event(commits):
    commits.append(
        Commit(version=commits[-1].version + 1, marker=1, events=[Event.FromString(UNKNOWN_FIELD)])
    )


FROM_A_NEWER_PROGRAM = [
    (with_rules_version_99, "does not know version 99 of the rules: upgrade femhundre"),
    (with_unknown_house_rule, "house rule that this program does not know: upgrade femhundre"),
    (with_unknown_event, "event 4 is of a kind that this program does not know: upgrade femhundre"),
]


@pytest.mark.parametrize(("alter", "words"), FROM_A_NEWER_PROGRAM)
def test_fold_refuses_a_newer_programs_log_and_names_the_cause(alter, words):
    commits = GameBuilder().commits
    alter(commits)
    with pytest.raises(LogError, match=words):
        fold(commits)


def test_no_game_starts_under_unknown_rules():
    setup = setup_of(2)
    assert "upgrade femhundre" in decide(None, Start(setup, bytes(32), rules_version=99), 0).message
    setup.rules.MergeFromString(UNKNOWN_FIELD)
    assert "upgrade femhundre" in decide(None, Start(setup, bytes(32)), 0).message


@pytest.mark.parametrize("rule", [rule for rule in HOUSE_RULES if rule.since > 1], ids=lambda rule: rule.name)
def test_a_game_of_an_older_version_refuses_a_later_house_rule(rule):
    setup = setup_of(2, rules={rule.name: rule.limits[1] if rule.limits else True})
    commits = GameBuilder(setup, rules_version=rule.since).commits
    for version in range(1, rule.since):
        words = f"the house rule {rule.name} needs version {rule.since} of the rules"
        assert decide(None, Start(setup, bytes(32), version), 0).message == words
        commits[0].events[0].game_started.rules_version = version
        with pytest.raises(LogError, match=words):
            fold(commits)


def test_the_clock_discards_by_the_version_that_the_game_began_with(monkeypatch):
    last_card = VERSIONS[1]._replace(clock_discard=lambda hand, rules: engine.Discard(hand[-1]))
    monkeypatch.setitem(VERSIONS, 2, last_card)

    def discards_the_drawn_card(version):
        start = Start(setup_of(2, turn_seconds=30), bytes(32), version)
        game = fold([new_commit(decide(None, start, 0), None)])
        drew, discarded, _ = decide(game, TimeOut(), millis(game.deadline)).events
        return drew.drew.card == discarded.discarded.card

    assert [discards_the_drawn_card(version) for version in (1, 2)] == [False, True]


def test_every_kind_of_stored_event_is_either_redacted_by_the_engine_or_listed_as_public():
    assert sorted([*DECODERS, *TABLE_EVENTS]) == sorted(Event.DESCRIPTOR.fields_by_name)
    assert len(DECODERS) == len(get_args(engine.Event))


def test_a_stored_event_of_an_unlisted_kind_is_not_published():
    built = GameBuilder()
    with_unknown_event(built.commits)
    with pytest.raises(LogError, match="event 4 is of a kind"):
        Publication(built.commits[-1], built.game)


def test_an_engine_event_that_does_not_say_what_it_hides_is_not_passed_on():
    @dataclass
    class Peeked:
        card: str

    with pytest.raises(AssertionError):
        engine.redact(Peeked("AH"), None, engine.Rules())

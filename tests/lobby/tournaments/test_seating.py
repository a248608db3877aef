import json
from collections import Counter
from itertools import chain, combinations

import pytest

from femhundre_services.lobby.tournaments.seating import plan, table_sizes


def repeats(heats):
    met = Counter(pair for heat in heats for table in heat for pair in combinations(sorted(table), 2))
    return met.total() - len(met)


def turns_at_smaller_tables(heats):
    turns = Counter(dict.fromkeys(chain(*heats[0]), 0))
    turns.update(player for heat in heats for table in heat if len(table) < len(heat[0]) for player in table)
    return set(turns.values())


def test_tables_have_three_or_four_or_two_on_request_and_five_share_one():
    assert [table_sizes(n) for n in (2, 3, 5, 6, 9, 14)] == [[2], [3], [5], [3, 3], [3, 3, 3], [4, 4, 3, 3]]
    assert [table_sizes(n, pairs=True) for n in (2, 3, 4, 7)] == [[2], [3], [2, 2], [3, 2, 2]]


@pytest.mark.parametrize(("players", "heats"), [(13, 3), (14, 3), (15, 3), (16, 5), (20, 4), (1000, 6)])
async def test_the_command_seats_everyone_in_each_heat_and_nobody_meets_twice(femhundre, players, heats):
    printed = await femhundre("tournament", "seat", "--players", players, "--heats", heats, "--json")
    planned = json.loads(printed.stdout)["heats"]
    assert [sorted(chain(*heat)) for heat in planned] == [list(range(1, players + 1))] * heats
    assert repeats(planned) == 0
    turns = turns_at_smaller_tables(planned)
    assert max(turns) - min(turns) <= (2 if players in (13, 14) else 1)  # Those two allow no better.


def test_planning_anew_before_each_heat_is_as_good():
    past = []
    for left in range(5, 0, -1):
        past.append(plan(range(16), left, past, seed=left)[0])
    assert repeats(past) == 0


def test_a_latecomer_and_a_withdrawal_leave_nobody_to_meet_twice():
    first, *_ = plan(list("abcdefghijklmnopqr"), 3)
    rest = plan(list("bcdefghijklmnopqrst"), 2, [first])
    assert sorted(chain(*rest[0])) == list("bcdefghijklmnopqrst")
    assert repeats([first, *rest]) == 0


def test_where_some_must_meet_again_all_meet_first():
    assert repeats(plan(range(4), 4, pairs=True)) == 2
    assert repeats(plan(range(5), 2)) == 10

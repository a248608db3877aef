import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.matchmaking import Simulation, crowd, outcome, seat_through_redis
from femhundre.v1.lobby_records_pb2 import TicketRecord
from femhundre_services.lobby.queue.matcher import Window

WINDOW = Window(start=2, growth=0.5)


def ticket(name, rating=25, since=0, sizes=(2,), bots_from=None):
    return TicketRecord(
        player={"player_id": name}, rating=rating, since=since, sizes=sizes, bots_from=bots_from
    )


def tables(*tickets):
    """When each table is seated, with its players, and a dash for each bot."""
    return [
        (plan.at, "".join(sorted(t.player.player_id for t in plan.tickets)).ljust(plan.size, "-"))
        for plan in Simulation(WINDOW).run(tickets).tables
    ]


def test_a_table_is_seated_the_moment_that_the_longest_waiters_window_covers_it():
    assert tables(ticket("a", 20), ticket("b", 22, since=3)) == [(3, "ab")]
    assert tables(ticket("a", 20), ticket("b", 30, since=3)) == [(16, "ab")]


def test_the_nearest_rating_is_chosen_and_among_equals_the_longest_waiter():
    assert tables(ticket("a", 23.5), ticket("b", 26, since=0), ticket("c", 25, since=0.1))[0] == (0.1, "bc")
    assert tables(ticket("a", 23), ticket("b", 27, since=1), ticket("c", 25, since=2))[0] == (2, "ac")


def test_the_largest_table_that_is_ready_is_chosen():
    assert tables(ticket("a", sizes=[3]), ticket("b", sizes=[2, 3]), ticket("c", sizes=[2, 3])) == [
        (0, "abc")
    ]


def test_an_outlier_is_not_passed_over_by_a_stream_of_newcomers():
    newcomers = [ticket(f"n{second}", since=second) for second in range(1, 100)]
    assert next(at for at, players in tables(ticket("x", 45), *newcomers) if "x" in players) <= 37


def test_bots_wait_briefly_for_more_players_and_never_come_before_bots_after():
    first = ticket("a", sizes=[4], bots_from=10)
    assert tables(first, ticket("b", 50, sizes=[4], bots_from=13)) == [(13, "ab--")]
    assert tables(first, ticket("b", sizes=[4], bots_from=60)) == [(10, "a---"), (60, "b---")]
    assert tables(first, ticket("b", sizes=[4])) == [(10, "a---")]


def test_bots_fill_the_smallest_table_that_will_do():
    assert tables(ticket("a", sizes=[2, 3, 4], bots_from=1)) == [(1, "a-")]


wishes = st.tuples(
    st.integers(0, 50),
    st.integers(0, 60),
    st.sets(st.integers(2, 8), min_size=1),
    st.none() | st.integers(0, 30),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(wishes, min_size=1, max_size=25))
def test_everyone_who_can_be_seated_is_seated_once_and_as_they_asked(wishes):
    tickets = [
        ticket(str(number), rating, since, sorted(sizes), None if wait is None else since + wait)
        for number, (rating, since, sizes, wait) in enumerate(wishes)
    ]
    for plan in Simulation(WINDOW).run(tickets).tables:
        for member in plan.tickets:
            tickets.remove(member)
            assert plan.size in member.sizes
        takes_bots = all(
            member.HasField("bots_from") and member.bots_from <= plan.at for member in plan.tickets
        )
        fits = plan.spread <= WINDOW.after(plan.at - min(member.since for member in plan.tickets))
        assert takes_bots or (fits and len(plan.tickets) == plan.size)
    assert not any(left.HasField("bots_from") for left in tickets)
    assert all(sum(size in left.sizes for left in tickets) < size for size in range(2, 9))


def test_matching_by_rating_seats_everyone_at_much_closer_tables_than_arrival_order_does():
    arrivals = crowd(1000, per_second=2, seed=1)
    rated, blind = (outcome(arrivals, WINDOW, by_rating=by_rating) for by_rating in (True, False))
    assert rated["seated"] == rated["seats"] == blind["seated"] == 1000
    assert rated["mean_spread"] < blind["mean_spread"] / 2


@pytest.mark.slow
def test_ten_thousand_queued_players_are_seated_with_no_more_searches_each_than_a_thousand():
    small, large = (Simulation(WINDOW).run(crowd(players, None, seed=1)) for players in (1000, 10_000))
    assert sum(len(plan.tickets) for plan in large.tables) == 10_000
    assert large.searches / 10_000 < 1.1 * small.searches / 1000


@pytest.mark.slow
async def test_a_ticket_takes_no_more_of_redis_in_a_longer_queue(store):
    async def work_per_ticket(players):
        await store.call("FLUSHALL")
        before = await store.call("INFO", "stats")
        seated = await seat_through_redis(store, players, seed=1)
        after = await store.call("INFO", "stats")
        return [
            (after[n] - before[n]) / seated for n in ("total_commands_processed", "total_net_output_bytes")
        ]

    for small, large in zip(await work_per_ticket(100), await work_per_ticket(600), strict=True):
        assert large < 1.1 * small

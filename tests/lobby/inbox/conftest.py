import pytest

from tests.support.inboxes import InboxWatch


@pytest.fixture
def inbox_of():
    """`await inbox_of(ase)` opens an inbox and reads its first message."""
    watches = []

    async def watch(caller, after="", **fields):
        watches.append(InboxWatch(caller.WatchInbox(after=after, **fields)))
        await watches[-1].read()
        return watches[-1]

    yield watch
    for each in watches:
        each.close()

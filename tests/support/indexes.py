"""Counts what a call reads."""

from contextlib import contextmanager

import pytest


@contextmanager
def records_read(kind):
    """Gives a list of the ids of the records that a `Records` class reads from Redis in the block."""
    read, mended = [], kind.mended

    def counted(self, ids, stored):
        read.extend(ids)
        return mended(self, ids, stored)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kind, "mended", counted)
        yield read

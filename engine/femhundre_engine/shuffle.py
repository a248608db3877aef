"""All randomness in a game, derived from its seed. docs/playing/shuffle.md specifies it."""

import hashlib
import hmac
from collections.abc import Iterable, Iterator
from itertools import count

from .cards import Card

SEED_BYTES = 32


def commitment(seed: bytes) -> bytes:
    return hashlib.sha256(seed).digest()


def first_dealer(seed: bytes, seats: int) -> int:
    return _below(seats, _stream(seed, "dealer"))


def shuffled(cards: Iterable[Card], seed: bytes, label: str) -> tuple[Card, ...]:
    """Fisher-Yates. Each shuffle has its own label, so one reveals nothing about another."""
    stream = _stream(seed, label)
    order = list(cards)
    for i in range(len(order) - 1, 0, -1):
        j = _below(i + 1, stream)
        order[i], order[j] = order[j], order[i]
    return tuple(order)


def _stream(seed: bytes, label: str) -> Iterator[int]:
    for block in count():
        yield from hmac.digest(seed, f"{label}/{block}".encode(), "sha256")


def _below(bound: int, stream: Iterator[int]) -> int:
    # Rejection sampling: bytes past the last whole multiple of the bound would favour the low numbers.
    limit = 256 - 256 % bound
    while (byte := next(stream)) >= limit:
        pass
    return byte % bound

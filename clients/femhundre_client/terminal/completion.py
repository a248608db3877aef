"""Tab completion from the lines that would be accepted just now."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from femhundre_engine import NotationError, parse_card


class Offers(Completer):
    """Completes the first word alone, and then the rest of the line, with its cards in any order."""

    def __init__(self, offers: Callable[[], Sequence[str]]) -> None:
        self._offers = offers

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if not document.text and not complete_event.completion_requested:
            return
        verb, space, rest = document.text_before_cursor.lstrip().partition(" ")
        offers = [offer.partition(" ") for offer in self._offers()]
        if not space:
            for word in dict.fromkeys(first + gap for first, gap, _ in offers):
                if word.startswith(verb.lower()):
                    yield Completion(word, -len(verb), display=word.strip())
            return
        *whole, begun = map(_spelled, rest.replace(",", " ").split(" "))
        for first, _, tail in offers:
            words = tail.upper().split()
            named = all(word in words for word in whole if word) and any(w.startswith(begun) for w in words)
            if first.startswith(verb.lower()) and named:
                yield Completion(tail, -len(rest))


def _spelled(word: str) -> str:
    with suppress(NotationError):
        return parse_card(word)
    return word.upper()

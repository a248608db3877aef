"""Tab completion of the commands and moves that are valid right now."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from femhundre_engine import NotationError, parse_card
from femhundre_engine.cards import as_held


class LineCompleter(Completer):
    """Completes the first word alone, and then the rest of the line, with its cards in any order."""

    def __init__(self, candidates: Callable[[], Sequence[str]]) -> None:
        self._candidates = candidates

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if not document.text and not complete_event.completion_requested:
            return
        verb, space, rest = document.text_before_cursor.lstrip().partition(" ")
        candidates = [line.partition(" ") for line in self._candidates()]
        if not space:
            for word in dict.fromkeys(first + gap for first, gap, _ in candidates):
                if word.startswith(verb.lower()):
                    yield Completion(word, -len(verb), display=word.strip())
            return
        *complete, partial = map(_normalised, rest.replace(",", " ").split(" "))
        for first, _, tail in candidates:
            words = tail.upper().split()
            words += map(as_held, words[:])
            named = all(word in words for word in complete if word) and any(
                w.startswith(partial) for w in words
            )
            if first.startswith(verb.lower()) and named:
                yield Completion(tail, -len(rest))


def _normalised(word: str) -> str:
    with suppress(NotationError):
        return parse_card(word)
    return word.upper()

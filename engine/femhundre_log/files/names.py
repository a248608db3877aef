"""Tells apart players whose names are the same or look alike, as the page does in js/core/api/names.js."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from femhundre.v1.scoring_pb2 import Standing
from femhundre.v1.setup_pb2 import Occupant

# After each Latin letter, the signs and the Cyrillic and Greek letters that pass for it in either case.
LOOK_ALIKES = "aаαɑ bвβь cсς dԁ eеε hнһη jј kкκ l1i|ıіӏι mмμ oо0οø pрρ sѕ tтτ vѵ wԝ xхχ yуүυγ zζ nν"
_AS_LATIN = {ord(other): group[0] for group in LOOK_ALIKES.split() for other in group[1:]}
_BLANK_LETTERS = "\u115f\u1160\u2800"
_ID_DIGITS = 4
# A file may hold a name of any length, and normalising takes quadratic time on a run of combining marks.
_LONGEST_COMPARED = 200
# A phone types the curly and long forms, and a keyboard the straight and short ones.
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛ʼʻ′`´", "'") | dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("‐‑‒–—−", "-")
)
_MARKS = ("erased", "slettet", "bot")


def folded(text: str) -> str:
    """For finding a name however it was typed."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_PUNCTUATION)).casefold().split())


def appearance(name: str) -> str:
    """What is left of a name at a glance: no case, accents, spaces, punctuation or choice of script."""
    letters = unicodedata.normalize("NFKD", name[-_LONGEST_COMPARED:]).lower().translate(_AS_LATIN)
    seen = (each for each in letters if unicodedata.category(each)[0] in "LNS" and each not in _BLANK_LETTERS)
    return "".join(seen).replace("rn", "m")


def without_marks(name: str) -> str:
    """A name in which anything looks like "(bot)" or "(erased)" loses its brackets."""
    shape = "".join({"Ps": "(", "Pe": ")"}.get(unicodedata.category(each), each) for each in name)
    if set(map(appearance, re.findall(r"\(([^()]*)\)", shape))).isdisjoint(map(appearance, _MARKS)):
        return name
    return " ".join(re.sub("[()]", " ", shape).split())


def seat_names(occupants: Iterable[Occupant]) -> list[str]:
    """The names in seat order. Those that look alike get their seat's number, counted from 1: "Kari (2)"."""
    names = list(map(_shown_name, occupants))
    return _told_apart(names, [f"({seat})" for seat in range(1, len(names) + 1)])


def standing_names(standings: Sequence[Standing]) -> list[str]:
    """Those that look alike get the start of their player's id: "Kari #3fa9"."""
    marks = [f"#{standing.player_id[:_ID_DIGITS]}" for standing in standings]
    return _told_apart(list(map(_shown_name, standings)), marks)


def _shown_name(player: Occupant | Standing) -> str:
    """Only the server's own marks are shown as such. An old game may have a name that mimics one."""
    is_living = isinstance(player, Occupant) and not player.erased
    return (without_marks(player.name) if is_living else player.name) + " (bot)" * player.bot_player


def _told_apart(names: list[str], marks: list[str]) -> list[str]:
    marked = [f"{name} {mark}" for name, mark in zip(names, marks, strict=True)]
    shown = names
    for _ in names:  # Again, since somebody may be called what another has just become.
        looks = [appearance(name) for name in shown]
        counts = Counter(look for look, name in zip(looks, names, strict=True) if name)
        before, shown = (
            shown,
            [marked[at] if names[at] and counts[look] > 1 else shown[at] for at, look in enumerate(looks)],
        )
        if shown == before:
            break
    return shown

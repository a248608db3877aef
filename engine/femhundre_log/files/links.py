"""Finds the code or id in a link to the page, whatever a sentence or a mail program has done to it."""

import re
from urllib.parse import unquote

_ID = "[0-9a-f]{32}"


def _found(pattern: str, text: str) -> str:
    link = re.search(f"{pattern}(?![0-9a-f])", unquote(text).lower())
    return link[1] if link else text.strip()


def game_id_in(link: str) -> str:
    """Text that is no link to a game comes back as it is."""
    return _found(f"#/(?:game|watch|replay|review)/({_ID})", link)


def tournament_id_in(link: str) -> str:
    """Text that is no link to a tournament comes back as it is."""
    return _found(f"#/tournament/({_ID})", link)


def code_in(link: str) -> str:
    """Of an invitation or a sign-in link, which may also be given alone."""
    return _found(rf"(?:/(?:invite|link|carry)/|^\W*)({_ID}(?:-{_ID})?)", link)

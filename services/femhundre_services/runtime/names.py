"""Finds a player by what an operator or an admin types."""

import re

from femhundre_services.runtime.serving.fields import comparable


def id_tag(who: str) -> str:
    """The `#1a2b3c` that follows a name in the audit log and the page. Empty if there is none."""
    found = re.search(r"#[0-9a-f]{6,32}$", comparable(who))
    return found[0] if found else ""


def is_called(who: str, player_id: str, *names: str) -> bool:
    """Whether the text is the player's id, one of their names, or their `id_tag` with or without a name."""
    wanted, tag, known = comparable(who), id_tag(who), set(map(comparable, filter(None, names)))
    if tag and player_id.startswith(tag[1:]) and wanted.removesuffix(tag).strip() in {"", *known}:
        return True
    return bool(wanted) and wanted in {player_id, *known}

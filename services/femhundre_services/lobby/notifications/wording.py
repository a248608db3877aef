"""A notice as the page's service worker shows it. The worker has no texts of its own."""

import json

from femhundre.v1.push_records_pb2 import NoticeRecord
from femhundre_log.files.erased import ERASED_NAME
from femhundre_services.lobby.notifications.planning import Kind, Notice

_TEXTS: dict[str, dict[Kind, tuple[str, str]]] = {
    "en": {
        "turn": ("Your turn", "In your game with {names}."),
        "start": ("Your game has begun", "You are playing with {names}."),
        "start and turn": ("Your game has begun", "It is your turn. You are playing with {names}."),
        "reminder": (
            "Your time is running out",
            "You have {left} left for your turn in your game with {names}.",
        ),
        "challenge": ("A challenge", "{names} challenges you to a game."),
        "rematch": ("A rematch?", "{names} would like to play again."),
        "real cards": ("The heat has begun", "Go to table {table}, which plays with real cards."),
    },
    "nb": {
        "turn": ("Din tur", "I spillet med {names}."),
        "start": ("Spillet har begynt", "Du spiller med {names}."),
        "start and turn": ("Spillet har begynt", "Det er din tur. Du spiller med {names}."),
        "reminder": ("Tiden er snart ute", "Du har {left} igjen av turen din i spillet med {names}."),
        "challenge": ("En utfordring", "{names} utfordrer deg til et spill."),
        "rematch": ("Omkamp?", "{names} vil gjerne spille igjen."),
        "real cards": ("Omgangen har begynt", "Gå til bord {table}, som spiller med ekte kort."),
    },
}
LANGUAGES = tuple(_TEXTS)
_HOURS_LEFT = {"en": ("about {} hours", "little time"), "nb": ("omtrent {} timer", "lite tid")}
_ERASED = {"en": ERASED_NAME, "nb": "(slettet)"}


def payload(notice: Notice, record: NoticeRecord, language: str) -> bytes:
    language = language if language in LANGUAGES else "en"
    (title, body), (hours_left, little_left) = _TEXTS[language][notice.kind], _HOURS_LEFT[language]
    hours = round(notice.lasts / 3_600_000)
    names = ", ".join(notice.names).replace(ERASED_NAME, _ERASED[language])
    left = hours_left.format(hours) if hours > 1 else little_left
    page = "pad" if record.pad_table else "table" if record.is_table else "game"
    fields = {
        "title": title,
        "body": body.format(names=names, left=left, table=record.pad_table),
        "lang": language,
        "path": f"/{page}/{record.subject_id}",
        "id": f"{notice.kind} {notice.time}",
    }
    return json.dumps(fields, ensure_ascii=False).encode()

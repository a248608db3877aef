"""`femhundre verify`: check an export against the rules and its own seed, with no server."""

import json
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING, Any

import typer
from google.protobuf.message import Message

from femhundre.v1.export_pb2 import LeftOutGame, OlderRedis
from femhundre_log import LineError
from femhundre_log.files.names import seat_names
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.story import plain
from femhundre_log.files.verifying import Rejected, SoundGame, verified_parts
from femhundre_log.table.game import Game
from femhundre_services.cli.files import FileArgument, log_file
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.runtime.workers import on_every_core

if TYPE_CHECKING:
    from femhundre_services.runtime.backup import Backup

commands = typer.Typer()


@commands.command()
def verify(file: FileArgument, as_json: JsonOption = False) -> None:
    """Put a log's every move through the rules again, and check its shuffles and scores.

    The exit status is 0 if all is well, or 1 with the first bad line and why.
    """
    counts = Counter(games=0, unfinished=0, events=0, results=0, player_records=0)
    problems: list[dict[str, Any]] = []
    single = None
    with log_file(file) as stream, ProgressBar("Verified") as progress:
        try:
            export = ExportFile(stream)
            for part in verified_parts(export, _fault_in, on_every_core):
                progress.step(part if isinstance(part, Rejected) else None)
                if isinstance(part, SoundGame):
                    counts.update(games=1, unfinished=not part.game.state.ended, events=part.game.version)
                    single = None if export.is_backup else part.game
                elif isinstance(part, Rejected):
                    problems.append(_problem(part.error.line, part.error.reason, part.game_id))
                elif isinstance(part, LeftOutGame):
                    counts.update(games_set_aside=part.set_aside, games_left_out=not part.set_aside)
                elif isinstance(part, OlderRedis):
                    counts.update(games_ahead_of_redis=part.games_ahead)
                else:
                    names = (each.counted_as(part) for each in _backups() if isinstance(part, each.kind))
                    counts.update(name for name in names if name in _kinds())
        except LineError as error:
            if as_json:
                print(json.dumps({"ok": False, "problems": [*problems, _problem(error.line, error.reason)]}))
            raise
    if as_json:
        facts = _json_report(single) if single else dict(counts)
        print(json.dumps({"ok": not problems, "problems": problems, **facts}))
    else:
        print(_game_verdict(single) if single else _backup_verdict(counts, len(problems)))
    raise typer.Exit(1 if problems else 0)


def _backups() -> "list[type[Backup[Any]]]":
    """Imported only for a backup, since a single game needs none of the features."""
    from femhundre_services.operations.backup.lines import BACKUPS

    return BACKUPS


@cache
def _kinds() -> list[str]:
    """What is counted beside games and their events. A file may name other kinds of log."""
    from femhundre_services.features import FEATURES

    logs = (kind.name for feature in FEATURES for kind in feature.event_logs)
    return list(dict.fromkeys(filter(None, ["results", *(each.name for each in _backups()), *logs])))


def _fault_in(record: Message) -> str:
    from femhundre_services.operations.backup.lines import fault_in

    return fault_in(record)


def _problem(line: int, reason: str, game_id: str | None = None) -> dict[str, Any]:
    return {"line": line, "reason": reason, "game_id": game_id}


def _json_report(game: Game) -> dict[str, Any]:
    ended = game.state.ended
    return {
        "game_id": game.setup.game_id,
        "events": game.version,
        "finished": ended is not None,
        "totals": game.state.totals,
        "winners": ended.winners if ended else [],
        "rules_version": game.opening.rules_version,
        "seed_hash": game.opening.seed_hash,
    }


def _game_verdict(game: Game) -> str:
    totals = zip(seat_names(game.setup.seats), game.state.totals, strict=True)
    lines = [
        f"OK: game {game.setup.game_id}" + ("" if game.state.ended else " is UNFINISHED, and sound so far"),
        f"All {game.version} events follow from the seed and rules version {game.opening.rules_version}",
        f"Totals: {', '.join(f'{plain(name)} {total}' for name, total in totals)}",
        f"Seed hash: {game.opening.seed_hash} (compare it with the one shown before the first move)",
    ]
    return "\n".join(lines)


def _backup_verdict(counts: Counter[str], problems: int) -> str:
    return (
        f"{f'FAILED in {problems} of its parts. Sound' if problems else 'OK'}: "
        f"games {counts['games']} (unfinished {counts['unfinished']}), events {counts['events']}, "
        + ", ".join(f"{name.replace('_', ' ')} {counts[name]}" for name in _kinds() if name in counts)
        + f"\nPARTIAL. Damaged games, pads or tournaments that it lacks: {counts['games_left_out']}"
        * bool(counts["games_left_out"])
        + "\nPARTIAL. Redis was older than the archive, so it may lack the players' later changes"
        * bool(counts["games_ahead_of_redis"])
    )

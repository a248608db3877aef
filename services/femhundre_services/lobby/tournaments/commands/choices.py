"""The options with which `femhundre tournament create` and `change` choose the settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from femhundre.v1.setup_pb2 import Rules
from femhundre_log.wire.codec import decode_rules
from femhundre_services.cli.dates import parse_moment
from femhundre_services.cli.options import PresetOption, RuleOption
from femhundre_services.cli.remote import Server
from femhundre_services.cli.values import MINUTES, NUMBER, TURN_TIME

if TYPE_CHECKING:
    from femhundre_client.tournaments import Settings


def _time(help: str) -> Any:
    return typer.Option(min=0, max=86_400, metavar="TIME", help=help, show_default=False)


@dataclass(frozen=True)
class Choices(Server):
    """Each field is an option. None leaves a setting as it is."""

    heats: Annotated[
        int | None, NUMBER, typer.Option(min=1, max=20, help="How many games each entrant plays. Default: 3.")
    ] = None
    rounds: Annotated[
        int | None, NUMBER, typer.Option(min=1, max=100, help="The rounds in each game. Default: 3.")
    ] = None
    preset: PresetOption = None
    rule: RuleOption = None
    clock: Annotated[int | None, TURN_TIME, _time("The seconds for a turn. Default: 60.")] = None
    time_limit: Annotated[
        int | None, MINUTES, _time("The minutes after which a table's round is its last, or 0 for no limit.")
    ] = None
    pause: Annotated[
        int | None,
        MINUTES,
        _time("The minutes after a heat until the next starts, or 0 to start it by hand."),
    ] = None
    start: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN", help="When the first heat starts, such as 2027-03-01T18:00+01:00, or manual."
        ),
    ] = None
    pairs: Annotated[bool | None, typer.Option("--pairs/--no-pairs", help="Tables of two.")] = None
    final: Annotated[
        bool | None, typer.Option("--final/--no-final", help="Seat the last heat by the standings.")
    ] = None
    closed: Annotated[bool | None, typer.Option("--closed/--open", help="Refuse newcomers.")] = None

    def settings(self, rules: Rules) -> "Settings":
        """Those that were given. `rules` are the present ones, which `--rule` changes."""
        from femhundre_client.terminal.options import preset_rules, with_house_rules

        given = {
            "heats": self.heats,
            "rounds": self.rounds,
            "turn_seconds": self.clock,
            "time_limit_seconds": self.time_limit,
            "pause_seconds": self.pause,
            "pairs": self.pairs,
            "last_heat_by_standings": self.final,
            "entries_closed": self.closed,
        }
        chosen = cast("Settings", {name: value for name, value in given.items() if value is not None})
        if self.preset or self.rule:
            base = preset_rules(self.preset) if self.preset else decode_rules(rules)
            chosen["rules"] = with_house_rules(base, self.rule or ())
        if self.start is not None:
            is_manual = self.start.strip().lower() == "manual"
            chosen["start_time"] = None if is_manual else parse_moment(self.start, "--start")
        return chosen

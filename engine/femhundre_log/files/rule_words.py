"""House rules in a few English words each, for the story and the terminal."""

from collections.abc import Iterable

from femhundre_engine import Rules

# `target` and `rounds` are told by `goal`.
WORDS = {
    "pile_penalty": "pile penalty {}",
    "high_ace": "high ace {}",
    "first_turn_upcard": "the first turn may take",
    "open_pile": "open pile",
    "meld_from_pile": "the pile's meld needs a card from it",
    "hand_size": "{} cards each",
    "going_out_bonus": "{} for going out",
    "pile_before_meld": "the whole pile needs no earlier meld",
    "whole_pile_only": "the whole pile or none of it",
    "no_melds_in_first_lap": "no melds in the first lap",
    "discard_to_go_out": "discard to go out",
    "jokers": "{} joker{s} a pack",
    "joker_points": "a joker counts {}",
}


def goal(rules: Rules) -> str:
    """What ends the game: "first to 500", or "4 rounds"."""
    return f"{rules.rounds} round{'s' * (rules.rounds > 1)}" if rules.rounds else f"first to {rules.target}"


def differences(rules: Rules, also: Iterable[str] = ()) -> list[str]:
    """Each rule that differs from its default or is named in `also`, apart from the goal."""
    told = {*rules.changes(), *also}
    values = {name: getattr(rules, name) for name in WORDS if name in told}
    return [WORDS[name].format(value, s="s" * (value != 1)) for name, value in values.items()]

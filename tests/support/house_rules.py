"""House rules drawn at random from the engine's table, so that a new rule is tested wherever these are."""

from femhundre_engine import Rules
from femhundre_engine.rules import HOUSE_RULES, RULES_VERSION


def random_rules(dice, version=RULES_VERSION, **fixed):
    """Each rule of that version of the rules keeps its default half of the time, unless it is `fixed`."""
    drawn = {
        name: dice.randint(*limits) if limits else True
        for name, _, limits, since in HOUSE_RULES
        if since <= version and dice.random() < 0.5
    }
    return Rules(**drawn | fixed)


def short_rules(dice, target, version=RULES_VERSION):
    """Random rules for a game that ends at this target, or after about as many rounds as that takes."""
    rounds = {"rounds": min(dice.choice((0, 0, 1, 2, 3)), target // 50)} if version >= 3 else {}
    return random_rules(dice, version, target=target, **rounds)

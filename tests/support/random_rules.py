"""House rules drawn at random."""

from random import Random

from femhundre_engine.rules import HOUSE_RULES, Rules


def random_rules(random: Random) -> Rules:
    return Rules(*(random.randint(*r.limits) if r.limits else random.random() < 0.5 for r in HOUSE_RULES))

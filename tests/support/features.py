"""What the features say that they store."""

import re
from fnmatch import translate

from femhundre_services.features import FEATURES

# The store's own bookkeeping, and the counts behind hourly limits. No backup needs them. None holds a name.
_OF_NO_FEATURE = [
    *(f"fh:{{meta}}:{name}" for name in ("format", "clock", "replicas", "restoring", "replaced")),
    "fh:{lobby}:hourly:*",
]


def undeclared(names, features=FEATURES):
    """Those of these Redis keys or SQL tables that are in no feature's `stores`."""
    patterns = [*_OF_NO_FEATURE, *(pattern for feature in features for pattern in feature.stores)]
    declared = re.compile("|".join(map(translate, patterns)))
    return [name for name in names if not declared.match(name)]

"""The codes of private tables."""

import re
import secrets

# No vowels, so no words, and few signs that look or sound alike.
_ALPHABET = "CFGHJKLMPQRWX2345679"
_HALF = 4


def new_code() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(_HALF)) for _ in range(2))


def plain_code(text: str) -> str | None:
    """A code as the index has it, however it was typed. None if the text cannot be one."""
    plain = re.sub(r"[\s\-\u2010-\u2015]", "", text).upper()
    return plain if len(plain) == 2 * _HALF and set(plain) <= set(_ALPHABET) else None

"""Reports the FEMHUNDRE_ variables that nothing reads."""

import difflib
import os
import re
from collections.abc import Iterator

_OF_OPTIONS = "DATA REDIS ARCHIVE SERVER TLS CA_FILE TOKEN TOKEN_FILE NAME BELL LAN GAMES SEED WORKERS"
OPTION_VARIABLES = {f"FEMHUNDRE_{name}" for name in _OF_OPTIONS.split()}
# Only the compose files read these.
COMPOSE_VARIABLES = {"FEMHUNDRE_CLUSTER_NET", "FEMHUNDRE_DOMAIN", "FEMHUNDRE_LAN_ADDRESS"}
# The tests' variables, and those that Kubernetes makes for a Service whose name begins with femhundre.
_NOT_TYPED = re.compile(r"FEMHUNDRE_TEST_.*|.*_SERVICE_(HOST|PORT.*)|.*_PORT_\d+_(TCP|UDP).*")


def unknown_variables() -> Iterator[str]:
    """A warning for each variable that looks like ours, but is neither an option's nor a setting."""
    known = {*OPTION_VARIABLES, *COMPOSE_VARIABLES}
    others = [
        name
        for name, value in os.environ.items()
        if re.match(r"\W*FEM_?HUNDRED?[-_.]", name, re.IGNORECASE) and value
        if name not in known and not _NOT_TYPED.fullmatch(name) and not value.startswith("tcp://")
    ]
    if not others:
        return
    from femhundre_services.runtime.settings import Settings

    settings = {f"FEMHUNDRE_{name.upper()}" for name in Settings.model_fields}
    endings = [name.removeprefix("FEMHUNDRE_") for name in known | settings]
    for name in sorted(others):
        # Settings are read in any letter case, and options are not.
        if name.upper() not in settings or name.upper() in OPTION_VARIABLES:
            ending = re.split("HUNDRED?.", name.upper(), maxsplit=1)[1]
            near = difflib.get_close_matches(ending, endings, n=1)
            advice = f": did you mean FEMHUNDRE_{near[0]}?" if near else ""
            ignored = (
                "is read only by `serve`" if name.upper() in settings else "is not a setting, and is ignored"
            )
            yield f"{name!r} {ignored}{advice}"

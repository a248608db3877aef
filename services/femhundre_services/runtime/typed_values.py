"""Reads numbers, paths and web addresses as people type them, in settings and options alike.

Each function raises ValueError, saying what to write instead, where the text could be misread.
"""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_USUAL_PORTS = {"http": 80, "https": 443}


def unquoted(value: str) -> str:
    """`docker run --env-file` keeps a value's quotes, and a shell keeps the CR of a file from Windows."""
    return home_expanded(re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()))


def variable(name: str) -> str | None:
    """The value of FEMHUNDRE_ plus this name. An empty one counts as unset."""
    return unquoted(os.environ.get(f"FEMHUNDRE_{name}", "")) or None


def plain_number(text: str) -> str:
    """The number with no spaces between its thousands, and with a point for a decimal comma."""
    text = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))", "", text.strip())
    if _GROUPED.fullmatch(text):
        digits = re.sub("[.,]", "", text)
        raise ValueError(f"{text} could be thousands or a decimal: write thousands as in {digits}")
    if text.startswith("tcp://"):
        raise ValueError(
            "Kubernetes has put a Service's address here: give the port as an option, "
            "or set enableServiceLinks to false"
        )
    if re.fullmatch(r"[\d.,]+ ?[^\W\d]+", text):
        raise ValueError(f"write a number with no unit, not {text!r}")
    return text.replace(",", ".")


def home_expanded(path: str) -> str:
    """A shell leaves `~` alone in `--data=~/x` and in quotes, and so do .env files."""
    return str(Path.home() / path[2:]) if path.startswith("~/") and not Path(path).exists() else path


def server_address(text: str) -> str:
    """gRPC takes a port modulo 65,536, so one digit too many would reach another server."""
    port = re.fullmatch(r"(?!unix)(?:\[.*\]|[^:]*):([0-9]+)", text := text.strip())
    if port and int(port[1]) > 65_535:
        raise ValueError(f"a port is at most 65535, not {port[1]}")
    return text


def page_url(text: str) -> str:
    """The page's address, with no route after it."""
    url = text.strip().partition("#")[0]
    origin_of(url)
    if "?" in url:
        raise ValueError("write the page's address with no ?")
    return url


def origin_of(url: str) -> str:
    """The scheme, host and port, spelt as a browser sends them in its `origin` header."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        is_valid = parts.scheme in _USUAL_PORTS and re.fullmatch(r"[-\w.:]+", host) and not parts.username
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValueError("write an address that begins with https:// or http://, as in https://kort.example")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}")


def allowed_origin(text: str) -> str:
    # An app's web view has a scheme of its own, as in capacitor://localhost.
    if text in ("*", "null") or re.fullmatch(r"(?!https?:)[a-z][-+.a-z]*://[-\w.:]+/?", text):
        return text.rstrip("/")
    if "*" in text:
        raise ValueError("name each site in full, or write only * to allow all")
    origin = origin_of(text)
    if urlsplit(text).path.strip("/"):
        raise ValueError(f"a browser does not tell which page is calling: write {origin} to allow all of it")
    return origin


def push_service(text: str) -> str:
    """An origin as a subscription's address begins. Its host may begin with `*.`, for any subdomain."""
    origin = (text if "://" in text else f"https://{text}").lower().rstrip("/")
    if not re.fullmatch(r"https?://(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?", origin):
        raise ValueError("name each as in https://push.example or https://*.push.example, or write only none")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def allowed_host(text: str) -> str:
    """A host's name as a browser sends it, from the name or from an address that holds it."""
    if text == "*":
        return text
    try:
        return (urlsplit(origin_of(text if "://" in text else f"http://{text}")).hostname or "").rstrip(".")
    except ValueError:
        raise ValueError("name each host in full, as in kort.example, or write only * to allow all") from None

"""Every setting. Each is read from the variable FEMHUNDRE_ plus its name in capitals."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    IPvAnyNetwork,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from femhundre_services.runtime.typed_values import (
    allowed_host,
    allowed_origin,
    page_url,
    plain_number,
    push_service,
    unquoted,
)
from femhundre_services.store.errors import OperatorError

_Port = Annotated[int, Field(ge=0, le=65535)]
_Model = TypeVar("_Model", bound="Settings")
_Host = Annotated[str, AfterValidator(allowed_host)]
_Origin = Annotated[str, AfterValidator(allowed_origin)]
_commas = BeforeValidator(lambda value: re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value)
_PushServices = Annotated[
    tuple[Annotated[str, AfterValidator(push_service)], ...],
    NoDecode,
    _commas,
    BeforeValidator(lambda value: () if str(value).lower() == "none" else value),
]
# A number that is only compared, so infinity switches it off. The others go into timers and deadlines.
_Limit = Annotated[float, Field(gt=0, allow_inf_nan=True)]


class Settings(BaseSettings):
    """Times are in seconds."""

    model_config = SettingsConfigDict(env_prefix="FEMHUNDRE_", allow_inf_nan=False, frozen=True)

    # The store
    redis: str = "redis://127.0.0.1:6379"
    redis_timeout: PositiveFloat = 2.0
    wait_replicas: NonNegativeInt = 0
    # Each watched partition takes one of the Redis client's 1,000 connections.
    partitions: Annotated[int, Field(ge=1, le=512)] | None = None
    """For a store that is made or restored. A server refuses a store that has another number."""
    accept_data_loss: bool = False
    """Serve on a Redis that is set up to lose acknowledged writes."""
    archive: str | None = None
    """Where history lies: sqlite:///PATH or postgresql://…. With none, the store finds its own."""
    data: Path | None = None
    archive_after: NonNegativeFloat = 3600

    # Listening. Port 0 takes a free one.
    host: str = "127.0.0.1"
    port: _Port = 50051
    web_port: _Port = 8080
    metrics_port: _Port | None = None
    private_socket: Path | None = None
    """A unix socket to serve on as well, for a gateway in the same process."""
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _commas] = ()
    """The networks whose x-forwarded-for is believed."""
    allowed_origins: Annotated[tuple[_Origin, ...], NoDecode, _commas] = ()
    allowed_hosts: Annotated[tuple[_Host, ...], NoDecode, _commas] = ()
    """Names for the page besides the machine's own and that in `public_url`."""
    public_url: Annotated[str, AfterValidator(lambda url: url and page_url(url))] = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] = "json"

    access: Literal["open", "members"] | None = None
    """With `members`, a stranger can read nothing, and sign up only with an invitation. It is stored."""
    new_store_access: Literal["open", "members"] = "open"
    """The same for a store that has no player yet, and has been told nothing else."""

    # Notifications
    push_services: _PushServices = (
        "https://fcm.googleapis.com",
        "https://jmt17.google.com",
        "https://updates.push.services.mozilla.com",
        "https://*.push.apple.com",
        "https://*.notify.windows.com",
    )
    """The only places that the server sends to."""
    push_timeout: PositiveFloat = 10

    # Pace
    heartbeat: PositiveFloat = 15
    bot_pause: NonNegativeFloat = 0.8
    bot_workers: PositiveInt = 1
    round_pause: NonNegativeFloat = 8
    """The time to read a round's score. It is added to the next turn's clock, and half to a bot's pause."""
    match_turn_seconds: PositiveInt = 60
    shortest_turn_seconds: PositiveInt = 5
    abandon_after: PositiveFloat = 24 * 3600
    abandon_unclocked_after: PositiveFloat = 30 * 24 * 3600
    away_after: PositiveFloat = 60
    """A player with no open stream on a game or table, and no call to it for this long, is away."""
    table_idle: PositiveFloat = 3600
    ticket_lease: PositiveFloat = 3
    """How long a ticket can outlive the lobby replica that held its stream."""
    rating_window: Annotated[float, Field(ge=0, allow_inf_nan=True)] = 2
    """The spread of ratings that a new ticket accepts at its table."""
    rating_window_growth: _Limit = 0.5
    """What each second of waiting adds to that."""

    # Limits
    max_message_bytes: PositiveInt = 64 * 1024
    request_timeout: PositiveFloat = 10
    """How long a connection has for its handshake, and for sending each HTTP request."""
    max_moves_per_request: PositiveInt = 64
    max_page_size: PositiveInt = 200
    max_calls: PositiveInt = 1000
    """Unary calls that one replica works on at once."""
    max_queue_seconds: _Limit = 0.5
    """A replica that is further behind than this refuses the unary calls that have been waiting."""
    max_streams: PositiveInt = 20_000
    streams_per_player: PositiveInt = 32
    streams_per_address: PositiveInt = 2500
    calls_per_player: _Limit = 200
    """Per second, on each replica, with bursts of ten seconds' worth."""
    calls_per_address: _Limit = 1000
    """Likewise, for callers with no valid token."""
    tables_per_player: PositiveInt = 10
    open_games_per_player: PositiveInt = 100
    new_players_per_address: PositiveInt = 500
    """Per hour."""
    wrong_passwords_per_address: PositiveInt = 100
    """Per hour."""
    wrong_passwords_per_account: PositiveInt = 10
    """Per hour. Past it, each address has two guesses at the account, so that its owner still gets in."""
    wrong_codes_per_address: PositiveInt = 200
    """Per hour."""
    games_per_player: PositiveInt = 1000
    """New tables, rematches and tickets per hour."""
    challenges_per_player: PositiveInt = 60
    """Per hour."""
    changes_per_player: PositiveInt = 100
    """New names per hour, and as many new tokens."""
    remarks_per_player: PositiveFloat = 20
    """Table talk per minute, with bursts of five."""
    cached_games: PositiveInt = 2000
    """Games kept in memory beyond those being watched."""

    @model_validator(mode="before")
    @classmethod
    def _without_quotes_or_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        values = {name: unquoted(value) if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in values.items() if value != ""}

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str) or not (name := info.field_name):
            return value
        field = cls.model_fields[name]
        if Literal in map(get_origin, (field.annotation, *get_args(field.annotation))):
            return "warning" if value.lower() == "warn" else value.lower()
        if type(field.default) in (int, float) or name.endswith(("_port", "partitions")):
            return plain_number(value)
        return value.strip("[]") if name == "host" else value

    @model_validator(mode="after")
    def _tls_comes_in_pairs(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("TLS needs both a certificate and a key")
        return self


class _SettingsInUse(Settings):
    """Reading a bad setting raises its error. The others can be used."""

    _errors: dict[str, OperatorError] = PrivateAttr(default_factory=dict)

    def __getattr__(self, name: str) -> Any:
        if name in Settings.model_fields:
            raise self._errors[name]
        return super().__getattr__(name)  # type: ignore[misc]


def load_settings() -> Settings:
    """The settings for a command, which a bad one stops only if the command reads it."""
    settings, errors = _read(_SettingsInUse, {})
    settings._errors = errors
    for name in errors:
        del settings.__dict__[name]
    return settings


def server_settings(unused: Collection[str] = (), **given: Any) -> Settings:
    """The environment's settings, overridden by those of `given` that are not None.

    A server must not find a bad one in the middle of a game, so all but the `unused` are checked now.
    """
    settings, errors = _read(Settings, {name: value for name, value in given.items() if value is not None})
    for name, error in errors.items():
        if name not in unused:
            raise error
    return settings


def _read(model: type[_Model], given: dict[str, Any]) -> tuple[_Model, dict[str, OperatorError]]:
    """The settings with defaults in place of the bad ones, and what is wrong with each of those."""
    errors: dict[str, OperatorError] = {}
    while True:
        try:
            return model(**given | {name: model.model_fields[name].default for name in errors}), errors
        except ValidationError as failure:
            first = failure.errors()[0]
            names = [str(first["loc"][0])] if first["loc"] else ["tls_cert", "tls_key"]
            variables = " and ".join(f"FEMHUNDRE_{name.upper()}" for name in names)
            error = OperatorError(f"Bad setting: {variables}: {first['msg'].removeprefix('Value error, ')}")
            if errors.keys() >= set(names):
                raise error from None
            errors = dict.fromkeys(names, error) | errors

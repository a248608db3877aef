"""Every setting. Each is read from the variable FEMHUNDRE_ plus its name in capitals."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FilePath,
    IPvAnyNetwork,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from femhundre_services.store.errors import OperatorError

_Port = Annotated[int, Field(ge=0, le=65535)]
_commas = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)


class Settings(BaseSettings):
    """Times are in seconds."""

    model_config = SettingsConfigDict(env_prefix="FEMHUNDRE_", env_ignore_empty=True, frozen=True)

    # The store
    redis: str = "redis://127.0.0.1:6379"
    redis_timeout: PositiveFloat = 2.0
    wait_replicas: NonNegativeInt = 0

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
    allowed_origins: Annotated[tuple[str, ...], NoDecode, _commas] = ()
    public_url: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] = "json"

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
    table_idle: PositiveFloat = 3600
    ticket_lease: PositiveFloat = 3
    """How long a ticket can outlive the lobby replica that held its stream."""
    rating_window: NonNegativeFloat = 2
    """The spread of ratings that a new ticket accepts at its table."""
    rating_window_growth: PositiveFloat = 0.5
    """What each second of waiting adds to that."""

    # Limits
    max_message_bytes: PositiveInt = 64 * 1024
    max_moves_per_request: PositiveInt = 64
    max_page_size: PositiveInt = 200
    max_calls: PositiveInt = 1000
    """Unary calls that one replica works on at once."""
    max_queue_seconds: PositiveFloat = 0.5
    """A replica that is further behind than this refuses the unary calls that have been waiting."""
    max_streams: PositiveInt = 20_000
    streams_per_player: PositiveInt = 32
    streams_per_address: PositiveInt = 2500
    calls_per_player: PositiveFloat = 200
    """A second, on each replica, with bursts of ten seconds' worth."""
    calls_per_address: PositiveFloat = 1000
    """Likewise, for callers with no valid token."""
    tables_per_player: PositiveInt = 10
    new_players_per_address: PositiveInt = 500
    """An hour."""
    wrong_codes_per_address: PositiveInt = 200
    """An hour."""
    games_per_player: PositiveInt = 1000
    """New tables, rematches and tickets, an hour."""
    changes_per_player: PositiveInt = 100
    """New names an hour, and as many new tokens."""
    cached_games: PositiveInt = 2000
    """Games kept in memory beyond those being watched."""

    @model_validator(mode="after")
    def _tls_comes_in_pairs(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("TLS needs both a certificate and a key")
        return self


def load_settings(**given: Any) -> Settings:
    """The settings from the environment, overridden by those of `given` that are not None."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f"FEMHUNDRE_{str(first['loc'][0]).upper()}: " if first["loc"] else ""
        raise OperatorError(f"Bad setting: {name}{first['msg'].removeprefix('Value error, ')}") from None

"""The API over Connect and gRPC-Web, and the browser table. It is a gRPC client of the services."""

from femhundre_services.gateway.server import serving

__all__ = ["serving"]

"""Clients for Phrasewright's gRPC service. This package needs only grpcio and protobuf."""

from importlib import import_module
from typing import TYPE_CHECKING

from phrasewright_client.segments import Catalog, Hint, Link, Model, Segment, Translation

if TYPE_CHECKING:
    from phrasewright_client.async_client import AsyncClient
    from phrasewright_client.calls import Tls
    from phrasewright_client.errors import SegmentError, ServiceError
    from phrasewright_client.sync_client import Client

# These are imported on first use, since gRPC is slow to import.
_HOMES = {
    "AsyncClient": "async_client",
    "Client": "sync_client",
    "Tls": "calls",
    "SegmentError": "errors",
    "ServiceError": "errors",
}

__all__ = [
    "AsyncClient",
    "Catalog",
    "Client",
    "Hint",
    "Link",
    "Model",
    "Segment",
    "SegmentError",
    "ServiceError",
    "Tls",
    "Translation",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

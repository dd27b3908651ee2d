"""Clients for Phrasewright's gRPC service. This package needs only grpcio and protobuf."""

from phrasewright_client.async_client import AsyncClient
from phrasewright_client.calls import Tls
from phrasewright_client.errors import SegmentError, ServiceError
from phrasewright_client.segments import Catalog, Hint, Link, Model, Segment, Translation
from phrasewright_client.sync_client import Client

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

"""Nothing is open by accident: where the service may listen without credentials, and under which names."""

from collections.abc import Collection, Mapping
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from phrasewright.errors import InputError


def host_of(address: str) -> str:
    """Return the host of HOST:PORT, of [HOST]:PORT, or of either without its port."""
    host = address[1:].partition("]")[0] if address.startswith("[") else address.partition(":")[0]
    return host.lower().removesuffix(".")


def is_loopback(address: str) -> bool:
    host = host_of(address)
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def refuse_open_addresses(addresses: Mapping[str, str | None]) -> None:
    """Raise InputError for an address that other machines can reach. `addresses` are by their option."""
    for option, address in addresses.items():
        if address and not is_loopback(address):
            raise InputError(
                f"{option} {address} lets anyone who can reach this machine use the service; give --token-file or "
                "--tls-client-ca, or --allow-unauthenticated if that is meant"
            )


class OwnHostsOnly:
    """Another site's page can point its own name at 127.0.0.1. Its requests then still carry that name."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = {host_of(name) for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("host", "localhost")
        if is_loopback(host) or host_of(host) in self._names:
            await self._app(scope, receive, send)
            return
        message = "this server does not answer to that host name; its operator can add one with --allowed-host"
        await JSONResponse({"error": message, "message": message}, 421)(scope, receive, send)

"""The server's certificate, for gRPC and HTTP. A new connection gets the one that was last loaded."""

import ssl
from pathlib import Path

import grpc

from phrasewright.errors import InputError


class ServerTls:
    def __init__(self, certificate: Path, key: Path, client_ca: Path | None) -> None:
        self._certificate, self._key, self._client_ca = certificate, key, client_ca
        self.files = [certificate, key, *filter(None, [client_ca])]
        self.load()

    def load(self) -> None:
        """Python's ssl names a bad file, where gRPC would only fail to listen."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self._certificate, self._key, password=b"")
        except OSError as error:
            pair = f"{self._certificate} with {self._key}"
            raise InputError(f"cannot use {pair} as PEM certificate and key: {error}") from error
        if self._client_ca:
            try:
                context.load_verify_locations(self._client_ca)
            except OSError as error:
                raise InputError(f"cannot use {self._client_ca} as a PEM certificate authority: {error}") from error
            context.verify_mode = ssl.CERT_REQUIRED
        context.sni_callback = lambda connection, *_: setattr(connection, "context", self.context)
        self._for_grpc = grpc.ssl_server_certificate_configuration(
            [(self._key.read_bytes(), self._certificate.read_bytes())],
            self._client_ca.read_bytes() if self._client_ca else None,
        )
        self.context: ssl.SSLContext = context

    def credentials(self) -> grpc.ServerCredentials:
        given = self._for_grpc

        def fetch() -> grpc.ServerCertificateConfiguration | None:
            nonlocal given
            is_new, given = given is not self._for_grpc, self._for_grpc
            return given if is_new else None

        return grpc.dynamic_ssl_server_credentials(given, fetch, self._client_ca is not None)  # type: ignore[arg-type]

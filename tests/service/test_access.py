"""TLS, mutual TLS and tokens."""

import ssl
import urllib.request

import pytest
import trustme
from test_cli import run

from phrasewright import InputError
from phrasewright.service.callers.access import Access
from phrasewright_client import Client, ServiceError, Tls
from servers import Service

AUTHORITY, STRANGER = trustme.CA(), trustme.CA()


def identity(authority):
    issued = authority.issue_cert("client.test")
    return Tls(AUTHORITY.cert_pem.bytes(), issued.cert_chain_pems[0].bytes(), issued.private_key_pem.bytes())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    AUTHORITY.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "both.pem")
    (folder / "tokens").write_bytes(b"\xef\xbb\xbffirst\r\n\r\n# rotated in May\r\n second \r\n")
    return folder


def start(files, bundle, *arguments):
    tls = ["--tls-cert", files / "both.pem", "--tls-key", files / "both.pem"]
    return Service(files, "--model", bundle.folder, "--processes", 1, "--http", "0", *tls, *arguments)


def status(service, **options):
    with Client(service.address, retry_for=0, **options) as client:
        calls = [
            client.list_models,
            lambda: client.translate("12", to="de"),
            lambda: list(client.translate_stream(["12"], to="de")),
        ]
        statuses = set()
        for call in calls:
            try:
                call()
                statuses.add("OK")
            except ServiceError as error:
                statuses.add(error.code.name)
    (only,) = statuses
    return only


def test_tls_and_tokens(files, tiny_bundle, monkeypatch):
    trusting = Tls(AUTHORITY.cert_pem.bytes())
    with start(files, tiny_bundle, "--token-file", files / "tokens") as service:
        assert [status(service, tls=trusting, token=token) for token in ("first", "second")] == ["OK"] * 2
        for token in (None, "firs", "# rotated in May"):
            assert status(service, tls=trusting, token=token) == "UNAUTHENTICATED"
        assert status(service, token="first") == "UNAVAILABLE"
        assert status(service, tls=Tls(STRANGER.cert_pem.bytes()), token="first") == "UNAVAILABLE"

        https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=files / "ca.pem"))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), https)
        assert opener.open(f"https://{service.addresses['http']}/readyz").status == 200

        command = ["translate", "--to", "de", "--server", service.address, "--tls-ca", files / "ca.pem"]
        assert "UNAUTHENTICATED" in run(*command, stdin=b"12")[2]
        monkeypatch.setenv("PHRASEWRIGHT_TOKEN", "second")
        assert run(*command, stdin=b"12") == (0, "12\n", "")


def test_mutual_tls(files, tiny_bundle):
    with start(files, tiny_bundle, "--tls-client-ca", files / "ca.pem") as service:
        assert status(service, tls=identity(AUTHORITY)) == "OK"
        assert status(service, tls=identity(STRANGER)) == "UNAVAILABLE"
        assert status(service, tls=Tls(AUTHORITY.cert_pem.bytes())) == "UNAVAILABLE"
        assert service.get("/readyz")[0] == 200


def test_an_empty_token_file_does_not_open_the_server(tmp_path):
    (tmp_path / "tokens").write_text("\n# none yet\n")
    with pytest.raises(InputError, match="holds no token"):
        Access(tmp_path / "tokens")

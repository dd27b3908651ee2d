"""Nothing is open by accident."""

import subprocess
import sys

import httpx
import pytest

from servers import Service


@pytest.mark.parametrize(
    ("option", "host"), [("--listen", "0.0.0.0"), ("--http", "[::]"), ("--metrics", "127.0.0.1.example.org")]
)
def test_another_address_than_loopback_needs_credentials_or_consent(option, host, tmp_path):
    def error(*consent):
        # With no such model it never listens, whatever it makes of the address.
        command = [sys.executable, "-m", "phrasewright", "serve", option, f"{host}:0", "--model", tmp_path / "absent"]
        return subprocess.run([*command, *consent], capture_output=True, text=True).stderr

    (tmp_path / "tokens").write_text("secret\n")
    assert "--allow-unauthenticated" in error()
    assert "nor a hub name" in error("--allow-unauthenticated")
    assert "nor a hub name" in error("--token-file", tmp_path / "tokens")


def test_on_loopback_a_foreign_host_is_refused(tiny_bundle, tmp_path):
    arguments = ["--model", tiny_bundle.folder, "--processes", 1, "--http", "0", "--allowed-host", "mt.example"]
    with Service(tmp_path, *arguments) as service:
        hosts = {"localhost:1": 200, "[::1]:1": 200, "127.0.0.1": 200, "MT.example:443": 200, "evil.example": 421}
        hosts |= {"localhost.evil.example": 421, "127.0.0.1.evil.example:80": 421}
        url = f"http://{service.addresses['http']}/languages"
        assert {host: httpx.get(url, headers={"host": host}, trust_env=False).status_code for host in hosts} == hosts

"""One server for many teams: what each can reach, its share, reloading, and how a call is explained."""

import http.server
import json
import os
import re
import signal
import ssl
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import trustme
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from phrasewright import InputError
from phrasewright.running.scheduling.lanes import Lane, Turns
from phrasewright.service.callers.access import Access, Identity
from phrasewright.service.callers.teams import Team
from phrasewright.service.processes.shares import Shares
from phrasewright.service.statuses import OverloadedError, UnauthenticatedError
from phrasewright.service.web.app import application
from phrasewright_client import Client, ServiceError, Tls
from servers import Service, needs_node, wait_until

ROOT = Path(__file__).parents[2]
AUTHORITY = trustme.CA()
TOKENS = "plain\nsecret-a team=a\nTEAM=A secret-a2\nsecret-b\tteam=b\nsecret-slow team=slow\n"
OLD = str(uuid.uuid4())
TRACE = "0af7651916cd43dd8448eb211c80319c"


@pytest.fixture(scope="module")
def collector():
    spans = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
            spans.extend(span for each in sent.resource_spans for scope in each.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teams")
    (folder / "tokens").write_text(TOKENS)
    (folder / "teams.toml").write_text("[slow]\ncharacters_per_minute = 600\n")
    (folder / "house.csv").write_text("en,de,fr\nzorp,Eins,Un\n")
    heading = {"format_version": 1, "id": OLD, "name": "old", "created": "2026-01-01T00:00:00Z", "revision": "r"}
    (folder / "store").mkdir()
    (folder / f"store/{OLD}.jsonl").write_text(
        json.dumps(heading | {"dictionaries": [["en", "de", 1]]}) + '\n[{"zorp":"Alt"}]\n'
    )
    return folder


@pytest.fixture(scope="module")
def service(folder, tiny_bundle, collector):
    files = {
        "--token-file": "tokens",
        "--team-file": "teams.toml",
        "--glossary": "house.csv",
        "--glossary-store": "store",
    }
    options = [part for flag, name in files.items() for part in (flag, folder / name)]
    options += ["--http", "0", "--processes", 1, "--traces", "--cors-origin", "https://app.test"]
    environment = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector[0], "OTEL_BSP_SCHEDULE_DELAY": "100", "NO_PROXY": "*"}
    with Service(folder, "--model", tiny_bundle.folder, *options, environment=environment) as service:
        yield service


def web(service, token):
    return httpx.Client(
        base_url=f"http://{service.addresses['http']}",
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
        timeout=60,
    )


def store(client, name, target, **more):
    entries = {"source_lang": "en", "target_lang": "de", "entries": f"zorp\t{target}"}
    return (
        client.post("/v2/glossaries", json={"name": name, **entries, **more}).raise_for_status().json()["glossary_id"]
    )


def term(service, token, glossary, to="de"):
    with Client(service.address, token=token, retry_for=0) as client:
        result = client.translate("zorp", to=to, glossary=glossary)
    (span,) = (link.target for link in result.alignment if link.kind == "term")
    return result.text[slice(*span)].capitalize()


def test_no_route_reaches_another_teams_things(service):
    ours = web(service, "secret-a")
    glossary = store(ours, "private-name", "Geheimnis")
    upload = ours.post("/v2/document", data={"target_lang": "de"}, files={"file": ("private-name.txt", b"12")}).json()
    document, key = upload["document_id"], upload["document_key"]
    backend = SimpleNamespace(origins=(), offer=None)
    entries = {"source_lang": "en", "target_lang": "de", "entries": "zorp\tFremd", "document_key": key}
    fields = entries | {"text": ["zorp"], "q": "zorp", "target": "de", "glossary_id": glossary, "name": "theirs"}
    walked = 0
    for route in application(backend, None).routes:
        path = route.path.format(id=glossary if "glossaries" in route.path else document, name=f"{document}.{key}.a")
        for method in route.methods - {"HEAD"}:
            for token in ("secret-b", "plain"):
                reply = web(service, token).request(method, path, json=fields)
                assert not re.search(f'Geheimnis|private-name|{document}|team="a"', reply.text), (method, path)
                assert reply.status_code == 404 or "{" not in route.path, (method, path)
                walked += 1
    assert walked > 60
    with Client(service.address, token="secret-b") as client:
        assert glossary not in client.list_models().glossaries
        for name in (glossary, "private-name"):
            for call in (client.translate_many, client.translate_stream):
                with pytest.raises(ServiceError, match="NOT_FOUND"):
                    list(call(["zorp"], to="de", glossary=name))
    assert term(service, "secret-a2", glossary) == "Geheimnis"
    assert web(service, "secret-a2").post(f"/v2/document/{document}", json={"document_key": key}).status_code == 200


def test_names_collide_only_within_a_team_and_sharing_gives_no_right_to_change(service):
    a, b = web(service, "secret-a"), web(service, "secret-b")
    shared, _ = store(a, "ui", "Erst", shared=True), store(b, "ui", "Zweit")
    assert [term(service, token, "ui") for token in ("secret-a", "secret-b", "plain")] == ["Erst", "Zweit", "Erst"]
    assert (
        b.delete(f"/v2/glossaries/{shared}").status_code
        == b.patch(f"/v3/glossaries/{shared}", json={"name": "x"}).status_code
        == 403
    )
    assert [term(service, token, "old") for token in ("plain", "secret-a", "secret-b")] == ["Alt"] * 3


def test_a_call_is_explained_without_its_text(service, collector):
    client = web(service, "secret-b")
    before = [web(service, token).get("/v2/usage").json()["character_count"] for token in ("secret-a", "secret-b")]
    headers = {"x-request-id": "call-1", "traceparent": f"00-{TRACE}-b7ad6b7169203331-01", "Origin": "https://app.test"}
    reply = client.post(
        "/v2/translate", json={"text": ["hidden words"], "target_lang": "de", "glossary_id": "house"}, headers=headers
    )
    assert (reply.headers["x-request-id"], reply.headers["x-phrasewright-model"]) == ("call-1", "tiny")
    assert reply.headers["access-control-allow-origin"] == "https://app.test"
    assert "access-control-allow-origin" not in client.get("/health", headers={"Origin": "https://other.test"}).headers
    (line,) = (each for each in service.logged("call") if each["request_id"] == "call-1")
    assert (
        line.items() >= {"team": "b", "model": "tiny", "glossary": "house", "characters": 12, "trace_id": TRACE}.items()
    )
    assert line["fingerprint"] and line["queue_seconds"] > 0 and 0 < line["engine_seconds"] < line["seconds"]
    assert "hidden" not in service.log.read_text()
    (span,) = wait_until(lambda: [span for span in collector[1] if span.trace_id.hex() == TRACE])
    assert span.parent_span_id.hex() == "b7ad6b7169203331" and "hidden" not in str(span)
    after = [web(service, token).get("/v2/usage").json()["character_count"] for token in ("secret-a", "secret-b")]
    assert after == [before[0], before[1] + 12] and service.metric("team_characters_total", team="b") == after[1]


def test_a_refusal_says_when_to_try_again_and_the_client_waits(service):
    with Client(service.address, token="secret-slow", retry_for=0) as client:
        client.translate("1" * 120, to="de")
        with pytest.raises(ServiceError, match="600 characters a minute") as refusal:
            client.translate("1", to="de")
    assert 0 < refusal.value.retry_after <= 2 and refusal.value.request_id
    assert (
        web(service, "secret-slow").post("/translate", json={"q": "1", "target": "de"}).headers["retry-after"] in "12"
    )
    with Client(service.address, token="secret-slow") as client:
        assert client.translate("1", to="de").text == "1"
    assert service.metric("team_calls_total", team="slow", status="RESOURCE_EXHAUSTED") <= 3


def test_reloading_under_load_loses_no_call(service, folder):
    seen, stop = [], threading.Event()

    def load():
        while not stop.is_set():
            seen.append(term(service, "secret-a", "house"))

    with ThreadPoolExecutor(2) as pool:
        running = [pool.submit(load) for _ in range(2)]
        try:
            wait_until(lambda: seen)
            (folder / "house.csv").write_text("en,de,fr\nzorp,Zwei,Deux\n")
            (folder / "tokens").write_text(TOKENS.replace("plain", "fresh"))
            wait_until(lambda: len(service.logged("reloaded")) == 2)
            (folder / "house.csv").write_bytes(b"\xff\x00\xfe")
            (folder / "tokens").write_text(TOKENS.replace("plain", "fresh") + "a bad line\n")
            wait_until(lambda: service.metric("reload_failing") == 2)
            service.process.send_signal(signal.SIGHUP)
            wait_until(lambda: [each for each in service.logged("reloaded") if each["files"] == "teams"])
        finally:
            stop.set()
        [each.result() for each in running]
    assert set(seen) == {"Eins", "Zwei"} and term(service, "fresh", "house", "fr") == "Deux"
    assert web(service, "plain").get("/v2/usage").status_code == 403


def test_a_certificate_names_a_team_and_the_servers_is_replaced(tmp_path, tiny_bundle):
    successor, own = trustme.CA(), AUTHORITY.issue_cert("web.test", common_name="web.test")
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    AUTHORITY.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    (tmp_path / "teams.toml").write_text('[Web]\ncertificates = ["web.test"]\n')
    options = [
        "--tls-cert",
        tmp_path / "both.pem",
        "--tls-key",
        tmp_path / "both.pem",
        "--tls-client-ca",
        tmp_path / "ca.pem",
    ]
    with Service(
        tmp_path,
        "--model",
        tiny_bundle.folder,
        "--processes",
        1,
        "--http",
        "0",
        "--team-file",
        tmp_path / "teams.toml",
        *options,
    ) as service:
        successor.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
        wait_until(lambda: service.logged("reloaded"))
        tls = Tls(successor.cert_pem.bytes(), own.cert_chain_pems[0].bytes(), own.private_key_pem.bytes())
        with Client(service.address, tls=tls, retry_for=0) as client:
            client.list_models()
        context = ssl.create_default_context(cadata=successor.cert_pem.bytes().decode())
        own.configure_cert(context)
        httpx.get(f"https://{service.addresses['http']}/v2/usage", verify=context, trust_env=False).raise_for_status()
        assert [line["team"] for line in service.logged("call")] == ["web", "web"]


@needs_node
def test_a_client_made_from_the_proto_alone(service):
    command = ["node", ROOT / "examples/translate.cjs", service.address, "12"]
    environment = os.environ | {
        "NODE_PATH": os.environ["PHRASEWRIGHT_TEST_NODE_MODULES"],
        "PHRASEWRIGHT_TOKEN": "secret-b",
    }
    assert subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout == "12\n"


def test_a_full_queue_still_has_another_teams_share():
    shares, flood, other = Shares(1000), Identity("flood"), Identity("other", Team(share=3))
    shares.admit(flood, 900, 0)
    with pytest.raises(OverloadedError):
        shares.admit(flood, 100, 0)
    assert shares.admit(other, 600, 0) == 600
    shares.release(flood, 900)
    shares.admit(flood, 200, 0)
    with pytest.raises(OverloadedError, match="200 of your 250 places"):
        shares.admit(flood, 100, 0)


def test_steps_go_by_share_and_then_to_interactive_calls():
    lanes = {"bulk": Lane("a"), "quick": Lane("a", 1, True), "large": Lane("b", 3)}
    turns, spent = Turns(), dict.fromkeys(lanes, 0.0)
    for _ in range(4000):
        key = turns.next(lanes)
        spent[key] += (seconds := 0.1 if key == "bulk" else 0.02)
        turns.charge(key, lanes[key], seconds)
    assert [seconds / sum(spent.values()) for seconds in spent.values()] == pytest.approx([0.05, 0.2, 0.75], abs=0.01)
    assert turns.next(lanes | {"new": Lane("c")}) == "new"


@pytest.mark.parametrize(
    ("tokens", "teams", "message"),
    [
        ("web hunter2", "", "line 1: a token is"),
        ("a team=x\na team=y", "", "line 2: this token already belongs"),
        ("a team=", "", "line 1: a team's name"),
        ("a", "[web]\nshares = 2", "web.shares: Extra"),
        ("a", "[web", "teams.toml: Expected"),
    ],
)
def test_a_bad_file_is_named(tmp_path, tokens, teams, message):
    (tmp_path / "tokens").write_text(tokens)
    (tmp_path / "teams.toml").write_text(teams)
    with pytest.raises(InputError, match=message) as error:
        Access(tmp_path / "tokens", tmp_path / "teams.toml")
    assert "hunter2" not in str(error.value)


def test_a_model_with_no_formality_refuses_only_what_deepl_refuses(service):
    bodies = ({"text": ["1"], "target_lang": "de", "formality": each} for each in ("more", "less", "prefer_less"))
    assert [web(service, "secret-a").post("/v2/translate", json=body).status_code for body in bodies] == [400, 400, 200]


def test_a_teams_own_glossary_goes_before_a_loaded_one_and_has_its_own_revision(service):
    def revision(token):
        with Client(service.address, token=token) as client:
            return client.list_models().glossary_revisions["house"]

    own = store(web(service, "secret-b"), "house", "Eigen")
    assert term(service, "secret-b", "house") == "Eigen" != term(service, "secret-a", "house")
    assert revision("secret-b") != revision("secret-a")
    web(service, "secret-b").delete(f"/v2/glossaries/{own}")
    assert revision("secret-b") == revision("secret-a")


@pytest.mark.parametrize(
    "content", ["", "kept # for CI", "kept\nno such line", "kept\n team=ops", "kept\nold team=!", None]
)
def test_a_token_that_is_not_soundly_in_the_file_stops_working(tmp_path, content):
    (file := tmp_path / "tokens").write_text("old\nkept\n")
    access = Access(file)
    file.unlink() if content is None else file.write_text(content)
    with suppress(InputError, OSError):
        access.load_tokens()
    for token in ("old", "", "team=ops"):
        with pytest.raises(UnauthenticatedError):
            access.identify(token)
    assert not content or access.identify("kept").team == "default"

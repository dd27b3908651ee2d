"""`phrasewright serve` on the embedded engine, through the clients."""

import asyncio
import json
import queue
import re
import shlex
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from test_cli import run

from phrasewright_client import AsyncClient, Client, Segment, SegmentError, ServiceError
from phrasewright_client.v1 import translation_pb2 as pb
from phrasewright_client.v1.translation_pb2_grpc import TranslationServiceStub
from servers import Service, wait_until
from test_translator import EXAMPLE, TEXTS

SEGMENTS = [
    Segment(EXAMPLE, "html", [("computer", "Rechner")]),
    Segment('🎉 Send <g id="1">%d files</g> to <x id="2"/> &amp; wait.', "xml", [("files", "Akten")]),
    Segment("a <b>hard</b> disk", "html", [("hard disk", "Platte")]),
    *map(Segment, ["", *TEXTS]),
]


def health(service):
    with grpc.insecure_channel(service.address) as channel:
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=10).status
    return health_pb2.HealthCheckResponse.ServingStatus.Name(status)


def long_call(client, count):
    texts = [f"In week {number}, the committee will meet again to discuss the budget." for number in range(count)]
    return texts, ThreadPoolExecutor(1).submit(client.translate_many, texts, to="de")


@pytest.fixture(scope="module")
def service(default_bundle, tiny_bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    (folder / "house.csv").write_text("door,Pforte\n")
    models = ["--model", default_bundle.folder, "--model", f"toy={tiny_bundle.folder}"]
    environment = {"PHRASEWRIGHT_GLOSSARY": str(folder / "house.csv"), "PHRASEWRIGHT_MAX_QUEUE": "300"}
    with Service(folder, *models, "--processes", 2, environment=environment) as service:
        service.search_processes(2)
        yield service


@pytest.fixture
def client(service):
    with Client(service.address, retry_for=0) as client:
        yield client
    wait_until(lambda: service.metric("queue_depth") == 0)


def test_every_way_to_call_equals_embedded(service, client, translator):
    expected = list(translator.translate_many(SEGMENTS, to="de"))
    assert client.translate_many(SEGMENTS, to="de-DE") == expected
    assert list(client.translate_stream(iter(SEGMENTS), to="de")) == expected

    async def segments():
        for segment in SEGMENTS[:3]:
            yield segment

    async def call():
        async with AsyncClient(service.address) as client:
            streamed = [result async for result in client.translate_stream(segments(), to="de")]
            return streamed, await client.translate_many(SEGMENTS[:3], to="de"), await client.list_models()

    assert asyncio.run(call()) == (expected[:3], expected[:3], client.list_models())


def test_models_and_glossaries_by_name(client):
    catalog = client.list_models()
    assert [model.name for model in catalog.models] == ["phrasewright-software", "toy"]
    assert (catalog.models[0].languages[0], catalog.glossaries) == (("en", "de"), ("house",))
    segment = Segment("Close the door and the window.", terms=[("window", "Luke")])
    assert re.search("Pforte.*Luke", client.translate(segment, to="de", glossary="house").text)
    assert client.translate("Yes", to="de").text == "Ja" != client.translate("Yes", to="de", model="toy").text


def test_bad_segments_fail_alone_and_large_inputs_keep_their_order(client):
    bad = [Segment("<b>", "xml"), Segment("x", "tex"), Segment("\ud800"), Segment("x" * 100_001), Segment("x" * 2**22)]
    numbers = [str(number) for number in range(700)]
    results = client.translate_many([*bad, *numbers], to="de")
    assert all(isinstance(result, SegmentError) for result in results[:5])
    assert "broken XML at character 1" in str(results[0])
    assert [result.text for result in results[5:]] == numbers


def test_a_bad_request_gets_its_status_and_cannot_name_a_path(service, client, tiny_bundle):
    glossary = str(service.log.parent / "house.csv")
    for options, status in (
        ({"to": ""}, "INVALID_ARGUMENT: target_language is required"),
        ({"to": "tlh"}, "INVALID_ARGUMENT: unknown language"),
        ({"to": "x" * 50_000}, "INVALID_ARGUMENT: a name or language"),
        ({"to": "de", "beam": 99}, "INVALID_ARGUMENT: the beam"),
        ({"to": "de", "options": "table"}, "INVALID_ARGUMENT: options 'table' need"),
        ({"to": "de", "model": str(tiny_bundle.folder)}, "NOT_FOUND"),
        ({"to": "de", "model": "google-t5/t5-base"}, "NOT_FOUND"),
        ({"to": "de", "glossary": glossary}, "NOT_FOUND"),
    ):
        with pytest.raises(ServiceError, match=status):
            client.translate("Hello", **options)
        with pytest.raises(ServiceError, match=status):
            list(client.translate_stream(["Hello"], **options))


def test_a_stream_answers_before_it_ends_and_outlasts_the_queue(client):
    lines = queue.Queue()
    answers = client.translate_stream(iter(lines.get, None), to="de")
    lines.put("Yes")
    assert next(answers).text == "Ja"
    for line in [*map(str, range(900)), None]:
        lines.put(line)
    assert [answer.text for answer in answers] == [str(number) for number in range(900)]


def test_overload_is_refused_while_small_calls_pass_and_cancelling_stops_the_work(service, client):
    request = pb.TranslateRequest(target_language="de", segments=[{"text": f"{n} {TEXTS[-1]}"} for n in range(250)])
    before = service.metric("tokens_total", side="source")
    with grpc.insecure_channel(service.address) as channel:
        large = TranslationServiceStub(channel).Translate.future(request)
        wait_until(lambda: service.metric("queue_depth") == 250)
        with pytest.raises(ServiceError, match="RESOURCE_EXHAUSTED"):
            client.translate_many(["Yes"] * 100, to="de")
        assert client.translate("Yes", to="de").text == "Ja"
        with Client(service.address) as patient:
            refusals = service.metric("calls_total", status="RESOURCE_EXHAUSTED")
            retried = ThreadPoolExecutor(1).submit(patient.translate_many, ["1"] * 100, to="de")
            wait_until(lambda: service.metric("calls_total", status="RESOURCE_EXHAUSTED") > refusals)
            assert not large.done()
            large.cancel()
            assert len(retried.result()) == 100
        # Were the cancelled call still running, its sources of 40 tokens would be encoded before the queue is empty.
        wait_until(lambda: service.metric("queue_depth") == 0)
    assert service.metric("tokens_total", side="source") - before < 0.8 * 250 * 40
    assert service.metric("calls_total", status="CANCELLED") >= 1


def test_a_deadline_ends_the_call(service):
    with Client(service.address, timeout=0.3) as client, pytest.raises(ServiceError, match="DEADLINE_EXCEEDED"):
        long_call(client, 250)[1].result()
    wait_until(lambda: service.metric("calls_total", status="DEADLINE_EXCEEDED") == 1)
    assert service.metric("queue_depth") == 0


def test_callers_share_batches_and_metrics_cover_all_processes(service, client, translator):
    def totals():
        return [service.metric(name) for name in ("batch_sentences_sum", "batch_sentences_count", "segments_total")]

    texts = [f"The ferry leaves at {hour} and reaches the island two hours later." for hour in range(16)]
    before, tokens = totals(), service.metric("tokens_total", side="source")
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda text: client.translate(text, to="de"), texts))
    source = translator._pipeline._directions.get("en", "de")
    expected = sum(len(source.prefix) + len(source.source.encode(text)) + 1 for text in texts)
    wait_until(lambda: service.metric("tokens_total", side="source") - tokens >= expected)
    sentences, steps, segments = (after - earlier for after, earlier in zip(totals(), before, strict=True))
    assert (segments, sentences > 2 * steps) == (16, True)
    client.translate(SEGMENTS[2], to="de")
    for name in ("engine_seconds_total", "search_seconds_total", "call_seconds_count", "warnings_total", "ready"):
        assert service.metric(name) > 0, name


def test_logs_are_json_and_hold_no_text(service, client):
    client.translate_many(["Confidential zebra", Segment("<zebra>", "xml", [("zebra", "zebra")])], to="de")
    with pytest.raises(ServiceError):
        client.translate("zebra", to="zebra")
    wait_until(lambda: service.logged("call")[-1]["status"] == "INVALID_ARGUMENT")
    assert all("time" in json.loads(line) for line in service.log.read_text().splitlines())
    assert "zebra" not in service.log.read_text().lower()


def test_translate_through_the_server_equals_embedded(service, tmp_path):
    (tmp_path / "terms.csv").write_text("C++,Cpp\nold computer,Altgerät\nlamp,Leuchte\nabsent,fehlt\n")
    lines = [
        {"text": EXAMPLE},
        {"text": "<", "markup": "xml"},
        {"text": "A lamp for C++", "terms": [["lamp", "Funzel"]]},
    ]
    arguments = ["translate", "--to", "de", "--jsonl", "--glossary", tmp_path / "terms.csv"]
    stdin = "\n".join(map(json.dumps, lines)).encode()
    remote = run(*arguments, "--server", service.address, stdin=stdin)
    assert remote == run(*arguments, stdin=stdin)
    assert all(term in remote[1] for term in ("Altgerät", "Funzel", "Cpp"))


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_the_documented_grpcurl_command(service):
    docs = (Path(__file__).parents[2] / "docs" / "reference" / "grpc.md").read_text().replace("\\\n", "")
    command = re.search(r"grpcurl .*/Translate$", docs, re.MULTILINE)[0].replace("127.0.0.1:50051", service.address)
    reply = json.loads(subprocess.run(shlex.split(command), capture_output=True, check=True).stdout)
    assert re.search(r"<b>(?!door)\w+</b>", reply["results"][0]["translation"]["text"])


def test_a_killed_search_process_loses_nothing(service, client, translator):
    tokens = service.metric("tokens_total")
    texts, call = long_call(client, 100)
    wait_until(lambda: service.metric("queue_depth") == 100 and service.metric("tokens_total") > tokens)
    service.search_processes(2)[0].kill()
    assert not call.done()
    assert call.result() == list(translator.translate_many(texts, to="de"))
    assert service.search_processes(3)[-1].is_running()
    assert (service.metric("process_restarts_total"), health(service)) == (1, "SERVING")


def test_sigterm_under_load_drains_and_exits_0(default_bundle, translator, tmp_path):
    with Service(tmp_path, "--model", default_bundle.folder, "--processes", 1) as service:
        (search_process,) = service.search_processes(1)
        with Client(service.address, retry_for=0) as client:
            lines = queue.Queue()
            stream = client.translate_stream(iter(lines.get, None), to="de")
            lines.put("Yes")
            next(stream)
            texts, call = long_call(client, 40)
            wait_until(lambda: service.metric("queue_depth") == 40)
            # As a supervisor may, signal every process.
            search_process.terminate()
            service.process.send_signal(signal.SIGTERM)
            wait_until(lambda: service.logged("draining"))
            with pytest.raises(ServiceError, match="UNAVAILABLE"):
                next(stream)
            lines.put(None)
            with pytest.raises(ServiceError, match="UNAVAILABLE"):
                client.translate("Too late", to="de")
            assert call.result() == list(translator.translate_many(texts, to="de"))
        assert service.process.wait() == 0
        assert not search_process.is_running()


def test_start_up_faults_are_named(service, tiny_bundle):
    for arguments, message in (
        (["--listen", service.address], "cannot listen on"),
        (["--listen", "0", "--pattern", "("], "bad placeholder pattern"),
        (["--tls-cert", "cert.pem"], "needs both"),
    ):
        status, _, errors = run("serve", "--model", tiny_bundle.folder, "--processes", 1, *arguments)
        assert status == 1
        assert message in json.loads(errors.splitlines()[-1])["message"]


def test_a_client_spreads_over_replicas_and_connects_again(service, default_bundle, tmp_path):
    options = ["--model", default_bundle.folder, "--processes", 1, "--max-connection-seconds", 1]
    with Service(tmp_path, *options) as second:
        with Client(f"ipv4:{service.address},{second.address}") as client:
            wait_until(lambda: len({len(client.list_models().models) for _ in range(4)}) == 2)
        with grpc.insecure_channel(second.address) as channel:
            states = []
            channel.subscribe(lambda state: states.append(state.name), try_to_connect=True)
            wait_until(lambda: "READY" in states and "IDLE" in states[states.index("READY") :])

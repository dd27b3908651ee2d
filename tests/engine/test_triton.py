"""A real tritonserver on exported bundles, with its real onnxruntime backend."""

import shutil
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from test_cli import run
from test_graphs import assert_matches_transformers
from test_service import SEGMENTS, health, long_call

import servers
from phrasewright import ModelError, Translator, UnavailableError
from phrasewright.bundle import Bundle
from phrasewright.engine.triton import TritonDecoding, TritonEngine
from phrasewright.judge.model import Pair
from phrasewright.quality.prose import plain_prose
from phrasewright.resolve import resolve_judge
from phrasewright.routing import open_judge
from phrasewright.search.protocol import StepRequest
from phrasewright_client import Client, ServiceError
from phrasewright_export.export import export_bundle
from servers import Service, Triton, wait_until

pytestmark = pytest.mark.skipif(not servers.TRITON.exists(), reason="nvidia-pytriton is not installed (Linux only)")


@pytest.fixture(scope="module")
def triton(default_bundle, tiny_bundle, tmp_path_factory):
    repositories = [bundle.folder / "models" for bundle in (default_bundle, tiny_bundle)]
    with Triton(tmp_path_factory.mktemp("triton"), *repositories) as triton:
        yield triton


@pytest.fixture(scope="module")
def translator(default_bundle):
    """On the graphs that Triton runs. The native operators round differently."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHRASEWRIGHT_NATIVE", "0")
        with Translator(default_bundle.folder) as translator:
            yield translator


@pytest.fixture(scope="module")
def service(triton, default_bundle, tmp_path_factory):
    arguments = ["--model", default_bundle.folder, "--triton", triton.address, "--processes", 1]
    with Service(tmp_path_factory.mktemp("service"), *arguments) as service:
        yield service


def test_steps_through_triton_match_transformers(triton, tiny_checkpoint, tiny_bundle):
    assert_matches_transformers(tiny_checkpoint, tiny_bundle, TritonEngine(tiny_bundle.manifest, triton.address), 14)


def test_client_to_service_to_triton_equals_embedded(service, translator):
    with Client(service.address) as client:
        assert client.translate_many(SEGMENTS, to="de") == list(translator.translate_many(SEGMENTS, to="de"))


def test_plans_through_triton_equal_embedded(service, translator):
    text = "If the <b>old computer</b> fails, you can use the one in {room}."
    segments = [replace(SEGMENTS[0], text=text), *SEGMENTS[1:3]]
    expected = list(translator.translate_many(segments, to="de", plans=3))
    last = expected[0].alternatives[2]
    with Client(service.address) as client:
        assert client.translate_many(segments, to="de", plans=3) == expected
        assert client.translate(replace(segments[0], plan=last.plan), to="de") == last
        with pytest.raises(ServiceError, match=r"INVALID_ARGUMENT.*no planner"):
            client.translate("Hello", to="fr", plans=2)


def test_translate_and_check_commands(triton, translator):
    expected = translator.translate("Open the <b>door</b>.", to="de").text + "\n"
    assert run("translate", "--to", "de", "--triton", triton.address, stdin=b"Open the <b>door</b>.") == (
        0,
        expected,
        "",
    )
    status, output, _ = run("check", "--triton", triton.address)
    assert (status, output.count("   ok")) == (0, 4)


def test_another_bundle_is_refused(triton, tiny_checkpoint, tmp_path):
    export_bundle(str(tiny_checkpoint), tmp_path / "other", "int8")
    refusal = pytest.raises(ModelError, match="does not hold bundle tiny-")
    with Translator(tmp_path / "other", triton=triton.address) as translator, refusal:
        translator.translate("Hello", to="de")


def test_sequences_are_limited(triton, tiny_bundle):
    engine = TritonEngine(tiny_bundle.manifest, triton.address, max_sequences=1)
    first, second = engine.open(), threading.Thread(target=lambda: engine.open().close())
    second.start()
    second.join(0.2)
    assert second.is_alive()
    first.close()
    second.join()


def test_a_finished_batch_ends_its_sequence(triton, tiny_bundle):
    engine, zero = TritonEngine(tiny_bundle.manifest, triton.address), np.zeros(1, np.int64)
    decoding = engine.open()
    decoding.step(StepRequest([], [[5, 1]], zero + 1, zero, zero, zero, zero[None], 1))
    decoding.close()
    with pytest.raises(UnavailableError, match="START flag"):
        decoding.step(StepRequest([0], [], zero + 1, zero, zero, zero, zero[None], 1))


def test_an_expired_sequence_is_decoded_again(tiny_bundle, tmp_path, monkeypatch):
    bundle = Bundle.open(shutil.copytree(tiny_bundle.folder, tmp_path / "bundle"))
    (config,) = bundle.folder.glob("models/*-step/config.pbtxt")
    config.write_text(config.read_text().replace("30000000", "300000"))
    losses = []

    step = TritonDecoding.step

    def dawdle(decoding, request):
        if not request.joining and not losses:
            time.sleep(1.5)
        try:
            return step(decoding, request)
        except UnavailableError as error:
            losses.append(str(error))
            raise

    monkeypatch.setattr(TritonDecoding, "step", dawdle)
    with (
        Triton(tmp_path, bundle.folder / "models") as triton,
        Translator(bundle.folder, triton=triton.address) as remote,
        Translator(bundle.folder) as embedded,
    ):
        assert remote.translate("some words", to="de").text == embedded.translate("some words", to="de").text
    assert "START flag" in losses[0]


def test_triton_killed_in_mid_batch_and_restarted(triton, service, default_bundle, translator):
    with Client(service.address, retry_for=0) as client:
        steps = triton.steps(default_bundle)
        texts, call = long_call(client, 6)
        wait_until(lambda: triton.steps(default_bundle) > steps + 3)
        triton.kill()
        wait_until(lambda: service.get("/readyz")[0] == 503)
        assert not call.done()
        assert (service.get("/livez")[0], health(service)) == (200, "NOT_SERVING")
        with Client(service.address, timeout=0.5) as hurried, pytest.raises(ServiceError, match="DEADLINE_EXCEEDED"):
            hurried.translate("Hello", to="de")
        triton.start()
        assert call.result() == list(translator.translate_many(texts, to="de"))
    wait_until(lambda: health(service) == "SERVING")


def test_without_triton_a_call_ends_as_unavailable(tiny_bundle, monkeypatch):
    monkeypatch.setattr("phrasewright.running.scheduling.scheduler.PATIENCE_SECONDS", 0.5)
    address = servers.free_address()
    with Translator(tiny_bundle.folder, triton=address) as translator, pytest.raises(UnavailableError, match=address):
        translator.translate("Hello", to="de")


def test_the_service_starts_before_triton_but_is_not_ready(tiny_bundle, tmp_path):
    arguments = ["--model", tiny_bundle.folder, "--triton", servers.free_address(), "--processes", 1]
    with Service(tmp_path, *arguments, ready=False) as service:
        assert "unavailable" in wait_until(lambda: service.logged("search process is not ready"))[0]["problem"]
        assert (service.get("/livez")[0], service.get("/readyz")[0], health(service)) == (200, 503, "NOT_SERVING")


def test_a_triton_that_lacks_the_planner_is_not_ready(tmp_path, default_bundle):
    shutil.copytree(default_bundle.folder / "models", tmp_path / "models", ignore=shutil.ignore_patterns("*-planned-*"))
    with (
        Triton(tmp_path, tmp_path / "models") as triton,
        Translator(triton=triton.address) as translator,
        pytest.raises(ModelError, match=r"does not hold bundle \S+-planned"),
    ):
        translator.check()


def test_the_judge_runs_on_triton(tmp_path, with_judge):
    pair = Pair(plain_prose("Close the window"), plain_prose("Cierra la ventana"), ("en", "es"))
    [embedded] = open_judge().opinions([pair])
    with Triton(tmp_path, resolve_judge() / "models") as triton, triton.client() as client:
        [served] = open_judge(triton.address).opinions([pair])
        assert client.get_inference_statistics().model_stats[0].inference_count
    assert served.confidence == pytest.approx(embedded.confidence, abs=0.01)

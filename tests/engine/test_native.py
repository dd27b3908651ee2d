"""The native operators against the portable graphs."""

import platform
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from test_graphs import random_walk

from phrasewright import ModelError, Translator
from phrasewright.bundle import CHAINED_GRAPH, MANIFEST_NAME, NATIVE_GRAPH, Bundle
from phrasewright.engine.choice import engine_in_words, open_engine
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.engine.native import NativeEngine, operator_library
from phrasewright.evaluation.verify import compare
from phrasewright.search.protocol import StepRequest
from phrasewright.text.direction import Directions
from phrasewright_export.export import export_bundle
from phrasewright_export.graphs.chained_weights import chained
from phrasewright_export.graphs.graph import NATIVE_DOMAIN, Graph, WeightFile
from tiny import write_marian

pytestmark = pytest.mark.skipif(not operator_library(), reason="the operators need a C compiler")


def test_the_default_model_agrees_with_its_portable_graphs(default_bundle, each_kind_of_graph):
    direction = Directions(default_bundle).get("en", "de")
    differences = compare(NativeEngine(default_bundle), EmbeddedEngine(default_bundle), direction)
    assert [difference.within(0.02) for difference in differences] == [True] * 4, differences


@pytest.fixture(params=[NATIVE_GRAPH, *[CHAINED_GRAPH] * (platform.machine() == "x86_64")])
def each_kind_of_graph(request, monkeypatch):
    """Whichever is the faster on this processor."""
    monkeypatch.setattr("phrasewright.engine.native.graph_name", lambda _: request.param)


@pytest.mark.parametrize(("heads", "size"), [(2, 16), (3, 64), (10, 32)])
def test_other_shapes_agree_while_rows_fork_and_sentences_leave(tmp_path, each_kind_of_graph, heads, size):
    sizes = {"d_model": heads * size, "encoder_attention_heads": heads, "decoder_attention_heads": heads}
    checkpoint = write_marian(tmp_path / "marian", init_std=(heads * size) ** -0.5, **sizes)
    export_bundle(str(checkpoint), tmp_path / "bundle", "int8")
    bundle = Bundle.open(tmp_path / "bundle")
    walks = (random_walk(engine(bundle), 150) for engine in (NativeEngine, EmbeddedEngine))
    for (source, *_, ours, row), (*_, theirs, _) in zip(*walks, strict=True):
        np.testing.assert_allclose(ours.wanted_scores[row], theirs.wanted_scores[row], atol=0.15)
        span = slice(len(source))
        np.testing.assert_allclose(ours.attention[row, :, span], theirs.attention[row, :, span], atol=0.02)


def test_a_sentence_gets_the_same_bits_whatever_its_neighbours(default_bundle, each_kind_of_graph):
    engine, rows = NativeEngine(default_bundle), list(random_walk(NativeEngine(default_bundle), 32000))
    for source, prefix, wanted, reply, row in rows[::-1][:40:8]:
        decoding, zero = engine.open(), np.zeros(1, np.int64)
        for position, token in enumerate(prefix):
            kept, joining = ([0], []) if position else ([], [source])
            alone = decoding.step(
                StepRequest(kept, joining, zero + 1, zero + token, zero, zero + position, wanted[None], 5)
            )
        assert alone.wanted_scores[0].tolist() == reply.wanted_scores[row].tolist()
        assert alone.top_tokens[0].tolist() == reply.top_tokens[row].tolist()


def test_a_token_outside_the_vocabulary_is_an_error_and_no_crash(default_bundle):
    zero = np.zeros(1, np.int64)
    request = StepRequest([], [[5, 1]], zero + 1, zero, zero, zero, zero[None] + 10**6, 1)
    with pytest.raises(Exception, match="a token is outside the table"):
        NativeEngine(default_bundle).open().step(request)


def test_the_portable_graphs_can_be_asked_for(default_bundle, monkeypatch):
    assert isinstance(open_engine(default_bundle, "cpu", None), NativeEngine)
    monkeypatch.setenv("PHRASEWRIGHT_NATIVE", "0")
    assert isinstance(open_engine(default_bundle, "cpu", None), EmbeddedEngine)
    assert "slower, since PHRASEWRIGHT_NATIVE is 0" in engine_in_words(default_bundle, "cpu", None)


def test_an_edited_shape_is_refused(default_bundle, tmp_path):
    manifest = shutil.copytree(default_bundle.folder, tmp_path / "bundle") / MANIFEST_NAME
    manifest.write_text(manifest.read_text().replace('"head_size": 64', '"head_size": 32'))
    with pytest.raises(ModelError, match="does not fit the graphs"):
        Translator(manifest.parent)


@pytest.mark.parametrize("rectifies", [False, True] * (platform.machine() == "x86_64"))
def test_a_chain_does_not_overflow_on_the_worst_input(tmp_path, rectifies):
    """Each input is the very column that it meets, so all of a chain's products have one sign."""
    generator = np.random.default_rng(0)
    matrix = np.hstack([generator.choice([-1, 1], (64, 9)), np.ones((64, 1)), generator.normal(size=(64, 11)) ** 3])
    matrix = matrix.astype(np.float32)
    graph = Graph(WeightFile(tmp_path / "model"))
    x = graph.input("x", np.float32, ["R", 64])
    product = graph("ChainedProduct", x, *chained(matrix, rectifies), int(rectifies), 21, domain=NATIVE_DOMAIN)
    graph.output("y", product, np.float32, ["R", 21])
    graph.save(tmp_path / "model/model.onnx")
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(operator_library())
    inputs = np.tile(np.vstack([matrix.T, -matrix.T]), (3, 1))
    (found,) = onnxruntime.InferenceSession(tmp_path / "model/model.onnx", options).run(None, {"x": inputs})
    expected = (np.maximum(inputs, 0) if rectifies else inputs) @ matrix
    bound = np.outer(np.linalg.norm(inputs, axis=1), np.linalg.norm(matrix, axis=0))
    assert (np.abs(found - expected) <= 0.02 * bound).all()


@pytest.fixture(scope="module")
def narrow_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("narrow") / "operators.so"
    sources = sorted(Path(operator_library()).with_name("operators").glob("*.c"))
    flags = ["-O3", "-Wno-psabi", "-shared", "-fPIC", "-fvisibility=hidden", "-DWITHOUT_WIDE_CODE"]
    subprocess.run(["cc", *flags, "-o", library, *sources], check=True)
    return str(library)


@pytest.mark.parametrize("width", [5, 64, 83, 200] * (platform.machine() == "x86_64"))
def test_products_have_the_same_bits_with_and_without_avx512(tmp_path, narrow_library, width):
    generator = np.random.default_rng(width)
    matrix = generator.normal(size=(96, width)).astype(np.float32)
    graph = Graph(WeightFile(tmp_path / "model"))
    x = graph.input("x", np.float32, ["R", 96])
    for rectifies in (0, 1):
        product = graph("ChainedProduct", x, *chained(matrix, rectifies), rectifies, width, domain=NATIVE_DOMAIN)
        graph.output(f"y{rectifies}", product, np.float32, ["R", width])
    best = graph("BestChainedProducts", x, *chained(matrix, False), width, 3, domain=NATIVE_DOMAIN)
    graph.output("best", best, np.int64, ["R", 3])
    graph.save(tmp_path / "model/model.onnx")
    sessions = []
    for library in (operator_library(), narrow_library):
        options = onnxruntime.SessionOptions()
        options.register_custom_ops_library(library)
        sessions.append(onnxruntime.InferenceSession(tmp_path / "model/model.onnx", options))
    for rows in (*range(1, 8), 125):
        feeds = {"x": generator.normal(size=(rows, 96)).astype(np.float32)}
        ours, narrow = (session.run(None, feeds) for session in sessions)
        assert [each.tolist() for each in ours] == [each.tolist() for each in narrow]
        signed, _, columns = ours
        assert np.sort(columns).tolist() == np.sort(signed.argsort()[:, -3:]).tolist()

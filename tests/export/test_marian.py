"""Marian checkpoints that transformers wrote: graphs, token ids, languages and files."""

import json
import random
import sys
from types import SimpleNamespace

import pytest
import torch
import transformers
from safetensors.torch import load_file
from test_graphs import assert_matches_transformers

from checks import assert_aligned
from phrasewright import InputError, ModelError, Segment, Translator
from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL, default_model
from phrasewright.cli.main import main
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.engine.stateful import StatefulEngine
from phrasewright.text.direction import Directions
from phrasewright_export.export import export_bundle
from phrasewright_export.families.checkpoints import load_checkpoint
from phrasewright_export.families.pickles import read_pickle
from tiny import write_marian

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

TEXTS = ["Abc defg, hij (k) 42!", "ba  dig   kol жä", "naïve ☃ x²", "ｗｉｄｅ… “quoted”"]


def exported(checkpoint, precision="float32"):
    export_bundle(str(checkpoint), checkpoint.with_name("bundle"), precision)
    return Bundle.open(checkpoint.with_name("bundle"))


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"activation_function": "relu", "scale_embedding": False},
        {"activation_function": "gelu", "encoder_attention_heads": 2, "decoder_attention_heads": 3},
        {"activation_function": "gelu_new", "tie_word_embeddings": False},
        {"separate": True},
        {"separate": True, "tie_word_embeddings": False},
    ],
    ids=str,
)
def test_graphs_and_token_ids_match_transformers(tmp_path, variant):
    checkpoint = write_marian(tmp_path / "model", **variant)
    bundle = exported(checkpoint)
    assert_matches_transformers(checkpoint, bundle, EmbeddedEngine(bundle), steps=11)
    assert_matches_transformers(checkpoint, bundle, StatefulEngine(bundle), steps=4)

    theirs, ours = transformers.MarianTokenizer.from_pretrained(checkpoint), Directions(bundle).get("en", "xh")
    for text in TEXTS:
        assert [*ours.source.encode(text), ours.vocabulary.end_id] == theirs(text).input_ids
        assert [*ours.target.encode(text), ours.vocabulary.end_id] == theirs(text_target=text).input_ids


@pytest.mark.parametrize(("precision", "tolerance"), [("float16", 0.03), ("int8", 0.4)])
def test_lower_precisions_stay_close(tmp_path, precision, tolerance):
    checkpoint = write_marian(tmp_path / "model", activation_function="relu")
    bundle = exported(checkpoint, precision)
    assert_matches_transformers(checkpoint, bundle, EmbeddedEngine(bundle), steps=4, tolerance=tolerance)


def test_language_tokens_select_the_target(tmp_path):
    codes = ["fra", "pt", "cmn_Hans", "cmn_Hant", "pob"]
    checkpoint = write_marian(tmp_path / "model", codes, languages=("eng", "mul"))
    tokenizer, bundle = transformers.MarianTokenizer.from_pretrained(checkpoint), exported(checkpoint)
    asked = {"fr": "fra", "fr-CA": "fra", "pt": "pt", "pt_br": "pob", "zh": "cmn_Hans", "zh-TW": "cmn_Hant"}
    for language, code in asked.items():
        assert bundle.pair("en", language).prefix == tokenizer(f">>{code}<<").input_ids[:-1]
    with pytest.raises(InputError, match="cannot translate to 'de'"):
        bundle.pair(None, "de")


def test_a_checkpoint_that_names_no_language_takes_any_and_keeps_the_guarantees(tmp_path):
    text = "The <b>old computer</b> is in {room}, far beyond " + "the last position " * 20
    with Translator(write_marian(tmp_path / "model", languages=(None, None))) as translator:
        result = translator.translate(Segment(text, "html", [("computer", "Rechner")]), to="de")
    assert [result.text.count(part) for part in ("<b>", "</b>", "{room}", "Rechner", "<pad>")] == [1, 1, 1, 1, 0]
    assert_aligned(text, result)


@pytest.fixture(params=[True, False], ids=["zip", "stream"])
def pickled(tmp_path, request):
    checkpoint = write_marian(tmp_path / "opus-mt-en-xh", languages=(None, None))
    weights = transformers.MarianMTModel.from_pretrained(checkpoint).state_dict()
    torch.save(weights, checkpoint / "pytorch_model.bin", _use_new_zipfile_serialization=request.param)
    (checkpoint / "model.safetensors").rename(tmp_path / "model.safetensors")
    return checkpoint


@pytest.mark.parametrize("most", [0, 1 << 30], ids=["mapped", "in memory"])
def test_pickled_weights_are_read_without_torch(pickled, monkeypatch, most):
    original = load_file(pickled.with_name("model.safetensors"))
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("phrasewright_export.families.tensors.MOST_IN_MEMORY", most)
    checkpoint = load_checkpoint(pickled)
    assert (
        original["model.decoder.layers.2.fc1.weight"].numpy()
        == checkpoint.decoder.layers[2].feed_forward.inner.matrix.T
    ).all()
    assert [(pair.source, pair.target) for pair in checkpoint.languages] == [("en", "xh")]


def test_a_damaged_pickle_gives_an_error(pickled, request):
    data, sampler = (pickled / "pytorch_model.bin").read_bytes(), random.Random(0)
    for _ in range(request.config.getoption("--fuzz") // 5):
        (pickled / "pytorch_model.bin").write_bytes(data[: sampler.randrange(len(data) - 100)])
        with pytest.raises(ModelError, match=r"damaged|cannot read"):
            load_checkpoint(pickled)


def test_a_pickle_that_ends_before_a_tensor_gives_an_error(tmp_path):
    path = tmp_path / "pytorch_model.bin"
    torch.save({"weight": torch.ones(3, 4)}, path, _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes()[: -3 * 4 * 4])
    with pytest.raises(ModelError, match="damaged"):
        list(read_pickle(path))


@pytest.mark.parametrize("is_zip", [True, False])
def test_code_in_a_pickle_is_not_run(pickled, tmp_path, is_zip):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"weight": Payload()}, pickled / "pytorch_model.bin", _use_new_zipfile_serialization=is_zip)
    with pytest.raises(ModelError, match="holds more than weights"):
        load_checkpoint(pickled)
    assert not (tmp_path / "ran").exists()


def test_an_unknown_activation_is_named(tmp_path):
    config = write_marian(tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"activation_function": "mish"}))
    with pytest.raises(ModelError, match="activation_function 'mish'"):
        load_checkpoint(config.parent)


def test_the_default_model_follows_the_languages():
    assert default_model(None, "de_AT") == default_model("EN", "ro") == DEFAULT_MODEL
    assert default_model("de-DE", "en") == "Helsinki-NLP/opus-mt-de-en"
    assert [default_model(None, to).partition("/")[2] for to in ("pt-BR", "pl", "ja")] == [
        "opus-mt-tc-big-en-pt",
        "opus-mt-en-zlw",
        "m2m100_418M",
    ]
    for source, target, message in [(None, "en", "source language is needed"), (None, "../x", "not a code")]:
        with pytest.raises(InputError, match=message):
            default_model(source, target)


def test_another_pair_is_fetched_by_name(pickled, tmp_path, monkeypatch, capfd):
    def hub(name, revision, allow_patterns):
        if name != "Helsinki-NLP/opus-mt-en-xh":
            error = OSError("404 Not Found")
            error.response = SimpleNamespace(status_code=404)
            raise error
        folder = tmp_path / "hub" / "opus-mt-en-xh"
        folder.mkdir(parents=True, exist_ok=True)
        for file in (file for pattern in allow_patterns for file in pickled.glob(pattern)):
            (folder / file.name).write_bytes(file.read_bytes())
        return folder

    monkeypatch.setattr("phrasewright_export.families.checkpoints.snapshot_download", hub)
    (tmp_path / "in.txt").write_text("Open {name} now\n")
    assert main(["translate", str(tmp_path / "in.txt"), "--to", "xh"]) == 0
    assert "{name}" in capfd.readouterr().out
    assert main(["translate", str(tmp_path / "in.txt"), "--to", "tlh"]) == 1
    message = capfd.readouterr().err.splitlines()[-1]
    assert all(part in message for part in ("unknown language", "opus-mt-en-tlh", "404 Not Found"))

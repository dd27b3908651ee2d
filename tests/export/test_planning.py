"""Structure tags, learned codes, and the search with them."""

import importlib.util
import json
import random
from dataclasses import replace
from itertools import product

import pytest
import transformers
from test_training import tiny

import toy
from checks import assert_aligned
from phrasewright import InputError, Segment, Translator
from phrasewright.alignment.aligner import Encoded, encode_source, encode_target, read_attention
from phrasewright.bundle import Bundle
from phrasewright.cli.main import main
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.text.direction import Directions
from phrasewright_export.families.checkpoints import load_checkpoint
from phrasewright_export.planning.learning import CodeSettings, learn_codes
from phrasewright_export.planning.network import Coder
from phrasewright_export.planning.structure import Tagger, read_structures
from phrasewright_export.training.start import add_code_tokens
from tiny import write_checkpoint, write_marian

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

ORDERS = {"middle": ("N", "V", "N", "."), "last": ("N", "V", ".")}
UNSEEN = [toy.pair(random.Random(-number)) for number in range(1, 41)]


def needs_tagger(name):
    return pytest.mark.skipif(not importlib.util.find_spec(name), reason=f"left out: needs spaCy's {name}")


def in_order(words, order):
    """The verb comes last, or between its two noun phrases. Nothing in the source says which."""
    second = max(index for index, word in enumerate(words) if word in toy.NOUNS)
    return words if order == "last" else [*words[:second], words[-1], *words[second:-1]]


def written(words):
    return "".join(toy.WORDS[word] for word in words) + "。"


@needs_tagger("en_core_web_sm")
def test_the_papers_example():
    texts = ["He found a fox behind the wall .", "There is something that his dog wants, isn't it?", ""]
    assert list(map(" ".join, Tagger("en-GB").structures(texts))) == ["PRP V N .", "V N V , V PRP .", ""]


@needs_tagger("de_core_news_sm")
def test_german_is_tagged_alike():
    (structure,) = Tagger("de").structures(["Wir haben Anna gesehen, die sich freut."])
    assert " ".join(structure) == "PRP V N V , PRP V ."


@pytest.mark.parametrize(
    "line",
    [
        "PRP VBD DT NN IN DT NN .",
        "pron\tverb det noun adp num propn .",
        "He/PRON found/VERB a/DET 1/2/NUM fox_NOUN ./PUNCT",
        "PPER VVFIN ART NN APPR NE $.",
        "PRP V N .\r\n\r\n",
    ],
)
def test_files_of_tags(tmp_path, line):
    (tmp_path / "tags").write_text(line)
    assert list(read_structures([tmp_path / "tags"], 1)) == [("PRP", "V", "N", ".")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("N\nNOUN PUNCT", "line 2: PUNCT"), ("N", "2 pairs, but .* 1 lines"), ("a fox\nthe wall", "no tag of a noun")],
)
def test_bad_files_of_tags(tmp_path, text, cause):
    (tmp_path / "tags").write_text(text)
    with pytest.raises(InputError, match=cause):
        list(read_structures([tmp_path / "tags"], 2))


def test_codes_that_cannot_differ_are_refused():
    samples = [("a", ORDERS["last"])] * 199 + [("a", ORDERS["middle"])]
    with pytest.raises(InputError, match="collapsed"):
        learn_codes(samples, samples[:5], CodeSettings())


@pytest.mark.parametrize("write", [write_checkpoint, write_marian, lambda folder: write_marian(folder, separate=True)])
def test_any_family_can_get_code_tokens(write, tmp_path):
    folder = write(tmp_path / "model")
    planner = add_code_tokens(folder, CodeSettings(3, 4), ("en", "de"))
    checkpoint = load_checkpoint(folder)
    assert checkpoint.planner == planner
    assert planner.end_id < len(checkpoint.decoder.embedding) == checkpoint.output.matrix.shape[1]
    assert transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).config.planner["end_id"] == planner.end_id


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, sampler, pairs, tags = tmp_path_factory.mktemp("planned"), random.Random(0), [], []
    for source, words in (toy.pair(sampler) for _ in range(2000)):
        words = in_order(words, sampler.choice(sorted(ORDERS)))
        pairs.append((" ".join(source) + ".", written(words)))
        tags.append(" ".join("NOUN" if w in toy.NOUNS else "VERB" if w in toy.VERBS else "ADJ" for w in words) + " .\n")
    (folder / "tags").write_text("".join(tags))
    options = ["--plan", "--tags", folder / "tags", "--steps", 500, "--batch-tokens", 350]
    assert main(tiny(toy.write_corpus(folder / "toy", pairs), folder / "run", *options)) == 0
    return folder / "run"


@pytest.fixture(scope="module")
def planner(trained):
    with Translator(trained) as translator:
        yield translator


def test_the_learned_codes_control_the_order(trained, planner):
    coder = Coder.load(trained / "planner" / "coder.safetensors")
    for order, plan in zip(ORDERS, coder.plans(ORDERS.values()), strict=True):
        name = "-".join(str(value + 1) for value in plan)
        assert name in (trained / "planner" / "plans.txt").read_text()
        results = planner.translate_many([Segment(" ".join(s) + ".", plan=name) for s, _ in UNSEEN], to="zh")
        right = [r.text == written(in_order(words, order)) for r, (_, words) in zip(results, UNSEEN, strict=True)]
        assert sum(right) >= 0.9 * len(UNSEEN), order


def test_two_plans_give_both_orders_and_none_gives_one(planner):
    both = one = 0
    for source, words in UNSEEN:
        text, expected = " ".join(source) + ".", {written(in_order(words, order)) for order in ORDERS}
        both += {each.text for each in planner.translate(text, to="zh", plans=2).alternatives} == expected
        plain = planner.translate(text, to="zh")
        assert_aligned(text, plain)
        assert plain.text == planner.translate(replace(Segment(text), plan=plain.plan), to="zh").text
        one += plain.text in expected and not plain.alternatives
    assert min(both, one) >= 0.9 * len(UNSEEN)


def test_the_aligner_feeds_a_plan_before_the_target(trained):
    bundle = Bundle.open(trained / "bundle")
    direction, codes = Directions(bundle).get("en", "zh"), bundle.manifest.own_codes
    source = encode_source(["The", "cat", "sees", "the", "dog."], direction)
    target = encode_target(["猫", "看", "狗"], direction)
    ((_, hidden),) = read_attention(EmbeddedEngine(bundle), [(source, target)])

    unaware = EmbeddedEngine(replace(bundle, manifest=bundle.manifest.model_copy(update={"planner": None})))
    start, *words = target.ids
    spelled = [(source, Encoded([start, *codes.opening(plan), *words], [])) for plan in product(range(4), repeat=2)]
    errors = sorted(abs(attention[3:] - hidden).max() for _, attention in read_attention(unaware, spelled))
    assert errors[0] < 1e-5 < errors[-1]


def test_older_readers_refuse_what_they_would_misread(trained):
    for name in ("run.json", "bundle/manifest.json"):
        assert json.loads((trained / name).read_text())["format_version"] >= 2

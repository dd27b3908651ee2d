"""From Chinese through English into Hebrew letters, with two small models that are trained here."""

import json

import httpx
import pytest

import toy
from checks import assert_aligned, linked
from phrasewright import Link, Translation
from phrasewright.cli.main import main
from phrasewright.running.models.pipeline import Pipeline
from servers import Service

HEBREW = dict(
    zip(
        toy.WORDS,
        ("".join("אבגדהוזחטיכלמנסעפצקרשת"[(n + step * step) % 22] for step in range(4)) for n in range(22)),
        strict=False,
    )
)
SIZES = (
    "--layers 2 --width 48 --feed-forward 96 --heads 2 --vocabulary 150 --steps 500 --batch-tokens 300 "
    "--learning-rate 0.005 --threads 1"
)
SOURCE = "<b>猫</b>狗红看。"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("pivot"), toy.pairs(1500)
    hebrew = [(text, " ".join(HEBREW[word] for word in text[:-1].split() if word in HEBREW) + ".") for text, _ in pairs]
    for corpus, source, to in (([pair[::-1] for pair in pairs], "zh", "en"), (hebrew, "en", "he")):
        prefix = toy.write_corpus(folder / f"to-{to}", corpus, (source, to))
        assert main(["train", str(prefix), "-o", str(folder / to), "--from", source, "--to", to, *SIZES.split()]) == 0
    return folder


def test_tags_terms_and_links_arrive(models, tmp_path, capfd):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": SOURCE, "markup": "html", "terms": [["狗", "Rex"]]}))
    capfd.readouterr()
    command = [
        "translate",
        tmp_path / "in.jsonl",
        "--from",
        "auto",
        "--to",
        "he",
        "--via",
        models / "en",
        "--model",
        models / "he",
    ]
    assert main([*map(str, command), "--max-model-megabytes", "1"]) == 0
    record = json.loads(capfd.readouterr().out)
    links = (
        Link(*(each[side] and tuple(each[side]) for side in ("source", "target")), each["kind"])
        for each in record["alignment"]
    )
    result = Translation(record["text"], 0, tuple(links), ())
    assert f"<b>{HEBREW['cat']}</b>" in result.text and HEBREW["sees"] in result.text
    assert linked(SOURCE, result).items() >= {"猫": HEBREW["cat"], "狗": "Rex"}.items()
    assert_aligned(SOURCE, result)


def test_a_server_detects_the_source_and_finds_the_way(models, tmp_path):
    with Service(
        tmp_path, "--model", models / "en", "--model", models / "he", "--processes", 1, "--http", "0"
    ) as service:
        client = httpx.Client(base_url=f"http://{service.addresses['http']}", trust_env=False, timeout=60)
        for text, language in (("猫狗红看。", "ZH"), ("The cat sees the red dog.", "EN")):
            (answer,) = client.post("/v2/translate", json={"text": [text], "target_lang": "HE"}).json()["translations"]
            assert answer["detected_source_language"] == language and HEBREW["cat"] in answer["text"]
        assert client.post("/detect", data={"q": "Wo ist <b>der</b> nächste Bahnhof?"}).json()[0]["language"] == "de"


def test_a_job_keeps_its_models_within_the_bound(models, tiny_bundle, tmp_path, monkeypatch):
    events, opening, closing = [], Pipeline.__init__, Pipeline.close
    monkeypatch.setattr(Pipeline, "__init__", lambda *given: (events.append(1), opening(*given))[1])
    monkeypatch.setattr(Pipeline, "close", lambda pipeline: (events.append(-1), closing(pipeline))[1])
    monkeypatch.setattr(
        "phrasewright.resolve.default_model",
        lambda _, to: str(models / "he" if to == "he" else tiny_bundle.folder),
    )
    monkeypatch.setattr("phrasewright.cli.arguments.positive", lambda text: 0)
    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / f"in/{name}.txt").write_text("The cat sees the dog.\n")
    assert (
        main(["batch", str(tmp_path / "in"), str(tmp_path / "out"), "--to", "de,he,fr", "--max-model-megabytes", "0"])
        == 0
    )
    assert HEBREW["cat"] in (tmp_path / "out/he/c.txt").read_text() and (tmp_path / "out/fr/c.txt").exists()
    assert events == [1, -1] * (len(events) // 2) and len(events) <= 8


def test_the_list_of_models_and_the_cache(tmp_path, monkeypatch, capsys, tiny_checkpoint):
    monkeypatch.setenv("PHRASEWRIGHT_CACHE", str(tmp_path))
    (tmp_path / "mine").mkdir()
    assert main(["export", "--model", str(tiny_checkpoint)]) == main(["models", "--to", "pt-BR"]) == 0
    _, first, *others = capsys.readouterr().out.splitlines()
    assert "opus-mt-tc-big-en-pt" in first and "default" in first and "not for commercial use" in others[-2]
    assert main(["models", "--clear"]) == 0 and "tiny-int8" in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["mine"]

"""Codes, the catalogue, and how each script is written."""

import io
import json
import re
import string
from pathlib import Path

import docx
import pytest
from test_scripts import scripted

from checks import assert_aligned
from fakes import FakeEngine, translator_on
from phrasewright import InputError, Segment, Translation
from phrasewright.catalog import default_choice, default_model
from phrasewright.cli.main import main
from phrasewright.files.formats.subtitle_lines import joined, wrapped
from phrasewright.language.codes import LanguagePair, choose_pair
from phrasewright.resolve import resolve_model
from phrasewright.running.models.router import FixedModels, find_route
from phrasewright.text.direction import Directions
from phrasewright_client.request import Request
from shouting import translated
from tiny import write_marian

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

THIRTY = (
    "hi uk ru ca ar nb cs sk hu bg es pt-BR pt-PT it nl pl sv da fi tr el he th vi id ja ko zh-Hans zh-Hant fa"
).split()


def offering(*targets):
    return [LanguagePair(source="en", target=target, prefix=[]) for target in targets]


@pytest.mark.parametrize(
    ("asked", "offered", "chosen"),
    [
        ("iw", "ar he", "he"),
        ("in-ID", "id ms", "id"),
        ("fil", "tl en", "tl"),
        ("no", "nn nb da", "nb"),
        ("nb", "no da", "no"),
        ("pt-PT", "pt-BR pt", "pt"),
        ("pt-AO", "pt-BR pt", "pt"),
        ("pt_BR", "pt pt-BR", "pt-BR"),
        ("sr@latin", "sr-Cyrl sr-Latn", "sr-Latn"),
        ("sr", "sr-Latn sr-Cyrl", "sr-Cyrl"),
        ("zh-TW", "zh-Hans zh-Hant", "zh-Hant"),
    ],
)
def test_a_code_means_what_its_user_means(asked, offered, chosen):
    assert choose_pair(offering(*offered.split()), "m", "en", asked).target == chosen


@pytest.mark.parametrize(("asked", "offered"), [("uz-Cyrl", "uz"), ("ru-Latn", "ru"), ("pa-Arab", "und")])
def test_a_script_that_cannot_be_converted_is_refused(asked, offered):
    with pytest.raises(InputError, match=f"cannot translate from 'en' to '{asked}'"):
        choose_pair(offering(offered), "m", "en", asked)


def test_the_catalogue(capsys):
    assert all(default_model("en", to) for to in THIRTY)
    assert [default_choice(None, to).tag for to in ("hi-IN", "pt-PT", "pt_BR", "no", "sr@latin")] == [
        *("hin", "por", "pob", "nob", "srp_Latn")
    ]
    assert default_model(None, "fil").endswith("en-tl") and default_model("iw", "en").endswith("he-en")
    with pytest.raises(InputError, match=r"no default model for Khmer.*--model.*--draft-url"):
        default_model(None, "km")
    assert main(["models", "--to", "uk"]) == main(["models", "--to", "km"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"\S+tc-big-en-zle +470 MB  CC-BY-4.0 \(default, tag ukr, chrF 60.1\)", lines[0])
    assert sum("no default model" in line for line in lines) == 1


LETTERS = string.ascii_lowercase + "打开软件文请再见ファイルを開くはいえ¿éıљубавГกําหนด“”"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages") / "model"
    return resolve_model(write_marian(folder, languages=(None, None), letters=(LETTERS, LETTERS)))


@pytest.mark.parametrize(
    ("to", "text", "said", "expected"),
    [
        ("zh", "Please open, goodbye!", "请|打开|,| 再见|!", "请打开，再见！"),
        ("zh", "Please, {x} open", "请|,|ABC|打开", "请，{x}打开"),
        ("zh", "Open (file)", "打开| (|文件|)", "打开（文件）"),
        ("zh", "Open {x} file", "打开| ABC|文件", "打开{x}文件"),
        ("zh", "Open {x} file", "打开| ABC| 文件", "打开 {x} 文件"),
        ("zh", 'Open "file"', '打开|"|文件|"', "打开“文件”"),
        ("zh-TW", 'Open "software"', '打开|"|软件|"', "開啟「軟體」"),
        ("zh-HK", "Software", "软件", "軟件"),
        ("ja", "Yes, open… file?", "はい|,|開く|...|ファイル|?", "はい、開く…ファイル？"),
        ("ja", "&File", "ファイル", "ファイル(&F)"),
        ("ja", "O&pen...", "開く|...", "開く(&P)..."),
        ("ja", 'Open "%s"', "ABC|を|開く", "「%s」を開く"),
        ("th", "Set {x}", "กําหนด|ABC", "กำหนด {x}"),
        ("es", "Open it?", "abrirlo|?", "¿Abrirlo?"),
        ("es", "{x} left?", "ABC| sale|?", "¿{x} sale?"),
        ("es", "Why", "¿|por| qué|?", "Por qué"),
        ("tr", "Cancel", "iptal", "İptal"),
        ("tr", "CANCEL", "iptal| kısmi", "İPTAL KISMİ"),
        ("ru", "Open “it”", 'ува| "|бав|"', "Ува «бав»"),
        ("sr@latin", "Love", "љубав", "Ljubav"),
        ("sr", "Love Google", "ljubav| Google", "Љубав Google"),
    ],
)
def test_each_script_is_written_as_its_readers_write_it(bundle, to, text, said, expected):
    words = f" {said}".split("|")
    script = [(word, "ABC" if "ABC" in word else "") for word in words]
    engine = FakeEngine(scripted(Directions(bundle).get("en", to), script))
    with translator_on(bundle, engine) as translator:
        result = translator.translate(Segment(text, syntax="interface"), source="en", to=to)
    assert result.text == expected
    assert_aligned(text, result)


def test_traditional_chinese_is_converted_from_the_default_models_simplified(tmp_path):
    folder = write_marian(tmp_path / "model", codes=("cmn_Hans", "cmn_Hant"))
    bundle = resolve_model(folder)
    assert find_route(FixedModels({"m": bundle}), Request("zh-TW"))[0].request.to == "zh-TW"
    bundle.manifest.__dict__["checkpoint"] = default_model(None, "zh-TW")
    request = find_route(FixedModels({"m": bundle}), Request("zh-TW"))[0].request
    assert (request.to, request.variant) == ("zh-Hans", "zh-TW")


@pytest.mark.parametrize(
    ("language", "text", "lines"),
    [
        (
            "ja",
            "ファイルを開いてから、<i>設定を</i>保存します。",
            ["ファイルを開いてから、", "<i>設定を</i>保存します。"],
        ),
        ("ja", "新しいファイルを作って設定を保存する", ["新しいファイルを", "作って設定を保存する"]),
        ("ja", "設定を保存します。", ["設定を保存します。"]),
        ("zh", "一二三四五六七八九「十」一二三四五六七", ["一二三四五六七八九", "「十」一二三四五六七"]),
        ("th", "ก" * 30 + " " + "ข" * 10, ["ก" * 30, "ข" * 10]),
        (
            "fr",
            "Est-ce que tu viens ? Je ne le sais pas du tout",
            ["Est-ce que tu viens ?", "Je ne le sais pas du tout"],
        ),
    ],
)
def test_subtitles_wrap_by_their_script(language, text, lines):
    assert wrapped(text, 1, True, language) == lines
    assert joined(lines) == text


def test_a_word_document_in_arabic_runs_right_to_left():
    document = docx.Document()
    document.add_heading("Title")
    document.add_paragraph().add_run("Open Big App now").bold = True
    document.add_table(1, 1).cell(0, 0).text = "Cell"
    document.save(saved := io.BytesIO())

    def arabic(segment):
        return Translation(re.sub("Title|Open|now|Cell", "افتح", segment.text), 0, (), ())

    data = translated(saved.getvalue(), "docx", "ar", arabic)
    written = docx.Document(io.BytesIO(data))
    body = written.element.body
    assert len(body.xpath(".//w:p")) == len(body.xpath(".//w:p/w:pPr/w:bidi")) == 3
    assert body.xpath(".//w:tblPr/w:bidiVisual") and body.xpath("w:sectPr/w:bidi")
    runs = [(run.text, bool(run.font.rtl), run.font.cs_bold) for run in written.paragraphs[1].runs]
    assert runs == [("افتح ", True, True), ("Big App", False, True), (" افتح", True, True)]
    assert written.styles.element.xpath("//w:lang[@w:bidi='ar-EG']")


def test_one_languages_failure_is_its_own(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/en.json").write_text('{"a": "Open the file"}')
    rule = '[[files]]\nsource = "in/en.json"\ntarget = "{lang}.json"'
    Path("phrasewright.toml").write_text(f'source = "en"\ntargets = ["km", "de"]\n{rule}')
    assert main(["sync"]) == main(["batch", "in", "out", "--to", "km,de"]) == 1
    assert "Datei" in json.loads(Path("de.json").read_text())["a"] and "Datei" in Path("out/de/en.json").read_text()
    said = capsys.readouterr()
    assert "km: there is no default model" in said.err and "km: there is no default model" in said.out


def test_any_cue_may_grow_a_second_line():
    cue = "{}\n00:00:01,000 --> 00:00:02,000\n" + "word " * 11 + "end\n"
    assert translated(f"{cue.format(1)}\n{cue.format(2)}", "srt").count("WORD\nWORD") == 2

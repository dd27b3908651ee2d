"""The real judge, on texts that it was not tuned on."""

import json
from pathlib import Path

import pytest

from phrasewright import InputError, Segment, Translator
from phrasewright.cli.main import main
from syncing import configure, sync, write

pytestmark = pytest.mark.usefixtures("with_judge")

SOURCE = "The podcast could not be downloaded because the disk is full."
RIGHT = {
    "es": "No se pudo descargar el pódcast porque el disco está lleno.",
    "ru": "Не удалось загрузить подкаст, так как диск заполнен.",
    "ja": "ディスクがいっぱいのため、ポッドキャストをダウンロードできませんでした。",
    "ar": "تعذر تنزيل البودكاست لأن القرص ممتلئ.",
}
WRONG = {
    "es": "Elige un color para el fondo de la pantalla principal.",
    "ru": "Выберите цвет фона для главного экрана приложения.",
    "ja": "ホーム画面の背景に使用する色を選択してください。",
    "ar": "اختر لونًا لخلفية الشاشة الرئيسية للتطبيق.",
}


@pytest.fixture
def alone():
    with Translator(draft_only=True) as translator:
        yield lambda text, draft, to, **fields: translator.translate(Segment(text, draft=draft, **fields), to=to)


def test_it_keeps_the_right_text_and_drops_another_strings(alone):
    for language, text in RIGHT.items():
        result = alone(SOURCE, text, language)
        assert (result.text, result.draft) == (text, "kept") and 0 < result.confidence < 1
        with pytest.raises(InputError, match="does not seem to translate"):
            alone(SOURCE, WRONG[language], language)
    result = alone(SOURCE, RIGHT["ja"], "ja")
    links = [each for each in result.alignment if each.source and each.target]
    assert ("disk", "ディスク") in [(SOURCE[slice(*each.source)], result.text[slice(*each.target)]) for each in links]


@pytest.mark.parametrize(
    ("to", "draft", "expected"),
    [
        ("es", "Abre ahora el archivo con tu contraseña.", "Abre ahora el <b>archivo</b> con tu <i>contraseña</i>."),
        ("ja", "パスワードでファイルを今すぐ開きます。", "<i>パスワード</i>で<b>ファイル</b>を今すぐ開きます。"),
    ],
)
def test_tags_are_put_back_with_no_translation_model(alone, to, draft, expected):
    result = alone("Open the <b>file</b> with your <i>password</i> now.", draft, to, markup="html")
    assert (result.text, result.draft) == (expected, "repaired")


def test_a_language_that_it_does_not_know_is_named_once(alone, caplog):
    results = [alone("Close the window", draft, "haw") for draft in ("E pani i ka puka", "Pani i ka pukaaniani")]
    assert [each.confidence for each in results] == [None, None]
    assert caplog.text.count("does not know Hawaiian") == 1


def test_it_judges_beside_our_own_model(default_bundle):
    with Translator(default_bundle.folder) as translator:
        kept = translator.translate(Segment("Ending credits", draft="Abspann"), to="de")
        dropped = translator.translate(
            Segment(SOURCE, draft="Bitte wählen Sie eine Farbe für den Hintergrund."), to="de"
        )
    assert kept.text == "Abspann" and kept.confidence is not None
    assert dropped.draft == "dropped" and "Podcast" in dropped.text


def test_check_reads_the_meaning_only_when_asked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    configure(targets='["es"]')
    write("en.json", full=SOURCE, colour="Choose a colour for the background of the main screen.")
    write("es.json", full=WRONG["es"], colour=WRONG["es"])
    assert sync("--check") == 0 and "meaning" not in capsys.readouterr().out
    assert sync("--check", "--meaning", "--json") == 0
    [finding] = map(json.loads, capsys.readouterr().out.splitlines())
    assert finding["key"] == "full" and "it fits 'Choose a colour" in finding["message"]


def test_align_needs_no_translation_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.en").write_text("open the red file\n")
    Path("a.es").write_text("abre el archivo rojo\n")
    assert main(["align", "a.en", "a.es", "--to", "es"]) == 0
    assert {"2-3", "3-2"} <= set(capsys.readouterr().out.split())


def test_the_default_model_drops_no_draft_merely_for_finding_it_unlikely(default_bundle):
    with Translator(default_bundle.folder) as translator:
        drafts = (Segment("Ending credits", draft=each) for each in ("Abspann", "Drucker suchen"))
        right, wrong = translator.translate_many(drafts, to="de")
    assert (right.text, right.draft, wrong.draft) == ("Abspann", "kept", "dropped")

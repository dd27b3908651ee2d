"""pending and apply, and the one rule that they share with a review."""

import html
import json
import random
import re
from pathlib import Path

import pytest
from translate.storage import xliff2

from phrasewright.cli.main import main
from syncing import aside, authors, configure, lay_out, read, snapshot, sync, write

pytestmark = pytest.mark.usefixtures("sent")


def pending(*arguments):
    assert main(["pending", "-o", "work.jsonl", *arguments]) == 0
    return [json.loads(line) for line in Path("work.jsonl").read_text().splitlines()]


def apply(tasks, texts, *arguments):
    lines = (json.dumps(task | {"translation": texts.get(task["key"], "")}) for task in tasks)
    Path("work.jsonl").write_text("\ufeff" + "\r\n\r\n".join(lines))
    return main(["apply", "work.jsonl", *arguments])


def decisions_on_a_page(*arguments):
    sync("--report", "page.html", *arguments)
    found = re.findall(r'data-decision="([^"]*)"', Path("page.html").read_text())
    return [json.loads(html.unescape(each)) for each in found]


def review(decisions, *arguments):
    Path("review.json").write_text(json.dumps({"phrasewright_review": 2, "decisions": decisions}))
    return sync("--review", "review.json", *arguments)


def test_a_task_has_what_a_translator_needs(sent):
    configure(targets="[]", top='glossary = "terms.csv"\nmax_length = { open = 30 }')
    Path("terms.csv").write_text("en,ru\nfolder,папка\n")
    write("en.json", close="Close the folder", old="Save it")
    write("ru.json", close="Закрыть папку", old="Сохранить")
    sync()
    write(
        "en.json",
        close="Close the folder",
        old="Save all of it",
        open="Open the folder",
        n_one="{{count}} file",
        n_other="{{count}} files",
    )
    before = snapshot()
    tasks = {task["key"]: task for task in pending("--to", "ru")}
    assert not sent and snapshot().items() >= before.items()
    assert (tasks["old"]["old_source"], tasks["old"]["old_translation"]) == ("Save it", "Сохранить")
    assert tasks["open"]["terms"] == {"folder": "папка"} and tasks["open"]["max_length"] == 30
    assert tasks["open"]["similar"] == [["Close the folder", "Закрыть папку"]] and tasks["open"]["translation"] == ""
    assert tasks["n[many]"]["sample_number"] == "5" and len(tasks) == 6
    assert len(pending("--to", "ru", "--limit", "2")) == 2 and len(pending("--to", "ru", "--limit", "3")) == 6


def test_sound_texts_are_written_and_the_others_named(sent, capsys):
    configure(targets='["es"]')
    write("en.json", a="Open the file", b="Hello {name}", c="Later", n_one="{{count}} file", n_other="{{count}} files")
    texts = {"a": "Abre el archivo", "b": "Hola {nombre}", "n[one]": "{{count}} archivo"}
    assert apply(pending(), texts) == 1
    said = capsys.readouterr().err
    assert "'b'" in said and "lacks {name}" in said and "decided whole" in said
    assert read("es.json") == {"a": "Abre el archivo"} and authors() == {"a": "machine"}
    texts |= {"b": "Hola {name}", "n[other]": "{{count}} archivos", "n[many]": "{{count}} de archivos", "c": "Luego"}
    assert apply(pending(), texts, "--by-people") == 0 and authors()["b"] == "person"
    assert pending() == [] and sync("--check") == 0 and not sent


def test_a_broken_line_is_named_and_the_rest_is_written(capsys):
    configure(targets='["es"]')
    write("en.json", a="Open the file")
    [task] = pending()
    Path("work.jsonl").write_text('{"file": \n' + json.dumps(task | {"translation": "Abre el archivo"}))
    assert main(["apply", "work.jsonl"]) == 1 and "work.jsonl, line 1" in capsys.readouterr().err
    assert read("es.json") == {"a": "Abre el archivo"}


def test_an_answer_follows_a_rename_and_replaces_only_what_it_saw(capsys):
    configure(targets='["es"]')
    write("en.json", a="Open the file", b="Close the file", c="Save the file")
    tasks = pending()
    write("en.json", new="Open the file", b="Close the file", c="Save no file")
    write("es.json", b="mine")
    assert apply(tasks, {"a": "Abre el archivo", "b": "Cierra el archivo", "c": "Guarda el archivo"}) == 1
    assert read("es.json") == {"new": "Abre el archivo", "b": "mine"} and capsys.readouterr().err.count("not used") == 2


def test_xliff_goes_through_another_library():
    configure(targets='["es"]')
    write("en.json", a="Open <b>the file</b> & go", b="Line one\nLine two")
    assert main(["pending", "-o", "work.xlf"]) == 0
    store = xliff2.Xliff2File.parsefile("work.xlf")
    texts = ["Abre <b>el archivo</b> y sigue", "Línea uno\nLínea dos"]
    for unit, text in zip(store.units, texts, strict=True):
        unit.target = text
    store.savefile("back.xlf")
    assert main(["apply", "back.xlf"]) == 0 and list(read("es.json").values()) == texts


def test_a_page_is_handed_out_by_paragraph(sent):
    configure("en.md", "{lang}.md", targets='["es"]')
    Path("en.md").write_text("# Open the file\n\nThen close the window.\n")
    tasks = pending()
    assert apply(tasks, {tasks[0]["key"]: "Abre el archivo"}) == 0
    left = pending()
    assert apply(left, {left[0]["key"]: "Luego cierra la ventana."}) == 0
    assert Path("es.md").read_text() == "# Abre el archivo\n\nLuego cierra la ventana.\n" and sync("--check") == 0


def test_the_second_of_two_equal_paragraphs():
    configure("en.md", "{lang}.md")
    Path("en.md").write_text("same words\n\nbetween\n\nsame words\n")
    [second] = [each for each in decisions_on_a_page() if each["place"].endswith(".2")]
    assert review([second | {"target": "mine"}]) == 0
    assert Path("de.md").read_text() == "SAME WORDS\n\nBETWEEN\n\nmine\n"


def test_what_a_reviewer_types_into_android():
    configure("values/strings.xml", "values-{android}/strings.xml")
    lay_out({"values/strings.xml": '<resources><string name="a">one</string><string name="b">two</string></resources>'})
    typed = {"a": "Q&A;&nbsp;x", "b": "<Kein Titel>"}
    named = ("file", "key", "language", "source", "offered")
    assert (
        review(
            [{name: each[name] for name in named} | {"target": typed[each["key"]]} for each in decisions_on_a_page()]
        )
        == 0
    )
    written = Path("values-de/strings.xml").read_text()
    assert ">Q&amp;A;\xa0x<" in written and ">&lt;Kein Titel&gt;<" in written


@pytest.mark.parametrize("seed", range(20))
def test_a_decision_lands_on_the_string_that_was_shown_or_is_named(seed, capsys):
    """A string keeps its identity through a rename, and several have one source."""
    sampler = random.Random(seed)
    words = (f"{first}{second}{third}" for first in "bcdfg" for second in "aeiou" for third in "klmnp")
    strings = {
        next(words): {"key": next(words), "source": sampler.choice(["say red", "say blue", f"say {next(words)}"])}
        for _ in range(6)
    }
    rounds = []

    def save():
        write("en.json", **{each["key"]: each["source"] for each in strings.values()})

    def show():
        identities = {each["key"]: name for name, each in strings.items()}
        rounds.append([(identities[each["key"]], each) for each in decisions_on_a_page()])

    def decide():
        identity, decision = sampler.choice(sampler.choice(rounds))
        text = f"mine {next(words)}"
        by_people = [each for each in read().values() if each.startswith("mine")]
        capsys.readouterr()
        review([decision | {"target": text}])
        landed = [key for key, each in read().items() if each == text]
        if landed:
            assert landed == [strings[identity]["key"]] and strings[identity]["source"] == decision["source"]
        else:
            assert f"{text!r} is not used" in capsys.readouterr().err
        assert set(by_people) <= {*read().values(), *aside()}

    def rename():
        sampler.choice(list(strings.values()))["key"] = next(words)

    def change():
        sampler.choice(list(strings.values()))["source"] = f"say {next(words)}"

    def remove():
        strings.pop(sampler.choice(list(strings)[:-1] or [None]), None)

    def edit():
        write("de.json", **read() | {sampler.choice(list(read())): f"mine {next(words)}"})

    configure()
    save()
    show()
    for event in sampler.choices([show, decide, decide, decide, rename, rename, change, remove, edit, sync], k=20):
        event()
        save()

"""What merges, reverts and formatters leave behind, one case at a time."""

import json
from pathlib import Path

import pytest

from phrasewright.jobs.sync.reading import file_pair
from phrasewright.jobs.sync.record.history import LEAST_GONE_KEYS, MOST_STATES
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.jobs.sync.writing import changes
from samples import BUILDERS
from syncing import aside, authors, configure, read, snapshot, sync, write

pytestmark = pytest.mark.usefixtures("sent")

WITH_KEYS = [".json", ".yml", ".xml", ".strings", ".stringsdict", ".properties", ".resx", ".ftl", ".po", ".xlf"]
WITH_KEYS += [".xliff", ".ts"]


def change(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def test_our_translation_of_an_older_source_is_stale_when_it_comes_back(capsys):
    configure()
    for source in ("delete it", "archive it"):
        write("en.json", a=source)
        sync()
    write("de.json", a="DELETE IT")
    assert sync("--check") == 1 and "our translation of an earlier source" in capsys.readouterr().out
    assert sync() == 0 and read() == {"a": "ARCHIVE IT"} and authors() == {"a": "machine"}


@pytest.mark.parametrize("english", ["Close the door", "Settings"])
def test_the_english_over_a_persons_text_is_reported_and_can_be_approved(english, capsys):
    configure()
    write("en.json", a=english)
    write("de.json", a="mine")
    sync()
    write("de.json", a=english)
    assert sync("--check") == 1 and "1 text by a person is gone from this file ('a')" in capsys.readouterr().out
    assert sync("--approve", "a") == sync("--check") == 0 and read() == {"a": english}
    assert "vanished" not in capsys.readouterr().out


def test_to_undo_a_broken_edit_loses_no_text():
    configure()
    write("en.json", a="hello {name}")
    sync()
    ours = read()
    write("de.json", a="HELLO {nmae}")
    assert sync() == 0 and sync("--check") == 1
    write("de.json", **ours)
    assert sync("--check") == 0


def test_vanished_texts_are_counted_before_their_places_are_filled_and_known_when_they_return(capsys):
    configure()
    write("en.json", a="one", b="two", c="three")
    write("de.json", a="mine", b="mine too")
    sync()
    before = Path("de.json").read_text()
    Path("de.json").unlink()
    capsys.readouterr()
    assert sync() == 0 and capsys.readouterr().out.startswith("de.json: vanished: 2 texts by people are gone")
    Path("de.json").write_text(before)
    assert sync() == 0 and authors() == {"a": "person", "b": "person", "c": "machine"}


@pytest.mark.parametrize("author", ["person", "machine"])
@pytest.mark.parametrize(
    ("after", "edit", "stays"),
    [
        ("It has not come in 5 days", "Es ist in 5 Tagen gekommen", False),
        ("It has not come in 5 days", "Es ist in 5 Tagen nicht gekommen", True),
        ("It has come in 7 days", "Es ist in 5 Tagen gekommen", False),
        ("It has come in 7 days", "Es ist in 7 Tagen gekommen", True),
        ("It has come in {n} days", "Es ist in 5 Tagen gekommen", False),
    ],
)
def test_an_edit_must_fit_a_source_that_changed_with_it(author, after, edit, stays):
    configure()
    write("en.json", a="It has come in 5 days")
    if author == "person":
        write("de.json", a="Es kam in 5 Tagen")
    sync()
    write("en.json", a=after)
    write("de.json", a=edit)
    assert sync() == 0 and (read()["a"] == edit) == stays and aside() == [edit] * (not stays)


def test_an_edit_whose_negation_cannot_be_read_is_outdated():
    configure(targets='["sw"]')
    write("en.json", a="It has come")
    write("sw.json", a="Imefika")
    sync()
    write("en.json", a="It has not come")
    write("sw.json", a="Imewasili")
    assert sync() == sync("--check") == 1 and read("sw.json") == {"a": "Imewasili"}


@pytest.mark.parametrize("earlier", ["mine", None])
@pytest.mark.parametrize("has_both_keys", [False, True])
def test_an_edit_under_a_key_that_another_branch_renamed_follows(earlier, has_both_keys):
    configure()
    write("en.json", first="one", other="two")
    if earlier:
        write("de.json", first=earlier)
    sync()
    write("en.json", second="one", other="two")
    sync()
    write("de.json", **(read() if has_both_keys else {"other": "TWO"}), first="mine anew")
    assert sync() == sync("--check") == 0 and read() == {"second": "mine anew", "other": "TWO"}


def test_a_removed_keys_own_wording_does_not_replace_that_of_a_key_with_the_same_source():
    configure()
    write("en.json", verb="open", state="open", other="two")
    write("de.json", verb="mine", state="mine")
    sync()
    write("de.json", **read() | {"state": "mine as a state"})
    sync()
    write("en.json", verb="open", other="two")
    assert sync() == 0 and read()["verb"] == "mine"


def test_the_history_is_bounded():
    configure()
    for number in range(MOST_STATES + 3):
        write("en.json", stays="x" * (number + 1), **{f"gone{number}-{n}": f"text {number} {n}" for n in range(30)})
        sync("--prune")
    earlier = Lock(Path()).files["de.json", "de"].earlier
    assert len(earlier.pop("stays")) == MOST_STATES and len(earlier) == LEAST_GONE_KEYS


def twice(suffix, first, second):
    """A translated file in which the key `akey` stands twice, as a merge leaves it."""
    configure(f"en{suffix}", f"{{lang}}{suffix}")
    Path(f"en{suffix}").write_text(BUILDERS[suffix]({"akey": "say one", "amid": "say two", "aend": "say three"}))
    sync()
    target = Path(f"de{suffix}")
    text = target.read_text().replace("SAY ONE", first).replace("SAY THREE", second)
    target.write_text(text.replace("aend", "akey").replace("say three", "say one"))
    Path(f"en{suffix}").write_text(BUILDERS[suffix]({"akey": "say one", "amid": "say two"}))
    return target


@pytest.mark.parametrize("suffix", WITH_KEYS)
@pytest.mark.parametrize(("first", "second"), [("mine", "SAY ONE"), ("SAY ONE", "mine"), ("mine before", "mine")])
def test_of_a_key_that_stands_twice_the_persons_text_stays(suffix, first, second, capsys):
    target = twice(suffix, first, second)
    assert sync("--check") == 1 and "duplicate" in capsys.readouterr().out
    assert sync() == sync("--check") == 0
    text = target.read_text()
    assert text.count("mine") == 1 and "SAY ONE" not in text and "SAY TWO" in text
    assert aside() == ["mine before"] * (first == "mine before")


def test_two_sections_of_one_name_become_one():
    configure()
    write("en.json", menu={"a": "one", "b": "two"})
    Path("de.json").write_text('{"menu": {"a": "mine"}, "menu": {"b": "mine too"}}')
    assert sync("--check") == 1
    assert sync() == 0 and read() == {"menu": {"a": "mine", "b": "mine too"}} and aside() == []


def test_a_plural_form_that_stands_twice_is_not_lost():
    configure()
    write("en.json", cat_one="a cat", cat_other="cats")
    Path("de.json").write_text('{"cat_one": "mine first", "cat_one": "mine", "cat_other": "mine too"}')
    assert sync("--check") == 1
    assert sync() == 0 and read()["cat_one"] == "mine" and aside() == ['"cat_one": "mine first"']


def test_a_key_twice_in_the_source_is_one_error(capsys):
    configure(targets='["de", "fr"]')
    Path("en.json").write_text('{"a": "one",\n"a": "two"}')
    sync()
    capsys.readouterr()
    assert sync("--check", "--json") == 1
    [finding] = map(json.loads, capsys.readouterr().out.splitlines())
    assert (finding["file"], finding["kind"], finding["line"]) == ("en.json", "duplicate", 2)


def test_the_guard_sees_a_text_that_the_plan_has_overlooked(monkeypatch, capsys):
    twice(".json", "mine before", "mine")
    choose = file_pair.with_each_key_once
    monkeypatch.setattr(file_pair, "with_each_key_once", lambda *arguments: (choose(*arguments)[0], []))
    before = snapshot()
    assert sync() == 1 and snapshot() == before and "'mine before', would be lost" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("suffix", "source", "old", "new"),
    [
        (".md", "one\n\n```\nmake\n```\n", "make\n", "make\nmake install\n"),
        (".md", "one\n\n```\na\nb\na\n```\n", "b\n", "b\na\nb\n"),
        (".md", "# one\n```\nmake\n```\n", "\n```\nmake", "\n\n```\nmake"),
        (".html", "<body>\n<p>one</p>\n</body>\n", "</body>", '<script src="a.js"></script>\n</body>'),
        (".html", "<body>\n<p>one</p>\n</body>\n", "body>\n<p", "body>\n<main>\n<p"),
    ],
)
def test_what_is_added_to_a_page_and_to_its_translation_stands_once(suffix, source, old, new):
    configure(f"en{suffix}", f"{{lang}}{suffix}")
    Path(f"en{suffix}").write_text(source)
    sync()
    change(f"en{suffix}", old, new)
    change(f"de{suffix}", old, new)
    before = Path(f"de{suffix}").read_text()
    assert sync("--check") == sync() == 0 and Path(f"de{suffix}").read_text() == before


def test_a_formatter_over_both_pages_changes_no_author_and_no_byte(sent):
    configure("en.md", "{lang}.md")
    Path("en.md").write_text("# top\n* one *word*\n* two\nlines\n\n\n\nthe __end__\n")
    sync()
    change("de.md", "THE", "mine")
    sync()
    Path("en.md").write_text("# top\n\n- one _word_\n- two\n  lines\n\nthe **end**\n")
    Path("de.md").write_text(formatted := "# TOP\n\n- ONE _WORD_\n- TWO LINES\n\nmine **END**\n")
    sent.clear()
    assert sync("--check") == sync() == 0 and Path("de.md").read_text() == formatted and not sent
    assert sorted(authors().values()) == ["machine"] * 3 + ["person"]


def test_a_lock_that_changes_during_the_run_is_left(monkeypatch, capsys):
    configure()
    write("en.json", a="one")
    sync()
    write("en.json", a="one", b="two")
    pulled = Path("phrasewright.lock").read_text() + "fr.json\tfr\ta\t1\t2\tperson\t-\t-\n"
    edit = changes.edit
    monkeypatch.setattr(
        changes, "edit", lambda *each, **named: Path("phrasewright.lock").write_text(pulled) and edit(*each, **named)
    )
    assert sync() == 1 and "phrasewright.lock was changed during the run" in capsys.readouterr().err
    assert Path("phrasewright.lock").read_text() == pulled and read() == {"a": "ONE"}


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".xlf", 'id="akey"', 'id="akey" translate="no"'),
        (".xliff", 'id="akey"', 'id="akey" translate="no"'),
        (".xml", 'name="akey"', 'name="akey" translatable="false"'),
        (".resx", "mine</value>", "mine</value><comment>{Locked}</comment>"),
    ],
)
def test_a_text_that_is_marked_as_not_to_be_translated_stays(suffix, old, new):
    configure(f"en{suffix}", f"{{lang}}{suffix}")
    Path(f"en{suffix}").write_text(BUILDERS[suffix]({"akey": "one"}))
    sync()
    change(f"de{suffix}", "ONE", "mine")
    change(f"de{suffix}", old, new)
    Path(f"en{suffix}").write_text(BUILDERS[suffix]({"akey": "one", "anew": "two"}))
    assert sync() == sync("--check") == 0
    assert "mine" in Path(f"de{suffix}").read_text() and "TWO" in Path(f"de{suffix}").read_text()

"""The table of rules in docs/reference/rules.md, a row at a time."""

import json
import re
from pathlib import Path

import pytest

from phrasewright.cli.main import main
from phrasewright.jobs.sync.writing import entry_editing
from syncing import aside, authors, configure, read, snapshot, sync, write

pytestmark = pytest.mark.usefixtures("sent")


def begin(source, translation, **settings):
    """One string of a person's, and one of ours with the same source."""
    configure(**settings)
    write("en.json", theirs=source, other="stays")
    write("de.json", theirs=translation)
    assert sync() == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Check out", "Check Out"),
        ("Saved", "Saved."),
        ("Loading...", "Loading…"),
        ("Name", " Name: "),
        ("one two", "one\n  two"),
        ("a<br>b", "a<br />b"),
        ("<b>Now</b>", "<b>Now!</b>"),
    ],
)
def test_a_cosmetic_change_leaves_a_persons_text_current(before, after):
    mine = re.sub(r"(?<![</])\b[A-Za-z]{3,}", "mine", before) + " mine"
    begin(before, mine)
    write("en.json", theirs=after, other="Stays!")
    assert sync() == sync("--check") == 0
    assert read() == {"theirs": mine, "other": "STAYS!"}


@pytest.mark.parametrize(
    ("before", "after"), [("Delete", "Delete?"), ("It is here", "It is late"), ("Unable to save", "Could not save")]
)
@pytest.mark.parametrize("way_out", ["edit", "--approve", "--retranslate"])
def test_outdated_text_stays_and_fails_each_run_until_someone_has_looked(before, after, way_out, capsys):
    begin(before, "mine")
    write("en.json", theirs=after, other="stays", new="new")
    for arguments in ([], ["--min-confidence", "0.99"], ["--retranslate", "*"], ["--check"]):
        assert sync(*arguments) == 1
        assert f"de.json: outdated 'theirs': it translates {before!r}" in capsys.readouterr().out
        assert read() == {"theirs": "mine", "other": "STAYS", "new": "NEW"}
    if way_out == "edit":
        write("de.json", **read() | {"theirs": "mine too"})
        assert sync("--check") == 0
    assert sync(*([] if way_out == "edit" else [way_out, "theirs"])) == sync("--check") == 0
    assert read()["theirs"] == {"edit": "mine too", "--approve": "mine", "--retranslate": after.upper()}[way_out]
    assert aside() == ["mine"] * (way_out == "--retranslate")


def test_the_review_page_shows_outdated_text_with_its_old_source_and_our_suggestion():
    begin("It is here", "mine")
    write("en.json", theirs="It is late", other="stays")
    assert sync("--report", "page.html") == 1
    page = Path("page.html").read_text()
    assert "<del>here</del>" in page and "<ins>late</ins>" in page and "our suggestion: IT IS LATE" in page


def test_a_team_may_have_outdated_text_replaced_but_not_by_nothing():
    begin("It is here", "mine", top='outdated = "replace"')
    write("en.json", theirs="It is vague", other="stays")
    assert sync("--min-confidence", "0.5") == 1 and read()["theirs"] == "mine"
    assert sync() == 0 and read()["theirs"] == "IT IS VAGUE" and aside() == ["mine"]


@pytest.mark.parametrize(
    ("before", "mine", "after"),
    [
        ("Hi {user}", "mine {user}", "Bye {name}"),
        ("Hi {user}", "mine {user}", "Hi {user} and {other}"),
        ("Wait 5 days", "mine five", "Wait 10 days"),
        ("See https://a.example/x", "mine https://a.example/x", "Read https://a.example/y"),
        ("You can undo it", "mine", "You can't undo it"),
        ("It is not shared", "mine", "It is shared"),
    ],
)
def test_text_that_would_break_or_mislead_is_set_aside_and_returns(before, mine, after, capsys):
    begin(before, mine)
    write("en.json", theirs=after, other="stays")
    assert sync() == 0 and "mine" not in read()["theirs"] and aside() == [mine]
    assert f"de.json: set aside 'theirs': {mine!r}" in capsys.readouterr().out
    write("en.json", theirs=before, other="stays")
    assert sync() == 0 and read()["theirs"] == mine and aside() == [] and authors()["theirs"] == "person"


def test_a_string_that_was_edited_while_its_source_changed_fails_a_check():
    begin("It is here", "mine")
    write("en.json", theirs="It is late", other="stays")
    write("de.json", **read() | {"theirs": "mine too"})
    assert sync("--check") == 1
    assert sync() == sync("--check") == 0 and read()["theirs"] == "mine too"


def test_two_keys_swap_their_sources():
    configure()
    write("en.json", a="one", b="two")
    write("de.json", a="mine")
    sync()
    write("en.json", a="two", b="one")
    assert sync() == 0 and read() == {"a": "TWO", "b": "mine"}
    assert authors() == {"a": "machine", "b": "person"} and aside() == []


def test_a_list_keeps_a_persons_link_with_its_item():
    configure()
    write("en.json", links=[{"text": "help", "href": "/en/help"}, {"text": "blog", "href": "/blog"}])
    write("de.json", links=[{"text": "mine", "href": "/de/hilfe"}, {"text": "mine too", "href": "/blog"}])
    sync()
    new = {"text": "unspeakable", "href": "/new"}
    write("en.json", links=[new, {"text": "help", "href": "/en/help"}, {"text": "blog", "href": "/news"}])
    assert sync() == 1
    assert read()["links"] == [new, {"text": "mine", "href": "/de/hilfe"}, {"text": "mine too", "href": "/news"}]


def test_what_only_the_target_has_is_left_until_it_is_pruned():
    configure()
    write("en.json", friend="a friend", empty="")
    write("de.json", friend="mine", friend_female="mine 2", empty="mine 3", unknown="mine 4")
    before = read()
    assert sync() == sync("--check") == 0 and read() == before
    assert sync("--prune-unknown") == 0 and aside() == ["mine 4"] and len(read()) == 3
    write("en.json", friend="a friend", empty="", unknown="known now")
    assert sync() == 0 and read() == before


@pytest.mark.parametrize(
    ("size", "left", "needs_flag"), [(30, 10, False), (30, 9, True), (300, 275, False), (3, 0, True)]
)
def test_removing_much_of_a_file_needs_a_flag(size, left, needs_flag):
    configure()
    write("en.json", **{f"k{n}": f"text {n}" for n in range(size)})
    write("de.json", **{f"k{n}": f"mine {n}" for n in range(size)})
    sync()
    write("en.json", **{f"k{n}": f"text {n}" for n in range(left)})
    assert sync() == needs_flag and len(read()) == (size if needs_flag else left)
    assert sync("--prune") == 0 and len(read()) == left and len(aside()) == size - left


def test_what_is_set_aside_is_listed_restored_and_purged(capsys):
    begin("It is here", "mine\twith a tab")
    sync("--retranslate", "theirs")
    assert main(["aside"]) == 0 and "'theirs' in de (retranslated): 'mine\\twith a tab'" in capsys.readouterr().out
    assert sync("--restore", "theirs") == 0 and read()["theirs"] == "mine\twith a tab" and aside() == []
    assert sync("--restore", "theirs") == 1
    sync("--retranslate", "theirs")
    assert main(["aside", "--purge"]) == main(["aside", "--purge", "typo"]) == 1 and aside()
    assert main(["aside", "--purge", "*"]) == 0 and aside() == []


def test_a_dry_run_names_each_operation_and_writes_nothing(capsys):
    configure()
    write("en.json", a="one", b="two", c="three", d="four")
    write("de.json", a="mine", b="mine 2")
    sync()
    write("en.json", renamed="one", c="other", d="four", e="five")
    before = snapshot()
    capsys.readouterr()
    assert sync("--dry-run") == 0 and snapshot() == before
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "de.json: moved 'renamed': from 'a'",
        "de.json: stale 'c'",
        "de.json: missing 'e'",
        "de.json: extra 'b': 'mine 2' is to be set aside",
    ]


@pytest.mark.parametrize("worth_an_excerpt", [1, 1000])
def test_the_guard_stops_an_edit_that_loses_a_text(worth_an_excerpt, monkeypatch, capsys):
    monkeypatch.setattr(entry_editing, "WORTH_AN_EXCERPT", worth_an_excerpt)
    begin("one", "mine")
    write("en.json", theirs="one", other="stays", new="new")
    real = entry_editing.merged
    monkeypatch.setattr(entry_editing, "merged", lambda old, fresh, added, removed: real(old, fresh, added, {"theirs"}))
    before = snapshot()
    assert sync() == 1 and snapshot() == before
    assert "the text of 'theirs', 'mine', would be lost" in capsys.readouterr().err


def test_copied_sentences_and_stubs_are_no_translations_but_a_word_or_a_name_is():
    configure()
    source = {"a": "Close the door", "b": "Download", "c": "Google Play Store", "d.e": "text", "f": "more", "g": "x"}
    source |= {"title": "The K-9 Dog Walkers", "same in French": ":count contact|:count contacts"}
    write("en.json", **source)
    write("de.json", **source | {"d.e": "d.e", "f": "__NOT_TRANSLATED__", "g": "mine"})
    assert sync() == 0
    assert read() == source | {"a": "CLOSE THE DOOR", "d.e": "TEXT", "f": "MORE", "g": "mine"}
    assert aside() == ["Close the door", "__NOT_TRANSLATED__", "d.e"]


@pytest.mark.parametrize("bad", ["unspeakable", "vague"])
def test_a_plural_is_written_whole_or_not_at_all(bad):
    configure()
    write("en.json", a="text", cat_one="a cat", cat_other=f"{bad} cats", list=["fine", bad])
    sync("--min-confidence", "0.5")
    assert read() == {"a": "TEXT"}


def test_where_a_missing_string_shows_its_key_the_source_stands_in():
    configure("en.strings", "{lang}.strings")
    Path("en.strings").write_text('"a" = "vague";\n')
    assert sync("--min-confidence", "0.5") == 0 and Path("de.strings").read_text() == '"a" = "vague";\n'
    assert authors() == {"a": "failed"} and sync("--check") == 1
    assert sync() == 0 and Path("de.strings").read_text() == '"a" = "VAGUE";\n'


def test_a_translators_own_plural_is_not_replaced_by_a_plain_string():
    configure("en.yml", "{lang}.yml")
    Path("en.yml").write_text('en:\n  left: "%{count} left"\n  new: text\n')
    Path("de.yml").write_text(mine := 'de:\n  left:\n    one: mine\n    other: "mine %{count}"\n')
    assert sync() == sync("--check") == 0 and Path("de.yml").read_text() == mine + "  new: TEXT\n"


def test_a_key_with_dots_is_the_nested_one_unless_a_file_has_both():
    configure()
    Path("en.json").write_text('{"a": {"b": "one"}, "c.d": "two", "c": {"d": "three"}}')
    Path("de.json").write_text('{"a.b": "mine"}')
    assert sync() == 0 and read() == {"a.b": "mine", "c.d": "TWO", "c": {"d": "THREE"}}


PO_HEAD = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


def po(name, *entries):
    Path(name).write_text(PO_HEAD + "\n".join(f'{head}msgid "{key}"\nmsgstr "{text}"\n' for head, key, text in entries))


def test_a_changed_msgid_takes_its_text_along_and_clearing_fuzzy_approves_it():
    configure("en.pot", "{lang}.po")
    po("en.pot", ("", "We did not recieve it", ""), ("", "Check out", ""), ("", "Gone for good", ""))
    po(
        "de.po",
        ("", "We did not recieve it", "mine"),
        ("", "Check out", "mine 2"),
        ("# why\n", "Gone for good", "mine 3"),
    )
    sync()
    po("en.pot", ("", "We did not receive it", ""), ("", "Check Out\\n", ""))
    assert sync() == 1
    content = Path("de.po").read_text()
    assert '#, fuzzy\nmsgid "We did not receive it"\nmsgstr "mine"\n' in content and content.count("fuzzy") == 1
    assert 'msgstr "mine 2\\n"' in content and '# why\n#~ msgid "Gone for good"' in content
    Path("de.po").write_text(content.replace("#, fuzzy\n", ""))
    assert sync("--check") == sync() == 0 and aside() == ["mine 3"]


def test_a_translators_fuzzy_text_stays_and_a_guess_is_set_aside():
    configure("en.pot", "{lang}.po")
    po("en.pot", ("", "keep", ""), ("", "drop", ""), ("", "unsure", ""))
    po("de.po", ("", "keep", "mine"), ("#, fuzzy\n", "drop", "mine"), ("#, fuzzy\n", "unsure", "mine perhaps"))
    assert sync() == 0
    assert re.findall('msgstr "([a-zA-Z ]+)"', Path("de.po").read_text()) == ["mine", "DROP", "mine perhaps"]
    assert aside() == ["mine"]


def test_outdated_xliff_is_marked_and_gets_its_state_back_with_its_source():
    def xliff(name, content):
        Path(name).write_text(
            f'<xliff version="1.2"><file><body><trans-unit id="a">{content}</trans-unit></body></file></xliff>'
        )

    configure("en.xlf", "{lang}.xlf")
    xliff("en.xlf", "<source>here</source>")
    xliff("de.xlf", '<source>here</source><target state="final">mine</target><note>mine too</note>')
    sync()
    xliff("en.xlf", "<source>late</source>")
    assert sync() == 1
    marked = '<source>late</source><target state="needs-review-translation">mine</target><note>mine too</note>'
    assert marked in Path("de.xlf").read_text()
    xliff("en.xlf", "<source>here</source>")
    assert sync() == 0 and '<source>here</source><target state="final">mine</target>' in Path("de.xlf").read_text()


def decide(name, *decisions):
    shared = {"file": "en.json", "context": "", "plural_form": None, "source_language": "en", "language": "de"}
    rows = [shared | {"markup": "text", "key": "a", "source": "one", "offered": "ONE"} | each for each in decisions]
    Path(name).write_text(json.dumps({"phrasewright_review": 1, "decisions": rows}))
    return "--review", name


def test_the_latest_correction_wins_and_each_unused_decision_is_named(capsys):
    configure()
    write("en.json", a="one")
    sync()
    first = decide("1.json", {"target": "mine", "decided_at": 1})
    second = decide("2.json", {"offered": "mine", "target": "mine 2", "decided_at": 2})
    approval = decide("3.json", {"target": "ONE", "decided_at": 3})
    assert sync(*first, *approval) == 1 and read() == {"a": "mine"}
    assert sync(*second) == sync(*second) == 0 and read() == {"a": "mine 2"}
    assert sync(*first) == sync(*approval) == 1 and read() == {"a": "mine 2"}
    write("de.json", a="mine by hand")
    assert sync(*decide("4.json", {"target": "mine 4"}, {"target": "x", "key": "gone"})) == 1
    assert read() == {"a": "mine by hand"} and capsys.readouterr().err.count("is not used") == 5

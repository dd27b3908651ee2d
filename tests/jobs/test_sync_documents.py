"""sync on files with no keys, and on files that move."""

from pathlib import Path

import pytest

from syncing import aside, authors, configure, snapshot, sync

pytestmark = pytest.mark.usefixtures("sent")


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def change(name, old, new):
    assert old in Path(name).read_text()
    put(name, Path(name).read_text().replace(old, new))


def german():
    return Path("de.md").read_text()


def begin(source, translation=None):
    configure("en.md", "{lang}.md")
    put("en.md", source)
    if translation:
        put("de.md", translation)
    return sync()


def test_an_edited_paragraph_is_found_beside_new_and_changed_ones(capsys):
    begin("one\n\ntwo\n\nthree\n\nfour\n\n```\ncode\n```\n")
    change("de.md", "TWO", "mine")
    change("de.md", "FOUR", "mine too")
    put("en.md", "one\n\nnew\n\ntwo\n\nthree\n\nfive\n\n```\nother code\n```\n")
    assert sync() == 0 and "conflict 'five'" in capsys.readouterr().out
    assert german() == "ONE\n\nNEW\n\nmine\n\nTHREE\n\nmine too\n\n```\nother code\n```\n"


def test_a_file_is_left_alone_where_it_is_unclear_what_a_paragraph_translates(capsys):
    assert begin("first words\n\nsecond words\n\nthird words\n", mine := "mine here\n\nmine there\n") == 1
    assert german() == mine and "de.md, line 1: it is not clear what this text translates" in capsys.readouterr().err


def test_the_first_run_pairs_by_evidence_and_fills_the_gaps():
    source = "# top\n\nrun `make`\n\n## new part\n\n```\nls\n```\n\n- an item\n\nopen port 80\n"
    assert begin(source, "# mine\n\nmine `make`\n\nmine 80\n\nmine alone\n") == 0
    assert german() == "# mine\n\nmine `make`\n\n## NEW PART\n\n```\nls\n```\n\n- AN ITEM\n\nmine 80\n\nmine alone\n"
    change("en.md", "port 80\n", "port 80\n\nthe end\n")
    assert sync() == 0 and "THE END" in german() and "mine alone" in german()


def test_a_persons_lines_stay_and_the_others_follow_the_source():
    begin("---\nslug: /a\nweight: 1\n---\n\ntext\n\n```sh\n# build\nmake\n```\n\nend\n")
    change("de.md", "/a", "/mine")
    change("de.md", "# build", "# mine")
    put("en.md", "---\nslug: /b\nweight: 2\n---\n\ntext\n\n```sh\n# build\nmake all\n```\n\nend\n")
    assert sync("--check") == 1 and sync() == sync("--check") == 0
    assert german() == "---\nslug: /mine\nweight: 2\n---\n\nTEXT\n\n```sh\n# mine\nmake all\n```\n\nEND\n"
    change("en.md", "```sh\n# build\nmake all\n```\n\n", "")
    assert sync() == 0 and "```" not in german() and aside() == ["# mine"]


def test_a_formatter_and_other_line_ends_change_no_author():
    begin("some *long* words<br>here\n\n* item\n")
    Path("de.md").write_bytes(b"SOME _LONG_\r\nWORDS<br />HERE\r\n\r\n- ITEM\r\n")
    change("en.md", "* item", "* item\n* more")
    assert sync() == 0 and set(authors().values()) == {"machine"}
    assert Path("de.md").read_bytes().startswith(b"SOME _LONG_\r\nWORDS<br />HERE\r\n\r\n- ITEM\r\n")


def test_a_retimed_cue_stays_when_another_is_put_before_it():
    def cues(*texts):
        return "\n".join(f"{n}\n00:00:0{at},000 --> 00:00:0{at},500\n{text}\n" for n, (at, text) in enumerate(texts, 1))

    configure("en.srt", "{lang}.srt")
    put("en.srt", cues((1, "one"), (3, "three")))
    sync()
    change("de.srt", "03,500", "03,900")
    put("en.srt", cues((1, "one"), (2, "two"), (3, "three")))
    assert sync() == 0
    assert Path("de.srt").read_text() == cues((1, "ONE"), (2, "TWO"), (3, "THREE")).replace("03,500", "03,900")


def test_an_attribute_within_a_paragraph_is_translated_with_it():
    configure("en.html", "{lang}.html")
    put("en.html", '<p title=tip>see <img alt="a cat"></p>\n')
    sync()
    change("en.html", "a cat", "a dog")
    assert (
        sync() == sync("--check") == 0 and Path("de.html").read_text() == '<p title="TIP">SEE <img alt="A DOG"></p>\n'
    )


def test_a_translation_moves_with_its_source_and_an_orphan_is_only_pruned():
    configure("docs/*.md", "{lang}/{name}")
    put("docs/a.md", "one\n\ntwo\n")
    put("docs/b.md", "three\n")
    put("de/b.md", "mine too\n")
    sync()
    change("de/a.md", "ONE", "mine")
    Path("docs/a.md").rename("docs/c.md")
    Path("docs/b.md").unlink()
    assert sync() == 0 and sync("--check") == 1
    assert sorted(path.name for path in Path("de").iterdir()) == ["b.md", "c.md"]
    assert Path("de/c.md").read_text() == "mine\n\nTWO\n"
    assert sync("--prune") == sync("--check") == 0 and not Path("de/b.md").exists() and aside() == ["mine too"]
    put("docs/b.md", "three\n")
    assert sync() == 0 and Path("de/b.md").read_text() == "mine too\n"


@pytest.mark.parametrize("name", ["en.md", "de.md"])
def test_conflict_markers_are_an_error_unless_they_are_an_example(name, capsys):
    conflict = "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> topic\n"
    assert begin(f"text\n\n```\n{conflict}```\n") == 0
    put(name, Path(name).read_text() + conflict)
    before = snapshot()
    assert sync() == 1 and snapshot() == before
    assert f"{name}, line 10: it has the markers of a merge conflict" in capsys.readouterr().err

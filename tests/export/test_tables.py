"""Phrase tables: extraction, counting, import, and their options in a real model's search."""

import gzip
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from checks import assert_aligned, linked
from phrasewright import InputError, Segment, Translator
from phrasewright.cli.main import main
from phrasewright_export.tables.counting import Limits, learned_phrases, stored_phrases, write_table
from phrasewright_export.tables.extraction import consistent_spans, from_word_links
from phrasewright_export.tables.moses import moses_phrases

MEMORY = [
    ("Delete the folder.", "Den Ordner löschen.", "0-2 1-0 2-1 2-2"),
    ("The computer is old.", "Der Rechner ist ja alt.", "0-0 1-1 2-2 3-4"),
    ("The house is new.", "Das Gebäude ist neu.", "0-0 1-1 2-2 3-3"),
]


@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 6), st.data())
def test_extraction_agrees_with_brute_force(sources, targets, longest, data):
    links = data.draw(st.lists(st.tuples(st.integers(0, sources - 1), st.integers(0, targets - 1)), max_size=7))

    def spans(size):
        return [range(a, b) for a, b in itertools.combinations(range(size + 1), 2) if b - a <= longest]

    expected = {
        (source, target)
        for source in spans(sources)
        for target in spans(targets)
        if any(i in source for i, _ in links) and all((i in source) == (j in target) for i, j in links)
    }
    found = list(consistent_spans(sources, targets, links, longest))
    assert (set(found), len(found)) == (expected, len(expected))


def stored(tmp_path, phrases, limits):
    write_table(tmp_path / "table", phrases, limits)
    return {source: [tuple(entry) for entry in entries] for source, entries in stored_phrases(tmp_path / "table")}


def test_counts_and_limits(tmp_path):
    counts = {("Big", "ja groß", 1): 4, ("big", "riesig", 0): 3, ("big", "dick", 0): 2, ("big", "ja", 0): 1}
    pairs = [from_word_links([s], t.split(), [(0, j)]) for (s, t, j), count in counts.items() for _ in range(count)]
    limits = Limits(min_count=2, max_targets=2, max_words=1)
    table = stored(tmp_path, learned_phrases(pairs, limits, tmp_path), limits)
    assert table == {"big": [("groß", 0.4, 4), ("riesig", 0.3, 3)], "": [("ja", 1.0, 4)]}


def test_moses_import(tmp_path):
    lines = [
        "it &apos;s ||| c&apos; est ||| 0.1 0.1 0.7 0.1 2.718 ||| 0-0 1-1 ||| 9 9 6 ||| |||",
        "",
        "It &apos;s ||| rare ||| 0.1 0.1 0.1 0.1 ||| 0-0 ||| 9 9 4",
        "yes , e @-@ mail ||| oui , ( courriel ) ||| 0.5",
    ]
    path = tmp_path / "moses.gz"
    path.write_bytes(gzip.compress("\n".join(lines).encode()))
    table = stored(tmp_path, moses_phrases(path, Limits(), tmp_path), Limits())
    assert table == {"it ' s": [("c'est", 0.7, 5)], "yes , e - mail": [("oui, (courriel)", 0.5, 5)]}
    path.write_bytes(gzip.compress(b"a ||| b ||| 1\na b\n"))
    with pytest.raises(InputError, match="line 2: expected source"):
        list(moses_phrases(path, Limits(), tmp_path))


@pytest.fixture(scope="module", params=["given links", "own links"])
def with_table(request, default_bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    corpus = toy.write_corpus(folder / "memory", MEMORY * 20, ("en", "de"))
    (folder / "links").write_text("".join(f"{links}\n" for *_, links in MEMORY * 20))
    options = ["--links", folder / "links"] if request.param == "given links" else ["--valid", corpus]
    assert main(["table", *map(str, [corpus, "--to", "de", "-o", folder / "bundle", *options])]) == 0
    with Translator(folder / "bundle") as translator:
        yield translator


def test_a_table_changes_nothing_unless_it_is_asked_for(with_table, translator):
    text = "Yesterday they painted the house."
    assert with_table.translate(text, to="de") == translator.translate(text, to="de")


def test_a_memorys_word_wins_where_the_model_finds_it_plausible(with_table):
    text = "Restart the computer."
    assert "computer" in with_table.translate(text, to="de").text.lower()
    assert "rechner" in with_table.translate(text, to="de", options="both").text.lower()


def test_a_memorys_word_wins_with_the_published_weights(tmp_path):
    corpus = toy.write_corpus(tmp_path / "memory", MEMORY * 20, ("en", "de"))
    options = ["--to", "de", "--model", "google-t5/t5-small", "-o", str(tmp_path / "bundle")]
    assert main(["table", str(corpus), *options]) == 0
    text = "My computer is too old for this game."
    with Translator(tmp_path / "bundle") as translator:
        assert "Computer" in translator.translate(text, to="de").text
        assert "Rechner" in translator.translate(text, to="de", options="both").text


def test_the_table_alone_keeps_tags_and_copies_what_it_lacks(with_table):
    text = "The <b>house</b> is <i>purple</i> {x}."
    result = with_table.translate(Segment(text, "html"), to="de", options="table")
    assert result.text.startswith("Das <b>Gebäude</b> ist ") and not result.warnings
    assert "<i>purple</i>" in result.text and linked(text, result)["{x}"] == "{x}"
    assert_aligned(text, result)


def test_a_table_is_for_one_language_pair(with_table):
    with pytest.raises(InputError, match="has none for 'fr'"):
        with_table.translate("Yes", to="fr", options="both")

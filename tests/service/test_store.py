"""Stored glossaries, and their entries as requests give them."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from phrasewright import InputError, ModelError, UnavailableError
from phrasewright.errors import UnknownNameError
from phrasewright.service.glossaries.store import MAX_ENTRIES, Content, GlossaryStore
from phrasewright.service.statuses import TooLargeError
from phrasewright.service.web.entries import read_entries

PAIR = ("en", "de")


@pytest.fixture
def store(tmp_path):
    return GlossaryStore(tmp_path / "store", 5)


def content(name="house", **entries):
    return Content(name, {PAIR: entries or {"door": "Tür"}})


def test_a_write_that_dies_leaves_the_old_glossary(store, monkeypatch):
    heading = store.create(content())

    def die(descriptor):
        os.ftruncate(descriptor, 20)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="No space"):
        patch.setattr(os, "fsync", die)
        store.change(heading.id, lambda content: content.dictionaries.clear())
    assert GlossaryStore(store.folder, 5).read(heading.id) == (heading, {PAIR: {"door": "Tür"}})
    assert len([store.create(content()), *store.headings()]) == 3


def test_writers_lose_none_of_each_others_changes(store):
    heading = store.create(content())

    def add(number):
        replica = GlossaryStore(store.folder, 5)
        replica.change(heading.id, lambda content: content.dictionaries[PAIR].update({f"w{number}": "x"}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert len(store.read(heading.id)[1][PAIR]) == 13


@pytest.mark.parametrize("name", ["../outside", "/etc/passwd", "a\0b", ".lock", "*"])
def test_a_name_is_never_a_path(store, name, tmp_path):
    heading = store.create(content(name))
    assert store.find(name) == heading
    assert {path.name for path in tmp_path.rglob("*")} <= {"store", ".lock", f"{heading.id}.jsonl"}
    for use in (store.read, store.delete):
        with pytest.raises(UnknownNameError):
            use(name)


def test_limits_and_equal_names(store):
    with pytest.raises(TooLargeError):
        store.create(Content("big", {PAIR: dict.fromkeys(map(str, range(MAX_ENTRIES + 1)), "x")}))
    store.create(content()), store.create(content())
    with pytest.raises(InputError, match="2 glossaries are named"):
        store.find("house")


def test_a_damaged_or_newer_file_is_named_and_spares_the_others(store):
    good, damaged, newer = (store.create(content()) for _ in range(3))
    (store.folder / f"{damaged.id}.jsonl").write_text("{")
    path = store.folder / f"{newer.id}.jsonl"
    path.write_text(path.read_text().replace('"format_version":2', '"format_version":3'))
    assert store.headings() == [good]
    for heading, cause in ((damaged, "is damaged"), (newer, "newer Phrasewright")):
        with pytest.raises(ModelError, match=cause):
            store.read(heading.id)
        store.delete(heading.id)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("door\tTür\nbig window\tFenster", "tsv"),
        ("\ufeffdoor \t Tür\t\r\n\r\nbig window\tFenster\r\ndoor\tTür\r\n", "tsv"),
        ('"door","Tür"\nbig window,Fenster,EN,DE\nwall,mur,en,fr', "csv"),
        ("Our terms\n\nGerman;English\nTür;door\nFenster;big window\n", "csv"),
    ],
)
def test_entries_as_people_save_them(text, kind):
    assert read_entries(text, kind, PAIR) == {"door": "Tür", "big window": "Fenster"}

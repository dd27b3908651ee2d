"""An edit by way of an excerpt writes the very bytes that an edit of the whole file does."""

import random
from pathlib import Path

import pytest

from phrasewright.files.formats import excerpts
from phrasewright.jobs.sync.writing import entry_editing
from samples import BUILDERS
from syncing import configure, snapshot, sync

pytestmark = pytest.mark.usefixtures("sent")

WITH_KEYS = [suffix for suffix in BUILDERS if suffix not in (".md", ".html", ".srt", ".vtt", ".mdx", ".txt")]


def word(sampler):
    return sampler.choice("ab") + "".join(sampler.choices("bcdfghjklmpqrvwxz", k=12))


def changed(strings, sampler):
    items = list(strings.items())
    items.insert(
        sampler.choice([0, len(items), sampler.randrange(len(items))]), (word(sampler), f"say {word(sampler)}")
    )
    removed, renamed, reworded = sampler.sample(range(len(items)), 3)
    items[renamed] = word(sampler), items[renamed][1]
    if sampler.random() < 0.5:
        items[reworded] = items[reworded][0], f"say {word(sampler)}"
    del items[removed]
    return dict(items)


def life_of_a_file(folder, suffix, monkeypatch):
    folder.mkdir()
    monkeypatch.chdir(folder)
    sampler = random.Random(suffix)
    strings = {word(sampler): f"say {word(sampler)}" for _ in range(240)}
    Path("en").mkdir()
    configure(f"en/*{suffix}", "{lang}/{name}")
    states = []
    for _ in range(6):
        Path(f"en/app{suffix}").write_text(BUILDERS[suffix](strings))
        assert sync() == 0
        states.append(snapshot())
        strings = changed(strings, sampler)
    return states


@pytest.mark.parametrize("suffix", WITH_KEYS)
def test_the_same_bytes_and_the_same_lock(suffix, tmp_path, monkeypatch):
    completions = []
    complete = excerpts.Excerpt.completed

    def counted(excerpt, document):
        data = complete(excerpt, document)
        completions.append(len(document.data) / len(data))
        return data

    monkeypatch.setattr(excerpts.Excerpt, "completed", counted)
    by_excerpts = life_of_a_file(tmp_path / "excerpts", suffix, monkeypatch)
    assert completions and max(completions) < 0.7
    monkeypatch.setattr(entry_editing, "WORTH_AN_EXCERPT", 1000)
    assert life_of_a_file(tmp_path / "whole", suffix, monkeypatch) == by_excerpts

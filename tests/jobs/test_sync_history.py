"""A project's life, at random, in every format. The oracle is the test's own record of what people wrote."""

import itertools
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from samples import BUILDERS
from syncing import configure, snapshot, sync

pytestmark = pytest.mark.usefixtures("sent")

WITHOUT_KEYS = (".md", ".html", ".srt", ".vtt", ".mdx", ".txt")


class Killed(BaseException):
    pass


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True).returncode


class History:
    """Two source files. Each text is unique, and no two are similar."""

    def __init__(self, suffix, monkeypatch):
        self.suffix = suffix
        self.monkeypatch = monkeypatch
        self.sampler = random.Random(suffix)
        self.files = {name: {self.key(): self.text() for _ in range(8)} for name in ("one", "two")}
        self.mine = {}  # what a person wrote, by the source that it translates
        self.ever_written = set()
        self.gone = []
        self.newline = "\n"
        Path("en").mkdir()
        configure(f"en/*{suffix}", "{lang}/{name}", top='outdated = "replace"')
        self.save()

    def word(self):
        return "".join(self.sampler.choices("bcdfghjklmpqrvwxz", k=14))

    def key(self):
        return self.sampler.choice("ab") + self.word()

    def text(self):
        return f"say {self.word()}"

    def path(self, language, name):
        return Path(language, name + self.suffix)

    def save(self):
        for name, strings in self.files.items():
            self.path("en", name).write_text(BUILDERS[self.suffix](strings))

    def pick(self):
        strings = self.files[self.sampler.choice(sorted(self.files))]
        return strings, self.sampler.choice(list(strings))

    def insert(self, strings, key, text):
        entries = list(strings.items())
        entries.insert(self.sampler.randint(0, len(entries)), (key, text))
        strings.clear()
        strings.update(entries)

    def add(self):
        self.insert(self.pick()[0], self.key(), self.text())

    def change(self):
        strings, key = self.pick()
        self.gone.append(strings[key])
        strings[key] = self.text()

    def remove(self):
        strings, key = self.pick()
        if len(strings) > 4:
            self.gone.append(strings.pop(key))

    def restore(self):
        if self.gone:
            self.insert(self.pick()[0], self.key(), self.gone.pop(self.sampler.randrange(len(self.gone))))

    def rename(self):
        strings, key = self.pick()
        self.insert(strings, self.key(), strings.pop(key))

    def reorder(self):
        strings, key = self.pick()
        self.insert(strings, key, strings.pop(key))

    def move_string(self):
        strings, key = self.pick()
        if len(strings) > 4:
            text = strings.pop(key)
            self.insert(self.pick()[0], key, text)

    def move_file(self):
        old, new = self.sampler.choice(sorted(self.files)), self.word()
        self.files[new] = self.files.pop(old)
        self.path("en", old).unlink()
        if self.sampler.random() < 0.5:
            self.path("de", old).rename(self.path("de", new))

    def reformat(self):
        self.newline = "\r\n" if self.newline == "\n" else "\n"
        for path in Path("de").iterdir():
            text = path.read_text()
            text = json.dumps(json.loads(text), indent=4, sort_keys=True) if self.suffix == ".json" else text
            path.write_text(text, newline=self.newline)

    def empty(self):
        name = self.sampler.choice(sorted(self.files))
        before = self.path("de", name).read_bytes()
        self.path("en", name).write_text("")
        assert sync() == 1 and self.path("de", name).read_bytes() == before

    def edit(self, name=None, text=None):
        name = name or self.sampler.choice(sorted(self.files))
        text = text or self.sampler.choice(list(self.files[name].values()))
        path = self.path("de", name)
        if text.upper().encode() in path.read_bytes():
            self.mine[text] = f"mine {self.word()}"
            self.ever_written.add(self.mine[text])
            path.write_bytes(path.read_bytes().replace(text.upper().encode(), self.mine[text].encode()))

    def merge(self):
        """Each of two branches corrects a string in its own file."""
        first, second = self.files
        git("add", "-A"), git("commit", "-m", "base"), git("checkout", "-B", "other")
        self.edit(first), sync(), git("commit", "-am", "theirs"), git("checkout", "main")
        self.edit(second), sync(), git("commit", "-am", "ours")
        assert git("merge", "--no-edit", "other") == 0

    def killed_sync(self):
        left, replace_file = itertools.count(self.sampler.randrange(4), -1), Path.replace

        def dying(path, other):
            if next(left) == 0:
                raise Killed
            return replace_file(path, other)

        with self.monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                sync()
            except Killed:
                return

    def verify(self):
        lock = Path("phrasewright.lock").read_text()
        contents = {name: self.path("de", name).read_text() for name in self.files}
        for name, strings in self.files.items():
            expected = [self.mine.get(text, text.upper()) for text in strings.values()]
            found = re.findall(r"(?:SAY|mine) \w+", contents[name])
            assert sorted(found) == sorted(expected)
            assert found == expected or self.suffix not in WITHOUT_KEYS
        assert [text for text in self.ever_written if text not in lock + "".join(contents.values())] == []
        in_files = [line for line in lock.splitlines() if line.split("\t")[5:6] == ["person"]]
        assert len(in_files) == sum(content.count("mine") for content in contents.values())
        assert len(list(Path("de").iterdir())) == len(self.files)


@pytest.mark.parametrize("suffix", BUILDERS)
def test_no_edit_is_lost_and_no_author_changes(suffix, monkeypatch, request):
    git("init", "-b", "main")
    Path(".gitattributes").write_text("phrasewright.lock merge=union\n")
    history = History(suffix, monkeypatch)
    events = [History.add, History.change, History.remove, History.restore, History.rename, History.reorder]
    events += [History.move_string, History.move_file, History.reformat, History.empty, History.merge]
    assert sync() == 0
    for _ in range(max(request.config.getoption("--fuzz") // 100, 1)):
        history.sampler.shuffle(events)
        for event in events:
            history.edit()
            # An edit and a change of its own source in one run is a conflict, which other tests cover.
            if event is History.change or history.sampler.random() < 0.5:
                assert sync() == 0
            event(history)
            history.save()
            if history.sampler.random() < 0.4:
                history.killed_sync()
            assert sync() == 0, event.__name__
            history.verify()
            before = snapshot()
            assert sync() == sync("--check") == 0 and snapshot() == before

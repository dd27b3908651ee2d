"""A project's life with branches, merges, restored files and a formatter, under real git.

The oracle knows which source each text was written for. `--fuzz 10000` plays 100 times as many histories.
"""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from samples import BUILDERS
from syncing import configure, snapshot, sync

pytestmark = pytest.mark.usefixtures("sent")

SUFFIXES = [".json", ".yml", ".xml", ".strings", ".properties", ".resx", ".ftl", ".po", ".xlf", ".xliff", ".ts"]
SUFFIXES += [".md", ".html"]
TEXT = re.compile(r"(?:SAY|mine) \w+")
HISTORIES = 2  # for each format


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True, text=True)


def commit():
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "step")


class Repository:
    def __init__(self, suffix, seed):
        self.random = random.Random(f"{suffix} {seed}")
        self.suffix = suffix
        self.source = Path(f"en{suffix}")
        self.target = Path(f"de{suffix}")
        self.strings = {self.key(): self.text() for _ in range(6)}
        self.written_for = {}  # the source of each text that a person wrote
        self.old_targets = []
        git("init", "-b", "main")
        Path(".gitattributes").write_text("phrasewright.lock merge=union\n")
        configure(self.source.name, f"{{lang}}{suffix}")
        self.save()
        self.settle()
        self.edit()
        self.settle()

    def word(self):
        return "".join(self.random.choices("bcdfghjklmpqrvwxz", k=14))

    def key(self):
        return self.random.choice("ab") + self.word()

    def text(self):
        return f"say {self.word()}"

    def save(self):
        self.source.write_text(BUILDERS[self.suffix](self.strings))

    def source_of(self, text):
        return self.written_for.get(text, text.lower())

    def texts(self):
        """Those that are in use. A PO file also has obsolete ones."""
        return TEXT.findall(re.sub(r"(?m)^#~.*", "", self.target.read_text()))

    def add(self):
        entries = list(self.strings.items())
        entries.insert(self.random.randint(0, len(entries)), (self.key(), self.text()))
        self.strings = dict(entries)
        self.save()

    def change(self):
        self.strings[self.random.choice(list(self.strings))] = self.text()
        self.save()

    def remove(self):
        if len(self.strings) > 4:
            del self.strings[self.random.choice(list(self.strings))]
            self.save()

    def rename(self):
        old = self.random.choice(list(self.strings))
        self.strings = {self.key() if key == old else key: text for key, text in self.strings.items()}
        self.save()

    def edit(self):
        """A person corrects a text that is current."""
        if current := [text for text in self.texts() if self.source_of(text) in self.strings.values()]:
            old = self.random.choice(current)
            new = f"mine {self.word()}"
            self.written_for[new] = self.source_of(old)
            self.target.write_text(self.target.read_text().replace(old, new))

    def run_a_formatter(self):
        text = self.target.read_text()
        if self.suffix == ".json":
            text = json.dumps(json.loads(text), indent=self.random.choice([2, 4]), sort_keys=True) + "\n"
        self.target.write_text(text, newline=self.random.choice(["\n", "\r\n"]))

    def restore_an_old_file(self):
        self.target.write_bytes(self.random.choice(self.old_targets[-6:]))

    def restore_an_old_source(self):
        before = dict(self.strings)
        self.change()
        self.settle()
        self.strings = before
        self.save()

    def work_on_a_branch(self, events):
        for event in self.random.choices(events, k=self.random.randint(1, 2)):
            event()
            self.settle()

    def merge(self):
        """Both branches edit texts, and one also changes the source. Git merges what it can."""
        base = dict(self.strings)
        edits = [self.edit, self.edit, self.run_a_formatter]
        changes = [self.add, self.change, self.change, self.remove, self.rename, self.edit]
        git("checkout", "-B", "other")
        self.work_on_a_branch(edits)
        git("checkout", "main")
        self.work_on_a_branch(changes)
        if self.random.random() < 0.3:
            # Both add the same string, which a clean merge may leave twice.
            self.add_on_both_sides(base)
        if git("merge", "--no-edit", "other").returncode:
            for name in git("diff", "--name-only", "--diff-filter=U").stdout.split():
                git("checkout", self.random.choice(["--ours", "--theirs"]), name)
        self.save()

    def add_on_both_sides(self, base):
        key, text = self.key(), self.text()
        ours = self.strings | {key: text}
        git("checkout", "other")
        self.strings = {key: text} | base
        self.save()
        self.settle()
        self.written_for[mine := f"mine {self.word()}"] = text
        self.target.write_text(self.target.read_text().replace(text.upper(), mine))
        self.settle()
        git("checkout", "main")
        self.strings = ours
        self.save()
        self.settle()

    def settle(self):
        if self.target.exists():
            self.verify_the_check()
        by_people = [text for text in self.texts() if text in self.written_for] if self.target.exists() else []
        sync()
        kept = self.target.read_text() + Path("phrasewright.lock").read_text()
        assert [text for text in by_people if text not in kept] == [], "a person's text is lost"
        is_current = self.verify_the_check()
        assert is_current or any(text in self.written_for for text in self.stale_texts()), "our own text stays wrong"
        before = snapshot()
        sync()
        assert snapshot() == before, "a second sync changes something"
        self.old_targets.append(self.target.read_bytes())
        commit()

    def stale_texts(self):
        return [text for text in self.texts() if self.source_of(text) not in self.strings.values()]

    def verify_the_check(self):
        """If it passes, each source has one text, which was written for it."""
        passes = sync("--check") == 0
        if passes:
            sources = sorted(map(self.source_of, self.texts()))
            assert sources == sorted(self.strings.values()), "a text for another source passes as current"
        return passes


def pytest_generate_tests(metafunc):
    seeds = range(max(HISTORIES * metafunc.config.getoption("--fuzz") // 100, 1))
    metafunc.parametrize(("suffix", "seed"), [(suffix, seed) for suffix in SUFFIXES for seed in seeds])


def test_nothing_is_lost_and_nothing_old_passes_as_current(suffix, seed):
    repository = Repository(suffix, seed)
    events = [repository.merge, repository.merge, repository.restore_an_old_file, repository.restore_an_old_source]
    events += [repository.change, repository.rename, repository.edit]
    for event in repository.random.choices(events, k=5):
        event()
        repository.settle()

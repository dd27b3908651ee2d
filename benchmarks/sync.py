"""`sync` on a generated project of 20,000 strings in three languages, on many files, and beside a large memory."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.isolated import processor

WORDS = "open close save delete the file folder account name new old your settings page user list search cannot".split()


def timed(folder: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "phrasewright", *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def peak_of_children() -> int:
    """The most megabytes that any has taken so far."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024


def strings(count: int, seed: int) -> dict[str, str]:
    sampler = random.Random(seed)
    return {f"key{n}": " ".join(sampler.choices(WORDS, k=6)) + " {name}" * (n % 5 == 0) for n in range(count)}


def write(folder: Path, source: dict[str, str], languages: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    for language in ("en", *languages):
        own = source if language == "en" else {key: f"{language} {text}" for key, text in source.items()}
        (folder / f"{language}.json").write_text(json.dumps(own, indent=1))


def bytes_written() -> int:
    """By this process and its finished children. Linux only."""
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])


def cost_of_many_files(folder: Path, count: int) -> tuple[float, int]:
    """Time and bytes of a first run and of one after each source has changed. Copying leaves the model's time out."""
    (folder / "docs").mkdir(parents=True)
    rule = '[[files]]\nsource = "docs/*.md"\ntarget = "{lang}/{path}"\ncopy = ["*"]\n'
    (folder / "phrasewright.toml").write_text(f'source = "en"\ntargets = ["de"]\n{rule}')
    seconds, written = 0.0, 0
    for paragraphs in (20, 21):
        for number in range(count):
            (folder / "docs" / f"{number}.md").write_text("\n\n".join(strings(paragraphs, number).values()))
        before = bytes_written()
        seconds += timed(folder, "sync")
        written += bytes_written() - before
    return seconds, written


def main() -> None:
    print(processor())
    with tempfile.TemporaryDirectory() as name:
        few, many = (cost_of_many_files(Path(name, str(count)), count) for count in (100, 1000))
        print(f"1,000 files against 100: {many[0] / few[0]:.1f} times the time, {many[1] / few[1]:.1f} times the bytes")
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), strings(20_000, 0)
        write(folder / "locales", source, ["de", "fr", "ro"])
        timed(folder, "init"), timed(folder, "sync"), timed(folder, "export")
        print(f"--check: {timed(folder, 'sync', '--check'):.1f} s")
        write(folder / "locales", source | {"key7": "Close the 2 old accounts"}, [])  # so that it must be translated
        print(f"One changed string: {timed(folder, 'sync'):.1f} s")
        write(folder / "new", strings(2000, 2), [])
        plain = ["translate", "new/en.json", "--to", "de"]
        alone, least = timed(folder, *plain), peak_of_children()
        for count in (2000, 200_000):
            write(folder / "memory", strings(count, 1), ["de"])
            beside = timed(folder, *plain, "--memory", "memory/en.json", "--memory", "memory/de.json")
            more = peak_of_children() - least
            print(f"Beside a memory of {count:,}, loading included: {alone / beside:.0%} of the speed, {more} MB more")


if __name__ == "__main__":
    main()

import gzip

import pytest

from phrasewright import InputError
from phrasewright.files.memories.corpora import Corpus
from phrasewright.files.streams.pharaoh import linked_pairs

PAIRS = [("Open the door", "Öffne die Tür"), ("", "Leer"), ("a < b", "a < b!")]
TMX = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="DE-de"><seg>Öffne die <hi>Tür</hi></seg></tuv><tuv xml:lang="fr"><seg>Ouvre</seg></tuv>
    <tuv xml:lang="en-US"><note>Not this</note><seg>Open <bpt i="1">&lt;b></bpt>the
      door<ept i="1">&lt;/b></ept></seg></tuv></tu>
<tu><tuv lang="de"><seg>Leer</seg></tuv></tu>
<tu><tuv xml:lang="eng"><seg>a &lt; b</seg></tuv><tuv xml:lang="deu"><seg>a &lt; b!</seg></tuv></tu>
</body></tmx>"""


def read(folder, *names, languages=("en", "de")):
    return list(Corpus.find([str(folder / name) for name in names], *languages))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.v1.en").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(f" {source}\t" for source, _ in PAIRS).encode())
    (tmp_path / "a.v1.DE.gz").write_bytes(gzip.compress("".join(f"{target}\n" for _, target in PAIRS).encode()))
    return tmp_path


@pytest.mark.parametrize("names", [["a.v1"], ["."], ["a.v1.en", "a.v1.DE.gz"], ["a.v1.DE.gz", "a.v1.en"]])
def test_every_way_to_name_line_parallel_files(folder, names):
    assert read(folder, *names) == PAIRS


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_tmx(tmp_path, encoding):
    (tmp_path / "memory.TMX.gz").write_bytes(gzip.compress(TMX.format(encoding=encoding).encode(encoding)))
    assert read(tmp_path, "memory.TMX.gz") == PAIRS
    with pytest.raises(InputError, match=r"no unit has both en and ja; the languages in it are: de, de-DE, en"):
        read(tmp_path, "memory.TMX.gz", languages=("en", "ja"))


@pytest.mark.parametrize(
    ("name", "content", "names", "message"),
    [
        ("a.v1.en", b"one\n", ["a.v1"], r"a\.v1\.en has 1 lines, but .*DE\.gz has 3"),
        ("a.v1.en", b"a\ncaf\xe9\nb", ["a.v1"], r"a\.v1\.en: line 2: not UTF-8"),
        ("a.v1.DE.gz", gzip.compress(b"text")[:-6], ["a.v1"], r"DE\.gz: Compressed file ended"),
        ("b.en", b"", ["."], r"b\.en has no partner that ends in \.de"),
        ("b.txt", b"", ["b.txt"], r"b\.txt has no partner"),
        ("b.tmx", b"<tmx>\n<tu></tmx>", ["b.tmx"], r"b\.tmx: line 2: broken XML: mismatched tag"),
        ("b.txt", b"", ["absent"], "absent: no such file"),
    ],
)
def test_faults_are_named(folder, name, content, names, message):
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(folder, *names)


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ("0-0\n\n", "has 3 pairs, but .* has 2 lines"),
        ("0-0\n\n1:1\n", "line 3: '1:1' is not a link"),
        ("3-0\n\n\n", "line 1: link 3-0 is outside a pair of 3 and 3 words"),
    ],
)
def test_bad_links_are_named(folder, links, message):
    (folder / "links").write_text(links)
    with pytest.raises(InputError, match=message):
        list(linked_pairs(Corpus.find([str(folder / "a.v1")], "en", "de"), [folder / "links"]))

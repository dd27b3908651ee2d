"""Gives each paragraph of a translation the key of its source, through whatever happened to both since the last run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from phrasewright.files.formats.document import Document
from phrasewright.jobs.sync.reading.outline import items_of
from phrasewright.jobs.sync.reading.paragraphs import Paragraph, paired_by_evidence
from phrasewright.jobs.sync.reading.similarity import most_similar
from phrasewright.jobs.sync.record.digests import target_digest
from phrasewright.jobs.sync.record.history import paragraph_keys
from phrasewright.jobs.sync.record.records import WHOLE_FILE, FileRecords, Outline, Record

OWN = "+"  # begins the key of a paragraph that only the translation has
_GONE = "-"  # and of one whose source is gone
_LEAST_SIMILARITY = 50


@dataclass
class Lineage:
    """All in the keys of the present source."""

    keys: list[str]  # one for each paragraph of the translation
    records: dict[str, list[Record]]
    outline: Outline | None


def trace(sources: list[Paragraph], target: Document, targets: list[Paragraph], stored: FileRecords) -> Lineage:
    records = {key: each for key, each in stored.by_key.items() if key != WHOLE_FILE}
    digests = [target_digest(each.unit.segment.text, each.unit) for each in targets]
    records |= _come_back(stored, digests)
    outline = _fitting_outline(stored.outlines, records, target, targets, digests)
    old_order = paragraph_keys(outline) if outline else _likely_order(sources, records, digests)
    renamed = _renamed(old_order, sources, records)
    found = {index: renamed.get(key, key) for index, key in _recognized(old_order, records, digests).items()}
    records = {renamed.get(key, key): records[key] for key in sorted(records, key=renamed.__contains__)}
    order = _with_new_keys([renamed[key] for key in old_order], sources)
    keys = _placed(order, sources, targets, found, records)
    if outline:
        outline = outline._replace(left_in_run=0, items=tuple(renamed.get(item, item) for item in outline.items))
    return Lineage(keys, records, outline)


def _come_back(stored: FileRecords, digests: list[str]) -> dict[str, list[Record]]:
    """Return the records of those keys of which the page has an earlier state."""
    known = {record.target for several in stored.by_key.values() for record in several}
    unknown = set(digests) - known
    found = {key: [each for each in several if each.target in unknown] for key, several in stored.earlier.items()}
    return {key: stored.by_key.get(key, []) + back for key, back in found.items() if back}


def _fitting_outline(
    outlines: list[Outline],
    records: dict[str, list[Record]],
    target: Document,
    targets: list[Paragraph],
    digests: list[str],
) -> Outline | None:
    """Return the outline that the translation was made from. It is closest to that one."""
    if len(outlines) < 2:
        return next(iter(outlines), None)
    present = set(digests)
    lines = {item.name for item in items_of(target, targets, [""] * len(targets))}
    keys = {key for key, several in records.items() if any(each.target in present for each in several)}

    def distance(outline: Outline) -> tuple[int, bool, int]:
        # A line alone never speaks for an earlier outline, since a person may have wanted that line.
        paragraphs = len(keys.symmetric_difference(paragraph_keys(outline)))
        return paragraphs, bool(outline.left_in_run), len(lines.symmetric_difference(outline.items))

    return min(outlines, key=distance)


def _likely_order(sources: list[Paragraph], records: dict[str, list[Record]], digests: list[str]) -> list[str]:
    """With no outline, a source that is gone stood where its translation stands."""
    order = [each.unit.key for each in sources if each.unit.key in records]
    previous = ""
    for _, key in sorted(_recognized(order, records, digests).items()):
        if key not in order and not key.startswith(OWN):
            order.insert(order.index(previous) + 1 if previous in order else 0, key)
        previous = key
    return order


def _recognized(order: list[str], records: dict[str, list[Record]], digests: list[str]) -> dict[int, str]:
    """Return the paragraphs that are as the lock knows them, by index.

    Equal ones are told apart by their neighbours.
    """
    keys_of: dict[str, list[str]] = defaultdict(list)
    for key in dict.fromkeys([*order, *sorted(records)]):
        for record in records.get(key, ()):
            keys_of[record.target].append(key)
    names = [name if name in keys_of else f"?{at}" for at, name in enumerate(digests)]
    present = set(names)
    expected = [next((each.target for each in records.get(key, ()) if each.target in present), key) for key in order]
    found: dict[int, str] = {}
    for block in SequenceMatcher(None, expected, names, autojunk=False).get_matching_blocks():
        found |= {block.b + step: order[block.a + step] for step in range(block.size)}
    taken = set(found.values())
    for index, name in enumerate(names):
        if index not in found and (free := [key for key in keys_of.get(name, ()) if key not in taken]):
            found[index] = free[0]
            taken.add(free[0])
    return found


def _renamed(old_order: list[str], sources: list[Paragraph], records: dict[str, list[Record]]) -> dict[str, str]:
    """Return what has become of each old key: the same text, in its place or moved; a changed text; or nothing."""
    new_order = [each.unit.key for each in sources]
    renamed: dict[str, str] = {}
    changed: list[tuple[list[str], list[str]]] = []
    matcher = SequenceMatcher(
        None, [*map(_without_count, old_order)], [*map(_without_count, new_order)], autojunk=False
    )
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            renamed |= zip(old_order[old_start:old_end], new_order[new_start:new_end], strict=True)
        else:
            changed.append((old_order[old_start:old_end], new_order[new_start:new_end]))

    unclaimed: dict[str, list[str]] = defaultdict(list)
    for key in (key for _, new in changed for key in new):
        unclaimed[_without_count(key)].append(key)
    for key in (key for old, _ in changed for key in old):
        if unclaimed[_without_count(key)]:
            renamed[key] = unclaimed[_without_count(key)].pop(0)

    taken = set(renamed.values())
    new_texts = {each.unit.key: each.unit.segment.text for each in sources}
    for old, new in changed:
        left = [key for key in old if key not in renamed]
        came = [key for key in new if key not in taken]
        old_texts = {key: each.source_text for key in left for each in records.get(key, ()) if each.source_text}
        similar = most_similar(old_texts, {key: new_texts[key] for key in came}, _LEAST_SIMILARITY)
        in_order = dict(zip(left, came, strict=False))
        is_one_for_one = len(left) == len(came) and similar.items() <= in_order.items()
        renamed |= in_order if is_one_for_one else similar
    return {key: renamed.get(key, _GONE + key) for key in old_order}


def _without_count(key: str) -> str:
    return key.partition(".")[0]


def _with_new_keys(order: list[str], sources: list[Paragraph]) -> list[str]:
    """Each new key comes after the one that it follows in the source."""
    known = set(order)
    following: dict[str | None, list[str]] = defaultdict(list)
    previous = None
    for key in (each.unit.key for each in sources):
        if key in known:
            previous = key
        else:
            following[previous].append(key)
    return following[None] + [each for key in order for each in (key, *following[key])]


def _placed(
    order: list[str],
    sources: list[Paragraph],
    targets: list[Paragraph],
    found: dict[int, str],
    records: dict[str, list[Record]],
) -> list[str]:
    """A paragraph that the lock does not know is sought between its known neighbours."""
    by_key = {each.unit.key: each for each in sources}
    taken = set(found.values())
    keys = [found.get(index, f"{OWN}{each.unit.key}") for index, each in enumerate(targets)]
    for kind, start, end, first, last in SequenceMatcher(None, order, list(keys), autojunk=False).get_opcodes():
        wanting = [key for key in order[start:end] if key not in taken]
        unknown = {targets[index]: index for index in range(first, last) if index not in found}
        if kind == "equal" or not unknown:
            continue
        lost = [key for key in wanting if key in records]
        if _were_edited_in_place(lost, list(unknown), by_key):
            for key, index in zip(lost, unknown.values(), strict=True):
                keys[index] = key
            continue
        for source, target in paired_by_evidence([by_key[key] for key in wanting if key in by_key], list(unknown)):
            keys[unknown[target]] = source.unit.key
    return keys


def _were_edited_in_place(lost: list[str], unknown: Sequence[Paragraph], sources: dict[str, Paragraph]) -> bool:
    """As many texts that the lock knew here are gone as there are new ones, and each is of the same kind."""
    if len(lost) != len(unknown):
        return False
    if len(lost) == 1:
        return True
    return all(key not in sources or sources[key].shape == each.shape for key, each in zip(lost, unknown, strict=True))

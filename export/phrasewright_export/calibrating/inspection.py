"""A checkpoint, run so that every cross-attention head can be seen, and the decoder's final states."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phrasewright.alignment.aligner import Encoded, open_for_reading, single_rows
from phrasewright.bundle import AlignmentHeads, Bundle, Shape
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.machine import usable_cores
from phrasewright.text.direction import Direction, Directions
from phrasewright_export.families.calibration import bare_calibration
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.graphs.writer import write_bundle


@dataclass(frozen=True)
class Inspection:
    engine: EmbeddedEngine  # its attention is [rows, layers * heads, L]
    direction: Direction
    shape: Shape
    directions: Directions

    def translate_greedily(self, sources: list[Encoded], direction: Direction) -> list[Encoded]:
        vocabulary = direction.vocabulary
        targets = [Encoded([vocabulary.start_id], []) for _ in sources]
        running = kept = list(range(len(sources)))
        with closing(open_for_reading(self.engine)) as decoding:
            for position in range(2 * max(len(source.ids) for source in sources)):
                request = single_rows(sources, kept, [targets[index].ids[-1] for index in running], position)
                tokens = np.ravel(decoding.step(request).top_tokens).tolist()
                kept = [row for row, token in enumerate(tokens) if token != vocabulary.end_id]
                running = [running[row] for row in kept]
                for index, row in zip(running, kept, strict=True):
                    targets[index].ids.append(tokens[row])
                    targets[index].words.append(range(position + 1, position + 2))
                if not running:
                    break
        return targets


@contextmanager
def inspect(
    checkpoint: Checkpoint, source: str | None, target: str, scratch: Path, spread: Sequence[float] = ()
) -> Iterator[Inspection]:
    shape = checkpoint.shape
    each_head = np.eye(shape.layers * shape.heads, dtype=np.float32).reshape(-1, shape.layers, shape.heads)
    calibration = bare_calibration(checkpoint, AlignmentHeads(link=[], ahead=[]))
    calibration = calibration.model_copy(update={"own_spread": list(spread)})
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        write_bundle(Path(folder), "draft", checkpoint, calibration, "int8", each_head)
        bundle = Bundle.open(Path(folder))
        directions = Directions(bundle)
        yield Inspection(EmbeddedEngine(bundle, usable_cores()), directions.get(source, target), shape, directions)

"""Learns a checkpoint's empty-model layer and target lexicon from parallel text.

This makes the files in `calibrations/`: python -m phrasewright_export.learn --help
"""

import argparse
import gzip
import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex
from tqdm import tqdm

from phrasewright.aligner import align, encode_source
from phrasewright.bundle import AlignmentHeads, Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.engine.feeds import encoder_feeds
from phrasewright.search.protocol import Floats
from phrasewright.text.direction import Direction, Directions
from phrasewright.text.subwords import Subwords
from phrasewright.text.words import WORD
from phrasewright_export import t5
from phrasewright_export.calibration import guessed_calibration
from phrasewright_export.export import fetch_checkpoint
from phrasewright_export.writer import write_bundle

_TOKEN = regex.compile(rf"{WORD}|\S", regex.VERSION1)
_LONGEST_PAIR = 400  # characters
_PRIOR_PRECISION = 1.0
_NEWTON_STEPS = 8

Pair = tuple[str, str]


def read_corpus(folder: Path, source: str, target: str) -> list[list[Pair]]:
    """One list of pairs for each NAME.SOURCE.gz with its NAME.TARGET.gz."""

    def lines(path: Path) -> list[str]:
        return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")

    return [
        list(zip(lines(path), lines(path.with_name(path.name.replace(f".{source}.", f".{target}."))), strict=True))
        for path in sorted(folder.glob(f"*.{source}.gz"))
    ]


def learn_lexicon(texts: Sequence[str], subwords: Subwords) -> list[str]:
    """Words that hold a letter which the vocabulary lacks, most frequent first. Rare letters are foreign."""
    counts = Counter(word for text in texts for word in regex.findall(r"\p{L}+", text) if not subwords.carries(word))
    letters = Counter(letter for word in counts for letter in word if not subwords.carries(letter))
    native = {letter for letter, count in letters.items() if count >= letters.total() / 10}
    return [
        word
        for word, _ in counts.most_common()
        if not word.isupper() and all(letter in native or subwords.carries(letter) for letter in word)
    ]


def unaligned_words(engine: EmbeddedEngine, direction: Direction, pairs: Sequence[Pair]) -> tuple[Floats, Floats]:
    """Each source token's encoder state [tokens, width], and whether its word has no link [tokens]."""
    split = [(_TOKEN.findall(source), _TOKEN.findall(target)) for source, target in pairs]
    states, labels = [], []
    for (words, _), links in zip(split, tqdm(align(engine, direction, split), total=len(split)), strict=True):
        encoded = encode_source(words, direction)
        by_token = engine.encoder.run(["states"], encoder_feeds([encoded.ids]))[0][0]
        linked = {source for source, _ in links}
        for index, tokens in enumerate(encoded.words):
            states.append(by_token[tokens.start : tokens.stop])
            labels += [index not in linked] * len(tokens)
    return np.concatenate(states), np.array(labels, np.float32)


def fit_sigmoid(states: Floats, labels: Floats) -> tuple[Floats, float]:
    """Logistic regression by Newton's method. A tenth of the tokens is held out, to report the loss."""
    features = np.hstack([states, np.ones((len(states), 1), np.float32)])
    held_out = len(labels) // 10
    x, y = features[held_out:], labels[held_out:]
    weights = np.zeros(features.shape[1], np.float32)
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x * (p * (1 - p))[:, None]).T @ x + _PRIOR_PRECISION * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (p - y) + _PRIOR_PRECISION * weights).astype(np.float32)

    def loss(logits: Floats) -> float:
        return float(np.mean(np.logaddexp(0, logits) - labels[:held_out] * logits))

    constant = np.full(held_out, np.log(y.mean() / (1 - y.mean())), np.float32)
    print(f"unaligned: {y.mean():.3f}; held-out log loss {loss(features[:held_out] @ weights):.3f}", end="")
    print(f", against {loss(constant):.3f} for a constant")
    return weights[:-1], float(weights[-1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m phrasewright_export.learn", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of NAME.en.gz and NAME.de.gz files")
    parser.add_argument("output", type=Path, help="the calibration to write; the lexicon goes beside it")
    parser.add_argument("--model", required=True)
    parser.add_argument("--to", default="de")
    parser.add_argument("--link-heads", nargs="+", required=True, metavar="LAYER,HEAD")
    parser.add_argument("--pairs-per-file", type=int, default=1500)
    arguments = parser.parse_args()

    checkpoint = t5.load(fetch_checkpoint(arguments.model))
    calibration = guessed_calibration(checkpoint)
    link = [(int(layer), int(head), 1.0) for layer, head in (text.split(",") for text in arguments.link_heads)]
    calibration = calibration.model_copy(update={"heads": AlignmentHeads(link=link, ahead=calibration.heads.ahead)})
    with tempfile.TemporaryDirectory() as scratch:
        write_bundle(Path(scratch), "draft", checkpoint, calibration, "int8")
        bundle = Bundle.open(Path(scratch))
        pair = bundle.pair(None, arguments.to)
        direction = Directions(bundle).get(None, arguments.to)
        corpus = read_corpus(arguments.corpus, pair.source, pair.target)
        lexicon = learn_lexicon([target for pairs in corpus for _, target in pairs], direction.target)

        sampler, sample = random.Random(0), list[Pair]()
        for pairs in corpus:
            short = [pair for pair in pairs if max(map(len, pair)) <= _LONGEST_PAIR]
            sample += sampler.sample(short, min(arguments.pairs_per_file, len(short)))
        sampler.shuffle(sample)
        weights, bias = fit_sigmoid(*unaligned_words(EmbeddedEngine(bundle), direction, sample))

    lexicon_path = arguments.output.with_suffix(f".{pair.target}.txt")
    lexicon_path.write_text("\n".join(lexicon) + "\n", encoding="utf-8")
    learned = {
        "empty_weights": [round(weight, 4) for weight in weights.tolist()],
        "empty_bias": round(bias, 4),
        "lexicons": {pair.target: lexicon_path.name},
    }
    arguments.output.write_text(calibration.model_copy(update=learned).model_dump_json() + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

"""Learns the adapter that lets a T5 checkpoint plan: python -m phrasewright_export.training.learn_adapter --help

The opening words are learned from the corpus, where they follow the codes. Later words are mostly learned from the
plain model, which keeps the adapter from drifting towards the corpus's style. A corpus seldom shows an unlikely plan,
so each opening is also made less likely under a wrong one.
"""

import argparse
import logging
import math
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
import transformers
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from phrasewright import Translation, Translator
from phrasewright.bundle import Planner
from phrasewright.files.memories.corpora import Corpus, Pair, split_words
from phrasewright.language.codes import choose_pair
from phrasewright.search.planning import Plan
from phrasewright_export.families.adapter import SUFFIX
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.planning.learning import CodeSettings, batches_by_length, learn_codes
from phrasewright_export.planning.network import Coder
from phrasewright_export.planning.structure import Structure, Tagger
from phrasewright_export.training.adapted_t5 import AdaptedT5
from phrasewright_export.training.examples import Example, encoder_for

# Codes that describe a sentence's opening can be followed by any sentence. Codes for all of it would fix its length.
_CODES = CodeSettings(reach=6)
_SHORTEST, _COMMON_BELOW, _LONGEST = 9, 11, 32  # source words
# The plain model says "Sie", and a plan must not change that.
_INFORMAL = re.compile(r"(?i)\b(du|dich|dir|dein\w*|euch|euer|eure\w*)\b")
_CODE_PAIRS, _HELD_OUT = 15_000, 1000
_BATCH, _RATE, _WARMUP = 24, 2e-3, 10
_OPENING, _CORPUS_SHARE_LATER = 4, 0.2
_OPENING_TAGS, _RARE = 3, 0.01
_EMPHASIS = 1.3
_MARGIN, _CONTRAST, _ANCHOR = 10.0, 0.7, 0.2
# The codes bear on the opening, so most batches stop soon after it, and words compete only with common ones.
_CUT, _WHOLE_EVERY, _COMMON_TOKENS = 13, 8, 3000
# A sample of the others is watched, or an unlikely plan would hand them its probability unseen.
_STRAYS, _STRAY_PRICE = 1000, 2.0


def choose_pairs(corpus: Corpus) -> list[Pair]:
    """Whole sentences. Short ones abound, so a third of them will do."""
    pairs = sorted({(s, t) for s, t in corpus if _SHORTEST <= len(s.split()) <= _LONGEST and t[-1:] in tuple(".?!")})
    pairs = [pair for pair in pairs if not _INFORMAL.search(pair[1])]
    random.Random(0).shuffle(pairs)
    return [pair for index, pair in enumerate(pairs) if len(pair[0].split()) >= _COMMON_BELOW or index % 3 == 0]


class Lesson(NamedTuple):
    example: Example
    plan: Plan
    wrong_plans: list[Plan]  # those that hardly ever open as this target does


def with_own_translations(pairs: Sequence[Pair], model: str) -> list[Pair]:
    """Every other target becomes the plain model's, so that the likeliest plan keeps giving that, and no other does."""
    with Translator(model) as translator:
        own = zip(pairs[::2], translator.translate_many([source for source, _ in pairs[::2]], to="de"), strict=True)
        return [*pairs[1::2], *((pair[0], each.text) for pair, each in own if isinstance(each, Translation))]


def lessons(examples: Sequence[Example], structures: Sequence[Structure], coder: Coder) -> list[Lesson]:
    plans, openings = list(coder.plans(structures)), [structure[:_OPENING_TAGS] for structure in structures]
    by_plan, by_opening, together = Counter(plans), Counter(openings), Counter(zip(plans, openings, strict=True))
    wrong = {
        opening: [plan for plan in by_plan if together[plan, opening] < _RARE * min(by_plan[plan], count)]
        for opening, count in by_opening.items()
    }
    return [
        Lesson(example, plan, [other for other in wrong[opening] if other != plan])
        for example, plan, opening in zip(examples, plans, openings, strict=True)
    ]


def batch_loss(model: AdaptedT5, batch: Sequence[Lesson], common: Tensor, cut: int | None) -> Tensor:
    source = pad_sequence([torch.from_numpy(each.example.source).long() for each in batch], batch_first=True)
    labels = pad_sequence([torch.from_numpy(each.example.target[:cut]).long() for each in batch], batch_first=True)
    fed, is_word = functional.pad(labels[:, :-1], (1, 0)), labels != 0
    tokens, places = torch.unique(torch.cat([labels.flatten(), common]), return_inverse=True)
    rows, places = model.output_rows(tokens), places[: labels.numel()].view(*labels.shape, 1)
    sample = torch.randint(len(model.table), (_STRAYS,))
    stray_rows = model.output_rows(sample[~torch.isin(sample, tokens)])

    def scores_and_leak(states: Tensor) -> tuple[Tensor, Tensor]:
        """The leak estimates what the rest of the vocabulary would take from each of the scores."""
        logits = functional.linear(states, rows)
        strays = functional.linear(states, stray_rows).logsumexp(dim=2) + math.log(len(model.table) / _STRAYS)
        return logits.log_softmax(dim=2), functional.softplus(strays - logits.logsumexp(dim=2))

    with torch.no_grad():
        memory = model.model.encoder(input_ids=source, attention_mask=source != 0).last_hidden_state
        plain_scores, plain_leak = scores_and_leak(model.states(memory, source != 0, fed, None))
    plain, leaks = plain_scores.exp(), []

    def under(plans: list[Plan]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the states, and by position the target's log-probability and the agreement with the plain model."""
        states = model.states(memory, source != 0, fed, plans)
        scores, leak = scores_and_leak(states[:, model.length + 1 :])
        leaks.append(((leak - plain_leak).relu() * is_word).sum())
        return states, scores.gather(2, places)[..., 0] * is_word, (plain * scores).sum(dim=2) * is_word

    plans = [each.plan for each in batch]
    states, right, agreement = under(plans)
    share = torch.where(torch.arange(labels.shape[1]) < _OPENING, 1.0, _CORPUS_SHARE_LATER)
    loss = functional.cross_entropy(model.code_logits(states).transpose(1, 2), torch.tensor(plans), reduction="sum")
    loss = loss - (share * right + (1 - share) * agreement).sum()
    if cut:
        _, wrong, agreement = under([random.choice(each.wrong_plans or [each.plan]) for each in batch])
        shortfall = functional.softplus(_MARGIN - (right - wrong).sum(dim=1), beta=0.5)
        loss = loss + _CONTRAST * shortfall.sum() - _ANCHOR * agreement.sum()
    return (loss + _STRAY_PRICE * torch.stack(leaks).sum()) / len(batch)


def fit(model: AdaptedT5, lessons: Sequence[Lesson], steps: int, seed: int = 0) -> None:
    random.seed(seed)
    counts = Counter(token for each in lessons for token in each.example.target.tolist())
    common = torch.tensor([token for token, _ in counts.most_common(_COMMON_TOKENS)])
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(parameters, betas=(0.9, 0.98), fused=True)
    batches = batches_by_length([len(each.example.source) for each in lessons], _BATCH, random.Random(seed))
    for step in (progress := trange(steps, mininterval=30)):
        loss = batch_loss(model, [lessons[i] for i in next(batches)], common, _CUT if step % _WHOLE_EVERY else None)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARMUP, 1 - step / steps)
        optimizer.step()
        progress.set_postfix_str(f"loss {loss.item():.1f}", refresh=False)


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.learn_adapter", description=__doc__)
    parser.add_argument("corpus", help="a folder of English-German text")
    parser.add_argument("prefix", help=f"for PREFIX{SUFFIX}, PREFIX.coder.safetensors and the codes' report")
    parser.add_argument("--model", required=True)
    parser.add_argument("--steps", type=int, default=700)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    pairs = choose_pairs(Corpus.find([arguments.corpus], "en", "de"))
    tagger, (sources, targets) = Tagger("de"), zip(*pairs[: _HELD_OUT + _CODE_PAIRS], strict=True)
    samples = list(zip(sources, tagger.structures(targets), strict=True))
    coder, report = learn_codes(samples[_HELD_OUT:], samples[:_HELD_OUT], _CODES)
    coder.save(Path(f"{arguments.prefix}.coder.safetensors"))
    Path(f"{arguments.prefix}.plans.txt").write_text(report.table(), encoding="utf-8")

    pairs = with_own_translations(pairs[-arguments.steps * _BATCH :], arguments.model)
    structures = list(tagger.structures(target for _, target in pairs))
    folder = fetch_checkpoint(arguments.model)
    checkpoint = load_checkpoint(folder)
    encode = encoder_for(folder, checkpoint, choose_pair(checkpoint.languages, arguments.model, "en", "de").prefix)
    examples = [encode((split_words(source), split_words(target), [])) for source, target in pairs]
    model = AdaptedT5(transformers.T5ForConditionalGeneration.from_pretrained(folder), _CODES.length, _CODES.values)
    fit(model, lessons(examples, structures, coder), arguments.steps)
    # T5's sentinel tokens follow its subwords.
    first = len(SentencePieceProcessor(model_file=str(folder / checkpoint.tokenizer.target)))
    planner = Planner.numbered(first, _CODES.length, _CODES.values, ("en", "de"))
    model.adapter(checkpoint.digest, planner, _EMPHASIS).save(Path(f"{arguments.prefix}{SUFFIX}"))


if __name__ == "__main__":
    main()

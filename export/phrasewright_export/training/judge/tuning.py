"""Tunes the encoder for two things at once: its mean state tells pairs apart, and its tokens find their partners."""

import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from transformers import BertModel

from phrasewright.judge.tokens import END, PADDING, START, Tokenizer
from phrasewright.search.protocol import Floats
from phrasewright_export.judge.published import LAYERS, LINK_LAYER, TOKENIZER_NAME
from phrasewright_export.training.judge.batches import Batch

log = logging.getLogger("phrasewright")

_RATE = 1.5e-4
_EMBEDDING_RATE = 3e-3
_WARM_UP = 60
_SCALE = 20.0
_MARGIN = 0.15
_TOKEN_SCALE = 30.0
_TOKEN_MARGIN = 0.06
_AGREEMENT_WEIGHT = 0.5


class _Encoded:
    """One side of a batch. All vectors have unit length."""

    def __init__(self, model: BertModel, tokenizer: Tokenizer, texts: list[str]) -> None:
        rows = [torch.tensor([START, *tokenizer.ids(text), END]) for text in texts]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PADDING)
        present = ids != PADDING
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            states = model(ids, attention_mask=present, output_hidden_states=True).hidden_states
        self.mean = functional.normalize((states[-1].float() * present[..., None]).sum(1), dim=-1)
        self.tokens = functional.normalize(states[LINK_LAYER].float()[:, 1:-1], dim=-1)
        self.is_word = present[:, 2:]  # without the start and the end


def _contrast(scores: Tensor, count: int, margin: float, scale: float) -> Tensor:
    """Each source is to prefer its own text by the margin, and each text its own source."""
    wanted = torch.arange(count)
    logits = scale * (scores - margin * functional.pad(torch.eye(count), _beyond(scores, count)))
    return functional.cross_entropy(logits[:count], wanted) + functional.cross_entropy(logits.T[:count], wanted)


def _beyond(scores: Tensor, count: int) -> tuple[int, int, int, int]:
    return 0, scores.shape[1] - count, 0, scores.shape[0] - count


def _loss(sources: _Encoded, texts: _Encoded, count: int) -> Tensor:
    cosines = torch.einsum("aid,bjd->abij", sources.tokens, texts.tokens)
    source_words = sources.is_word[:, None, :]
    text_words = texts.is_word[None, :, :]
    cosines = cosines.masked_fill(~(source_words[..., None] & text_words[..., None, :]), -1.0)
    recall = (cosines.max(3).values * source_words).sum(2) / source_words.sum(2)
    precision = (cosines.max(2).values * text_words).sum(2) / text_words.sum(2)
    # In a true pair, a token should choose the token that chooses it. That keeps the links one to one.
    own = _TOKEN_SCALE * cosines[range(count), range(count)]
    is_real = sources.is_word[:count, :, None] & texts.is_word[:count, None, :]
    fewest = torch.minimum(sources.is_word[:count].sum(1), texts.is_word[:count].sum(1))
    agreement = (own.softmax(1) * own.softmax(2) * is_real).sum((1, 2)) / fewest
    return (
        _contrast(sources.mean @ texts.mean.T, count, _MARGIN, _SCALE)
        + _contrast((recall + precision) / 2, count, _TOKEN_MARGIN, _TOKEN_SCALE)
        - _AGREEMENT_WEIGHT * agreement.mean()
    )


def tuned_weights(published: Path, batches: Iterable[Batch], steps: int) -> dict[str, Floats]:
    torch.manual_seed(0)
    # On short texts and a CPU, plain attention learns almost twice as fast as the fused one.
    options = {"attn_implementation": "eager", "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    model = BertModel.from_pretrained(published, add_pooling_layer=False, num_hidden_layers=LAYERS, **options)
    tokenizer = Tokenizer((published / TOKENIZER_NAME).read_bytes())
    embeddings = model.embeddings.word_embeddings
    embeddings.sparse = True
    others = [parameter for parameter in model.parameters() if parameter is not embeddings.weight]
    optimizers = [
        torch.optim.Adam(others, _RATE, fused=True),
        torch.optim.SparseAdam([embeddings.weight], _EMBEDDING_RATE, betas=(0.5, 0.99)),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / _WARM_UP, 1 - step / steps))
        for each in optimizers
    ]
    recent = 0.0
    for step, batch in enumerate(islice(batches, steps), 1):
        loss = _loss(_Encoded(model, tokenizer, batch.sources), _Encoded(model, tokenizer, batch.texts), batch.pairs)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(others, 5.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        recent += loss.item()
        if step % 100 == 0:
            log.info("Step %d of %d: loss %.3f", step, steps, recent / 100)
            recent = 0.0
    return {name: tensor.detach().numpy() for name, tensor in model.state_dict().items()}

"""What training minimizes, summed over the target tokens of some examples."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from phrasewright_export.training.examples import Example

_IGNORED = -100
_LEAST_ATTENTION = 1e-4


def guided_head(layers: int) -> tuple[int, int]:
    """A low layer sees the token just fed in most clearly, and that is the token whose link the search needs."""
    return min(1, layers - 1), 0


def summed_loss(
    model: Any, examples: Sequence[Example], label_smoothing: float = 0, guidance: float = 0
) -> torch.Tensor:
    def padded(rows: list[Any], value: int) -> torch.Tensor:
        tensors = [torch.from_numpy(row).long() for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value).to(model.device)

    source = padded([example.source for example in examples], _IGNORED)
    labels = padded([example.target for example in examples], _IGNORED)
    fed = labels.roll(1, dims=1).clamp(min=0)
    fed[:, 0] = model.config.decoder_start_token_id or 0
    output = model(
        input_ids=source.clamp(min=0),
        attention_mask=source != _IGNORED,
        decoder_input_ids=fed,
        use_cache=False,
        output_attentions=bool(guidance),
    )
    loss = torch.nn.functional.cross_entropy(
        output.logits.flatten(0, 1).float(), labels.flatten(), reduction="sum", label_smoothing=label_smoothing
    )
    if not guidance:
        return loss
    layer, head = guided_head(len(output.cross_attentions))
    return loss + guidance * _misplaced_attention(output.cross_attentions[layer][:, head].float(), examples)


def _misplaced_attention(attention: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
    """Return the cross-entropy between a token's links and the attention [B, T, L] at the step where it is fed in."""
    wanted = torch.zeros(attention.shape)
    for row, example in enumerate(examples):
        links = torch.from_numpy(example.links).long()
        wanted[row, links[:, 1] + 1, links[:, 0]] = 1
    wanted = (wanted / wanted.sum(dim=2, keepdim=True).clamp(min=1)).to(attention.device)
    return -(wanted * (attention + _LEAST_ATTENTION).log()).sum()

"""Both engines behind one call, on the same checkpoint."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from phrasewright_client.segments import Segment

Translate = Callable[[Sequence[Segment]], list[str]]


@dataclass(frozen=True)
class Run:
    """`workers` batches run at once, each on `threads` threads."""

    engine: str  # "ctranslate2", "phrasewright", or "phrasewright-exact": no pruning and no first pass
    beam: int = 4
    workers: int = 2
    threads: int = 1
    batch: int = 32  # CTranslate2's
    device: str = "cpu"
    to: str = "de"
    glossary: Path | None = None


def prepare(scratch: Path, model: str, run: Run) -> Path:
    """Convert the checkpoint for an engine, once."""
    from phrasewright_export.export import export_bundle
    from phrasewright_export.families.checkpoints import fetch_checkpoint
    from phrasewright_export.families.t5 import tasks

    precision = "int8" if run.device == "cpu" else "float16"
    folder = scratch / f"{run.engine}-{precision}"
    if folder.exists():
        return folder
    if run.engine == "ctranslate2":
        from ctranslate2.converters import TransformersConverter

        checkpoint = fetch_checkpoint(model)
        converter = TransformersConverter(str(checkpoint))
        converter.load_tokenizer = lambda *_, **__: _vocabulary(checkpoint / "spiece.model")
        converter.load_model = _load_balanced
        converter.convert(str(folder), quantization=precision)
        (folder / "spiece.model").write_bytes((checkpoint / "spiece.model").read_bytes())
        named = tasks(json.loads((checkpoint / "config.json").read_bytes()))
        (folder / "prefixes.json").write_text(json.dumps({to: task["prefix"] for (_, to), task in named.items()}))
    elif run.engine == "phrasewright-exact":
        export_bundle(
            model, folder, precision, lambda _, known, __: known and known.model_copy(update={"spread": None})
        )
    else:
        export_bundle(model, folder, precision)
    return folder


def _load_balanced(model_class, path: str, **options):
    """The same function, scaled as our int8 output layer is. Without this, CTranslate2's rounding garbles the model."""
    import torch

    model = model_class.from_pretrained(path, **options).requires_grad_(False)
    sizes = model.lm_head.weight.square().mean(dim=0).sqrt()
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight / sizes, requires_grad=False)
    model.decoder.final_layer_norm.weight *= sizes
    return model


def _vocabulary(file: Path) -> SimpleNamespace:
    """What the converter asks of a tokenizer. transformers reads a SentencePiece model only with a newer protobuf."""
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(file))
    ids = {pieces.id_to_piece(index): index for index in range(len(pieces))}
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    return SimpleNamespace(get_vocab=ids.copy, convert_ids_to_tokens=pieces.id_to_piece, **special)


def load(folder: Path, run: Run) -> Translate:
    return _ctranslate2(folder, run) if run.engine == "ctranslate2" else _phrasewright(folder, run)


def _phrasewright(folder: Path, run: Run) -> Translate:
    from dataclasses import replace

    from phrasewright import Translator, read_glossary
    from phrasewright.running import repeats

    repeats.REMEMBERED = 0  # CTranslate2 translates every repeated segment again
    translator = Translator(folder, device=run.device, threads=run.workers * run.threads)
    glossary = run.glossary and read_glossary(run.glossary)
    if run.engine == "phrasewright-exact":
        translator._pipeline.settings = replace(
            translator._pipeline.settings,
            merges_rows=False,
            margin=1e9,
            reserve_margin=1e9,
            item_margin=1e9,
            likely_share=0.0,
        )

    def translate(segments: Sequence[Segment]) -> list[str]:
        results = translator.translate_many(segments, to=run.to, beam=run.beam, glossary=glossary)
        return [result.text for result in results]

    return translate


def _ctranslate2(folder: Path, run: Run) -> Translate:
    import sys

    # Its package imports torch when it finds it, which would count against its start-up time and memory.
    sys.modules.update(torch=None, transformers=None)
    import ctranslate2
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
    prefix = json.loads((folder / "prefixes.json").read_bytes())[run.to]
    translator = ctranslate2.Translator(str(folder), run.device, inter_threads=run.workers, intra_threads=run.threads)

    def translate(segments: Sequence[Segment]) -> list[str]:
        sources = [[*pieces.encode(prefix + segment.text, out_type=str), "</s>"] for segment in segments]
        results = translator.translate_batch(sources, beam_size=run.beam, length_penalty=0.6, max_batch_size=run.batch)
        return [pieces.decode(result.hypotheses[0]) for result in results]

    return translate

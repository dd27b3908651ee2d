"""The checkpoint that training starts from: a new Marian model with new subwords, or a copy of a given one."""

import io
import json
import logging
import random
import shutil
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import transformers

from phrasewright.bundle import Planner
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus, reservoir
from phrasewright.language.codes import ANY_LANGUAGE, base_language, choose_pair, fitting_pairs
from phrasewright.text.subwords import load_subwords
from phrasewright_export.families import t5
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.planning.learning import CodeSettings
from phrasewright_export.training.recipe import Recipe

log = logging.getLogger("phrasewright")

_SUBWORD_SENTENCES = 2_000_000
_LARGE_ALPHABET = 500
_POSITIONS = 1024


def write_new_model(folder: Path, corpus: Corpus, recipe: Recipe) -> None:
    if recipe.width % recipe.heads:
        raise InputError(f"the width, {recipe.width}, must be a multiple of the number of heads, {recipe.heads}")
    size = _learn_subwords(folder, corpus, recipe)
    _name_languages(folder, corpus)
    both_sides = {"layers": recipe.layers, "ffn_dim": recipe.feed_forward, "attention_heads": recipe.heads}
    sizes: Any = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in both_sides.items()}
    config = transformers.MarianConfig(
        vocab_size=size,
        d_model=recipe.width,
        dropout=recipe.dropout,
        activation_function="relu",
        scale_embedding=True,
        max_position_embeddings=max(_POSITIONS, recipe.max_length),
        pad_token_id=size - 1,
        decoder_start_token_id=size - 1,
        **sizes,
    )
    torch.manual_seed(recipe.seed)
    model: Any = transformers.MarianMTModel(config)
    with torch.no_grad():
        # With transformers' own small weights, a short run may never learn to look at the source.
        for module in model.model.modules():
            if isinstance(module, torch.nn.Linear):
                torch.nn.init.xavier_uniform_(module.weight)
        # Once scaled, embeddings are then as large as the positions that are added to them.
        model.get_input_embeddings().weight[:-1].normal_(0, recipe.width**-0.5)
    model.generation_config.update(bad_words_ids=[[size - 1]], num_beams=4, max_length=512)
    model.save_pretrained(folder)


def copy_model(folder: Path, init: str, corpus: Corpus) -> None:
    origin = fetch_checkpoint(init)
    checkpoint = load_checkpoint(origin)
    model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(origin, dtype=torch.float32)
    model.config.planner = None  # its old codes would mean nothing for the new targets
    for name, path in checkpoint.tokenizer_files.items():
        shutil.copyfile(path, folder / name)
    if (origin / "tokenizer_config.json").exists():
        shutil.copyfile(origin / "tokenizer_config.json", folder / "tokenizer_config.json")
    if model.config.model_type == "marian":
        choose_pair(checkpoint.languages, init, corpus.source, corpus.target)
        if checkpoint.languages[0].target == ANY_LANGUAGE or not checkpoint.languages[0].prefix:
            _name_languages(folder, corpus)
    elif not fitting_pairs(checkpoint.languages, corpus.source, corpus.target):
        pair = base_language(corpus.source), base_language(corpus.target)
        tasks = t5.tasks(model.config.to_dict()) | {pair: {"prefix": "translate {} to {}: ".format(*pair)}}
        model.config.task_specific_params = {"translation_{}_to_{}".format(*pair): task for pair, task in tasks.items()}
    model.save_pretrained(folder)


def add_code_tokens(folder: Path, settings: CodeSettings, languages: tuple[str, str]) -> Planner:
    """They follow the subwords, where T5 has its sentinel tokens. A model without such spare rows grows."""
    tokenizer = load_checkpoint(folder).tokenizer
    first = len(load_subwords(folder, tokenizer)[1].pieces)
    planner = Planner.numbered(first, settings.length, settings.values, languages)
    model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    rows = model.get_output_embeddings().weight
    if len(rows) <= planner.end_id:
        is_shared = getattr(model.config, "share_encoder_decoder_embeddings", True)
        (model.resize_token_embeddings if is_shared else model.resize_decoder_token_embeddings)(planner.end_id + 1)
        torch.manual_seed(0)
        with torch.no_grad():
            for table in (model.get_decoder().embed_tokens, model.get_output_embeddings()):
                table.weight[first:].normal_(0, float(table.weight[:first].std()))
    if tokenizer.target_ids:
        ids = json.loads((folder / tokenizer.target_ids).read_bytes())
        names = [f"<c{code + 1}.{value + 1}>" for code in range(settings.length) for value in range(settings.values)]
        ids |= {name: token for token, name in enumerate([*names, "<eoc>"], first)}
        (folder / tokenizer.target_ids).write_text(json.dumps(ids), encoding="utf-8")
    model.config.planner = planner.model_dump(mode="json", exclude={"variant"})
    model.save_pretrained(folder)
    return planner


def _name_languages(folder: Path, corpus: Corpus) -> None:
    path = folder / "tokenizer_config.json"
    settings = json.loads(path.read_bytes()) if path.exists() else {"tokenizer_class": "MarianTokenizer"}
    settings |= {"source_lang": corpus.source, "target_lang": corpus.target}
    path.write_text(json.dumps(settings, indent=1), encoding="utf-8")


def _learn_subwords(folder: Path, corpus: Corpus, recipe: Recipe) -> int:
    """Learn one SentencePiece model for both languages, numbered as Marian does. Returns the number of ids."""
    log.info("Learning the subwords")
    texts = reservoir((side for pair in corpus if all(pair) for side in pair), _SUBWORD_SENTENCES, random.Random(0))
    if not texts:
        raise InputError("the corpus has no pair with text on both sides")
    alphabet = {character for text in texts for character in text}
    proto = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=proto,
            vocab_size=recipe.vocabulary - 1,
            model_type="bpe",
            hard_vocab_limit=False,
            character_coverage=0.9995 if len(alphabet) > _LARGE_ALPHABET else 1.0,
            eos_id=0,
            unk_id=1,
            bos_id=-1,
            minloglevel=2,
        )
    except RuntimeError as error:
        reason = str(error).rpartition("] ")[2]
        raise InputError(f"cannot learn {recipe.vocabulary} subwords from this corpus: {reason}") from error
    for name in ("source.spm", "target.spm"):
        (folder / name).write_bytes(proto.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    pieces = [*model.id_to_piece(list(range(model.get_piece_size()))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({piece: token for token, piece in enumerate(pieces)}), "utf-8")
    return len(pieces)

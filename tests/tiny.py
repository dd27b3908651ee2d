"""Checkpoints with random weights, small enough to make in each test run."""

import io
import json
import random
import string

import sentencepiece

LETTERS = string.ascii_lowercase, "aeioubdgklmnäöж"


def subword_model(letters=string.ascii_lowercase, size=150, **special):
    sampler = random.Random(0)
    words = ["".join(sampler.choices(letters, k=sampler.randint(2, 6))) for _ in range(60)]
    words += [
        *sorted(set(letters) - set("".join(words))),
        *string.ascii_uppercase,
        *string.digits,
        *".,:;!?()\"'-/%&>#[]",
    ]
    lines = [" ".join(sampler.choices(words, k=8)) for _ in range(500)]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        minloglevel=2,
        **special,
    )
    return model.getvalue()


def write_checkpoint(folder, seed=0, **overrides):
    import torch
    import transformers

    torch.manual_seed(seed)
    sizes = {"d_model": 24, "d_kv": 8, "d_ff": 40, "num_heads": 4, "num_layers": 2, "num_decoder_layers": 3}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}
    config = transformers.T5Config(vocab_size=160, decoder_start_token_id=0, **sizes, **buckets, **overrides)
    network = transformers.T5ForConditionalGeneration(config)
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if "layer_norm" in name or "relative_attention_bias" in name:
                parameter.uniform_(0.5, 1.5)
    network.save_pretrained(folder)
    (folder / "spiece.model").write_bytes(subword_model(pad_id=0, eos_id=1, unk_id=2, bos_id=-1))
    return folder


def write_marian(folder, codes=(), languages=("en", "xh"), separate=False, letters=LETTERS, **overrides):
    """Laid out as OPUS-MT's are: two SentencePiece models, whose own ids are not the model's."""
    import torch
    import transformers

    scratch = folder.with_name(f"{folder.name}-parts")
    scratch.mkdir(parents=True)
    pieces = {}
    for side, own in zip(("source", "target"), letters, strict=True):
        (scratch / f"{side}.spm").write_bytes(subword_model(own))
        model = sentencepiece.SentencePieceProcessor(model_file=str(scratch / f"{side}.spm"))
        pieces[side] = model.id_to_piece(list(range(3, len(model))))
    joint = pieces["source"] + pieces["target"]
    sizes = {}
    for name, listed in (("vocab", pieces["source"] if separate else joint), ("target_vocab", pieces["target"])):
        listed = ["</s>", "<unk>", "<pad>", *sorted(set(listed)), *(f">>{code}<<" for code in codes)]
        listed += [f"filler{number}" for number in range(7 * (name == "target_vocab"))]
        if not separate:
            listed.append(listed.pop(2))
        (scratch / f"{name}.json").write_text(json.dumps({piece: token for token, piece in enumerate(listed)}))
        sizes[name] = len(listed)
    tokenizer = transformers.MarianTokenizer(
        *(str(scratch / name) for name in ("source.spm", "target.spm", "vocab.json")),
        target_vocab_file=str(scratch / "target_vocab.json") if separate else None,
        source_lang=languages[0],
        target_lang=languages[1],
        separate_vocabs=separate,
    )
    settings = {
        "vocab_size": sizes["vocab"],
        "decoder_vocab_size": sizes["target_vocab" if separate else "vocab"],
        "share_encoder_decoder_embeddings": not separate,
        "pad_token_id": tokenizer.pad_token_id,
        "decoder_start_token_id": tokenizer.pad_token_id,
        "d_model": 24,
        "init_std": 0.2,
        "activation_function": "swish",
        "scale_embedding": True,
        "max_position_embeddings": 64,
    }
    for side, layers, inner in (("encoder", 2, 40), ("decoder", 3, 32)):
        settings |= {f"{side}_layers": layers, f"{side}_ffn_dim": inner, f"{side}_attention_heads": 4}
    torch.manual_seed(0)
    network = transformers.MarianMTModel(transformers.MarianConfig(**settings | overrides))
    with torch.no_grad():
        for name, parameter in [*network.named_parameters(), ("bias", network.final_logits_bias)]:
            if "layer_norm" in name or name.endswith("bias"):
                parameter.add_(torch.randn_like(parameter), alpha=0.2)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder

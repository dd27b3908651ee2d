"""A T5 checkpoint with random weights, small enough to make in each test run."""

import io
import random
import string

import sentencepiece


def write_checkpoint(folder, seed=0, **overrides):
    import torch
    import transformers

    sampler = random.Random(0)
    words = ["".join(sampler.choices(string.ascii_lowercase, k=sampler.randint(2, 6))) for _ in range(60)]
    words += [*string.ascii_uppercase, *string.digits, *".,:;!?()\"'-/%&>#[]"]
    lines = [" ".join(sampler.choices(words, k=8)) for _ in range(500)]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=150,
        character_coverage=1.0,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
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
    (folder / "spiece.model").write_bytes(model.getvalue())
    return folder

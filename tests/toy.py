"""A generated language pair. The target puts adjectives after nouns and the verb last, and has no spaces."""

import random

NOUNS = dict(zip("cat dog bird horse fish child woman doctor".split(), "猫 狗 鸟 马 鱼 孩 女 医".split(), strict=True))
ADJECTIVES = dict(zip("big small red old green quick".split(), "大 小 红 老 绿 快".split(), strict=True))
VERBS = dict(zip("sees finds loves follows helps".split(), "看 找 爱 跟 帮".split(), strict=True))
WORDS = NOUNS | ADJECTIVES | VERBS


def pair(sampler):
    nouns, adjectives = sampler.sample(sorted(NOUNS), 2), sampler.sample(sorted(ADJECTIVES), 2)
    phrases = [[adjective, noun][sampler.random() < 0.4 :] for adjective, noun in zip(adjectives, nouns, strict=True)]
    verb = sampler.choice(sorted(VERBS))
    source = ["The", *phrases[0], verb, "the", *phrases[1]]
    return source, [*phrases[0][::-1], *phrases[1][::-1], verb]


def pairs(count, seed=0, separator=""):
    sampler = random.Random(seed)
    generated = (pair(sampler) for _ in range(count))
    return [
        (" ".join(source) + ".", separator.join(WORDS[word] for word in order) + "。") for source, order in generated
    ]


def write_corpus(prefix, corpus, languages=("en", "zh")):
    for side, language in enumerate(languages):
        prefix.with_suffix(f".{language}").write_text("".join(f"{pair[side]}\n" for pair in corpus), encoding="utf-8")
    return prefix

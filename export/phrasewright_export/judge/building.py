"""Writes the judge's folder: its int8 graph as a Triton model, its tokenizer and its manifest."""

import shutil
from functools import partial
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np

from phrasewright.files.output import drafted_folder
from phrasewright.judge.folder import FORMAT_VERSION, JUDGE_MANIFEST, JUDGE_TOKENIZER, JudgeManifest
from phrasewright.judge.tokens import PADDING
from phrasewright_export.families.weights import Linear, Norm, Style, side_by_side
from phrasewright_export.graphs.graph import Graph, WeightFile
from phrasewright_export.graphs.layers import Blocks
from phrasewright_export.judge.difference import Difference
from phrasewright_export.judge.published import EMBEDDINGS, HEADS, LAYERS, LINK_LAYER, TOKENIZER_NAME, fetch_published

_STYLE = Style("gelu", 1e-12, norms_first=False)
_ROWS_AT_ONCE = 20_000
_NEVER = -1e9


def build_judge(destination: Path, difference: Difference, name: str) -> None:
    """`name` is the model's on Triton."""
    published = fetch_published()
    with drafted_folder(destination) as (folder, _):
        model = folder / "models" / name
        _Writer(published, difference, Graph(WeightFile(model / "1"))).write().save(model / "1" / "model.onnx")
        template = resources.files("phrasewright_model_repository").joinpath("judge.pbtxt").read_text("utf-8")
        (model / "config.pbtxt").write_text(Template(template).substitute(name=name), encoding="utf-8")
        shutil.copyfile(published / TOKENIZER_NAME, folder / JUDGE_TOKENIZER)
        head = {key: tensor.tolist() for key, tensor in difference.head.items()}
        manifest = JudgeManifest(format_version=FORMAT_VERSION, name=name, languages=difference.languages, head=head)
        (folder / JUDGE_MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")


class _Writer:
    """States have a row for each token of all texts. Each row is quantized alone, so no text affects another."""

    def __init__(self, published: Path, difference: Difference, graph: Graph) -> None:
        self._weight = partial(difference.weight, published)
        self._g = graph
        self._blocks = Blocks(graph, _STYLE, "int8")
        self._ids = graph.input("ids", np.int64, ["texts", "length"])
        self._width = len(self._weight("embeddings.LayerNorm.bias"))

    def write(self) -> Graph:
        g = self._g
        padding = g.cast(g("Equal", self._ids, PADDING), np.float32)
        bias = g("Unsqueeze", g("Mul", padding, _NEVER), [1, 2])
        x = self._norm("embeddings.LayerNorm", g("Reshape", self._embedded(), [-1, self._width]))
        for number in range(LAYERS):
            x = self._layer(f"encoder.layer.{number}", x, bias)
            if number + 1 == LINK_LAYER:
                tokens = g("LpNormalization", self._by_text(x, [self._width]), axis=-1)
                g.output("tokens", tokens, np.float32, ["texts", "length", self._width])
        present = g("Unsqueeze", g("Sub", 1.0, padding), [2])
        total = g("ReduceSum", g("Mul", self._by_text(x, [self._width]), present), [1], keepdims=0)
        g.output("mean", g("LpNormalization", total, axis=-1), np.float32, ["texts", self._width])
        return g

    def _embedded(self) -> str:
        g = self._g
        table = self._weight(EMBEDDINGS)
        scales = np.empty((len(table), 1), np.float32)
        levels = np.empty(table.shape, np.int8)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scales[rows] = np.abs(table[rows]).max(axis=1, keepdims=True) / 127 + 1e-12
            levels[rows] = np.rint(table[rows] / scales[rows])
        words = g.cast(g("Gather", g.weight("embedding", levels), self._ids), np.float32)
        words = g("Mul", words, g("Gather", g.weight("embedding_scales", scales), self._ids))
        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        return g("Add", words, g("Gather", g.weight("positions", places), g("Range", 0, g.size(self._ids, 1), 1)))

    def _layer(self, name: str, x: str, bias: str) -> str:
        g = self._g
        head_size = self._width // HEADS
        parts = [self._matrix(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        together = self._by_text(self._blocks.linear(f"{name}.qkv", x, side_by_side(parts)), [3 * HEADS, head_size])
        queries, keys, values = g.several(3, "Split", g("Transpose", together, perm=[0, 2, 1, 3]), axis=1)
        scores = g("FusedMatMul", queries, keys, transB=1, alpha=head_size**-0.5, domain="com.microsoft")
        context = g("MatMul", g("Softmax", g("Add", scores, bias), axis=-1), values)
        joined = g("Reshape", g("Transpose", context, perm=[0, 2, 1, 3]), [-1, self._width])
        attended = self._linear(f"{name}.attention.output.dense", joined)
        x = self._norm(f"{name}.attention.output.LayerNorm", g("Add", x, attended))
        inner = g("Gelu", self._linear(f"{name}.intermediate.dense", x), domain="com.microsoft")
        return self._norm(f"{name}.output.LayerNorm", g("Add", x, self._linear(f"{name}.output.dense", inner)))

    def _by_text(self, rows: str, rest: list[int]) -> str:
        return self._g("Reshape", rows, self._g("Concat", self._g("Shape", self._ids), rest, axis=0))

    def _matrix(self, name: str) -> Linear:
        return Linear(np.ascontiguousarray(self._weight(f"{name}.weight").T), self._weight(f"{name}.bias"))

    def _linear(self, name: str, x: str) -> str:
        return self._blocks.linear(name, x, self._matrix(name))

    def _norm(self, name: str, x: str) -> str:
        return self._blocks.norm(name, x, Norm(self._weight(f"{name}.weight"), self._weight(f"{name}.bias")))

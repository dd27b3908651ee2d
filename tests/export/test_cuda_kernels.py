"""A node with no CUDA kernel for its type runs on the host, and makes the GPU wait in every step."""

import onnx
import pytest
from onnx import TensorProto
from test_many_languages import write_m2m

from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.resolve import resolve_model
from phrasewright_export.export import export_bundle

FLOATS = {TensorProto.FLOAT, TensorProto.FLOAT16}
NUMBERS = FLOATS | {TensorProto.INT32, TensorProto.INT64}
ANY = NUMBERS | {TensorProto.BOOL}
# Of the CUDA provider at opset 17, from ONNX Runtime's docs/OperatorKernels.md, for the types that we use.
KERNELS = {
    operator: types
    for operators, types in [
        ("Erf LayerNormalization LogSoftmax MatMul Relu Sigmoid SimplifiedLayerNormalization Softmax Sum Tanh", FLOATS),
        (
            "Add Clip Div Greater GreaterOrEqual Less LessOrEqual Max Min Mul ReduceMax ReduceSum Sub TopK Where",
            NUMBERS,
        ),
        ("Cast Concat Equal Expand Gather GatherElements Identity Reshape ScatterElements ScatterND", ANY),
        ("Shape Slice Split Squeeze Transpose Unsqueeze", ANY),
        ("CumSum Mod NonZero", NUMBERS),
        ("Pad", FLOATS | {TensorProto.BOOL}),
        ("Range", NUMBERS - {TensorProto.FLOAT16}),
        ("ConstantOfShape", {TensorProto.INT64}),
        ("If Not", {TensorProto.BOOL}),
    ]
    for operator in operators.split()
}


def without_kernel(graph, outer):
    values = [*graph.input, *graph.value_info, *graph.output]
    types = outer | {value.name: value.type.tensor_type.elem_type for value in values}
    types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    for node in graph.node:
        if types[node.input[node.op_type == "Where"]] not in KERNELS.get(node.op_type, ()):
            yield node.op_type
        for attribute in node.attribute:
            yield from without_kernel(attribute.g, types)


def on_the_host(bundle):
    graphs, found = bundle.manifest.graphs, set()
    for name in (graphs.encoder, graphs.step, graphs.empty):
        model = onnx.load(bundle.folder / name, load_external_data=False)
        for node in model.graph.node:  # the standard lacks it, so no type would be inferred past it
            node.op_type = node.op_type.removeprefix("Simplified")
        found |= set(without_kernel(onnx.shape_inference.infer_shapes(model).graph, {}))
    return found


def test_the_default_model_stays_on_the_gpu(private_cache):
    assert on_the_host(resolve_model(DEFAULT_MODEL, "float16")) == set()


@pytest.mark.parametrize("family", ["m2m", "t5"])
def test_other_families_stay_there_too(tiny_checkpoint, tmp_path, family):
    checkpoint = write_m2m(tmp_path / "m2m", is_nllb=False) if family == "m2m" else tiny_checkpoint
    export_bundle(str(checkpoint), tmp_path / "bundle", "float16")
    assert on_the_host(Bundle.open(tmp_path / "bundle")) == set()

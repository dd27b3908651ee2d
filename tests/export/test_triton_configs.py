"""Checks each configuration against its graph, for the mistakes that only Triton's real backend would reject."""

import os
import shutil
import subprocess

import onnx
import pytest
from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2 as config_pb

from phrasewright.bundle import Bundle
from phrasewright.engine.triton import MAX_SEQUENCES
from phrasewright_export.export import export_bundle

# The ONNX Runtime in NVIDIA's 26.07 image, and that in 24.10.
IMAGE_RUNTIMES = ["1.27.0", "1.19.2"]
TYPES = {1: config_pb.TYPE_FP32, 7: config_pb.TYPE_INT64, 9: config_pb.TYPE_BOOL, 10: config_pb.TYPE_FP16}


def read(folder):
    config = text_format.Parse((folder / "config.pbtxt").read_text(), config_pb.ModelConfig())
    graph = folder / "1" / "model.onnx"
    return config, onnx.load(graph, load_external_data=False) if graph.exists() else None


def mistakes(config, model):
    def ports(values):
        tensors = {value.name: value.type.tensor_type for value in values}
        return {name: (TYPES[t.elem_type], [dim.dim_value or -1 for dim in t.shape.dim]) for name, t in tensors.items()}

    inputs, outputs = ports(model.graph.input), ports(model.graph.output)
    states, controls = config.sequence_batching.state, config.sequence_batching.control_input
    declared = [(port.name, inputs, port) for port in config.input] + [(s.input_name, inputs, s) for s in states]
    declared += [(port.name, outputs, port) for port in config.output] + [(s.output_name, outputs, s) for s in states]
    for name, side, port in declared:
        if name not in side:
            yield "unknown name"
        elif port.data_type != side[name][0]:
            yield "data type"
        elif list(port.dims) != side[name][1] or not port.dims:
            yield "dims"
    fed = [port.name for port in config.input] + [state.input_name for state in states] + [c.name for c in controls]
    initializers = {tensor.name for tensor in model.graph.initializer}
    is_on_cpu = config.instance_group[0].kind == config_pb.ModelInstanceGroup.KIND_CPU
    checks = {
        "input absent from config": set(inputs) - set(fed),
        "input listed twice": len(fed) != len(set(fed)),
        "control input": any(inputs.get(control.name, (0, []))[1] != [1] for control in controls),
        "optional without initializer": any(port.optional and port.name not in initializers for port in config.input),
        "non-numeric parameter": any(
            not value.string_value.isdigit() for key, value in config.parameters.items() if key != "fingerprint"
        ),
        "IR version": model.ir_version > 10,
        "opset": any(opset.version > 21 for opset in model.opset_import),
        "initial state": any(not s.initial_state or min(s.initial_state[0].dims) < 1 for s in states),
        "shared buffer": any(s.use_same_buffer_for_input_output or s.use_growable_memory for s in states),
        "mixed state shapes": config.max_batch_size != 0,
        "states pair by sorted name": [s.output_name for s in sorted(states, key=lambda s: s.input_name)]
        != sorted(s.output_name for s in states),
        "too few slots": states and config.sequence_batching.oldest.max_candidate_sequences < MAX_SEQUENCES,
        "instance count": [group.count for group in config.instance_group] != [2 if is_on_cpu else 1],
    }
    yield from (name for name, found in checks.items() if found)


@pytest.fixture(scope="module")
def bundles(tiny_checkpoint, tiny_bundle, default_bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("half") / "bundle"
    export_bundle(str(tiny_checkpoint), folder, "float16")
    return {"KIND_CPU": default_bundle, "KIND_AUTO": tiny_bundle, "KIND_GPU": Bundle.open(folder)}


def test_every_configuration_fits_its_graph(bundles):
    names = []
    for kind, bundle in bundles.items():
        for folder in (bundle.folder / "models").iterdir():
            config, model = read(folder)
            names.append(config.name)
            assert config.name == folder.name
            assert any((folder / "1").iterdir())
            if model:
                assert list(mistakes(config, model)) == []
                assert config.instance_group[0].kind == config_pb.ModelInstanceGroup.Kind.Value(kind)
            else:
                assert config.platform == "ensemble"
    assert len(set(names)) == 3 * 5 + 3  # the default model has a planning variant


def first_state(config):
    return config.sequence_batching.state[0]


@pytest.mark.parametrize(
    ("mistake", "make"),
    [
        ("dims", lambda config, _: first_state(config).dims.__setitem__(1, -1)),
        ("data type", lambda config, _: setattr(config.output[0], "data_type", config_pb.TYPE_FP32)),
        ("control input", lambda config, _: config.sequence_batching.control_input.add(name="START")),
        ("non-numeric parameter", lambda config, _: setattr(config.parameters["execution_mode"], "string_value", "x")),
        ("IR version", lambda _, model: setattr(model, "ir_version", 14)),
        ("opset", lambda _, model: setattr(model.opset_import[0], "version", 29)),
        ("initial state", lambda config, _: first_state(config).initial_state[0].dims.__setitem__(0, 0)),
        ("shared buffer", lambda config, _: setattr(first_state(config), "use_same_buffer_for_input_output", True)),
        ("mixed state shapes", lambda config, _: setattr(config, "max_batch_size", 8)),
        ("input absent from config", lambda config, _: config.input.pop()),
        ("input listed twice", lambda config, _: config.input.add(name=first_state(config).input_name)),
        ("optional without initializer", lambda config, _: setattr(config.input[0], "optional", True)),
        ("unknown name", lambda config, _: setattr(first_state(config), "output_name", "misspelt")),
        ("states pair by sorted name", lambda config, _: setattr(first_state(config), "output_name", "z")),
    ],
)
def test_the_check_finds_each_mistake(tiny_bundle, mistake, make):
    config, model = read((tiny_bundle.folder / tiny_bundle.manifest.graphs.step).parent.parent)
    make(config, model)
    assert mistake in set(mistakes(config, model))


# Loads each graph, and takes a first step from Triton's initial state.
FIRST_STEP = """
import sys, numpy as np, onnxruntime
assert onnxruntime.__version__ == sys.argv[1], onnxruntime.__version__
for paths in zip(*[iter(sys.argv[2:])] * 3):
    encoder, empty, step = map(onnxruntime.InferenceSession, paths)
    source = {"ids": np.full((1, 8), 5), "mask": np.ones((1, 8), np.int64)}
    states, keys, values = encoder.run(None, source)
    assert empty.run(None, source | {"states": states})[0].shape == (1, 8)
    shapes = {port.name: [n if isinstance(n, int) else 1 for n in port.shape] for port in step.get_inputs()}
    feeds = {name: np.zeros(shape, keys.dtype if "past" in name else int) for name, shape in shapes.items()}
    feeds |= {"memory_keys": keys, "memory_values": values, "kept": np.zeros(0, int), "spans": np.array([8, 4])}
    scores = step.run(["top_scores"], feeds | {"top": np.array([3]), "lengths": np.array([8])})[0]
    assert scores.shape == (1, 3) and np.isfinite(scores).all()
"""


@pytest.mark.parametrize("version", IMAGE_RUNTIMES)
def test_graphs_run_under_the_images_onnx_runtime(bundles, version):
    python = shutil.which(f"{os.environ.get('PHRASEWRIGHT_TEST_RUNTIMES')}/{version}/bin/python")
    if not python:
        pytest.skip(f"PHRASEWRIGHT_TEST_RUNTIMES has no virtual environment with onnxruntime {version}")
    graphs = [
        bundle.folder / getattr(bundle.manifest.graphs, role)
        for bundle in bundles.values()
        for role in ("encoder", "empty", "step")
    ]
    done = subprocess.run([python, "-c", FIRST_STEP, version, *graphs], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]

"""Opens the engine that a device or a Triton address asks for."""

from typing import Protocol, get_args

from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.engine.native import NativeEngine, lacks_fastest_graphs, why_not_native
from phrasewright.errors import InputError, ModelError
from phrasewright.machine import Device, Precision
from phrasewright.search import why_not_compiled
from phrasewright.search.protocol import Batching, Engine


class CheckedEngine(Engine, Protocol):
    @property
    def batching(self) -> Batching: ...

    def check(self) -> None:
        """Raise unless the engine can take work now."""

    def close(self) -> None: ...


def default_precision(device: Device, triton: str | None) -> Precision:
    """Return what to build a checkpoint in. It refuses an impossible choice first, before any download."""
    if device not in get_args(Device):
        raise InputError(f"unknown device {device!r}; use cpu or cuda")
    if device == "cpu":
        return "int8"
    if triton:
        raise InputError(
            "device cuda is for the embedded engine; with Triton, the bundle's configuration picks the GPU"
        )
    import onnxruntime

    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise ModelError("device cuda needs a GPU and onnxruntime-gpu in place of onnxruntime; see docs/guides/gpus.md")
    return "float16"


def engine_in_words(bundle: Bundle, device: Device, triton: str | None) -> str:
    """Return what `open_engine` opens and which search drives it, with the reason for each that is the slower one."""
    if triton:
        engine = "Triton"
    elif device == "cuda":
        engine = "ONNX Runtime on CUDA"
    elif reason := why_not_native(bundle):
        engine = f"the portable engine, which is slower, since {reason}"
    elif lacks_fastest_graphs(bundle):
        engine = "the native engine; `phrasewright export` would build a bundle that is faster on this processor"
    else:
        engine = "the native engine"
    if reason := why_not_compiled():
        return f"{engine}; the search is plain Python, which is slower, since {reason}"
    return f"{engine}, with the compiled search"


def open_engine(bundle: Bundle, device: Device, triton: str | None) -> CheckedEngine:
    if triton:
        from phrasewright.engine.triton import TritonEngine

        return TritonEngine(bundle.manifest, triton)
    if device == "cpu":
        return EmbeddedEngine(bundle) if why_not_native(bundle) else NativeEngine(bundle)
    if bundle.manifest.precision == "int8":
        raise ModelError(
            f"{bundle.folder} is int8, whose operators would run on the CPU; export it in float16 for cuda"
        )
    import onnxruntime

    from phrasewright.engine.stateful import StatefulEngine

    if hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip puts them
    return StatefulEngine(bundle, device)

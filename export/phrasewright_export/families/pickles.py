"""Reads the tensors of torch's two pickle formats without torch. A pickle can name nothing but tensors."""

import math
import pickle
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from phrasewright.errors import ModelError

_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "BFloat16Storage": ml_dtypes.bfloat16,
    "DoubleStorage": "<f8",
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ByteStorage": "u1",
    "BoolStorage": "?",
}
_OLD_HEADERS = 3  # a magic number, a version and the system's sizes


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype[Any]


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def view(self, data: bytes) -> NDArray[Any]:
        """NumPy refuses one that reaches outside the data, but does not check against data that is empty."""
        size = self.storage.dtype.itemsize
        if math.prod(self.shape) * size > len(data):
            raise EOFError("a tensor is larger than its data")
        return np.ndarray(self.shape, self.storage.dtype, data, self.offset * size, [s * size for s in self.strides])


class _Ordered(dict[Any, Any]):
    def __setstate__(self, state: object) -> None:
        """A state dict carries its modules' versions here."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], storages: dict[str, _Storage]) -> None:
        super().__init__(file, encoding="utf-8")
        self._storages = storages

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _TYPES:
            return name
        match module, name:
            case "collections", "OrderedDict":
                return lambda *items: _Ordered(*items)
            case "torch._utils", "_rebuild_tensor_v2" | "_rebuild_tensor":
                return lambda *parts: _Tensor(*parts[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
        raise pickle.UnpicklingError(f"it names {module[:60]}.{name[:60]}")

    def persistent_load(self, saved: Any) -> _Storage:
        _, kind, key, *_ = saved
        return self._storages.setdefault(key, _Storage(key, np.dtype(_TYPES[kind])))


def read_pickle(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """Read a pickle, one tensor at a time."""
    try:
        with path.open("rb") as file:
            is_zip = file.read(2) == b"PK"
            file.seek(0)
            yield from _from_zip(file) if is_zip else _from_stream(file)
    except (pickle.UnpicklingError, zipfile.BadZipFile, EOFError, LookupError, AttributeError, TypeError) as error:
        raise ModelError(f"{path} is damaged, or holds more than weights ({error}); nothing in it was run") from error


def _from_zip(file: IO[bytes]) -> Iterator[tuple[str, NDArray[Any]]]:
    with zipfile.ZipFile(file) as archive:
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as description:
            tensors = _Unpickler(description, {}).load()
        for name, tensor in tensors.items():
            yield name, tensor.view(archive.read(f"{root}/data/{tensor.storage.key}"))


def _from_stream(file: IO[bytes]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Several pickles, and then each storage after its length."""
    storages: dict[str, _Storage] = {}
    *_, tensors, keys = (_Unpickler(file, storages).load() for _ in range(_OLD_HEADERS + 2))
    for key in keys:
        size = int.from_bytes(file.read(8), "little") * storages[key].dtype.itemsize
        if size > Path(file.name).stat().st_size:
            raise EOFError("a tensor is larger than the file")
        data = file.read(size)
        yield from ((name, tensor.view(data)) for name, tensor in tensors.items() if tensor.storage.key == key)

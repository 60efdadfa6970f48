"""Turns a caller's values into what the wire carries."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import refusal

StrPath = str | os.PathLike[str]
Experiment = Mapping[str, Any] | StrPath
FileContents = NDArray[Any] | pd.DataFrame | bytes

MAX_DEPTH = 100
# An array with short rows may be a list of positions. One with longer rows can only be data.
MAX_ROW = 4


def whole_path(path: StrPath, option: str) -> str:
    """The server does not follow this process's working directory."""
    if not isinstance(path, str | os.PathLike) or path == "":
        raise refusal(option, f"Expected a path, but found {path!r:.60}.")
    return str(Path(path).expanduser().absolute())


def _plain_array(value: Any, path: str) -> NDArray[Any]:
    if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, np.memmap, np.matrix):
        kind = type(value).__name__
        raise refusal(path, f"A {kind} may have a unit or a mask, which would be lost. Give a plain NumPy array.")
    return np.asarray(value)


def _file_bytes(contents: Any, path: str) -> NDArray[np.uint8]:
    """An array becomes a .npy file in memory, and a DataFrame a CSV file."""
    file = io.BytesIO()
    if isinstance(contents, bytes | bytearray | memoryview):
        file.write(contents)
    elif isinstance(contents, pd.DataFrame):
        contents.to_csv(file, index=any(contents.index.names))
    else:
        array = _plain_array(contents, path)
        if array.dtype.kind not in "biuf" or array.ndim == 0:
            raise refusal(path, "Expected an array of real numbers, a DataFrame or bytes.")
        np.save(file, array)
    return np.frombuffer(file.getbuffer(), np.uint8)


def to_wire(value: Any, path: str = "", files: dict[str, object] | None = None, depth: int = 0) -> object:
    """Copies a value as maps, lists, scalars and flat arrays. Data under a `file` key moves to `files`."""
    if depth > MAX_DEPTH:
        raise refusal(path.split(".")[0], "This is nested too deeply, or holds itself.")
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**53 else float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)

    def child(key: object, item: object) -> object:
        return to_wire(item, f"{path}.{key}" if path else str(key), files, depth + 1)

    is_array = hasattr(value, "__array__")
    if files is not None and path.endswith(".file") and (is_array or isinstance(value, bytes)):
        suffix = ".csv" if isinstance(value, pd.DataFrame) else ".npy" if is_array else ""
        name = path.removesuffix(".file") + suffix
        files[name] = _file_bytes(value, path)
        return name
    if isinstance(value, pd.DataFrame) and value.columns.has_duplicates:
        raise refusal(path, f"The column {value.columns[value.columns.duplicated()][0]!r} appears more than once.")
    if isinstance(value, Mapping | pd.DataFrame):
        return {str(key): child(key, item) for key, item in value.items()}
    if is_array:
        array = _plain_array(value, path)
        if array.ndim == 1 and array.dtype.kind in "iuf":
            return array.astype(np.float64)
        if array.ndim > 1 and min(array.shape) > MAX_ROW:
            raise refusal(path, 'Give an array of data as {"file": array}.')
        return to_wire(array.tolist(), path, files, depth + 1)
    if isinstance(value, list | tuple | range):
        return [child(index, item) for index, item in enumerate(value)]
    raise refusal(path, f"Expected a number, text, a list, a dict or an array, but found {type(value).__name__}.")


def points_to_wire(points: object) -> object:
    """Refuses a column of several dimensions, such as one from `numpy.meshgrid`."""
    for path, column in points.items() if isinstance(points, Mapping) else ():
        if getattr(column, "ndim", 1) > 1:
            message = f"Expected one value for each point, but found the shape {column.shape}. Flatten it with ravel()."
            raise refusal(f"points.{path}", message)
    return to_wire(points, "points")


def options_to_wire(**options: object) -> dict[str, object]:
    """An option that is None is left out."""
    return {name: to_wire(value, name) for name, value in options.items() if value is not None}


def experiment_to_wire(
    experiment: Experiment,
    settings: Mapping[str, Any] | None,
    files: Mapping[str, FileContents] | None,
    folder: StrPath | None,
) -> tuple[object, dict[str, object]]:
    """Gives the experiment, and the options `set`, `files` and `folder` that load it."""
    if not isinstance(files, Mapping | None):
        raise refusal("files", f"Expected a dict of names and contents, but found {type(files).__name__}.")
    data: dict[str, object] = {name: _file_bytes(contents, name) for name, contents in (files or {}).items()}
    if isinstance(experiment, str | os.PathLike):
        experiment = whole_path(experiment, "experiment")
        folder = folder or Path(experiment).parent
    sent = to_wire(experiment, files=data)
    return sent, {
        "set": to_wire(settings or {}, files=data),
        "files": data,
        "folder": whole_path(folder or ".", "folder"),
    }


def names_of(names: str | Iterable[str] | None) -> list[str] | None:
    return None if names is None else [names] if isinstance(names, str) else list(names)

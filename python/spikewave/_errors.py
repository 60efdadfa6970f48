"""Exceptions and warnings. Those of the JavaScript API keep their names and messages."""

import inspect
import warnings
from collections.abc import Sequence
from typing import Any

from ._records import Problem


class SpikewaveError(Exception):
    """The base of every exception of this package."""


class InputError(SpikewaveError, ValueError):
    """The experiment, a data file or an option is wrong. `problems` lists each mistake."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


class RunError(SpikewaveError):
    """The input was valid, but the work could not be finished."""


class DeviceError(RunError):
    """A device could not start, died or stopped answering."""


class DiskFullError(RunError):
    """The disk is full, or a limit on its files is reached."""


class ServerError(SpikewaveError):
    """The Spikewave program is missing, is of another version, or has ended."""


class SpikewaveWarning(UserWarning):
    """The work goes on, but its results may not be what was meant."""


def refusal(path: str, message: str) -> InputError:
    return InputError(f"{path}: {message}" if path else message, [Problem(path, message)])


def error_from_wire(error: dict[str, Any]) -> SpikewaveError:
    if error["type"] == "InputError":
        return InputError(error["message"], [Problem._from_wire(each) for each in error.get("problems", [])])
    return {"DeviceError": DeviceError, "DiskFullError": DiskFullError}.get(error["type"], RunError)(error["message"])


def warn(message: str) -> None:
    """Issues a warning at the line that called this package."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, SpikewaveWarning, stacklevel=level)

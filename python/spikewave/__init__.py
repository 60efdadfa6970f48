"""Runs Spikewave's neuron and wave experiments from Python.

The plain functions share one session, so devices stay warm from one call to the next.
"""

from ._errors import DeviceError, DiskFullError, InputError, RunError, ServerError, SpikewaveError, SpikewaveWarning
from ._live import Live
from ._progress import Progress
from ._records import AccuracyVerdict, Device, Estimate, Frame, Problem
from ._results import Results
from ._session import Session
from ._version import __version__

_shared = Session()

run = _shared.run
resume = _shared.resume
evaluate = _shared.evaluate
estimate = _shared.estimate
check_accuracy = _shared.check_accuracy
devices = _shared.devices
live = _shared.live
open_results = _shared.open_results
close = _shared.close

__all__ = [
    "AccuracyVerdict",
    "Device",
    "DeviceError",
    "DiskFullError",
    "Estimate",
    "Frame",
    "InputError",
    "Live",
    "Problem",
    "Progress",
    "Results",
    "RunError",
    "ServerError",
    "Session",
    "SpikewaveError",
    "SpikewaveWarning",
    "__version__",
    "check_accuracy",
    "close",
    "devices",
    "estimate",
    "evaluate",
    "live",
    "open_results",
    "resume",
    "run",
]

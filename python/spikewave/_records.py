"""The plain values that the server returns."""

import re
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Record:
    @classmethod
    def _from_wire(cls, values: dict[str, Any]) -> Self:
        """Takes each attribute from the key of the same name in camel case."""
        named = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in values.items() if value is not None}
        return cls(**{each.name: named[each.name] for each in fields(cls) if each.name in named})


@dataclass(frozen=True)
class Problem(Record):
    """One mistake in the input."""

    path: str
    """The dotted path of the key, or "" for the input as a whole."""
    message: str
    source: str | None = None
    """The option or folder at fault, if it is not the experiment."""
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class Device(Record):
    id: str
    """The name to give as `device`."""
    name: str
    kind: Literal["cpu", "gpu"]
    software: bool = False
    """Whether it is a GPU adapter that is emulated on the CPU."""
    unusable: str | None = None
    """Why it cannot be chosen, if it cannot."""


@dataclass(frozen=True)
class Estimate(Record):
    """What an experiment will take. A list of two numbers has the least and the most among the sweep's points."""

    model: str
    precision: Literal["f32", "f64"]
    points: int
    sweep: list[dict[str, Any]]
    """The `count` and `paths` of each dimension of the sweep."""
    nodes: list[int]
    """The cells, compartments or grid nodes of one point. `node_name` says which."""
    node_name: str
    time_unit: str
    dt: list[float]
    steps: list[int]
    duration: list[float]
    chosen: dict[str, list[float]]
    """The values that were chosen for keys which the experiment leaves out, by path."""
    work: float
    """Nodes times steps, over all points."""
    memory_bytes: float
    """The memory that the largest point takes."""
    cpu_memory_bytes: float
    """The most memory that this machine's CPU can give to one point."""
    output_bytes: float
    """The size of the results as CSV, without events such as spikes."""
    files: list[str]
    warnings: list[str]
    devices: list[dict[str, Any]]
    """The `id`, `name` and `kind` of each device that a run would use."""
    device_reason: str
    seconds: float
    """The expected time to start those devices and solve every point."""
    write_seconds: float
    """The further time to write the results as CSV, for a run into a folder."""
    expected_error: float | None = None
    """The largest error to expect, as a share of the peak, where the model can tell."""


@dataclass(frozen=True)
class AccuracyVerdict(Record):
    """How far the results moved in one more exact rerun."""

    kind: Literal["step", "precision", "spacing"]
    level: Literal["did not move", "hardly moved", "moved a little", "moved clearly", "not checked"]
    headline: str
    details: str
    movement: dict[str, Any] | None = field(default=None, repr=False)
    """The figures for `spikes`, `traces` and `measures`."""


@dataclass(frozen=True)
class Frame(Record):
    """The state of a live run at one step."""

    step: int
    steps: int
    dt: float
    playing: bool
    step_rate: float
    """The steps taken in each second of the clock, lately."""
    view: dict[str, Any] = field(repr=False)
    """What is watched, as NumPy arrays. The keys depend on the model."""
    failure: dict[str, Any] | None = None
    """The `status`, `time` and `cause` of a run that diverged."""

    @property
    def time(self) -> float:
        """The time in the model's unit."""
        return self.step * self.dt

from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._inputs import to_wire
from ._server import Handle


def _data_frame(columns: dict[str, Any]) -> pd.DataFrame:
    """A column of text arrives as its distinct `labels`, and the `codes` that index them."""
    arrays = {
        name: np.array(column["labels"], object)[column["codes"]] if isinstance(column, dict) else column
        for name, column in columns.items()
    }
    return pd.DataFrame(arrays, copy=False)


class Results:
    """What a run gave. The server keeps it until this object is dropped, and sends a table or a field on request."""

    def __init__(self, handle: Handle, facts: dict[str, Any]) -> None:
        self._handle = handle
        self.folder: Path | None = Path(facts["folder"]) if facts.get("folder") else None
        """None if the results are only in memory."""
        self.points: int = facts["points"]
        """The number of sweep points, which is 1 without a sweep."""
        self.tables: list[str] = facts["tables"]
        """The names that `table` takes."""
        self.fields: list[str] = facts["fields"]
        """The names that `field` takes."""
        self.warnings: list[str] = facts["warnings"]
        self.resolutions: list[dict[str, Any]] = facts["resolutions"]
        """The values that were chosen for keys which the experiment leaves out, as in run.json."""
        self.devices: list[str] = facts["devices"]
        """The names of the devices that solved it."""
        self.seconds: float = facts["seconds"]
        """The time that the busiest device spent on solving."""

    def table(self, name: str, point: SupportsIndex | None = None) -> pd.DataFrame:
        """Gives the rows of all points, or of one, with the columns of the CSV file."""
        return _data_frame(self._handle.call("table", str(name), to_wire(point, "point")))

    def field(self, name: str, point: SupportsIndex | None = None) -> NDArray[np.floating[Any]]:
        """Gives an array indexed [x, y, z], with time first in a series. A sweep has one for each point."""
        field = self._handle.call("field", str(name), to_wire(point, "point"))
        values: NDArray[np.floating[Any]] = field["data"]
        return values.reshape(field["shape"])

    @property
    def failures(self) -> pd.DataFrame:
        """The `point`, `status`, `time` and `cause` of each point that diverged or was lost with its device."""
        return _data_frame(self._handle.call("failures"))

    def __repr__(self) -> str:
        points = f"{self.points} point{'' if self.points == 1 else 's'}"
        return f"<Results of {points} in {self.folder or 'memory'}: tables={self.tables}, fields={self.fields}>"

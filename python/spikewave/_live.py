from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from ._errors import ServerError
from ._inputs import options_to_wire, to_wire
from ._records import Frame
from ._server import Handle


class Live:
    """A run that can be watched and edited while it goes on. It stops when it is dropped, or at the end of `with`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def frame(self) -> Frame:
        """Gives the newest frame that shows every edit so far."""
        return Frame._from_wire(self._handle.call("liveFrame", False))

    def __iter__(self) -> Iterator[Frame]:
        """Gives frames until the run ends or is paused. Those that pass while the loop is busy are left out."""
        frame = self.frame()
        yield frame
        while frame.playing:
            frame = Frame._from_wire(self._handle.call("liveFrame", True))
            yield frame

    def set(self, values: Mapping[str, Any]) -> None:
        """Changes values by their dotted paths. The run goes on from its present state where it can."""
        self._handle.call("liveSet", to_wire(values))

    def play(self, speed: float | None = None) -> None:
        """Plays so much model time in each second, or as fast as possible."""
        self._handle.call("liveUpdate", {"playing": True, "speed": to_wire(speed, "speed")})

    def pause(self) -> None:
        self._handle.call("liveUpdate", {"playing": False})

    def watch(self, **keys: Any) -> None:
        """Changes some keys of what the frames show."""
        self._handle.call("liveUpdate", {"watch": options_to_wire(**keys)})

    def step(self, count: int = 1) -> Frame:
        """Pauses, takes so many steps, and gives the frame after them."""
        return Frame._from_wire(self._handle.call("liveStep", to_wire(count, "count")))

    def reset(self) -> None:
        """Goes back to time 0."""
        self._handle.call("liveReset")

    def stop(self) -> None:
        with suppress(ServerError):
            self._handle.call("release")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

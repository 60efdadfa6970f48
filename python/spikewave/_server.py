"""One process of `spikewave serve --stdio`, and the calls to it.

Only two threads of this module touch the pipes, so Ctrl-C cannot cut a message in half. A caller waits on a queue of
its own, and so gets progress and warnings in its own thread.
"""

import atexit
import itertools
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from io import RawIOBase
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, cast

from . import _wire
from ._errors import ServerError, error_from_wire, warn
from ._locate import VARIABLE
from ._progress import Progress, ProgressListener
from ._version import __version__

# A server that is told to end has this long to write its checkpoints before it is killed.
GRACE_SECONDS = 30
STDERR_BYTES_SHOWN = 2000
CLOSED = "The session was closed."

Event = tuple[str, Any]


class Server:
    def __init__(self, command: list[str]) -> None:
        self._command = subprocess.list2cmdline(command)
        self._ids = itertools.count(1)
        self._calls: dict[int, SimpleQueue[Event]] = {}
        self._outbox: SimpleQueue[list[memoryview] | None] = SimpleQueue()
        self._greeted = False
        self.ended: str | None = None
        """Why the server takes no more calls."""

        # The reader closes this file when the process has ended.
        self._stderr = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            self._process = subprocess.Popen(
                [*command, "serve", "--stdio"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                bufsize=0,
                # Every path is sent whole, and the caller's folder stays free to be deleted.
                cwd=Path(sys.executable).anchor or None,
                # A terminal's Ctrl-C and Jupyter's interrupt go to a whole process group, which this leaves.
                start_new_session=True,
                creationflags=flags,
            )
        except OSError as error:
            self._stderr.close()
            raise ServerError(f"{self._command} did not start: {error}") from None
        self._input = cast(RawIOBase, self._process.stdin)
        self._output = cast(RawIOBase, self._process.stdout)
        self._reader = threading.Thread(target=self._read, name="spikewave-reader", daemon=True)
        self._writer = threading.Thread(target=self._write, name="spikewave-writer", daemon=True)
        self._reader.start()
        _running.add(self)

    def new_id(self) -> int:
        return next(self._ids)

    def call(self, name: str, *args: object, on_progress: ProgressListener | None = None) -> Any:
        """Waits for the answer. Any exception meanwhile, such as KeyboardInterrupt, cancels the call."""
        number = self.new_id()
        frames = _wire.encode({"t": "q", "i": number, "m": name, "a": [number, *args]})
        events = self._calls[number] = SimpleQueue()
        try:
            if self.ended:
                raise ServerError(self.ended)
            try:
                self._outbox.put(frames)
                del frames
                while (event := _next_event(events))[0] != "answer":
                    if event[0] == "warning":
                        warn(event[1])
                    elif on_progress:
                        on_progress(Progress._from_wire(event[1]))
            except BaseException:
                self._cancel(number, events)
                raise
        finally:
            self._calls.pop(number, None)
        if self.ended and (event[1] is None or "e" in event[1]):
            raise ServerError(self.ended)
        if "e" in event[1]:
            raise error_from_wire(event[1]["e"])
        return event[1].get("r")

    def notify(self, name: str, *args: object) -> None:
        """Sends a call that needs no answer. It does not block, so a finalizer may use it."""
        if not self.ended:
            self._outbox.put(_wire.encode({"t": "q", "m": name, "a": [self.new_id(), *args]}))

    def end(self, cause: str = CLOSED) -> None:
        """Closes the server's input, at which it cancels its calls and exits. It does not block."""
        self.ended = self.ended or cause
        self._outbox.put(None)

    def close(self) -> None:
        """Ends the server, and waits until it has gone."""
        self.end()
        try:
            self._reader.join(GRACE_SECONDS if self._greeted else 0)
        finally:
            if self._reader.is_alive():
                self._process.kill()
                self._process.wait()

    def disown(self) -> None:
        """Lets go of a server that belongs to the parent of this forked process."""
        self.ended = "This belongs to the process that this one was forked from."
        # Popen would otherwise warn that it leaves a process running.
        self._process.returncode = 0
        for stream in (self._input, self._output, self._stderr):
            stream.close()

    def _cancel(self, number: int, events: SimpleQueue[Event]) -> None:
        """Waits until the work has stopped, so that its folder can be resumed. A second Ctrl-C does not wait."""
        self._outbox.put(_wire.encode({"t": "q", "m": "cancel", "a": [number]}))
        while self._greeted and not self.ended and number in self._calls:
            with suppress(Empty):
                events.get(timeout=0.1)

    def _write(self) -> None:
        # If the server has gone, the reader reports it.
        with suppress(OSError), self._input:
            while frames := self._outbox.get():
                _wire.write_frames(self._input, frames)
                del frames

    def _read(self) -> None:
        try:
            version = _wire.read_greeting(self._output)
            if version == __version__:
                self._greeted = True
                self._writer.start()
                while True:
                    self._deliver(_wire.read_message(self._output))
            self.end(
                f"{self._command} is Spikewave {version}, and the Python package is {__version__}. "
                f"Install the same version of both, or set {VARIABLE} to the right program."
            )
        except EOFError:
            pass
        except Exception as error:
            self.end(f"The answer of {self._command} could not be read: {error}")
        finally:
            self._reap()

    def _deliver(self, message: dict[str, Any]) -> None:
        if message["t"] == "s":
            if events := self._calls.get(message["i"]):
                events.put(("answer", message))
                self._calls.pop(message["i"], None)
        elif message["m"] in ("progress", "warning") and (events := self._calls.get(message["a"][0])):
            events.put((message["m"], message["a"][1]))

    def _reap(self) -> None:
        """Waits for the process, and then fails the calls that it did not answer."""
        self._outbox.put(None)
        if not self._greeted:
            self._input.close()
        self._output.close()
        try:
            self._process.wait(GRACE_SECONDS if self._greeted else 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
        status = self._process.wait()
        with self._stderr as log:
            log.seek(max(log.seek(0, os.SEEK_END) - STDERR_BYTES_SHOWN, 0))
            said = log.read().decode(errors="replace")
        when = "" if self._greeted else f" before it answered as Spikewave {__version__} does"
        self.end(f"{self._command} ended with status {status}{when}.\n{said}".strip())
        for events in self._calls.copy().values():
            events.put(("answer", None))


def _next_event(events: SimpleQueue[Event]) -> Event:
    # On Windows, Ctrl-C does not interrupt a wait without a timeout.
    while True:
        with suppress(Empty):
            return events.get(timeout=0.1)


class Handle:
    """Names something that a server keeps, until this object is dropped or released."""

    def __init__(self, server: Server, session: object) -> None:
        self.server = server
        self.id = server.new_id()
        self.release = weakref.finalize(self, server.notify, "release", self.id)
        # A session ends its server when it is dropped.
        self._session = session

    def call(self, name: str, *args: object, on_progress: ProgressListener | None = None) -> Any:
        return self.server.call(name, self.id, *args, on_progress=on_progress)

    def __reduce__(self) -> str:
        raise TypeError("Results and live runs stay in their process. Copy or return their tables and fields instead.")


_running: weakref.WeakSet[Server] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    for server in list(_running):
        server.close()


def _disown_all() -> None:
    for server in list(_running):
        server.disown()
    _running.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)

import os
import threading
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import pandas as pd
from numpy.typing import ArrayLike

from ._errors import warn
from ._inputs import (
    Experiment,
    FileContents,
    StrPath,
    experiment_to_wire,
    names_of,
    options_to_wire,
    points_to_wire,
    whole_path,
)
from ._live import Live
from ._locate import Command, find_command
from ._progress import ProgressListener, listening
from ._records import AccuracyVerdict, Device, Estimate
from ._results import Results
from ._server import Handle, Server

_starting = threading.Lock()


def _renew_lock() -> None:
    """Another thread may have held the lock when this process was forked."""
    global _starting
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Session:
    """One Spikewave process, which keeps devices open and kernels compiled from one call to the next.

    The process starts at the first call, and again at a call after it has ended. Several threads may call at once.
    `command` is the path of the `spikewave` program, or a list of words that starts it.
    """

    def __init__(self, command: Command | None = None) -> None:
        self._command = command
        self._server: Server | None = None

    def run(
        self,
        experiment: Experiment,
        *,
        out: StrPath | None = None,
        device: str = "auto",
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        files: Mapping[str, FileContents] | None = None,
        folder: StrPath | None = None,
        progress: bool | ProgressListener = True,
        force: bool = False,
        resume: bool = False,
        checkpoint: float | None = None,
        shard: tuple[int, int] | None = None,
        csv: Literal["plain", "semicolon"] | None = None,
        profile: bool = False,
    ) -> Results:
        """Runs an experiment, with its sweep or study.

        Args:
            experiment: A dict, or the path of a file. An array or a DataFrame may stand for the name under `file`.
            out: The folder for the results. Without it they stay in memory, and nothing is written.
            device: "auto", "cpu", "gpu", "all", or ids from `devices` with commas between.
            threads: The number of CPU threads. The default is one for each core.
            set: Values that replace the experiment's own, by their dotted paths.
            files: Data in memory, by the file names that the experiment gives.
            folder: Where data files are looked for. The default is the file's folder, or the working directory.
            progress: Whether long work shows a bar, or a function that gets each `Progress` instead.
            force: Replace the results that `out` holds, and drop an unfinished run there.
            resume: If `out` holds an unfinished run of this experiment, finish that.
            checkpoint: The seconds between checkpoints. By default they take about 2% of the run.
            shard: Run only share i of n, counted from 1.
            csv: The style of the files in `out`.
            profile: Also write what each device did, as trace.json and profile.json.
        """
        sent, loading = experiment_to_wire(experiment, set, files, folder)
        options = options_to_wire(
            out=None if out is None else whole_path(out, "out"),
            device=device,
            threads=threads,
            force=force,
            resume=resume,
            checkpoint=checkpoint,
            shard=_shard(shard),
            csv=csv,
            profile=profile,
        )
        return self._results("run", sent, loading | options, progress=progress)

    def resume(
        self,
        folder: StrPath,
        *,
        device: str | None = None,
        threads: int | None = None,
        progress: bool | ProgressListener = True,
        checkpoint: float | None = None,
        shard: tuple[int, int] | None = None,
    ) -> Results:
        """Finishes a run that stopped, with the same files as an unbroken one. The options are those of `run`."""
        options = options_to_wire(device=device, threads=threads, checkpoint=checkpoint, shard=_shard(shard))
        return self._results("resume", whole_path(folder, "folder"), options, progress=progress)

    def evaluate(
        self,
        experiment: Experiment,
        points: Mapping[str, ArrayLike] | pd.DataFrame,
        *,
        tables: Iterable[str] | None = None,
        device: str = "auto",
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        files: Mapping[str, FileContents] | None = None,
        folder: StrPath | None = None,
        progress: bool | ProgressListener = True,
    ) -> Results:
        """Solves the given points in memory, in place of the experiment's own sweep.

        `points` has a column of values for each dotted path. `tables` names the tables to keep besides the summary,
        and the default is all. The other options are those of `run`.
        """
        sent, loading = experiment_to_wire(experiment, set, files, folder)
        options = options_to_wire(tables=names_of(tables), device=device, threads=threads)
        return self._results("evaluate", sent, points_to_wire(points), loading | options, progress=progress)

    def estimate(
        self,
        experiment: Experiment,
        *,
        device: str = "auto",
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        files: Mapping[str, FileContents] | None = None,
        folder: StrPath | None = None,
    ) -> Estimate:
        """Checks an experiment, and says what it will take. The options are those of `run`."""
        sent, loading = experiment_to_wire(experiment, set, files, folder)
        options = options_to_wire(device=device, threads=threads)
        estimate = Estimate._from_wire(self._started().call("estimate", sent, loading | options))
        for message in estimate.warnings:
            warn(message)
        return estimate

    def check_accuracy(
        self,
        experiment: Experiment,
        *,
        point: int = 0,
        device: str = "auto",
        threads: int | None = None,
        set: Mapping[str, Any] | None = None,
        files: Mapping[str, FileContents] | None = None,
        folder: StrPath | None = None,
        progress: bool | ProgressListener = True,
    ) -> list[AccuracyVerdict]:
        """Solves one point again at half the step, in float64 and at half the spacing, and says how far it moves."""
        sent, loading = experiment_to_wire(experiment, set, files, folder)
        options = options_to_wire(point=point, device=device, threads=threads)
        with listening(progress) as listener:
            verdicts = self._started().call("checkAccuracy", sent, loading | options, on_progress=listener)
        return [AccuracyVerdict._from_wire(verdict) for verdict in verdicts]

    def devices(self) -> list[Device]:
        """Lists the CPU, and then the GPUs with the best first."""
        return [Device._from_wire(device) for device in self._started().call("devices")]

    def live(
        self,
        experiment: Experiment,
        *,
        watch: Mapping[str, Any] | None = None,
        playing: bool = True,
        speed: float | None = None,
        repeat: bool = False,
        device: str = "auto",
        set: Mapping[str, Any] | None = None,
        files: Mapping[str, FileContents] | None = None,
        folder: StrPath | None = None,
    ) -> Live:
        """Starts a run that gives frames and takes edits until it is stopped.

        `watch` says what the frames show. `speed` is the model time for each second, and the default is as fast as
        possible. With `repeat` the run starts again at its end. The other options are those of `run`.
        """
        sent, loading = experiment_to_wire(experiment, set, files, folder)
        options = options_to_wire(watch=watch, playing=playing, speed=speed, repeat=repeat, device=device)
        handle, _ = self._keep("live", sent, loading | options)
        return Live(handle)

    def open_results(self, folder: StrPath) -> Results:
        """Opens the folder of a finished run."""
        return self._results("openResults", whole_path(folder, "folder"), progress=False)

    def close(self) -> None:
        """Cancels the calls of every thread, and ends the process. Its results can no longer be read."""
        if self._server:
            self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _started(self) -> Server:
        with _starting:
            if self._server is None or self._server.ended:
                self._server = Server(find_command(self._command))
                weakref.finalize(self, self._server.end)
            return self._server

    def _keep(self, name: str, *args: object, progress: bool | ProgressListener = False) -> tuple[Handle, Any]:
        """Makes a call whose result the server keeps under a new handle."""
        handle = Handle(self._started(), self)
        try:
            with listening(progress) as listener:
                return handle, handle.call(name, *args, on_progress=listener)
        except BaseException:
            # An interactive shell keeps the last traceback, and with it the handle.
            handle.release()
            raise

    def _results(self, name: str, *args: object, progress: bool | ProgressListener) -> Results:
        return Results(*self._keep(name, *args, progress=progress))


def _shard(shard: object) -> object:
    return {"index": shard[0], "count": shard[1]} if isinstance(shard, tuple | list) and len(shard) == 2 else shard

"""Finds the command that starts Spikewave. docs/python.md lists the same places in the same order."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ._errors import ServerError
from ._version import __version__

VARIABLE = "SPIKEWAVE_COMMAND"

Command = str | os.PathLike[str] | Sequence[str]


def _source_folders() -> Iterator[Path]:
    """Gives the folder that this package is imported from, and then the one that pip installed it from."""
    folder = Path(__file__).resolve().parent.parent
    yield folder
    for distribution in distributions(name="spikewave", path=[str(folder)]):
        url = urlsplit(json.loads(distribution.read_text("direct_url.json") or "{}").get("url", ""))
        if url.scheme == "file" and not url.netloc:
            yield Path(url2pathname(url.path))


def _app_commands() -> list[Path]:
    """Gives the places where the installers put the app's command. On Linux it is on the PATH."""
    if sys.platform == "win32":
        folders = [os.path.expandvars(each) for each in ("%LOCALAPPDATA%/Programs", "%ProgramFiles%")]
        return [Path(folder, "Spikewave/resources/bin/spikewave.cmd") for folder in folders]
    folders = ["/Applications", "~/Applications"] if sys.platform == "darwin" else []
    return [Path(folder, "Spikewave.app/Contents/Resources/bin/spikewave").expanduser() for folder in folders]


def _script_command(script: Path) -> list[str] | None:
    """A packaged app has its own Node beside `bin`."""
    node = shutil.which("node", path=script.parent.parent) or shutil.which("node")
    return [str(Path(node).absolute()), str(script.absolute())] if node else None


def _named_command(name: str | os.PathLike[str], source: str) -> list[str]:
    path = Path(name).expanduser()
    if path.suffix == ".js" and path.is_file():
        if command := _script_command(path):
            return command
        raise ServerError(f"{path} needs Node.js, and there is no `node` on the PATH.")
    if program := shutil.which(str(path) if len(path.parts) > 1 else os.fspath(name)):
        return [str(Path(program).absolute())]
    raise ServerError(f"{source} names {name}, and there is no such program.")


def find_command(given: Command | None) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return _named_command(given, "`command`")
    if given:
        return [*_named_command(given[0], "`command`"), *given[1:]]
    if named := os.environ.get(VARIABLE):
        return _named_command(named, VARIABLE)
    for folder in _source_folders():
        script = folder.parent / "bin/spikewave.js"
        if script.is_file() and (command := _script_command(script)):
            return command
    for name in ["spikewave", *map(str, _app_commands())]:
        if program := shutil.which(name):
            return [str(Path(program).absolute())]
    raise ServerError(
        f"The Spikewave program was not found. Install Spikewave {__version__} and put `spikewave` on the PATH, "
        f"or set {VARIABLE} to the path of that command. Except in the app, it also needs `node` on the PATH."
    )

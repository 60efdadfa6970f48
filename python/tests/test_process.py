"""Finding the server, cancelling its work, and ending it."""

import _thread
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import spikewave

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "bin/spikewave.js"


def python(program, *args, path=ROOT / "python", **options):
    env = os.environ | {"PYTHONPATH": str(path)}
    return subprocess.Popen([sys.executable, "-c", program, *args], env=env, text=True, **options)


HOOK = """
if (require('worker_threads').isMainThread && process.argv[2] === 'serve') {
  const link = require('net').connect(PORT, '127.0.0.1').unref();
  const { push } = process.stdin;
  process.stdin.push = (bytes) => (bytes && link.write(bytes), push.call(process.stdin, bytes));
}
"""


@pytest.fixture
def watched():
    """Gives a server's command, and a function that waits until that server has gone and gives what it was sent."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        Path("hook.cjs").write_text(HOOK.replace("PORT", str(listener.getsockname()[1])))

        def sent_until_end():
            sent = b""
            with listener.accept()[0] as link, suppress(ConnectionResetError):
                link.settimeout(120)
                while part := link.recv(2**16):
                    sent += part
            return sent

        yield ["node", "--require", str(Path("hook.cjs").absolute()), str(SCRIPT)], sent_until_end


def test_the_version_is_that_of_the_program():
    assert spikewave.__version__ == json.loads((ROOT / "package.json").read_text())["version"]


def test_ctrl_c_cancels_and_leaves_the_session_usable(cell, endless):
    earlier = spikewave.run(cell, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        spikewave.run(endless, device="cpu", progress=lambda _: _thread.interrupt_main())
    assert earlier.table("spikes").equals(spikewave.run(cell, device="cpu").table("spikes"))


def test_a_cancelled_run_can_be_resumed(cell):
    cell |= {"duration": "3 s", "populations": {"cells": {"cell": "squid", "size": 256}}}

    def cancel(progress):
        if progress.share > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        spikewave.run(cell, out="out", device="cpu", progress=cancel)
    assert spikewave.resume("out").table("spikes").equals(spikewave.run(cell, device="cpu").table("spikes"))


def test_closing_cancels_other_threads_and_ends_the_process(cell, endless, watched):
    command, sent_until_end = watched
    solving = threading.Event()
    with ThreadPoolExecutor() as pool, spikewave.Session(command) as session:
        results = session.run(cell, device="cpu")
        other = pool.submit(session.run, endless, device="cpu", progress=lambda _: solving.set())
        assert solving.wait(120)
    assert b"run" in sent_until_end()
    for call in (other.result, lambda: results.table("spikes")):
        with pytest.raises(spikewave.ServerError, match="The session was closed"):
            call()


def test_dropped_results_are_released_and_the_process_ends_with_the_last(cell, watched):
    command, sent_until_end = watched
    session = spikewave.Session(command)
    results = [session.run(cell, device="cpu") for _ in range(2)]
    del session, results[0]
    assert len(results[0].table("spikes")) == 4
    del results
    assert b"release" in sent_until_end().partition(b"table")[0]


def test_long_work_shows_a_bar_and_ends_when_python_is_killed(endless, watched):
    command, sent_until_end = watched
    program = f"import spikewave; spikewave.Session({command!r}).run({endless!r}, device='cpu')"
    with python(program, stderr=subprocess.PIPE, errors="replace") as process:
        bar = process.stderr.read(8)
        process.kill()
    assert bar.strip() == "solving"
    assert b"run" in sent_until_end()


if sys.platform != "win32":

    def test_a_terminals_ctrl_c_spares_the_server_and_a_fork_gets_its_own(cell, endless):
        program = f"""
import os, spikewave
earlier = spikewave.run({cell!r}, device="cpu")
try:
    spikewave.run({endless!r}, device="cpu", progress=lambda _: os.killpg(0, {signal.SIGINT:d}))
except KeyboardInterrupt:
    if os.fork() == 0:
        print(spikewave.estimate({cell!r}).points)
    else:
        os.wait()
        print(len(earlier.table("spikes")))
"""
        with python(program, stdout=subprocess.PIPE, start_new_session=True) as process:
            assert process.communicate()[0].split() == ["1", "4"]
        assert process.returncode == 0


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (
            r"print('Welcome\n\0spikewave-serve 0.0.1', flush=True); input()",
            "is Spikewave 0.0.1, and the Python package",
        ),
        ("raise SystemExit('No such command.')", "(?s)ended with status 1 before it answered.*No such command"),
        (rf"print('\0spikewave-serve {spikewave.__version__}\nnonsense')", "could not be read: A frame of"),
        (rf"print('\0spikewave-serve {spikewave.__version__}'); exit(3)", "ended with status 3"),
    ],
)
def test_a_wrong_server_is_explained(program, message):
    session = spikewave.Session([sys.executable, "-c", program])
    for _ in range(2):
        with pytest.raises(spikewave.ServerError, match=message):
            session.devices()


def test_a_missing_server_is_explained(monkeypatch):
    monkeypatch.setenv("SPIKEWAVE_COMMAND", "./nowhere")
    with pytest.raises(spikewave.ServerError, match=r"SPIKEWAVE_COMMAND names \./nowhere, and there is no such"):
        spikewave.Session().devices()


def test_an_installed_package_finds_the_spikewave_that_it_came_from(cell, tmp_path):
    pip = ["pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", *pip, ROOT / "python"], check=True)
    assert Path("site/spikewave/py.typed").exists()
    program = f"""
import spikewave
print(spikewave.__file__, len(spikewave.run({cell!r}, device="cpu").table("spikes")))
"""
    with python(program, path=tmp_path / "site", stdout=subprocess.PIPE) as process:
        assert process.communicate()[0].strip() == f"{tmp_path / 'site/spikewave/__init__.py'} 4"


def test_a_copied_package_looks_on_the_path(cell, tmp_path):
    shutil.copytree(ROOT / "python/spikewave", "site/spikewave")
    Path("bin").mkdir()
    launch = f'"{shutil.which("node")}" "{SCRIPT}"'
    name, text = (
        ("spikewave.cmd", f"@{launch} %*") if os.name == "nt" else ("spikewave", f'#!/bin/sh\nexec {launch} "$@"')
    )
    Path("bin", name).write_text(text)
    Path("bin", name).chmod(0o755)
    program = f"""
import os, spikewave
for os.environ["PATH"] in ("", "bin"):
    try:
        print(spikewave.estimate({cell!r}).model)
    except spikewave.ServerError as error:
        print(error)
"""
    with python(program, path=tmp_path / "site", stdout=subprocess.PIPE) as process:
        missing, found = process.communicate()[0].splitlines()
    assert (missing.split(".")[0], found) == ("The Spikewave program was not found", "neuron")

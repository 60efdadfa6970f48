import pytest

import spikewave


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with the Spikewave of this checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPIKEWAVE_COMMAND", raising=False)


@pytest.fixture(scope="session", autouse=True)
def _close_at_the_end():
    yield
    spikewave.close()


@pytest.fixture
def cell():
    return {
        "model": "neuron",
        "duration": "50 ms",
        "populations": {"cells": {"cell": "squid"}},
        "stimuli": {"drive": {"kind": "step", "target": "cells", "amplitude": 10}},
        "probes": {"v": {"target": "cells", "cell": 0, "variable": "v"}},
        "sampleInterval": 0.1,
    }


@pytest.fixture
def endless(cell):
    """This would take hours."""
    return cell | {"duration": "10000 s", "probes": {}, "populations": {"cells": {"cell": "squid", "size": 64}}}


@pytest.fixture
def tank():
    """A grid of 41 by 31 nodes."""
    return {
        "model": "wave",
        "duration": "60 us",
        "grid": {"size": ["40 mm", "30 mm"], "spacing": "1 mm"},
        "medium": {"speed": 1500},
        "sources": {
            "s": {
                "kind": "point",
                "position": ["10 mm", "20 mm"],
                "signal": {"kind": "ricker", "frequency": "50 kHz"},
            }
        },
        "probes": {"p": {"position": ["30 mm", "10 mm"]}},
        "fields": {"peak": {"kind": "peak"}},
    }

import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import spikewave

AMPLITUDE = "stimuli.drive.amplitude"


def test_a_run_gives_data_frames_and_leaves_no_folder(cell):
    results = spikewave.run(cell, device="cpu")
    spikes = results.table("spikes")
    assert list(spikes.columns) == ["point", "population", "cell", "time_ms"]
    assert list(spikes.population) == ["cells"] * 4
    # The squid axon fires at about 68 Hz under 10 uA/cm2.
    assert spikes.time_ms.diff().iloc[-1] == pytest.approx(14.6, abs=0.1)
    assert (results.folder, results.points, list(Path().iterdir())) == (None, 1, [])


def test_tables_in_memory_and_in_a_folder_are_those_of_the_csv_files(cell):
    cell |= {"precision": "f64", "sweep": {AMPLITUDE: np.array([0, 10, 20])}}
    Path("cell.json").write_text(json.dumps(cell, default=np.ndarray.tolist))
    written = spikewave.run("cell.json", out="out", device="cpu")
    assert written.folder == Path("out").absolute()
    for results in (written, spikewave.open_results(Path("out")), spikewave.run(cell, device="cpu")):
        for name in ("summary", "spikes", "traces"):
            expected = pd.read_csv(f"out/{name}.csv", float_precision="round_trip").drop(
                columns="cause", errors="ignore"
            )
            assert_frame_equal(results.table(name)[expected.columns], expected, check_dtype=False, check_exact=True)
    assert set(written.table("traces", np.int64(2)).point) == {2}
    assert written.table("spikes", 0).empty


def test_a_table_may_be_changed(cell):
    results = spikewave.run(cell, device="cpu")
    traces = results.table("traces")
    traces.loc[0, "v_mV"] = 0
    assert results.table("traces").v_mV[0] == pytest.approx(-65, abs=0.1)


def test_points_keep_every_bit(cell):
    amplitudes = np.random.default_rng(1).uniform(0, 20, 128)[::2]
    points = pd.DataFrame({AMPLITUDE: amplitudes, "temperature": np.arange(64) % 10})
    results = spikewave.evaluate(cell, points, tables=[], device="cpu")
    assert results.tables == ["summary"]
    assert_array_equal(results.table("summary")[f"{AMPLITUDE}_uA/cm2"], amplitudes)
    with_units = spikewave.evaluate(cell, {AMPLITUDE: np.array(["1 mA/cm2"]), "temperature": range(1)}, device="cpu")
    assert list(with_units.table("summary")[f"{AMPLITUDE}_uA/cm2"]) == [1000]


@pytest.mark.filterwarnings("ignore::spikewave.SpikewaveWarning")
def test_an_array_in_an_experiment_acts_as_its_npy_file_does(tank):
    speed = np.add.outer(np.arange(41) * 5, np.arange(31)) + 1400
    np.save("speed.npy", speed)
    spikewave.run(tank, set={"medium.speed": {"file": "speed.npy"}}, out="out", device="cpu")
    expected = np.load("out/fields/peak.npy")
    for options in (
        {"set": {"medium.speed": {"file": speed}}},
        {"set": {"medium.speed": {"file": np.asfortranarray(speed, ">f4")}}},
        {"set": {"medium.speed": {"file": "mine"}}, "files": {"mine": speed}},
    ):
        assert_array_equal(spikewave.run(tank, device="cpu", **options).field("peak"), expected, strict=True)
    assert not np.array_equal(spikewave.run(tank, device="cpu").field("peak"), expected)


@pytest.mark.filterwarnings("ignore::spikewave.SpikewaveWarning")
def test_arrays_of_many_frames_go_in_and_out(tank):
    pressure = np.random.default_rng(2).normal(size=(801, 601)).astype(np.float32)
    tank |= {
        "duration": "0.2 us",
        "grid": {"size": ["800 mm", "600 mm"], "spacing": "1 mm"},
        "initial": {"pressure": {"file": pressure}},
    }
    results = spikewave.run(tank, out="out", device="cpu")
    assert_array_equal(np.load("out/inputs/initial.pressure.npy"), pressure, strict=True)
    assert_array_equal(results.field("peak"), np.load("out/fields/peak.npy"), strict=True)


def test_a_current_may_be_an_array_or_a_data_frame(cell):
    current = 10 + 5 * np.sin(np.arange(101) / 7)
    table = pd.DataFrame({"I_uA/cm2": current}, pd.Index(np.arange(101) * 0.5, name="time_ms"))

    def voltage(**keys):
        stimuli = {"drive": {"kind": "file", "target": "cells", **keys}}
        return spikewave.run(cell | {"stimuli": stimuli}, device="cpu").table("traces").v_mV

    from_array = voltage(file=current, interval=0.5, unit="uA/cm2")
    assert from_array.max() > 0
    assert_array_equal(from_array, voltage(file=table))
    with pytest.raises(spikewave.InputError, match="Give the values alone"):
        voltage(file=np.ones((5, 2)), interval=0.5, unit="uA/cm2")


def test_a_threshold_study_gives_its_table(cell):
    cell["threshold"] = {"path": AMPLITUDE, "from": 0, "to": 20, "measure": "cells.spike_count", "within": 0.01}
    [rheobase] = spikewave.run(cell, device="cpu").table("threshold")[f"{AMPLITUDE}_uA/cm2"]
    del cell["threshold"]
    sides = spikewave.evaluate(cell, {AMPLITUDE: [rheobase - 0.01, rheobase + 0.01]}, device="cpu")
    assert list(sides.table("summary")["cells.spike_count"]) == [0, 1]


def test_a_long_step_fails_the_accuracy_check(cell):
    verdicts = spikewave.check_accuracy(cell | {"dt": 0.1}, device="cpu")
    levels = {verdict.kind: verdict.level for verdict in verdicts}
    assert levels["step"] in ("moved a little", "moved clearly")
    assert levels["precision"] == "hardly moved"


def test_an_estimate_and_the_devices(cell):
    estimate = spikewave.estimate(cell, set={"sweep": {AMPLITUDE: [1, 2, 3]}})
    assert (estimate.points, estimate.steps, estimate.time_unit) == (3, [5000, 5000], "ms")
    assert (spikewave.devices()[0].id, spikewave.devices()[0].software) == ("cpu", False)


def test_bad_input_has_the_message_of_the_command_line(cell):
    Path("cell.json").write_text(json.dumps(cell | {"duraton": 5}, indent=1))
    with pytest.raises(spikewave.InputError, match=r'cell\.json:\d+:2: duraton: .*Did you mean "duration"') as caught:
        spikewave.run("cell.json")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.problems[0].path, copy.problems[0].column) == (str(caught.value), "duraton", 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": {"duration": float("nan")}}, "duration: Expected a finite number"),
        ({"set": {"duration": {1, 2}}}, "duration: Expected a number, text, a list, a dict or an array, but found set"),
        ({"set": {"duration": np.ma.masked_array([1.0])}}, "duration: A MaskedArray may have a unit or a mask"),
        ({"set": {"duration": np.ones((9, 9))}}, 'duration: Give an array of data as {"file": array}'),
        ({"files": {"a": np.array([1j])}}, "a: Expected an array of real numbers"),
        ({"threads": 0}, "threads: Expected a whole number"),
        ({"out": ""}, "out: Expected a path"),
        ({"force": True}, 'Give "out" too'),
    ],
)
def test_bad_options_are_named(cell, options, message):
    with pytest.raises(spikewave.InputError, match=re.escape(message)):
        spikewave.run(cell, **options)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({AMPLITUDE: np.ones((8, 8))}, r"shape \(8, 8\). Flatten"),
        (pd.DataFrame([[1, 2]], columns=[AMPLITUDE, AMPLITUDE]), "more than once"),
    ],
)
def test_points_that_are_not_one_column_for_each_path_are_refused(cell, points, message):
    with pytest.raises(spikewave.InputError, match=message):
        spikewave.evaluate(cell, points, device="cpu")


def test_a_wrong_name_of_a_table_is_refused(cell):
    with pytest.raises(ValueError, match='Did you mean "spikes"'):
        spikewave.run(cell, device="cpu").table("spike")


def test_a_point_that_diverges_is_a_warning_at_the_callers_line(cell):
    with pytest.warns(spikewave.SpikewaveWarning, match="1 of 2 points did not finish") as caught:
        results = spikewave.run(cell | {"sweep": {AMPLITUDE: [10, 1e5]}}, device="cpu")
    assert {warning.filename for warning in caught} == {__file__}
    assert results.failures[["point", "status"]].to_numpy().tolist() == [[1, "diverged"]]


def test_threads_get_their_own_results(cell):
    def spikes(amplitude):
        return spikewave.run(cell, set={AMPLITUDE: amplitude}, device="cpu").table("spikes").time_ms.tolist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(spikes, range(5, 17))) == [spikes(amplitude) for amplitude in range(5, 17)]

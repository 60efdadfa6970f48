import numpy as np
import pytest

import spikewave


def test_steps_and_edits_follow_a_run_with_the_same_change(cell):
    cell["dt"] = 0.01
    change = {"stimuli.drive.amplitude": 30}
    traces = spikewave.run(cell | {"changes": [{"step": 1000, "set": change}]}, device="cpu").table("traces")
    with spikewave.live(cell, playing=False, device="cpu") as run:
        assert run.step(1000).time == pytest.approx(10)
        run.set(change)
        frame = run.step(1000)
        assert frame.view["populations"][0]["values"]["v"][0] == traces.v_mV[200]
        run.reset()
        assert run.frame().step == 0
        run.play()
        assert [frame.step for frame in run][-1] == 5000
    with pytest.raises(spikewave.RunError, match="stopped"):
        run.frame()


@pytest.mark.filterwarnings("ignore::spikewave.SpikewaveWarning")
def test_a_wave_shows_the_field_that_is_watched(tank):
    tank["medium"]["speed"] = {"file": np.full((41, 31), 1500.0)}
    with spikewave.live(tank, playing=False, device="cpu") as run:
        [pressure] = run.step(100).view["pictures"]
        assert pressure["count"] == [41, 31]
        assert pressure["values"].any()
        run.watch(field="peak")
        assert (run.frame().view["field"], run.frame().step) == ("peak", 100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"watch": {"population": "cell"}}, 'watch.population: .*Did you mean "cells"'),
        ({"watch": {"cell": 1}}, "watch.cell: The cells of cells go from 0 to 0"),
        ({"watch": {"spam": 1}}, 'watch.spam: Unknown key. Did you mean "span"'),
        ({"watch": {"span": -1}}, "watch.span: It cannot be -1"),
        ({"speed": 0}, "speed: Expected a number above 0"),
    ],
)
def test_bad_settings_are_refused(cell, options, message):
    with pytest.raises(spikewave.InputError, match=message):
        spikewave.live(cell, **options)


def test_a_bad_edit_leaves_the_run_as_it_was(cell):
    with spikewave.live(cell, playing=False, device="cpu") as run:
        with pytest.raises(spikewave.InputError, match="amplitude"):
            run.set({"stimuli.drive.amplitude": "1 mV"})
        assert run.step(7).step == 7

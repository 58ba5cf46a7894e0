import numpy as np

from olfgui.model.enose.health import run_summary, run_warnings, sensor_faults
from olfgui.model.enose.simulation import FAULTY_SENSOR, olive_oil_season, simulated_run


def test_curves_rise_or_fall_as_a_pen3s_do_and_recover():
    run = simulated_run("Oil 01", recovery=120)
    falling = [sensor for sensor, peak in zip(run.sensors, run.peaks, strict=True) if peak < 0.9]
    assert falling == ["W1C", "W3C", "W5C"] and run.peaks[1] > 3
    np.testing.assert_allclose(run.ratios[[0, -1]], 1, atol=0.02)


def test_a_season_follows_from_its_seed_and_is_healthy_and_marked():
    first, again, other = (olive_oil_season(seed, oils=6, days=2) for seed in (1, 1, 2))
    hashes = [[run.content_hash for run in each.runs] for each in (first, again, other)]
    assert hashes[0] == hashes[1] != hashes[2] and first.labels == again.labels
    assert len({run.id for run in first.runs}) == 16 and all(run.simulated for run in first.runs)
    assert not any(run_warnings([run_summary(run) for run in first.runs]).values())


def test_each_fault_is_what_the_health_check_calls_it():
    for fault in ("flat", "noisy", "saturated"):
        assert sensor_faults(simulated_run("Oil", fault=fault)) == {FAULTY_SENSOR: fault}
    run = run_summary(simulated_run("Oil", fault="not recovered"))
    assert "not recovered" in run_warnings([run])[run.id][0]

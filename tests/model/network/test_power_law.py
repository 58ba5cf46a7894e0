import numpy as np
import pytest
from scipy import optimize, special, stats

from olfgui.model.network import kernels
from olfgui.model.network.statistics import fit_power_law


def plain_fit(values):
    """Exponent, cutoff and distance, straight from the definitions."""
    fits = []
    for cutoff in np.unique(values)[:-1]:
        tail = np.sort(values[values >= cutoff])
        if len(tail) >= 10:
            exponent = optimize.minimize_scalar(
                lambda a, t=tail: np.log(special.zeta(a, t[0])) + a * np.log(t).mean(),
                bounds=(1.01, 30),
                options={"xatol": 1e-8},
            ).x
            grid = np.arange(cutoff, min(tail[-1], 3000) + 1)
            model = 1 - special.zeta(exponent, grid + 1) / special.zeta(exponent, cutoff)
            seen = np.searchsorted(tail, grid, side="right") / len(tail)
            fits.append((exponent, cutoff, np.abs(model - seen).max()))
    return min(fits, key=lambda fit: fit[2])


def test_zeta():
    for exponent in (1.01, 1.5, 2.5, 7.0, 30.0):
        for start in (1.0, 2.0, 13.0, 500.0, 1e6):
            ratio = kernels.zeta(exponent, start) / special.zeta(exponent, start)
            assert ratio == pytest.approx(1, rel=1e-8)


@pytest.mark.parametrize(("exponent", "cutoff"), [(1.7, 1), (2.5, 4), (12.0, 60)])
def test_draws_invert_the_distribution(exponent, cutoff):
    shares = np.random.default_rng(0).uniform(0.001, 1, 500)
    drawn = kernels.power_law_quantiles(shares, exponent, float(cutoff))
    mass = shares * special.zeta(exponent, cutoff)
    assert (special.zeta(exponent, drawn) >= mass).all()
    assert (special.zeta(exponent, drawn + 1) < mass).all()


@pytest.mark.parametrize("seed", range(9))
def test_the_fit_equals_a_plain_one(seed):
    rng = np.random.default_rng(seed)
    values = [rng.zipf(2.3, 300), rng.geometric(0.05, 200), rng.poisson(40, 150)][seed % 3]
    found = kernels.fit_tail(np.sort(values).astype(float))
    assert found == pytest.approx(plain_fit(values), rel=1e-4)


def test_the_bootstrap_agrees_with_a_plain_one():
    rng = np.random.default_rng(3)
    values = rng.lognormal(1.5, 0.8, 120).astype(int) + 1
    law, worse = fit_power_law(values), []
    body, support = values[values < law.cutoff], np.arange(law.cutoff, 20_000)
    chances = support**-law.exponent / (support**-law.exponent).sum()
    for _ in range(200):
        in_tail = rng.binomial(120, law.tail / 120)
        drawn = np.r_[rng.choice(body, 120 - in_tail), rng.choice(support, in_tail, p=chances)]
        worse.append(plain_fit(drawn)[2] >= law.ks_distance)
    assert 0.05 < law.ks_p < 0.95 and law.ks_p == pytest.approx(np.mean(worse), abs=0.11)


def test_true_power_laws_are_recovered_and_seldom_rejected():
    laws = [fit_power_law(np.random.default_rng(seed).zipf(2.5, 500)) for seed in range(20)]
    assert np.median([law.exponent for law in laws]) == pytest.approx(2.5, abs=0.1)
    assert sum(law.rejected for law in laws) <= 5
    assert sum(law.better == "log-normal" for law in laws) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_log_normal_comparison_equals_a_plain_one(seed):
    values = np.random.default_rng(seed).lognormal(2, 0.8, 600).round().astype(int)
    law = fit_power_law(values)
    tail = values[values >= law.cutoff]

    def likelihoods(point):
        beyond = stats.lognorm(abs(point[1]), scale=np.exp(point[0])).sf
        return np.log((beyond(tail - 0.5) - beyond(tail + 0.5)) / beyond(law.cutoff - 0.5))

    best = optimize.fmin(lambda point: -likelihoods(point).sum(), [2, 1], disp=False, ftol=1e-8)
    gains = np.log(tail**-law.exponent / special.zeta(law.exponent, law.cutoff)) - likelihoods(best)
    ratio = gains.mean() / gains.std() * len(tail) ** 0.5
    assert law.log_normal == pytest.approx(best, abs=0.02)
    assert (law.ratio, law.ratio_p) == pytest.approx(
        (ratio, 2 * stats.norm.sf(abs(ratio))), abs=0.01
    )
    assert law.better != "power law"


def test_too_little_data():
    assert fit_power_law(np.arange(50)) is None
    assert fit_power_law(np.full(500, 3)) is None

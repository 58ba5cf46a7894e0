"""The mixture models against people's ratings: python -m tests.benchmarks.mixture_learning"""

import numpy as np
from scipy.optimize import curve_fit
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.rated_mixtures import read_dream2025, read_pommix
from olfgui.model.mixture import Formula, Line, Material, Palette, default_model, work_out
from olfgui.model.mixture.character import smell_distance
from olfgui.model.mixture.difference import LearnedDifferenceModel
from olfgui.model.mixture.learning import LearnedMixtureModel
from olfgui.model.mixture.public_mixtures import equally_strong, odorants_of
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import group_folds


def profile_r(predicted, rated):
    return column_correlations(predicted.T, rated.T).mean()


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


def profiles(model):
    rated = read_dream2025(catalogue()["dream2025"].fetch())
    trials, words = odorants_of(model, rated.compositions), rated.values[:, 2:]
    molecules = [frozenset(smiles for smiles, _ in parts) for parts in rated.compositions]
    sizes = np.array([len(parts) for parts in rated.compositions])
    singles, mixtures = np.flatnonzero(sizes == 1), np.flatnonzero(sizes > 1)
    groups = np.unique([" ".join(sorted(molecules[at])) for at in mixtures], return_inverse=True)[1]
    rng = np.random.default_rng(0)
    folds = [(mixtures[f.train], mixtures[f.test]) for f in group_folds(groups, 10, rng)]
    tested = np.concatenate([test for _, test in folds])

    def predicted(train, test):
        known = [trials[at] for at in train]
        learned = LearnedMixtureModel(model, known, rated.values[train], rated.descriptors)
        return learned.predict([trials[at] for at in test]).values

    def plain_average(parts):
        """Of each molecule's single at the nearest dilution of its stock."""
        found = []
        for smiles, share in parts:
            own = [at for at in singles if smiles in molecules[at]]
            steps = [abs(np.log(rated.compositions[at][0][1] / share / len(parts))) for at in own]
            found += [words[own[np.argmin(steps)]]] if own else []
        return np.mean(found or words[singles], axis=0)

    truth = words[tested]
    mean = np.vstack([np.tile(words[a].mean(axis=0), (len(b), 1)) for a, b in folds])
    plain = np.array([plain_average(rated.compositions[at]) for at in tested])
    full = np.vstack([predicted(np.r_[singles, train], test) for train, test in folds])
    trivial = f"mean profile {profile_r(mean, truth):.3f}"
    average = profile_r(plain, truth)
    yield "Profile, singles known", profile_r(full[:, 2:], truth), f"{trivial}; plain {average:.3f}"
    few = [predicted(np.r_[singles, rng.choice(a, 50, replace=False)], b) for a, b in folds]
    yield "With 50 mixtures: gain", profile_r(np.vstack(few)[:, 2:], truth) - average, "plain 0"
    for metric in ("correlation", "cosine", "euclidean"):
        ours, simple, theirs = (
            np.concatenate([pdist(part, metric) for part in np.split(table, ends)])
            for ends in [np.cumsum([len(test) for _, test in folds])[:-1]]
            for table in (full[:, 2:], plain, truth)
        )
        beside = f"plain {correlation(simple, theirs):.3f}"
        yield f"Distances in a fold, {metric}", correlation(ours, theirs), beside
    yield "Pleasantness", correlation(full[:, 1], rated.values[tested, 1]), "mean 0"

    # A few mixtures at a time, or their molecules would take all the others with them.
    sample = rng.choice(mixtures, 120, replace=False)
    unseen = []
    for test in np.split(sample, 30):
        banned = frozenset().union(*(molecules[at] for at in test))
        train = [at for at, held in enumerate(molecules) if not held & banned]
        unseen.append(predicted(train, test)[:, 2:])
    mean = np.tile(words[np.setdiff1d(mixtures, sample)].mean(axis=0), (len(sample), 1))
    trivial = f"mean profile {profile_r(mean, words[sample]):.3f}"
    yield "Profile, no molecule seen", profile_r(np.vstack(unseen), words[sample]), trivial


def differences(model):
    folder = catalogue()["pommix"].fetch()
    rated = read_pommix(folder)
    mixtures, pairs, truth = equally_strong(model, rated.mixtures), rated.pairs, rated.distances
    rows, numbers = np.loadtxt(folder / "folds.csv", int, delimiter=",", skiprows=1).T
    sets = [set(each) for each in rated.mixtures]
    unshared = np.array([1 - len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in pairs])
    scores = []
    for number in np.unique(numbers):
        train, test = rows[numbers != number], rows[numbers == number]
        learned = LearnedDifferenceModel(model, mixtures, pairs[train], truth[train])
        guesses = learned.predict(mixtures, pairs[test]), unshared[test]
        scores.append([correlation(guess, truth[test]) for guess in guesses])
    ours, trivial = np.mean(scores, axis=0)
    yield "pommix, on its folds", ours, f"molecules not shared {trivial:.3f}"


def triangle_tests(model):
    rated = read_pommix(catalogue()["pommix"].fetch())
    structures = sorted({smiles for each in rated.mixtures for smiles in each})
    materials = (Material(f"Odorant {at}", smiles=s, strength=1) for at, s in enumerate(structures))
    bench = work_out(Palette(tuple(materials)), model)
    formulas = [
        Formula(lines=tuple(Line(f"Odorant {structures.index(smiles)}", 1) for smiles in each))
        for each in rated.mixtures
    ]
    pairs, right = rated.pairs[rated.triangle_tests], rated.distances[rated.triangle_tests]
    degrees = np.array([smell_distance(bench, formulas[a], formulas[b]) for a, b in pairs])

    def curve(degrees, angle, power):
        return 1 - 2 / 3 * np.exp(-((degrees / angle) ** power))

    held_out, mean = np.empty((2, len(right)))
    for fold in group_folds(np.arange(len(right)), 5, np.random.default_rng(0)):
        fitted = curve_fit(curve, degrees[fold.train], right[fold.train], (60, 1))[0]
        held_out[fold.test] = curve(degrees[fold.test], *fitted)
        mean[fold.test] = right[fold.train].mean()
    angle, power = curve_fit(curve, degrees, right, (60, 1))[0]
    errors = [f"{np.abs(guess - right).mean():.3f}" for guess in (held_out, mean)]
    yield (
        "Triangle tests",
        correlation(held_out, right),
        (
            f"error {errors[0]}, of the mean {errors[1]}; "
            f"angle {angle:.0f}, power {power:.2f}, widest {np.quantile(degrees, 0.95):.0f}"
        ),
    )


def main():
    model = default_model()
    print(f"{'Test':36}{'r':>6}  Trivial")
    with threadpool_limits(1):
        for tests in (triangle_tests, differences, profiles):
            for name, score, trivial in tests(model):
                print(f"{name:36}{score:6.3f}  {trivial}", flush=True)


if __name__ == "__main__":
    main()

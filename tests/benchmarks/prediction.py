"""Odor prediction: accuracy on held-out molecules, and speed beside plain RDKit and scikit-learn.

OLFGUI_DATA=... python -m tests.benchmarks.prediction [accuracy|speed|others] [--seeds N] [--quick]

Accuracy and speed take some minutes. --quick tests one of the five gs-lf folds and skips the peer.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import numpy as np

from olfgui.model.predict import train, validate
from tests.benchmarks.meter import megabytes
from tests.benchmarks.prediction_papers import public, spectrum_scores

BATCH = 10_000


def scores(name, also=(), methods=("default",), seed=0, quick=False):
    steps = validate(public(name), [public(other) for other in also], methods, seed=seed)
    found = next(steps) if quick else list(steps)[-1]
    return {score.method.name: score for score in found.scores}


def print_task(task, runs, paper, target, measure="overall"):
    def mean(method):
        return np.mean([getattr(run[method], measure) for run in runs])

    defaults = [run["default"] for run in runs]
    each = ", ".join(f"{getattr(score, measure):.4f}" for score in defaults)
    peer = f"{paper} {mean(paper):.3f}" if paper in runs[0] else paper
    if defaults[0].tags:
        trust = f"calibration error {np.mean([s.reliability.error for s in defaults]):.4f}"
    else:
        trust = f"{np.mean([s.coverage for s in defaults]):.1%} within the 90% interval"
    print(f"{task:40}{mean('mean'):7.3f}  {peer:26}{mean('default'):8.4f}{target:>8}")
    unlike = np.mean([score.unlike.mean() for score in defaults])
    print(f"    by seed {each}; {trust}; {unlike:.1%} flagged as unlike", flush=True)


def accuracy(seeds, quick):
    runs = [scores("dravnieks", ["gs-lf"], ["default", "nuclear-norm"], seed) for seed in seeds]
    print_task("Structure → dravnieks, R²", runs, "nuclear-norm", "0.33")
    runs = [scores("gs-lf", seed=seed, quick=quick) for seed in seeds]
    task = "Structure → gs-lf, AUROC" + ", one fold" * quick
    print_task(task, runs, "OpenPOM, published 0.887", "0.895")
    bins = runs[0]["default"].reliability
    pairs = zip(bins.predicted, bins.observed, strict=True)
    print("    said/seen", *(f"{100 * said:.0f}/{100 * seen:.0f}%" for said, seen in pairs))
    runs = [spectrum_scores(seed=seed) for seed in seeds]
    print_task("Spectrum → dravnieks, pooled R", runs, "pls", "0.70", "pooled_r")


def others(seeds):
    """With and without auxiliary tags, and a set that had no part in choosing the model."""
    for name, also in (("dravnieks", []), ("ifra", []), ("ifra", ["gs-lf"])):
        runs = [scores(name, also, seed=seed) for seed in seeds]
        print_task(f"Structure → {' with '.join([name, *also])}", runs, "", "")


def our_model(name, *also):
    return train(public(name), [public(other) for other in also]).predict


def peer_model(name):
    """The usual recipe: a random forest on Morgan counts and RDKit's descriptors."""
    from rdkit import Chem
    from rdkit.Chem import Descriptors
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
    from sklearn.ensemble import RandomForestRegressor

    morgan = GetMorganGenerator(radius=2).GetCountFingerprintAsNumPy

    def features(smiles):
        molecules = map(Chem.MolFromSmiles, smiles)
        rows = [[*morgan(m), *Descriptors.CalcMolDescriptors(m).values()] for m in molecules]
        return np.nan_to_num(rows).clip(-1e30, 1e30)

    dataset, forest = public(name), RandomForestRegressor(max_features="sqrt", n_jobs=-1)
    forest.fit(features(dataset.ratings.smiles), dataset.profiles.values)
    return lambda smiles: forest.predict(features(smiles))


def new_molecules():
    """Known ones with one more atom, so that nothing about them is cached."""
    known = [text for text in public("gs-lf").ratings.smiles if text.startswith("C")]
    return [start + text for start in ("CC", "CO", "CS") for text in known][: BATCH + 50]


def timings(make, *names):
    start = perf_counter()
    predict = make(*names)
    training, peak = perf_counter() - start, megabytes()
    smiles, singles = new_molecules(), []
    for text in smiles[:50]:
        start = perf_counter()
        predict([text])
        singles.append(perf_counter() - start)
    start = perf_counter()
    predict(smiles[50:])
    return training, peak, 1000 * np.median(singles), perf_counter() - start


def speed(quick):
    print(f"\n{'':28}{'training':>10}{'peak':>10}{'one more':>11}{BATCH:>10,}")
    rows = {}
    for title, *job in [
        ("gs-lf", our_model, "gs-lf"),
        ("dravnieks with gs-lf", our_model, "dravnieks", "gs-lf"),
        ("gs-lf, random forest", peer_model, "gs-lf"),
    ][: 2 if quick else 3]:
        # A process each, so that imports, features and memory all count.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            row = rows[title] = pool.submit(timings, *job).result()
        print("{:28}{:8.1f} s{:7.0f} MB{:8.1f} ms{:8.1f} s".format(title, *row), flush=True)
    if not quick:
        ratios = np.divide(rows["gs-lf, random forest"], rows["gs-lf"])
        print("{:28}{:9.1f}×{:9.1f}×{:10.1f}×{:9.1f}×".format("forest over default", *ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["accuracy", "speed", "others"])
    parser.add_argument("--seeds", type=int, default=1, help="how many ways to draw the folds")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    # Speed comes first, since a child process starts from its parent's peak memory.
    if options.part in (None, "speed"):
        speed(options.quick)
    if options.part != "speed":
        print(f"\n{'Held out by molecule':40}Trivial  {'Paper or peer':26} Default  Target")
        if options.part == "others":
            others(range(options.seeds))
        else:
            accuracy(range(options.seeds), options.quick)


if __name__ == "__main__":
    main()

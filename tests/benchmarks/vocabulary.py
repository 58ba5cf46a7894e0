"""The optimized method beside the paper's: on the Dravnieks atlas, on noise and on large tables.

python -m tests.benchmarks.vocabulary [atlas] [nested] [noise] [size]
"""

import sys
from dataclasses import replace
from time import perf_counter

import numpy as np

from olfgui.model import popd
from olfgui.model.data.atlas import as_published
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.popd.warm_up import warm_up
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import quarter_splits
from tests.tables import dataset_of, families, table_of

PAPER = popd.ClusteringSettings(41, 0.65)
SEARCH_SEEDS = range(5)
# No choice of the method's design was tried on the splits of this seed.
UNSEEN_SEED = 20_270_102


def dropped_at_threshold(table, splits):
    study = popd.ClusteringStudy(table)
    selection = study.select(PAPER)
    targets = np.flatnonzero(selection.dropped)
    predicted = [study.predict(PAPER, selection.centers, targets, split) for split in splits]
    paper = held(table, splits, targets, predicted)
    ours = []
    for seed in SEARCH_SEEDS:
        dropped = popd.OptimizedStudy(table).select(popd.OptimizedSettings(seed=seed)).dropped
        targets = np.flatnonzero(dropped)
        predicted = [
            DescriptorPredictor(table.values[split.train]).predict(
                table.values[split.test], ~dropped, targets
            )
            for split in splits
        ]
        ours.append(held(table, splits, targets, predicted))
    print("Dropped with mean r ≥ 0.8 over 30 unseen splits (of those dropped)")
    print(f"  paper's method: {paper[0]} ({paper[1]})")
    by_seed = ", ".join(f"{count} ({total})" for count, total in ours)
    print(f"  optimized, by seed: {by_seed}; mean {np.mean(ours, axis=0)[0]:.1f}", flush=True)


def held(table, splits, targets, predicted):
    measured = [table.values[split.test][:, targets] for split in splits]
    r = column_correlations(np.array(predicted), np.array(measured)).mean(axis=0)
    return int((r >= 0.8).sum()), len(targets)


def best_51(table, splits):
    paper, ours, covered, flagged = [], [], [], []
    for split in splits:
        known, new = dataset_of(table.values[split.train]), table.values[split.test]
        training = popd.usable_part(known.profiles)
        study = popd.ClusteringStudy(training)
        selection = study.select(PAPER)
        targets = np.argsort(-np.nan_to_num(selection.r, nan=-1))[:51]
        model = study.fit(PAPER, selection.centers, targets, np.arange(len(split.train)))
        predicted = model.predict(new[:, sorted(selection.centers.columns)])
        paper.append(column_correlations(predicted, new[:, targets]).mean())

        selection = popd.OptimizedStudy(training).select(popd.OptimizedSettings(count=51))
        short = dataset_of(new[:, ~selection.dropped], selection.primary)
        full = popd.complete(popd.vocabulary_of(known, selection), short)
        ours.append(column_correlations(full.values, new)[full.predicted].mean())
        covered.append(((full.low <= new) & (new <= full.high))[:, full.predicted].mean())
        flagged.append(full.unlike.mean())
    print("Best 51, chosen and fitted on 108 samples: mean r on the other 36 (standard error)")
    for name, r in (("paper's method", paper), ("optimized", ours)):
        print(f"  {name}: {np.mean(r):.3f} ({np.std(r, ddof=1) / len(r) ** 0.5:.3f})")
    print(f"  95% intervals cover {np.mean(covered):.1%}; {np.mean(flagged):.1%} flagged as unlike")


def atlas():
    corrected, splits = load_public(catalogue()["dravnieks"]), quarter_splits(144, 30, UNSEEN_SEED)
    for name, dataset in (("Corrected", corrected), ("As published", as_published(corrected))):
        print(name)
        dropped_at_threshold(by_row(dataset), splits)


def nested():
    published = as_published(load_public(catalogue()["dravnieks"]))
    best_51(by_row(published), quarter_splits(144, 30, UNSEEN_SEED))


def by_row(dataset):
    return popd.usable_part(replace(dataset.profiles, identities=()))


def noise():
    kinds = {
        "normal": lambda rng, shape: rng.normal(5, 1, shape),
        "uniform": lambda rng, shape: rng.uniform(0, 10, shape),
        "sparse": lambda rng, shape: rng.exponential(3, shape) * (rng.random(shape) < 0.3),
    }
    print("Tables of noise from which nothing is dropped")
    for shape, seeds in (((8, 20), 200), ((12, 40), 100), ((20, 150), 40), ((150, 150), 20)):
        shares = []
        for name, draw in kinds.items():
            tables = (table_of(draw(np.random.default_rng(seed), shape)) for seed in range(seeds))
            clean = [not popd.OptimizedStudy(table).select().dropped.any() for table in tables]
            shares.append(f"{name} {np.mean(clean):.1%}")
        print(f"  {shape[0]} × {shape[1]}, {seeds} seeds each: {', '.join(shares)}", flush=True)


def size():
    print("Seconds to the first answer, the validated answer and the nested estimate")
    tables = {
        "atlas": popd.usable_part(as_published(load_public(catalogue()["dravnieks"])).profiles)
    }
    for samples, descriptors in ((12, 24), (1440, 146), (144, 1460)):
        values = families(samples, sizes=(4, 3, 2, 1, 1, 1) * (descriptors // 12), noise=0.8)
        tables[f"{samples} × {values.shape[1]}"] = table_of(values)
    for name, table in tables.items():
        start, times = perf_counter(), []
        for selection in popd.OptimizedStudy(table).estimates(popd.OptimizedSettings()):  # noqa: B007
            times.append(perf_counter() - start)
        popd.expectation(selection)
        times.append(perf_counter() - start)
        print(f"  {name}:", ", ".join(f"{seconds:.2f}" for seconds in times), flush=True)


if __name__ == "__main__":
    warm_up()
    for part in (atlas, nested, noise, size):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()

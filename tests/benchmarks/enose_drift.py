"""E-nose verdicts as the sensors drift, beside plain LDA's, and what "unknown" catches.

python -m tests.benchmarks.enose_drift
"""

import os
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from olfgui.model.enose.importing import read_measurements, read_runs
from olfgui.model.enose.models import evaluate, features_of, train, updated_model, verdict
from olfgui.model.enose.runs import with_table_values
from tests.model.enose.models.oils import labelled

DRAWS, STRIDE = 10, 5


def trained(measured, label):
    return train(evaluate(labelled(measured, label, kind="classes")))


def outcomes(model, measured, label):
    """The shares of right, wrong and unknown verdicts."""
    given = [(verdict(model, each).value, label(each.run)) for each in measured]
    return np.mean([(v == y, v not in (y, None), v is None) for v, y in given], axis=0)


def plain_lda(taught, tested, label):
    x, new = (np.sinh([each.levels[0] for each in part]) for part in (taught, tested))
    fitted = LinearDiscriminantAnalysis().fit(x, [label(each.run) for each in taught])
    return np.mean(fitted.predict(new) == [label(each.run) for each in tested])


def two_of_each(measured, label):
    classes = sorted({label(each.run) for each in measured})
    return [e for name in classes for e in [e for e in measured if label(e.run) == name][:2]]


def drift(folder):
    found = read_measurements([folder / "drift"])
    texts, batches = found.labels["class"], {}
    for run in found.runs:
        batches.setdefault(Path(run.origin).stem, []).append(features_of(run))

    def label(run):
        return texts[run.id]

    first = batches.pop("batch1")
    model, rng = trained(first, label), np.random.default_rng(0)
    for title, draws in (
        ("No known runs", [lambda runs: []]),
        ("The first two runs of each gas", [lambda runs: two_of_each(runs, label)]),
        (
            f"Two of each gas by lot, {DRAWS} draws, each scored on one run in {STRIDE}",
            [lambda runs: two_of_each(rng.permutation(runs), label)] * DRAWS,
        ),
    ):
        print(f"{title}: right, wrong, unknown; plain LDA right, taught the same runs")
        rows = {}
        for name, runs in batches.items():
            results = []
            for turn, draw in enumerate(draws):
                known = draw(runs)
                rest = [each for each in runs if each not in known]
                rest = rest[turn % STRIDE :: STRIDE] if len(draws) > 1 else rest
                used = updated_model(model, known, texts) if known else model
                results.append(
                    [*outcomes(used, rest, label), plain_lda(first + known, rest, label)]
                )
            rows[name] = np.mean(results, axis=0)
        pooled = np.average([*rows.values()], axis=0, weights=[*map(len, batches.values())])
        for name, row in (rows | {"all runs": pooled}).items():
            print(f"  {name:9}", *(f"{share:7.1%}" for share in row))
    untaught("Gases of batch 1", first, label)


def untaught(title, measured, label):
    print(f"{title}, each left out in turn: called unknown")
    for name in sorted({label(each.run) for each in measured}):
        own = [each for each in measured if label(each.run) == name]
        model = trained([each for each in measured if label(each.run) != name], label)
        print(f"  {name}: {sum(verdict(model, each).unknown for each in own)} of {len(own)}")


def later_lemons(folder):
    def label(run):
        return Path(run.origin).parent.name

    fruits = {}
    for run in read_runs([folder / "pen3-fruit"]):
        fruits.setdefault(label(run), []).append(features_of(run))
    del fruits["unlabelled"]
    print("Ten runs of lemon and of three more fruits: later lemons right, wrong, unknown")
    for others in combinations(sorted(fruits.keys() - {"lemon"}), 3):
        taught = {"lemon", *others}
        model = trained([each for name in taught for each in fruits[name][:10]], label)
        rest = [each for name in fruits.keys() - taught for each in fruits[name]]
        shares = " ".join(f"{s:6.1%}" for s in outcomes(model, fruits["lemon"][10:], label))
        caught = outcomes(model, rest, label)[2]
        print(f"  {', '.join(others):33}{shares}; other fruits {caught:.0%} unknown")


if __name__ == "__main__":
    data = Path(os.environ["OLFGUI_DATA"]) / "enose"
    drift(data)
    later_lemons(data)
    coffees = [with_table_values(run, "resistance") for run in read_runs([data / "coffee"])]
    untaught("Coffees", [*map(features_of, coffees)], lambda run: run.name[:2])

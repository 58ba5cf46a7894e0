"""The e-nose models beside scikit-learn, and their accuracy on simulated and on public runs.

Times are the processor's, on one thread.

python -m tests.benchmarks.enose_models
"""

import os
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.models import Settings, evaluate, features_of, study_of, train, verdict
from olfgui.model.enose.models.fitting import LDA_SHRINKAGES, sample_folds
from olfgui.model.enose.models.paper import paper_pipeline
from olfgui.model.enose.runs import with_table_values
from tests.model.enose.models.oils import evaluation, labelled, model, season
from tests.model.enose.models.peer import peer_scores

PUBLIC = {
    "wine": lambda run: run.name[:2],
    "coffee": lambda run: run.name[:2],
    "pen3-fruit": lambda run: Path(run.origin).parent.name,
}


def timed(work, *arguments):
    start = process_time()
    return work(*arguments), process_time() - start


def compare(name, ours, theirs):
    print(f"{name}: {ours:.3f} s, GridSearchCV {theirs:.3f} s, {theirs / ours:.1f}× as fast")


def papers_pipeline():
    for target in ("fruity", "defect"):
        study = evaluation(target).study
        paper_pipeline(study, {})
        rows, ours = timed(paper_pipeline, study, {})
        scores, theirs = timed(peer_scores, study, [row.name for row in rows[:-1]])
        compare(f"The paper's table for {target}", ours, theirs)
        for row, score in zip(rows, scores, strict=False):
            print(f"  {row.name}: {row.testing:.3f}, peer {score:.3f}")


def verdicts_on_new_oils(seasons=20):
    for drift, correcting in ((0.06, True), (0.2, True), (0.2, False)):
        found = {"fruity": [], "defect": []}
        for seed in range(seasons):
            _, measured, labels = season.__wrapped__(seed, oils=102, days=17, drift=drift)
            past, new = measured[:98], [e for e in measured[98:] if e.run.kind == "sample"]
            references = [each for each in measured if each.run.kind == "reference"]
            references = references if correcting else []
            for name, pairs in found.items():
                settings = Settings(name, drift_correction=correcting)
                trained = train(evaluate(study_of(past, labels, settings)))
                pairs += [
                    (verdict(trained, e, references), float(labels[name][e.run.id])) for e in new
                ]
        unknown = np.mean([v.unknown for pairs in found.values() for v, _ in pairs])
        errors, halves = np.array(
            [(abs(v.value - y), v.half_interval) for v, y in found["fruity"] if not v.unknown]
        ).T
        right, stated = np.mean(
            [
                ((v.value == "yes") == (y > 0), v.probability)
                for v, y in found["defect"]
                if not v.unknown
            ],
            axis=0,
        )
        print(
            f"New oils, drift {drift:.0%}, correction {correcting}: error {errors.mean():.2f}, "
            f"{np.mean(errors <= halves):.0%} within the interval; defect {right:.1%} right at a "
            f"stated {stated:.1%}; {unknown:.1%} unknown"
        )
    run, trained = season()[0][5], model("fruity")
    seconds = min(timed(lambda: verdict(trained, features_of(run)))[1] for _ in range(20))
    print(f"One verdict, from the curves: {1000 * seconds:.2f} ms")


def nested_grid_search(x, study, folds):
    pipeline = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis(solver="lsqr"))
    grid = {"lineardiscriminantanalysis__shrinkage": LDA_SHRINKAGES}
    for fold in folds:
        inner = sample_folds(study.samples[fold.train], study.y[fold.train], 0)
        search = GridSearchCV(pipeline, grid, cv=[(each.train, each.test) for each in inner])
        search.fit(x[fold.train], study.y[fold.train]).predict(x[fold.test])


def unknown_shares(measured, study, label, folds):
    """Among held-out runs of classes that were taught, and of classes that were not."""

    def share(test):
        ids = {study.runs[row].id for row in test}
        taught = labelled([each for each in measured if each.run.id not in ids], label)
        trained = replace(train(evaluate(taught)), methods=study.methods)
        return [verdict(trained, each).unknown for each in measured if each.run.id in ids]

    classes = (np.flatnonzero(study.y == value) for value in np.unique(study.y))
    return (
        np.mean(np.concatenate([*map(share, tests)]))
        for tests in ([f.test for f in folds], classes)
    )


def public_sets(folder):
    for name, label in PUBLIC.items():
        runs = read_runs([folder / name])
        runs = [with_table_values(run, "resistance") if run.has_levels else run for run in runs]
        measured = [features_of(run) for run in runs]
        study = labelled(measured, label)
        result, ours = timed(evaluate, study)
        x, folds = study.levels[:, :2].reshape(len(study.y), -1), result.across_samples.folds
        compare(name, ours, timed(nested_grid_search, x, study, folds)[1])
        pairs = [(fold.train, fold.test) for fold in folds]
        plain = np.mean(
            cross_val_predict(LinearDiscriminantAnalysis(), x, study.y, cv=pairs) == study.y
        )
        score = result.across_samples.score
        print(f"  {score.value:.1%}, plain LDA {plain:.1%}, baseline {score.baseline:.1%}")
        if result.across_days:
            print(f"  across days {result.across_days.score.value:.1%}")
        if result.clean_air_score:
            print(f"  clean air alone {result.clean_air_score.value:.1%}")
        taught, untaught = unknown_shares(measured, study, label, folds)
        print(f"  unknown: {taught:.0%} of taught classes, {untaught:.0%} of an untaught one")


if __name__ == "__main__":
    papers_pipeline()
    verdicts_on_new_oils()
    if data := os.environ.get("OLFGUI_DATA"):
        public_sets(Path(data) / "enose")

"""The model of spectra and the papers' models beside their peers and the published figures.

OLFGUI_DATA=... python -m tests.benchmarks.prediction_papers [spectra|penalty|classes] [--seeds N]
"""

import argparse
import os
from pathlib import Path
from time import perf_counter

import numpy as np

from olfgui.model.data.atlas import as_published
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.spectra import read_spectra
from olfgui.model.predict import lesson_of, validate
from olfgui.model.predict.papers import nuclear_norm
from olfgui.model.predict.papers.spaces import compare_spaces
from olfgui.model.predict.spectral import validate_on_spectra

FILES = ("dravnieks_ei.msp", "dravnieks_ei_replicates.msp", "other_odorants_ei.msp")


def public(name):
    return as_published(load_public(catalogue()[name]))


def library(files=FILES):
    folder = Path(os.environ["OLFGUI_DATA"], "spectra")
    return [spectrum for name in files for spectrum in read_spectra(folder / name).spectra]


def spectrum_scores(methods=("default", "pls"), seed=0, files=FILES, also=("gs-lf",)):
    """Each method's `Score` on the Dravnieks molecules, six folds. "mean" is the trivial one."""
    tags = [public(name) for name in also]
    *_, found = validate_on_spectra(public("dravnieks"), library(files), tags, methods, 6, seed)
    return {score.method.name: score for score in found.scores}


def spectra(seeds):
    print("Spectrum → profile, 101 molecules. The target is R = 0.70.")
    for title, methods, files, also in (
        ("with other spectra and gs-lf", ["default"], FILES, ["gs-lf"]),
        ("with other spectra", ["default"], FILES, []),
        ("101 spectra alone", ["default", "autoencoder", "pls"], FILES[:1], []),
    ):
        runs = [spectrum_scores(methods, seed, files, also) for seed in range(seeds)]
        for name in (*methods, *(["mean"] if "pls" in methods else [])):
            r, r2, covered = np.transpose(
                [(run[name].pooled_r, run[name].overall, run[name].coverage) for run in runs]
            )
            print(
                f"  {name:12}{title:30}R {r.mean():.3f} ({r.min():.3f} to {r.max():.3f})  "
                f"R² {r2.mean():6.3f}  in the 90% interval {covered.mean():.1%}"
            )


def penalty(seeds):
    import cvxpy

    atlas = public("dravnieks")
    runs = [list(validate(atlas, [], ["nuclear-norm"], seed=seed))[-1] for seed in range(seeds)]
    ours, trivial = np.mean([[score.overall for score in run.scores] for run in runs], axis=0)
    print(f"Nuclear norm on the atlas: R² {ours:.3f}, mean profile {trivial:.3f}")
    examples = lesson_of(atlas).examples
    inputs = nuclear_norm.property_table(examples.inputs)
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    targets = examples.values - examples.values.mean(axis=0)
    start = perf_counter()
    [mapping] = nuclear_norm.mappings(inputs, targets, np.array([1.0]))
    middle = perf_counter()
    unknown = cvxpy.Variable(mapping.shape)
    loss = cvxpy.norm(targets - inputs @ unknown, "fro") + cvxpy.normNuc(unknown)
    least = cvxpy.Problem(cvxpy.Minimize(loss)).solve(solver="SCS")
    ratio = (perf_counter() - middle) / (middle - start)
    unknown.value = mapping
    print(f"  at λ = 1: objective {loss.value:.3f}, cvxpy {least:.3f}; {ratio:,.0f} times as fast")


def classes(seeds):
    print("Odor classes, first seed. Published for all databases: Hubert 0.733, ROC 0.809, 0.817")
    for name in ("flavornet", "sigma", "gs-lf"):
        *_, found = compare_spaces(lesson_of(public(name)))
        forests, agreement = found.forests, found.agreement
        print(
            f"  {name:10}{len(found.molecules.keys):5} molecules  clusters "
            f"{found.perceptual.clusters.count} and {found.physicochemical.clusters.count}  "
            f"Hubert {agreement.hubert:.3f} (chance {agreement.chance:.3f})  "
            f"ROC {forests.with_all.area:.3f}, and {forests.with_selected.area:.3f} from "
            f"{forests.selected.sum():.0f} of {len(found.property_names)} properties"
        )


def main():
    parts = {part.__name__: part for part in (spectra, penalty, classes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--seeds", type=int, default=1, help="how many sets of folds to average")
    arguments = parser.parse_args()
    for name in [arguments.part] if arguments.part else parts:
        parts[name](arguments.seeds)


if __name__ == "__main__":
    main()

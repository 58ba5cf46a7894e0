"""Fits the estimate of odor strength, cross-validates it, and checks its constants."""

import numpy as np
from rdkit import Chem
from sklearn.linear_model import HuberRegressor, Ridge
from sklearn.model_selection import GroupKFold

from olfgui.model.mixture.strength import (
    BARELY_DETECTABLE,
    features,
    from_curve,
    from_threshold,
    load_strength_tables,
)


def described(smiles):
    return np.array([list(features(Chem.MolFromSmiles(text)).values())[1:] for text in smiles])


def threshold_of(curve):
    top, midpoint, width = curve
    return midpoint - width * np.log(top / BARELY_DETECTABLE - 1)


def training_sets(tables):
    """Vapors of neutral organic molecules in the range of odorants, and thresholds."""
    vapors = {
        smiles: value[0]
        for smiles, value in tables.vapors.any_form.items()
        if -4 < value[0] < 6.8 and "." not in smiles and "c" in smiles.lower().replace("cl", "")
    }
    thresholds = {smiles: value[0] for smiles, value in tables.thresholds.any_form.items()}
    for smiles, curve in tables.curves.any_form.items():
        thresholds[smiles] = (thresholds.get(smiles, threshold_of(curve)) + threshold_of(curve)) / 2
    return vapors, thresholds


def fitted(vapors, thresholds, without=()):
    learners = HuberRegressor(alpha=0.1, max_iter=2000), Ridge(1.0)
    for learner, known in zip(learners, (vapors, thresholds), strict=True):
        training = [smiles for smiles in known if smiles not in without]
        learner.fit(described(training), [known[smiles] for smiles in training])
    return learners


def main():
    tables = load_strength_tables()
    vapors, thresholds = training_sets(tables)
    learners = fitted(vapors, thresholds)
    weights = np.transpose([[each.intercept_, *each.coef_] for each in learners])
    for name, (vapor, threshold) in zip(features(Chem.MolFromSmiles("C")), weights, strict=True):
        print(f'    "{name}": ({vapor:.3f}, {threshold:.3f}),')

    molecules = np.array(sorted({*vapors, *thresholds}))
    guesses = {}
    for _, test in GroupKFold(5, shuffle=True, random_state=0).split(molecules, groups=molecules):
        held_out, seen = set(molecules[test]), described(molecules[test])
        both = [each.predict(seen) for each in fitted(vapors, thresholds, held_out)]
        guesses |= dict(zip(molecules[test], np.transpose(both), strict=True))

    def vapor_of(smiles):
        return vapors.get(smiles, guesses[smiles][0])

    curves = tables.curves.any_form
    levels = {smiles: from_curve(curve, vapor_of(smiles)) for smiles, curve in curves.items()}
    line = np.polyfit(
        [vapor_of(s) - threshold_of(curves[s]) for s in levels], [*levels.values()], 1
    )
    print(f"Odor value to curve: slope {line[0]:.2f}, offset {line[1]:.2f}")
    rises = [(curve, vapors[smiles]) for smiles, curve in curves.items() if smiles in vapors]
    slopes = [
        np.log10(curve[0] / (1 + np.exp((curve[1] - vapor) / curve[2])) / BARELY_DETECTABLE)
        / (vapor - threshold_of(curve))
        for curve, vapor in rises
    ]
    print(f"Exponent from threshold to saturation: median {np.median(slopes):.2f} of {len(slopes)}")
    for smiles in thresholds.keys() - levels.keys():
        levels[smiles] = from_threshold(thresholds[smiles], vapor_of(smiles))
    for name, known, guess in (
        ("vapor pressure", vapors, lambda smiles: guesses[smiles][0]),
        ("threshold", thresholds, lambda smiles: guesses[smiles][1]),
        ("potency", levels, lambda smiles: from_threshold(*guesses[smiles][::-1])),
        (
            "potency, curves only",
            {smiles: levels[smiles] for smiles in curves},
            lambda smiles: from_threshold(*guesses[smiles][::-1]),
        ),
    ):
        true, found = np.array([(known[smiles], guess(smiles)) for smiles in known]).T
        print(
            f"{name}: {len(true)} molecules, mean error {np.abs(found - true).mean():.2f} decades "
            f"(trivial {np.abs(true - np.median(true)).mean():.2f}), "
            f"r {np.corrcoef(found, true)[0, 1]:.2f}"
        )


if __name__ == "__main__":
    main()

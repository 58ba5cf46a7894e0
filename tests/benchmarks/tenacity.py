"""Predicted hours on a blotter against Good Scents', held out by molecule."""

import numpy as np
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt
from scipy.stats import spearmanr

from olfgui.model.data.molecules import skeleton_key
from olfgui.model.mixture.tenacity import (
    fit_tenacity,
    hours_from_vapor,
    library_hours,
    published_hours,
)
from olfgui.model.stats.splits import group_codes, group_folds


def main():
    hours = published_hours()
    if not hours:
        raise SystemExit("The hours of goodscents are not at hand. Set OLFGUI_DATA.")
    smiles, measured = np.array(list(hours)), np.array(list(hours.values()))
    keys = [skeleton_key(each) for each in hours]
    held_out = np.empty(len(smiles))
    for fold in group_folds(group_codes(keys, len(keys)), 5, np.random.default_rng(0)):
        model = fit_tenacity({each: hours[each] for each in smiles[fold.train].tolist()})
        held_out[fold.test] = model.predict(smiles[fold.test].tolist())
    library = library_hours()
    in_library = set(map(skeleton_key, library))
    new = np.array([key not in in_library for key in keys])
    everything = np.ones(len(keys), bool)
    for name, predicted, rows in (
        ("Five folds by molecule", held_out, everything),
        ("Learned from the library, outside it", fit_tenacity(library).predict(list(hours)), new),
        ("Vapor pressure alone", np.array([hours_from_vapor(each) for each in hours]), everything),
    ):
        factor = 10 ** np.median(np.abs(np.log10(predicted / measured))[rows])
        rank = spearmanr(predicted[rows], measured[rows])[0]
        print(f"{name}: Spearman {rank:.3f}, median factor {factor:.1f}, {rows.sum()} structures")
    weights = [MolWt(Chem.MolFromSmiles(each)) for each in hours]
    print(f"Molecular weight alone: Spearman {spearmanr(weights, measured)[0]:.3f}")


if __name__ == "__main__":
    main()

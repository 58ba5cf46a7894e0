"""The bench model against people's ratings of mixtures. Nothing is fitted to these sets."""

import os
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from olfgui.cli.main import run
from olfgui.model.mixture import Formula, Line, Material, Palette, default_model, weigh, work_out
from olfgui.model.mixture.profiles import angles
from olfgui.model.mixture.public_mixtures import panel_model


def archive(name, file):
    return pd.read_csv(Path(os.environ["OLFGUI_DATA"], "pyrfume", name, file), dtype={"CID": str})


def structures(name):
    return archive(name, "molecules.csv").set_index("CID")["IsomericSMILES"]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def cosines(first, second):
    return (unit(first) * unit(second)).sum(axis=1).clip(-1, 1)


DISTANCES = {
    "angle": lambda a, b: np.arccos(cosines(a, b)),
    "Euclidean": lambda a, b: np.linalg.norm(a - b, axis=1),
    "1 - cosine": lambda a, b: 1 - cosines(a, b),
}


def snitz():
    """Pearson's r with rated similarity: of all pairs, and without the identical ones."""
    pairs, smiles = archive("snitz_2013", "behavior.csv").astype(str), structures("snitz_2013")
    first, second = (
        [" ".join(sorted(cid.strip() for cid in mixture.split(","))) for mixture in pairs[side]]
        for side in ("StimulusA", "StimulusB")
    )
    rows = [(mixture, smiles[cid], 1) for mixture in {*first, *second} for cid in mixture.split()]
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        given, out = Path(folder, "formulas.csv"), Path(folder, "profiles.csv")
        pd.DataFrame(rows, columns=["formula", "smiles", "amount"]).to_csv(given, index=False)
        assert run(["smell", str(given), "--out", str(out), "--equal-intensity"]) == 0
        profiles = pd.read_csv(out, dtype={"formula": str}).set_index("formula")
    rated, differ = pairs["Similarity"].astype(float).to_numpy(), np.array(first) != second
    a, b = profiles.loc[first].to_numpy(), profiles.loc[second].to_numpy()
    sets = [(set(x.split()), set(y.split())) for x, y in zip(first, second, strict=True)]
    learned = panel_model(default_model())
    offsets = np.sqrt(np.vstack([a, b])) - np.sqrt(learned.mean[learned.profile_columns])
    found = {"olfgui's distance": np.diag(angles(offsets), len(a))}
    found |= {name: distance(a, b) for name, distance in DISTANCES.items()}
    found["trivial: molecules not shared"] = np.array([len(x ^ y) / len(x | y) for x, y in sets])
    return differ.sum(), {
        name: (np.corrcoef(apart, rated)[0, 1], np.corrcoef(apart[differ], rated[differ])[0, 1])
        for name, apart in found.items()
    }


def ma():
    """For each pair: which was rated stronger within the mixture, and what each rule says."""
    ratings = archive("ma_2021", "behavior.csv").groupby(["Stimulus A", "Stimulus B"])
    smiles, stimuli = structures("ma_2021"), archive("ma_2021", "stimuli.csv").set_index("Stimulus")
    doses = stimuli["Concentration (mg/mL)"]
    materials = (Material(str(name), smiles=smiles[cid]) for name, cid in stimuli["CID"].items())
    bench = work_out(Palette(tuple(materials)), default_model())

    def lead(pair, amounts):
        lines = tuple(Line(str(name), amount) for name, amount in zip(pair, amounts, strict=True))
        return weigh(bench, Formula("", lines)).smell_shares[0] - 0.5

    rows = []
    for pair, rated in ratings:
        leads = (rated["IAmix"] - rated["IBmix"]).groupby(rated["Subject"]).mean()
        rows.append(
            {
                "rated": leads.mean(),
                "clear": abs(leads.mean()) > 2 * leads.sem(),
                "bench model": lead(pair, doses[list(pair)]),
                "equal grams count equally": doses[pair[0]] - doses[pair[1]],
                "strength without the dose": lead(pair, (1, 1)),
                "the set's own ratings of each alone": (rated["IA"] - rated["IB"]).mean(),
            }
        )
    return pd.DataFrame(rows)


def main():
    different, correlations = snitz()
    print(f"Model: {default_model().name}")
    print(f"snitz_2013: r of all pairs, and of the {different} that are not identical")
    for name, (every, distinct) in correlations.items():
        print(f"  {name:<38}{every:6.3f} {distinct:6.3f}")
    pairs = ma()
    both = pairs, pairs[pairs["clear"]]
    print(f"ma_2021: dominant component named, in {len(pairs)} pairs and {len(both[1])} clear ones")
    for rule in pairs.columns[2:]:
        hits = [(1 + np.sign(part[rule] * part["rated"])).mean() / 2 for part in both]
        print(f"  {rule:<38}{hits[0]:6.1%} {hits[1]:6.1%}")
    firsts = [(part["rated"] > 0).mean() for part in both]
    print(f"  {'trivial: always the same position':<38}", end="")
    print(" ".join(f"{max(first, 1 - first):6.1%}" for first in firsts))


if __name__ == "__main__":
    main()

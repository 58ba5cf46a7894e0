"""The rule for "probably odorless" against Mayhew's classes, and on the odorants of gs-lf."""

import pandas as pd

from olfgui.model.data.catalogue import catalogue, load_public, references
from olfgui.model.data.molecules import inchikey, parse_smiles
from olfgui.model.predict.odorless import why_odorless


def report(name, smiles):
    flagged = [bool(why_odorless(parse_smiles(each))) for each in smiles if inchikey(each)]
    print(f"{name}: {sum(flagged)} of {len(flagged)} called probably odorless")


def main():
    classes = pd.read_csv(references()["mayhew_2022"].fetch() / "behavior_1.csv")
    part = classes["dataset.assigned"].eq("train").map({True: "training", False: "held out"})
    for (where, label), rows in classes.groupby([part, "odor.class"]):
        report(f"Mayhew, {where}, {label}", rows["Stimulus"])
    tags = load_public(catalogue()["gs-lf"])
    odorless = tags.profiles.values[:, tags.profiles.descriptors.index("odorless")] > 0
    smiles = pd.Series(tags.ratings.smiles)
    report("gs-lf, tagged odorless", smiles[odorless])
    report("gs-lf, the others", smiles[~odorless])


if __name__ == "__main__":
    main()

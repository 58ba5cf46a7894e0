"""How many names of other people's lists the material library knows, and how its strengths rank.

Only the name is looked up. A list's CAS number, where it has one, tells whether the match is right.
"""

import csv
import os
import sys
from pathlib import Path

from scipy.stats import spearmanr

from olfgui.model.mixture import Origin
from olfgui.model.mixture.library import find_material, library_materials
from olfgui.model.mixture.strength import load_strength_tables, potency

CLASSES = {"low": 0, "medium": 1, "high": 2, "very high": 3}


def rows(path):
    with (Path(os.environ["OLFGUI_DATA"]) / path).open(encoding="utf-8", errors="replace") as file:
        return list(csv.DictReader(file))


def name_lists():
    glossary = rows("pyrfume/ifra_2019/ifra-fragrance-ingredient-glossary---oct-2019.csv")
    numbers = {row["Principal name"]: row["CAS number"] for row in glossary}
    oils = {name: cas for name, cas in numbers.items() if {"oil", "absolute"} & set(name.split())}
    return {
        "Dravnieks' odorants": {
            row["Name"]: row["CAS"] for row in rows("pyrfume/dravnieks_1985/stimuli.csv")
        },
        "A perfumer's table of naturals": {
            row["Natural_Name"]: "" for row in rows("limits/DB_Naturals.csv")
        },
        "IFRA glossary, oils and absolutes": oils,
        "IFRA glossary, the rest": {name: numbers[name] for name in numbers.keys() - oils.keys()},
    }


def main():
    for title, names in name_lists().items():
        found = {name: entry for name in names if (entry := find_material(name))}
        other = [n for n, e in found.items() if names[n] and names[n] not in e.cas_numbers]
        print(f"{title}: {len(found)} of {len(names)} known, {len(other)} under another CAS number")
        if "--verbose" in sys.argv:
            print("  other:", "; ".join(f"{name} = {found[name].name}" for name in other))

    numbers = {r["TGSC ID"]: r["CAS Number"] for r in rows("pyrfume/goodscents/data_rw_opl.csv")}
    classes = {
        numbers.get(row["TGSC ID"]): CLASSES[row["Strength"]]
        for row in rows("pyrfume/goodscents/data_rw_odor.csv")
        if row["Strength"] in CLASSES
    }
    tables = load_strength_tables()
    entries = [e for e in library_materials() if e.smiles and e.strength and e.cas in classes]
    for title, chosen in (
        ("all", entries),
        (
            "with a curve",
            [e for e in entries if potency(e.smiles, tables)[1] is Origin.DOSE_RESPONSE],
        ),
    ):
        rated = [classes[entry.cas] for entry in chosen]
        own = spearmanr(rated, [entry.strength for entry in chosen]).statistic
        public = spearmanr(rated, [potency(entry.smiles, tables)[0] for entry in chosen]).statistic
        print(f"Good Scents' class of strength, {title} ({len(chosen)}): ", end="")
        print(f"Spearman {own:.2f} for the library, {public:.2f} for curves and estimates")


if __name__ == "__main__":
    main()

"""How often the scorecard finds a spoiled assessor, blames others for it, or blames good panels.

python -m tests.benchmarks.scorecard [--development]
"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np

from olfgui.model.panel.check import check_panel
from olfgui.model.panel.scorecard import scorecard
from tests.model.panel.panels import GOOD_PANELS, real_panel, simulate, spoiled

DEVELOPMENT = ("torriDAFinal.csv", "Data_Bread.xlsx")
HELD_OUT = ("perfumes_qda_experts.csv", "chocolat.csv", "desc_cocktail.csv")


def verdicts(ratings):
    return {row.assessor: row.tier for row in scorecard(check_panel(ratings))}


def to_train(tiers):
    return {name for name, tier in tiers.items() if tier == "train"}


def report_real(name):
    ratings = real_panel(Path(os.environ["OLFGUI_DATA"]), name)
    names, tiers = ratings.assessors.levels, verdicts(ratings)
    before = to_train(tiers)
    print(f"{name}: {len(before)} of {len(names)} to train as it is")
    for how, tries in (("constant", 1), ("rows shuffled", 4), ("values shuffled", 4)):
        found, blamed, changed = [], [], []
        for (at, who), seed in product(enumerate(names), range(tries)):
            now = verdicts(spoiled(ratings, at, how, [at, seed]))
            after = to_train(now)
            found.append(who in after)
            blamed.append(len(after - before - {who}))
            changed += [now[other] != tiers[other] for other in names if other != who]
        print(
            f"  {how}: found {np.mean(found):.0%}; others newly blamed {np.mean(blamed):.2f} "
            f"per try; their verdicts changed {np.mean(changed):.1%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="leave the held-out data alone")
    development = parser.parse_args().development
    for name in DEVELOPMENT if development else DEVELOPMENT + HELD_OUT:
        report_real(name)
    seeds = range(100) if development else range(1000, 1200)
    faint = {"faint differences": lambda seed: simulate(seed, signal=0.45)[0]}
    for name, panel in (GOOD_PANELS | faint).items():
        rate = np.mean([bool(to_train(verdicts(panel(seed)))) for seed in seeds])
        print(f"Good panels, {name}: {rate:.1%} send anyone to training")


if __name__ == "__main__":
    main()

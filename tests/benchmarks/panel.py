"""The whole panel check beside a statsmodels loop that gives the product F alone.

python -m tests.benchmarks.panel [--quick]
"""

import argparse
from functools import partial
from timeit import repeat

import numpy as np
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from olfgui.model.panel import check_panel
from tests.model.panel.panels import incomplete, long_table, simulate


def statsmodels_f(ratings):
    f = []
    for column in range(len(ratings.descriptors)):
        # With equal replicates the cell means give the same F, and spare statsmodels a dummy
        # column for every cell.
        means = long_table(ratings, column).groupby(["product", "assessor"], as_index=False).mean()
        f.append(anova_lm(ols("y ~ C(assessor) + C(product)", means).fit())["F"]["C(product)"])
    return f


def panels():
    yield "8 products × 14 assessors × 3 × 20", simulate(0, 8, 14, 3, 20)[0]
    yield "6 products × 1,000 consumers × 1 × 5", simulate(0, 6, 1000, 1, 5)[0]
    yield (
        "676 samples × 49 assessors × 1 × 5, half blank",
        incomplete(simulate(0, 676, 49, 1, 5)[0], 338, 0),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the smallest panel only")
    quick = parser.parse_args().quick
    for name, ratings in panels():
        np.testing.assert_allclose(check_panel(ratings).f_product, statsmodels_f(ratings), 1e-6)
        ours, theirs = (
            min(repeat(partial(method, ratings), number=1, repeat=2))
            for method in (check_panel, statsmodels_f)
        )
        print(f"{name}: {ours:.3f} s, statsmodels {theirs:.3f} s, {theirs / ours:.0f}× as fast")
        if quick:
            break


if __name__ == "__main__":
    main()

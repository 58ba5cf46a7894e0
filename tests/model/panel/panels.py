"""Simulated panels, and real ones read without the program's own reader."""

from dataclasses import replace

import numpy as np
import pandas as pd

from olfgui.model.data.ratings import Factor, Ratings


def factor(column):
    codes, levels = pd.factorize(pd.Series(column).astype(str))
    return Factor(tuple(levels), codes.astype(np.int64))


def ratings_from(products, assessors, table, kind="ratings"):
    table = pd.DataFrame(table)
    names = tuple(map(str, table.columns))
    return Ratings(
        kind, factor(products), names, table.to_numpy(float, copy=True), factor(assessors)
    )


def simulate(seed, products=8, assessors=12, replicates=2, descriptors=10, signal=1.5, halo=0.5):
    """A good panel and the true profiles.

    Its assessors differ in level, in range and in noise, and their errors are alike on all
    descriptors to the extent of `halo`.
    """
    random = np.random.default_rng(seed)

    def draw(*shape):
        shared = random.normal(size=(*shape, 1))
        return halo * shared + np.sqrt(1 - halo**2) * random.normal(size=(*shape, descriptors))

    truth = signal * draw(products)
    ranges, noises = random.uniform(0.75, 1.25, (2, assessors, 1, 1, 1))
    seen = truth[:, None] + 0.5 * draw(assessors, products, 1)
    seen = seen + 0.8 * noises * draw(assessors, products, replicates)
    values = 5 + draw(assessors, 1, 1) + ranges * seen
    assessor, product, _ = np.indices((assessors, products, replicates)).reshape(3, -1)
    table = pd.DataFrame(values.reshape(-1, descriptors)).add_prefix("d")
    return ratings_from([f"P{at}" for at in product], [f"A{at}" for at in assessor], table), truth


def blanked(ratings, blank):
    """`blank` marks rows or single values."""
    values = ratings.values.copy()
    values[blank] = np.nan
    return replace(ratings, values=values)


def incomplete(ratings, each, seed):
    """Every assessor rates only `each` of the products."""
    shape = (len(ratings.assessors.levels), len(ratings.samples.levels))
    order = np.random.default_rng(seed).random(shape).argsort(axis=1)
    return blanked(ratings, order[ratings.assessors.codes, ratings.samples.codes] >= each)


def as_ticks(ratings):
    return replace(ratings, kind="cata", values=np.heaviside(ratings.values - 5.5, 0))


def long_table(ratings, column):
    columns = {"product": ratings.samples.codes, "assessor": ratings.assessors.codes}
    return pd.DataFrame({**columns, "y": ratings.values[:, column]}).dropna()


def real_panel(folder, name):
    path = folder / "panels" / name
    if name == "TrainSet.txt":
        table = pd.read_csv(path, sep="\t")
        samples = table.iloc[:, 0].astype(str) + table["Dilution"].str.strip()
        return ratings_from(samples, table["subject #"], table.iloc[:, 8:])
    separator, product, assessor, first = {
        "Data_Bread.xlsx": (None, 1, 0, 3),
        "torriDAFinal.csv": (",", 1, 0, 3),
        "perfumes_qda_experts.csv": (",", 3, 0, 4),
        "chocolat.csv": (";", 3, 1, 5),
        "desc_cocktail.csv": (";", 3, 1, 4),
        "cata.csv": (";", 1, 0, 3),
    }[name]
    if separator:
        table = pd.read_csv(path, sep=separator, encoding="cp1252")
    else:
        table = pd.read_excel(path, engine="openpyxl")
    kind = "cata" if name == "cata.csv" else "ratings"
    return ratings_from(
        table.iloc[:, product], table.iloc[:, assessor], table.iloc[:, first:], kind
    )


def spoiled(ratings, assessor, how, seed=0):
    """One assessor rates 5 throughout, or has the rows or each descriptor's values shuffled."""
    values, rows = ratings.values.copy(), ratings.assessors.codes == assessor
    random = np.random.default_rng(seed)
    values[rows] = {
        "constant": lambda own: 0 * own + 5,
        "rows shuffled": random.permutation,
        "values shuffled": lambda own: random.permuted(own, axis=0),
    }[how](values[rows])
    return replace(ratings, values=values)


GOOD_PANELS = {
    "8 products × 12 assessors × 2": lambda seed: simulate(seed)[0],
    "5 × 8 × 2": lambda seed: simulate(seed, products=5, assessors=8)[0],
    "3 × 4 × 2": lambda seed: simulate(seed, products=3, assessors=4)[0],
    "40 × 12 × 1": lambda seed: simulate(seed, products=40, replicates=1)[0],
    "faint differences, strong halo": lambda seed: simulate(seed, halo=0.9, signal=0.7)[0],
    "4 of 8 products each": lambda seed: incomplete(simulate(seed, assessors=30)[0], 4, seed),
    "80 consumers' ticks": lambda seed: as_ticks(simulate(seed, assessors=80, replicates=1)[0]),
}


def consumer_study(path, ideal="Ideal"):
    """Writes ticks, liking and a just-about-right question, and returns them as a frame.

    Crisp adds 2 points of liking, and too much sweetness costs 2. Each session serves 3 products.
    """
    random, rows = np.random.default_rng(0), []
    for person in range(30):
        for place, product in enumerate(random.permutation(6)):
            crisp, sweet = int(random.random() < product / 5), random.choice([2, 3, 3, 4, 5])
            liking = np.clip(round(random.normal(5 + 2 * crisp - 2 * (sweet > 3))), 1, 9)
            design = (f"Taster{person}q", f"Apple {'ABCDEF'[product]}", place // 3 + 1, place + 1)
            rows.append((*design, liking, sweet, crisp, *random.integers(0, 2, 2)))
        rows.append((f"Taster{person}q", ideal, 2, None, None, None, 1, 1, 0))
    titles = [
        "Consumer",
        "Product",
        "Session",
        "Order",
        "Liking",
        "Sweet JAR",
        "Crisp",
        "Juicy",
        "Mealy",
    ]
    table = pd.DataFrame(rows, columns=titles).convert_dtypes()
    table.to_csv(path, index=False)
    return table

"""A known study, written in a random layout among distracting columns, gives its true means.

The reader may ask instead. Every answer must then work, and one must lead to the true means.
`python -m tests.model.data.reading.test_random_layouts 2000` counts how often it asks.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.reading import NO_CHOICES, AmbiguousFile, Document, build_dataset
from olfgui.model.errors import InputError

HEADERS = {
    "who": ["Panelist", "Judge", "Assessor ID", "Subject Code", "Juge", "Prüfer", "CJ", "Who"],
    "what": ["Product", "Sample Name", "Sample", "Produit", "Probe", "Wine", "Item", "Cultivar"],
    "round": ["Rep", "Replicate", "Session", "Séance", "NR", "Take"],
    "when": ["Week", "Study", "Batch", "Date", "Storage", "Temp", "Packaging"],
}
COMMON = ["Sweet", "Sour", "Bitter", "Floral", "Woody", "Red fruit aroma", "Crispness", "Smoky"]
RARE = ["Hay", "Leather", "Band_aid", "Quince", "Tar", "Wet wool", "Umi", "Zest"]
PEOPLE = ["Ann", "Bob", "Cai", "Dev", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jon", "Kim", "Lou"]
PRODUCTS = ["Arlo", "Bexa", "Cyd", "Dorn", "Elm", "Faro", "Gyre", "Hux"]
LAYOUTS = ["wide"] * 5 + ["long"] * 2 + ["form", "by judge", "two rows", "by product", "blocks"]


def study(rng):
    """Rows of ratings, and the columns that the descriptors have."""

    def pick(options):
        return options[rng.integers(len(options))]

    count, size = rng.integers(6, 13), rng.integers(3, 9)
    people = pick([PEOPLE, [f"P{n:02}" for n in range(1, 13)], list(map(str, range(1, 13)))])
    codes = list(map(str, rng.choice(np.arange(101, 999), 8, replace=False)))
    products = pick([PRODUCTS, PRODUCTS, codes, list("ABCDEFGH")])[:size]
    words = list(rng.permutation(pick([COMMON, COMMON + RARE, RARE]))[: rng.integers(3, 8)])
    whens = pick([[""], [""], [""], ["0", "4", "8"], ["cold", "warm"]])
    rounds, top = pick([1, 2, 2, 3]), pick([9, 10, 15, 100])
    true = rng.uniform(0.2, 0.8, (len(whens), size, len(words)))
    rows = []
    for when, label in enumerate(whens):
        for person in people[:count]:
            leniency = rng.normal(0, 0.06)
            for turn in range(rounds):
                for position, product in enumerate(rng.permutation(size), 1):
                    given = true[when, product] + leniency + rng.normal(0, 0.08, len(words))
                    given = (top * given).clip(top == 9, top).round(int(top in (10, 15)))
                    rows.append([person, products[product], turn + 1, label, position, *given])
    return pd.DataFrame(rows, columns=["who", "what", "round", "when", "position", *words]), words


def distracting(rng, frame):
    who, what, rows = frame.who.factorize()[0], frame.what.factorize()[0], len(frame)
    columns = {
        "Row": np.arange(rows) + 1,
        "Test name": "Spring",
        "Serving position": frame.position,
        "Age": rng.integers(20, 70, 12)[who],
        "Household": np.resize(rng.permutation(5) + 1, 12)[who],
        "Region": np.array(["north", "south", "east"])[who % 3],
        "Brix": rng.uniform(5, 14, 8).round(1)[what],
        "Blinding code": 100 + 97 * what + 11 * frame["round"],
        "Timestamp": [f"2026-03-01 {9 + row // 60:02}:{row % 60:02}" for row in range(rows)],
        "Q1_Time_Spent": rng.integers(20, 300, rows),
        "Overall liking": rng.integers(1, 10, rows),
        "Sweetness JAR": rng.choice(["too little", "just right", "too much"], rows),
        "Comments": rng.choice(["", "", "", "fine", "odd smell"], rows),
    }
    return pd.DataFrame(
        {name: columns[name] for name in columns if rng.random() < 0.25}, frame.index
    )


def written(rng, frame, words):
    """The study as text, and the name of its layout."""
    layout = LAYOUTS[rng.integers(len(LAYOUTS))]
    names = {key: options[rng.integers(len(options))] for key, options in HEADERS.items()}
    keys = ["who", "what"] + [key for key in ("round", "when") if frame[key].nunique() > 1]
    extra, table = distracting(rng, frame), frame[keys + words]
    top = ""
    if layout in ("wide", "long"):
        design = pd.concat([frame[keys], extra], axis=1)
        design = design[rng.permutation(design.columns)]
        cut = rng.integers(len(design.columns) // 2, len(design.columns) + 1)
        table = pd.concat([design.iloc[:, :cut], frame[words], design.iloc[:, cut:]], axis=1)
        if layout == "long":
            pair = [("Attribute", "Score"), ("variable", "value"), ("Question", "Response")]
            name, value = pair[rng.integers(3)]
            table = table.melt(list(design.columns), var_name=name, value_name=value)
        if rng.random() < 0.3:
            table = table.sample(frac=1, random_state=rng)
    elif layout == "by product":
        long = table.melt(keys, var_name="Attribute")
        index = [key for key in keys if key != "what"] + ["Attribute"]
        table = long.pivot(index=index, columns="what", values="value").reset_index()
    elif layout == "blocks":
        index = [key for key in keys if key != "what"]
        blocks = [rows.set_index(index)[["what", *words]] for _, rows in frame.groupby("position")]
        table = pd.concat(blocks, axis=1).reset_index()
    else:
        across = "who" if layout == "by judge" else "what"
        index = [key for key in keys if key != across]
        table = table.pivot(index=index, columns=across).swaplevel(axis=1).sort_index(axis=1)
        if layout == "two rows":
            firsts = pd.Series(table.columns.get_level_values(0))
            top = ";".join([""] * len(index) + list(firsts.mask(firsts.duplicated(), ""))) + "\n"
        pattern = (
            "{1}" if top else ["{0}_{1}", "{1}_{0}", "{0} [{1}]", "{0} - {1}"][rng.integers(4)]
        )
        table = table.set_axis([pattern.format(*pair) for pair in table], axis=1).reset_index()
    separator = ";" if top else ",;\t"[rng.integers(3)]
    text = table.rename(columns=names).to_csv(index=False, sep=separator, float_format="%g")
    return top + text, layout


def has_true_means(dataset, frame, words):
    expected, profiles = frame.groupby(["what", "when"])[words].mean(), dataset.profiles
    if sorted(profiles.descriptors) != sorted(words) or len(profiles.samples) != len(expected):
        return False
    found = profiles.to_frame()[words].to_numpy().round(6)
    is_right = np.allclose(sorted(found.tolist()), sorted(expected.to_numpy().round(6).tolist()))
    people = dataset.ratings.assessors
    return is_right and people is not None and set(people.levels) == set(frame.who)


def outcome(seed):
    rng = np.random.default_rng(seed)
    frame, words = study(rng)
    text, layout = written(rng, frame, words)
    document = Document.pasted(text)

    def readings(choices, depth):
        try:
            return [build_dataset(document, choices)]
        except AmbiguousFile as ambiguous:
            assert depth < 4, "The questions do not end."
            answers = ambiguous.question.answers
            return [None, *(d for a in answers for d in readings(a.choices, depth + 1) if d)]

    try:
        first, *others = readings(NO_CHOICES, 0)
    except InputError:
        return "refused", layout, text
    if any(has_true_means(dataset, frame, words) for dataset in others or [first]):
        return "right" if first else "asked", layout, text
    return "misread" if first else "no right answer", layout, text


@pytest.mark.parametrize("seed", range(80))
def test_a_study_in_any_layout_gives_its_true_means_or_a_question(seed):
    found, _, text = outcome(seed)
    assert found in ("right", "asked"), text[:600]


if __name__ == "__main__":
    print(Counter(outcome(seed)[0] for seed in range(int(sys.argv[1]))))

"""Time read_dataset beside pandas.read_csv: python -m tests.benchmarks.reading [--rows N]"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from olfgui.model.data.reading import read_dataset

SAMPLES, REPLICATES, DESCRIPTORS = 50, 2, 20


def wide_panel(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    assessor, rest = np.divmod(np.arange(rows), SAMPLES * REPLICATES)
    sample, replicate = np.divmod(rest, REPLICATES)
    design = pd.DataFrame({"Assessor": assessor, "Product": sample}).astype(str).radd(["A", "P"])
    ratings = pd.DataFrame(rng.uniform(0, 10, (rows, DESCRIPTORS)).round(1)).add_prefix("d")
    return design.assign(Replicate=replicate + 1).join(ratings)


def cases(rows: int) -> dict[str, tuple[pd.DataFrame, dict[str, str]]]:
    wide = wide_panel(rows)
    keys = ["Assessor", "Product", "Replicate"]
    return {
        "wide": (wide, {}),
        "wide, decimal commas": (wide, {"sep": ";", "decimal": ","}),
        "wide, unhelpful headers": (wide.rename(columns={"Assessor": "NJ", "Replicate": "NR"}), {}),
        "long": (wide[: rows // DESCRIPTORS].melt(keys, var_name="Attribute"), {}),
    }


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{options.rows:,} rows, best of {options.repeats}")
    print(f"{'table':<26}{'olfgui':>9}{'pandas':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        for name, (frame, dialect) in cases(options.rows).items():
            frame.to_csv(path, index=False, **dialect)
            assert read_dataset(path).ratings.values.shape[1] == DESCRIPTORS
            readers = partial(read_dataset, path), partial(pd.read_csv, path, **dialect)
            runs = [[seconds(reader) for reader in readers] for _ in range(options.repeats)]
            ours, theirs = np.min(runs, axis=0)
            print(f"{name:<26}{ours:>8.2f}s{theirs:>8.2f}s{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main()

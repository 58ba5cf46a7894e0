"""Which products differ on what: means with errors and letters, and comparison with a control."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.data.means import adjusted_means
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.panel.anova import cochran_q, two_way_anova
from olfgui.model.panel.cells import Cells, cells_of, divide, fit_additive
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.additive import equal_patterns
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.comparisons import dunnett_p, group_letters, holm, t_p, tukey_p
from olfgui.model.stats.lazy import special

ALPHA = 0.05
MOST_PRODUCTS = 200
MOST_TRAITS = 4
PairTest = Literal["tukey", "lsd"]


@dataclass(frozen=True, eq=False)
class ProductDifferences:
    """Arrays are products × descriptors unless said, with NaN where nothing can be said."""

    products: tuple[str, ...]
    descriptors: tuple[str, ...]
    test: PairTest
    ticks: bool
    """Whether the means are shares of ticks."""
    means: Floats
    errors: Floats
    """Standard errors, without the assessors' levels, which no comparison depends on."""
    p: Floats
    """Per descriptor: whether the products differ at all."""
    reasons: tuple[str, ...]
    """Per descriptor, why `p` is NaN, or ""."""
    pair_p: Floats
    """Descriptors × products × products."""
    letters: tuple[tuple[str, ...], ...]
    """By descriptor, then product. Products that share no letter differ."""
    standing: Floats
    """The t of a product against the average product, and 0 where that is not significant."""
    control: str | None
    control_p: Floats
    between_assessors: bool
    """Each assessor had one product, so that assessors' levels are part of the error."""

    @property
    def differing(self) -> Bools:
        return self.p < ALPHA

    @property
    def differ_from_control(self) -> Bools:
        """Per product: on any descriptor, allowing for how many there are."""
        return np.array([(holm(p) < ALPHA).any() for p in self.control_p])

    @property
    def may_be_chance(self) -> bool:
        """Whether equal products would often differ on as many descriptors, and as clearly."""
        tested, found = int(np.isfinite(self.p).sum()), int(self.differing.sum())
        few = found and special().bdtrc(found - 1, tested, ALPHA) > ALPHA
        return bool(few and np.nanmin(self.p) * tested > ALPHA)


@dataclass(frozen=True, eq=False)
class _Comparison:
    """One descriptor, among the products that were rated on it."""

    effects: Floats
    """Each product's difference from the average product."""
    covariance: Floats
    errors: Floats
    df: float

    def pair_t(self) -> Floats:
        own = np.diag(self.covariance)
        variances = np.maximum(own[:, None] + own - 2 * self.covariance, 0)
        return divide(self.effects[:, None] - self.effects, np.sqrt(variances), 0)


def compare_products(
    ratings: Ratings,
    test: PairTest = "tukey",
    control: str | None = None,
    progress: Progress = silent,
) -> ProductDifferences:
    """Compare each product with the others, and with the `control`, at the 5% level.

    Each assessor counts once, whatever their replicates, and the error is their disagreement.
    Raises InputError without two products and two assessors, or with too many products.
    """
    if ratings.assessors is None:
        raise NotEnoughData(
            "Testing differences needs each assessor's own ratings, and this dataset has none."
        )
    cells, products = cells_of(ratings), ratings.samples.levels
    if len(products) > MOST_PRODUCTS:
        raise InputError(
            f"Up to {MOST_PRODUCTS} products can be compared pair by pair, and this dataset has "
            f"{len(products):,}. Exclude some."
        )
    if control is not None and control not in products:
        raise InputError(f'The control "{control}" is none of the products: {listed(products)}.')
    ticks, between = ratings.kind == "cata", np.bincount(cells.assessors.codes).max() == 1
    p, reasons = _one_way(cells) if between else _two_way(cells, ticks, part_of(progress, 0, 0.4))
    means = adjusted_means(ratings).values
    errors, control_p = np.full((2, *means.shape), np.nan)
    standing = np.zeros(means.shape)
    pair_p = np.full((len(p), len(products), len(products)), np.nan)
    letters = np.full(means.T.shape, "", dtype=object)

    for columns in equal_patterns(pattern.tobytes() for pattern in cells.rated.T):
        served = cells.grid(cells.rated[:, columns[0]])
        rows, raters = np.flatnonzero(served.any(axis=1)), np.flatnonzero(served.any(axis=0))
        if not (columns := [column for column in columns if not reasons[column]]):
            continue
        design = _BlockDesign(served[np.ix_(rows, raters)], between)
        pairs = np.triu_indices(len(rows), 1)
        for column in columns:
            progress(0.4 + 0.6 * column / len(p), "Comparing the products")
            table = cells.grid(cells.means[:, column])[np.ix_(rows, raters)]
            found = design.compare(table)
            t = found.pair_t()
            signs = _sign_tests(table, design.served) if ticks and not between else None
            if test == "lsd":
                upper = t_p(t[pairs], found.df) if signs is None else signs[pairs]
            elif signs is None:
                upper = tukey_p(t[pairs], len(rows), found.df)
            else:
                upper = holm(signs[pairs])
            among = np.ones(t.shape)
            among[pairs] = among.T[pairs] = upper
            pair_p[column][np.ix_(rows, rows)] = among
            # Fisher's LSD keeps its level only if it is used after a significant overall test.
            differ = (among < ALPHA) & (test != "lsd" or p[column] < ALPHA)
            letters[column, rows] = group_letters(found.effects, differ)
            errors[rows, column] = found.errors
            own = divide(found.effects, np.sqrt(np.maximum(np.diag(found.covariance), 0)), 0)
            standing[rows, column] = own * ((t_p(own, found.df) < ALPHA) & (p[column] < ALPHA))
            if control is not None and (is_control := rows == products.index(control)).any():
                at, others = int(is_control.argmax()), ~is_control
                control_p[rows[others], column] = (
                    dunnett_p(t[at, others], len(rows) - 1, found.df, design.correlation(at))
                    if signs is None
                    else holm(signs[at, others])
                )
    return ProductDifferences(
        products,
        cells.descriptors,
        test,
        ticks,
        means,
        errors,
        p,
        reasons,
        pair_p,
        tuple(map(tuple, letters)),
        standing,
        control,
        control_p,
        bool(between),
    )


class _BlockDesign:
    """Least squares for products × assessors, where `served` is 1 for each cell with a rating."""

    def __init__(self, served: Floats, between_assessors: bool) -> None:
        self.served, self._between = served, between_assessors
        count, raters = len(served), served.sum(axis=1)
        self._shares = served / served.sum(axis=0)
        centering = np.eye(count) - 1 / count
        if between_assessors:
            self._inverse = centering / raters @ centering
            self._mean_variances, self._df = 1 / raters, served.sum() - count
            return
        information = np.diag(raters) - self._shares @ served.T
        self._inverse = np.linalg.inv(information + 1 / count) - 1 / count
        from_average = np.eye(count) - self._shares.mean(axis=1)
        of_average = (1 / served.sum(axis=0)).mean() / served.shape[1]
        self._mean_variances = np.diag(from_average @ self._inverse @ from_average.T) + of_average
        self._df = served.sum() - sum(served.shape) + 1

    def compare(self, table: Floats) -> _Comparison:
        """`table` is 0 where nothing was served."""
        if self._between:
            means = table.sum(axis=1) / self.served.sum(axis=1)
            effects, residuals = means - means.mean(), table - means[:, None]
        else:
            within = (table - (table * self._shares).sum(axis=0)) * self.served
            effects = self._inverse @ within.sum(axis=1)
            residuals = within - effects[:, None] + effects @ self._shares
        variance = (residuals**2 * self.served).sum() / self._df
        errors = np.sqrt(variance * self._mean_variances)
        return _Comparison(effects, variance * self._inverse, errors, float(self._df))

    def correlation(self, control: int) -> float:
        """The mean correlation between comparisons with the control: 0.5 in a balanced design."""
        identity = np.eye(len(self.served))
        contrasts = np.delete(identity, control, axis=0) - identity[control]
        covariance = contrasts @ self._inverse @ contrasts.T
        spreads = np.sqrt(np.diag(covariance))
        pairs = (covariance / np.outer(spreads, spreads))[np.triu_indices(len(spreads), 1)]
        return float(pairs.mean()) if len(pairs) else 0.5


def _two_way(cells: Cells, ticks: bool, progress: Progress) -> tuple[Floats, tuple[str, ...]]:
    fit = fit_additive(cells, cells.counts, part_of(progress, 0, 0.5))
    anova = two_way_anova(cells, fit)
    if not ticks:
        return anova.product.p, anova.reasons
    cochran = cochran_q(cells, fit, part_of(progress, 0.5, 1))
    too_few = np.isnan(anova.product.df)
    reasons = [
        own or (other if few else "")
        for own, other, few in zip(cochran.reasons, anova.reasons, too_few, strict=True)
    ]
    return np.where(too_few, np.nan, cochran.p), tuple(reasons)


def _one_way(cells: Cells) -> tuple[Floats, tuple[str, ...]]:
    p = np.full(len(cells.descriptors), np.nan)
    for column, (values, rated) in enumerate(zip(cells.means.T, cells.rated.T > 0, strict=True)):
        names, groups = np.unique(cells.products.codes[rated], return_inverse=True)
        if 2 <= len(names) < len(groups):
            values = values[rated]
            fitted = (np.bincount(groups, values) / np.bincount(groups))[groups]
            df, error_df = len(names) - 1, len(groups) - len(names)
            if (error := ((values - fitted) ** 2).sum()) > cells.rounding[column]:
                f = len(groups) * fitted.var() / df / (error / error_df)
                p[column] = special().fdtrc(df, error_df, f)
    reason = "It takes 2 products, and several assessors of one whose ratings are not all equal."
    return p, tuple(reason if np.isnan(each) else "" for each in p)


def _sign_tests(table: Floats, served: Floats) -> Floats:
    """McNemar's exact p for each pair of products, from the assessors who had both."""
    wins = np.array(
        [((row > table) * served) @ own for row, own in zip(table, served, strict=True)], dtype=int
    )
    return np.minimum(2 * special().bdtr(np.minimum(wins, wins.T), wins + wins.T, 0.5), 1)


def differences_headline(found: ProductDifferences) -> str:
    """On how many descriptors the products differ, and on which most clearly."""
    if not np.isfinite(found.p).any():
        return f"The products cannot be compared. {max(found.reasons, key=found.reasons.count)}"
    if not (count := int(found.differing.sum())):
        return "No difference between the products was found on any descriptor."
    clearest = listed([found.descriptors[at] for at in np.argsort(found.p)[: min(count, 3)]])
    text = f"The products differ on {count} of {counted(len(found.p), 'descriptor')}"
    if found.may_be_chance:
        return f"{text} ({clearest}), which chance alone could give."
    return f"{text}, most clearly on {clearest}." if count > 3 else f"{text}: {clearest}."


def product_label(name: str) -> str:
    """A bare code would read as a number: "not more than 548"."""
    return f"No. {name}" if name.isdecimal() else name


def product_traits(found: ProductDifferences, row: int) -> tuple[list[str], list[str]]:
    """What a product is high in and low in beside the average product, the clearest first."""
    standing = found.standing[row] * (not found.may_be_chance)
    order = np.argsort(-np.abs(standing), kind="stable")
    high, low = ([found.descriptors[at] for at in order if s * standing[at] > 0] for s in (1, -1))
    return high, low


def product_sentences(found: ProductDifferences, most: int | None = MOST_TRAITS) -> dict[str, str]:
    """A sentence for each product, which names the `most` clearest of its highs and its lows."""
    sentences = {}
    for row, name in enumerate(found.products):
        sides = zip(("high", "low"), product_traits(found, row), strict=True)
        clauses = [f"{side} in {listed(names[:most], None)}" for side, names in sides if names]
        label = product_label(name)
        if not np.isfinite(found.errors[row]).any():
            sentences[name] = f"{label} could not be compared with the others."
        elif clauses:
            sentences[name] = f"{label} is {', and '.join(clauses)}."
        else:
            sentences[name] = f"{label} does not stand out on any descriptor."
    return sentences


def control_sentences(found: ProductDifferences) -> dict[str, str]:
    """For each product but the control, what it has more and less of. Empty without a control."""
    if found.control is None:
        return {}
    gaps, sentences = found.means - found.means[found.products.index(found.control)], {}
    control, sure = product_label(found.control), found.differ_from_control
    for name, gap, p, is_sure in zip(found.products, gaps, found.control_p, sure, strict=True):
        label, doubt = product_label(name), "" if is_sure else ", which may be chance"
        clear = [at for at in np.argsort(p) if p[at] < ALPHA]
        clauses = [
            f"{word} {listed(names)}"
            for word, sign in (("more", 1), ("less", -1))
            if (names := [found.descriptors[at] for at in clear if sign * gap[at] > 0])
        ]
        if clauses:
            sentences[name] = f"Beside {control}, {label} has {', and '.join(clauses)}{doubt}."
        elif np.isfinite(p).any():
            sentences[name] = f"No difference between {label} and {control} was found."
        elif name != found.control:
            sentences[name] = f"{label} could not be compared with {control}."
    return sentences

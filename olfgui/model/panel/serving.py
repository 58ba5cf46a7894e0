"""Whether the session, or a product's place in the serving order, changed its ratings."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.factors import combinations, factor_of, first_rows
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel.differences import ALPHA
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.additive import AdditiveDesign
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.comparisons import holm
from olfgui.model.stats.lazy import special

MOST_LEVELS = 60
MOST_PRODUCT_SESSIONS = 200


@dataclass(frozen=True, eq=False)
class ServingEffect:
    """The test of sessions or of positions. F and p are NaN where there can be none."""

    levels: tuple[str, ...]
    f: Floats
    p: Floats
    shifts: Floats
    """Levels × descriptors: how far ratings there lie above the average level's."""

    @property
    def clear(self) -> Bools:
        """Per descriptor: significant, allowing for the number of descriptors."""
        return holm(self.p) < ALPHA


@dataclass(frozen=True, eq=False)
class ServingEffects:
    descriptors: tuple[str, ...]
    session: ServingEffect | None
    """None unless the data have from 2 to `MOST_LEVELS`, and likewise `order`."""
    interaction: ServingEffect | None
    """Product × session: whether the products compare differently from one session to the next."""
    order: ServingEffect | None

    @property
    def all(self) -> tuple[ServingEffect | None, ...]:
        return self.session, self.interaction, self.order


def serving_effects(ratings: Ratings, progress: Progress = silent) -> ServingEffects:
    """Tests of the session and of the serving order, on each descriptor.

    Raises NotEnoughData if the ratings have no assessors.
    """
    if (assessors := ratings.assessors) is None:
        raise NotEnoughData("Sessions and serving order need each assessor's own ratings.")
    products, width = ratings.samples, len(ratings.descriptors)

    def session_test(sessions: Factor, rows: Ints, values: Floats) -> tuple[float, float, Floats]:
        # The level of each assessor in each session, apart from the products served in it. The
        # sessions are tested against how much these levels wander anyway.
        sittings = _dense(combinations([assessors, sessions])[rows])
        design, _, levels = _fit(_dense(products.codes[rows]), sittings, values[:, None])
        first = rows[first_rows(sittings)]
        # Sittings that no chain of products links have no common zero.
        blocks = _dense(design.column_groups * len(assessors.levels) + assessors.codes[first])
        return _test(levels[:, 0], blocks, 0 * blocks, sessions, first)

    def order_test(positions: Factor, rows: Ints, values: Floats) -> tuple[float, float, Floats]:
        # A product that an assessor always got in one place is one observation.
        cells = _dense(combinations([assessors, products, positions])[rows])
        first, means = rows[first_rows(cells)], np.bincount(cells, values) / np.bincount(cells)
        by = (_dense(factor.codes[first]) for factor in (products, assessors))
        return _test(means, next(by), next(by), positions, first)

    def interaction_test(pairs: Factor, rows: Ints, values: Floats) -> tuple[float, float, Floats]:
        assert sessions is not None
        by = (_dense(combinations([assessors, each])[rows]) for each in (products, sessions))
        return _test(values, next(by), next(by), pairs, rows)

    sessions, pairs = ratings.sittings, None
    if sessions and 1 < len(sessions.levels) <= MOST_PRODUCT_SESSIONS / len(products.levels):
        names = [f"{p}, session {s}" for s in sessions.levels for p in products.levels]
        pairs = factor_of(names, sessions.codes * len(products.levels) + products.codes)
    effects: list[ServingEffect | None] = []
    for factor, test, most in (
        (sessions, session_test, MOST_LEVELS),
        (pairs, interaction_test, MOST_PRODUCT_SESSIONS),
        (ratings.positions, order_test, MOST_LEVELS),
    ):
        named = [at for at, name in enumerate(factor.levels) if name] if factor else []
        if factor is None or not 2 <= len(named) <= most:
            effects.append(None)
            continue
        if all(factor.levels[at].isdecimal() for at in named):
            named.sort(key=[int(name) if name else 0 for name in factor.levels].__getitem__)
        f, p = np.full((2, width), np.nan)
        shifts = np.full((len(factor.levels), width), np.nan)
        for column, values in enumerate(ratings.values.T):
            progress((len(effects) + column / width) / 3, "Testing sessions and serving order")
            rows = np.flatnonzero(np.isfinite(values) & np.isin(factor.codes, named))
            if len(rows) and np.ptp(values[rows]):
                f[column], p[column], shifts[:, column] = test(factor, rows, values[rows])
        effects.append(ServingEffect(tuple(factor.levels[at] for at in named), f, p, shifts[named]))
    return ServingEffects(ratings.descriptors, *effects)


def _dense(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1]


def _fit(first: Ints, second: Ints, values: Floats) -> tuple[AdditiveDesign, Floats, Floats]:
    """The design of two factors, and their effects on each column of `values`."""
    shape = (int(first.max()) + 1, int(second.max()) + 1)
    design = AdditiveDesign(first, second, np.ones(len(first)), shape)
    by_first, by_second = (
        np.column_stack([np.bincount(codes, column) for column in values.T])
        for codes in (first, second)
    )
    return design, *design.solve(by_first, by_second)


def _test(
    values: Floats, first: Ints, second: Ints, tested: Factor, rows: Ints
) -> tuple[float, float, Floats]:
    """F, p and the effects of `tested` at these `rows`, once two other factors are allowed for."""
    indicators = np.eye(len(tested.levels))[tested.codes[rows]]
    columns = np.column_stack([values, indicators])
    design, by_first, by_second = _fit(first, second, columns)
    left = columns - by_first[first] - by_second[second]
    sizes, directions = np.linalg.eigh(left[:, 1:].T @ left[:, 1:])
    sizes, directions = sizes[sizes > 1e-8], directions[:, sizes > 1e-8]
    effects = directions @ (left[:, 0] @ left[:, 1:] @ directions / sizes)
    fitted = left[:, 1:] @ effects
    df, error = len(sizes), ((left[:, 0] - fitted) ** 2).sum()
    error_df = len(values) - design.rank - df
    if min(df, error_df) < 1 or error < 1e-18 * (1 + values @ values):
        return np.nan, np.nan, np.full(len(effects), np.nan)
    f = float(fitted @ fitted / df / (error / error_df))
    return f, special().fdtrc(df, error_df, f), np.where(indicators.any(axis=0), effects, np.nan)


def serving_sentences(effects: ServingEffects) -> list[str]:
    """A sentence for each of `effects.all`. That on the interaction is empty if it is untested."""
    sentences = []
    for what, effect in (("session", effects.session), ("serving order", effects.order)):
        if effect is None:
            needed = "sessions" if what == "session" else "positions"
            text = f"The {what} is not tested: that takes a column of 2 to {MOST_LEVELS} {needed}."
        elif not np.isfinite(effect.p).any():
            text = f"The {what} cannot be told apart from the products or the assessors."
        elif not effect.clear.any():
            text = f"No overall effect of the {what} was found."
        else:
            clear = [at for at in np.argsort(effect.p) if effect.clear[at]]
            shifts = effect.shifts[:, clear[0]]
            level, names = np.nanargmax(np.abs(shifts).round(9)), effects.descriptors
            place = "session" if what == "session" else "position"
            text = (
                f"The {what} changes the ratings of {listed([names[at] for at in clear], 5)}: "
                f"in {place} {effect.levels[level]}, {names[clear[0]]} is {abs(shifts[level]):.2f} "
                f"{'above' if shifts[level] > 0 else 'below'} the average."
            )
        sentences.append(text)
    text, effect = "", effects.interaction
    if effect and effect.clear.any():
        clear = [at for at in np.argsort(effect.p) if effect.clear[at]]
        text = (
            "The products compare differently from one session to another on "
            f"{listed([effects.descriptors[at] for at in clear], 5)}."
        )
    elif effect and np.isfinite(effect.p).any():
        text = "The products compare alike in all sessions."
    return [sentences[0], text, sentences[1]]

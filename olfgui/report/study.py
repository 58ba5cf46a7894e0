"""A study's results as tables: differences, sessions and order, and liking."""

import numpy as np

from olfgui.model.data.corrections import reference_names
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Profiles
from olfgui.model.panel.differences import (
    ALPHA,
    ProductDifferences,
    control_sentences,
    product_sentences,
)
from olfgui.model.panel.liking import ACTION_SHARE, LikingDrivers, Penalty
from olfgui.model.panel.serving import ServingEffects
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.report.table import Column, Table


def pair_test_name(found: ProductDifferences) -> str:
    if found.ticks and not found.between_assessors:
        adjustment = "with Holm's correction" if found.test == "tukey" else "uncorrected"
        return f"McNemar's test, {adjustment}"
    return "Tukey's test" if found.test == "tukey" else "Fisher's LSD"


def control_test_name(found: ProductDifferences) -> str:
    signs = found.ticks and not found.between_assessors
    return "McNemar's test, with Holm's correction" if signs else "Dunnett's test"


def letters_guide(found: ProductDifferences) -> str:
    return (
        f"Products that share no letter differ ({pair_test_name(found)}, at {ALPHA:.0%}). "
        'The highest have an "a".'
    )


def study_notes(dataset: Dataset, found: ProductDifferences | None = None) -> list[str]:
    """What a reader of the results has to know."""
    notes = []
    if dataset.reference_profiles:
        names = sorted(reference_names(dataset.edits))
        notes.append(f"Shown for reference only, and in no test: {listed(names)}.")
    if found and found.between_assessors:
        notes.append("Each assessor had one product, so groups of assessors are compared.")
    untested: dict[str, list[str]] = {}
    for name, reason in zip(found.descriptors, found.reasons, strict=True) if found else ():
        if reason:
            untested.setdefault(reason, []).append(name)
    return notes + [f"{listed(names)} cannot be tested. {why}" for why, names in untested.items()]


def _style(found: ProductDifferences) -> str:
    """Enough decimals that means with different letters seldom look equal."""
    errors = found.errors[np.isfinite(found.errors)]
    if found.ticks:
        return ".0%"
    typical = np.median(errors) if len(errors) else 1
    return f".{int(np.clip(np.ceil(-np.log10(max(typical, 1e-9))), 1, 4))}f"


def _text(value: float, style: str) -> str:
    return "" if np.isnan(value) else format(value, style)


def _p_column(title: str, p: Floats, about: str = "") -> Column:
    return Column(title, p, ".3f", about=about, least=0.001)


def _verdicts(p: Floats, clear: Bools, doubtful: str = "no") -> list[str]:
    return np.select([np.isnan(p), clear, p < ALPHA], ["", "yes", doubtful], "no").tolist()


def letters_table(found: ProductDifferences, references: Profiles | None = None) -> Table:
    """A row for each descriptor, with each product's mean and letters."""
    style = _style(found)
    columns = [Column("Descriptor", found.descriptors)]
    for row, name in enumerate(found.products):
        cells = [
            # Letters that all products share say nothing.
            f"{_text(mean, style)} {own[row] if len(set(own) - {''}) > 1 else ''}".strip()
            for mean, own in zip(found.means[row], found.letters, strict=True)
        ]
        columns.append(Column(name, cells))
    if references:
        columns += [
            Column(f"{name} (reference)", [_text(mean, style) for mean in means])
            for name, means in zip(references.samples, references.values, strict=True)
        ]
    if not found.ticks:
        errors = np.ma.masked_invalid(found.errors).mean(axis=0).filled(np.nan)
        about = "The standard error of a mean, averaged over the products"
        columns.append(Column("SE", errors, f".{int(style[1]) + 1}f", about=about))
    columns.append(_p_column("p", found.p, "Low if the products differ at all"))
    return Table("Means and letters", columns, (("Letters", letters_guide(found)),))


def means_table(found: ProductDifferences, column: int | None = None) -> Table:
    """A row for each product on one descriptor, the highest first, or on every descriptor."""
    wanted = range(len(found.descriptors)) if column is None else [column]
    cells = [(row, at) for at in wanted for row in np.argsort(-found.means[:, at], kind="stable")]
    index, style = tuple(np.transpose(cells)), ".0%" if found.ticks else ".2f"
    columns = [
        Column("Descriptor", [found.descriptors[at] for _, at in cells]),
        Column("Product", [found.products[row] for row, _ in cells]),
        Column("Ticked by" if found.ticks else "Mean", found.means[index], style),
        Column("Standard error", found.errors[index], style),
        Column("Letters", [found.letters[at][row] for row, at in cells]),
    ]
    if column is None:
        return Table("Means with errors", columns, (("Letters", letters_guide(found)),))
    return Table(found.descriptors[column], columns[1:], (("Letters", letters_guide(found)),))


def pairs_table(found: ProductDifferences, column: int) -> Table:
    first, second = np.triu_indices(len(found.products), 1)
    means, p = found.means[:, column], found.pair_p[column, first, second]
    differ = (p < ALPHA) & (found.test != "lsd" or found.differing[column])
    return Table(
        f"Pairs on {found.descriptors[column]}",
        [
            Column("Product", [found.products[at] for at in first]),
            Column("Against", [found.products[at] for at in second]),
            Column("Difference", means[first] - means[second], "+.0%" if found.ticks else "+.2f"),
            _p_column("p", p),
            Column("Differ", _verdicts(p, differ)),
        ],
        (("Test", pair_test_name(found)),),
    )


def control_guide(found: ProductDifferences) -> str:
    return (
        f"Each product's mean less that of {found.control}. A star marks a significant "
        f"difference ({control_test_name(found)}, at {ALPHA:.0%} for each descriptor)."
    )


def control_table(found: ProductDifferences) -> Table:
    assert found.control is not None
    style, base = _style(found), found.means[found.products.index(found.control)]
    columns = [Column("Descriptor", found.descriptors), Column(found.control, base, style)]
    for name, means, p in zip(found.products, found.means, found.control_p, strict=True):
        if name != found.control:
            cells = [
                _text(gap, f"+z{style}") + (" *" if own < ALPHA else "")
                for gap, own in zip(means - base, p, strict=True)
            ]
            columns.append(Column(name, cells))
    return Table(f"Against {found.control}", columns, (("Cells", control_guide(found)),))


def sentences_table(found: ProductDifferences) -> Table:
    sentences, against = product_sentences(found), control_sentences(found)
    texts = [f"{text} {against.get(name, '')}".strip() for name, text in sentences.items()]
    return Table("Each product", [Column("Product", found.products), Column("In words", texts)])


def serving_table(effects: ServingEffects) -> Table:
    columns = [Column("Descriptor", effects.descriptors)]
    tests = (
        ("Session", effects.session, "Whether ratings are higher in some sessions"),
        ("Product × session", effects.interaction, "Whether products change between sessions"),
        ("Order", effects.order, "Whether ratings depend on the place in the serving order"),
    )
    columns += [
        Column(title, _verdicts(effect.p, effect.clear, "may be chance"), about=about)
        for title, effect, about in tests
        if effect
    ]
    for title, effect, _ in tests:
        if effect:
            columns += [
                Column(f"F ({title.lower()})", effect.f, ".2f"),
                _p_column(f"p ({title.lower()})", effect.p),
            ]
    for title, effect in (("Session", effects.session), ("Position", effects.order)):
        about = "How far ratings there lie above the average"
        for name, shifts in zip(effect.levels, effect.shifts, strict=True) if effect else ():
            columns.append(Column(f"{title} {name}", shifts, "+z.2f", about=about))
    return Table("Session and serving order", columns)


def drivers_table(drivers: LikingDrivers) -> Table:
    table = Table(
        "Drivers of liking",
        [
            Column("Descriptor", drivers.descriptors),
            Column("Goes with liking", _verdicts(drivers.p, drivers.clear, "may be chance")),
            Column("r", drivers.r, "+.2f", about="Correlation with liking, over the products"),
            Column("Slope", drivers.slopes, "+.2f", about="Liking gained by one unit more"),
            _p_column("p", drivers.p),
        ],
        (("Products", str(len(drivers.products))),),
    )
    return table.part(np.argsort(-drivers.r, kind="stable"))


def penalties_guide() -> str:
    return (
        "The change is mean liking with this answer, less that with just about right or with no "
        f"tick. A complaint matters if it is significant and {ACTION_SHARE:.0%} make it."
    )


def penalties_table(penalties: list[Penalty], product: str | None = None) -> Table:
    share, change, p = np.array([(each.share, each.change, each.p) for each in penalties]).T
    matters = np.array([each.matters for each in penalties])
    return Table(
        f"Penalties of {product}" if product else "Penalties",
        [
            Column("Descriptor", [each.descriptor for each in penalties]),
            Column("Answer", [each.answer for each in penalties]),
            Column("Share", share, ".0%", about="How many of the answers are this one"),
            Column("Change in liking", change, "+z.2f"),
            Column("Weighted", share * change, "+z.2f", about="The change times the share"),
            _p_column("p", p),
            Column("Matters", _verdicts(p, matters, "not clearly")),
        ],
        (("Change", penalties_guide()),),
    )

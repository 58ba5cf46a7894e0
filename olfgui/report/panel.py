"""The panel check as tables and as a report. `labels` says what to call each assessor."""

from collections.abc import Mapping, Sequence

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import (
    PanelCheck,
    ProductMap,
    ProfilePlot,
    Tucker1,
    caveats,
    headline,
    map_headline,
    training_advice,
)
from olfgui.model.panel.anova import Effect
from olfgui.model.panel.maps import COVERAGE, RESAMPLES
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.pca import component_titles
from olfgui.report import datasets
from olfgui.report.document import Report
from olfgui.report.scorecard import scorecard_table
from olfgui.report.table import Column, Table

_P = ".2g"
_MEANINGS = {
    "product": "the products differ",
    "assessor": "some assessors rate higher than others, which is no fault",
    "interaction": "the assessors disagree about the products",
}


def anova_table(check: PanelCheck) -> Table:
    anova, cochran = check.anova, check.cochran
    verdicts = np.where(np.isnan(check.p), "", np.where(check.discriminating, "yes", "no"))
    columns = [
        Column("Descriptor", check.descriptors),
        Column("Products differ", verdicts.tolist()),
    ]
    about = [("Model", "Product and assessor are tested against their interaction.")]
    if cochran:
        columns += [
            Column("Cochran's Q", cochran.q, ".2f"),
            Column("p (Cochran)", cochran.p, _P),
            Column("df (Q)", cochran.df, ".0f"),
        ]
        about.append(("Verdict", "From Cochran's Q."))
    effects: dict[str, Effect] = {
        "product": anova.product,
        "assessor": anova.assessor,
        "interaction": anova.interaction,
    }
    for name, effect in effects.items():
        columns += [
            Column(f"F ({name})", effect.f, ".2f", about=f"High if {_MEANINGS[name]}"),
            Column(f"p ({name})", effect.p, _P, about=f"Low if {_MEANINGS[name]}"),
        ]
    for name, effect in effects.items():
        columns += [
            Column(f"SS ({name})", effect.sum_of_squares, ".2f"),
            Column(f"df ({name})", effect.df, ".0f"),
        ]
    notes = [
        " ".join(dict.fromkeys(filter(None, reasons)))
        for reasons in zip(check.reasons, anova.reasons, anova.interaction_reasons, strict=True)
    ]
    columns += [
        Column("SS (replicates)", anova.error_sum_of_squares, ".2f"),
        Column("df (replicates)", anova.error_df, ".0f"),
        Column("SS type", ["III" if filled else "II" for filled in anova.filled]),
        Column("Note", notes),
    ]
    return Table("Product differences", columns, tuple(about))


def performance_table(check: PanelCheck, labels: Mapping[str, str]) -> Table:
    performance = check.performance
    return Table(
        "Assessor performance",
        [
            *_pairs(check.assessors, check.descriptors, labels),
            Column("Discrimination (F)", performance.discrimination_f.ravel(), ".2f"),
            Column("Discrimination (p)", performance.discrimination_p.ravel(), _P),
            Column("Agreement (r)", performance.agreement.ravel(), ".2f"),
            Column("Repeatability (SD)", performance.repeatability.ravel(), ".2f"),
        ],
        (
            ("Discrimination", "The assessor's own one-way ANOVA. A low p is good."),
            ("Agreement", "Correlation with the rest of the panel. High is good."),
            ("Repeatability", "Standard deviation between replicates. Low is good."),
        ),
    )


def profile_plot_table(plot: ProfilePlot, labels: Mapping[str, str]) -> Table:
    return Table(
        f"Ratings of {plot.descriptor}",
        [
            Column("Product", plot.products),
            Column("Panel", plot.consensus),
            *map(Column, (labels[name] for name in plot.assessors), plot.means, strict=False),
        ],
    )


def tucker_table(tucker: Tucker1, labels: Mapping[str, str]) -> Table:
    return Table(
        "Tucker-1 correlation loadings",
        [
            *_pairs(tucker.assessors, tucker.descriptors, labels),
            *_axes(tucker.correlations.reshape(-1, 2), component_titles(tucker.explained)),
        ],
    )


def map_table(result: ProductMap, clusters: Sequence[Sequence[str]] = ()) -> Table:
    columns = [Column("Product", result.products), *_axes(result.scores, result.axis_titles)]
    if numbers := {name: str(n) for n, names in enumerate(clusters, 1) for name in names}:
        columns.append(Column("Cluster", [numbers.get(name, "") for name in result.products]))
    about = [("Method", result.method), *(("Note", note) for note in result.notes)]
    if result.ellipses is not None:
        half_widths = np.sqrt(np.diagonal(result.ellipses, axis1=1, axis2=2))
        columns += [
            Column(f"PC{axis + 1} ±", widths, ".3f")
            for axis, widths in zip(result.axes, half_widths.T, strict=True)
        ]
        about += [
            ("±", f"The extent of the {COVERAGE:.0%} ellipse, from {RESAMPLES} resampled panels."),
            ("Seed", str(result.seed)),
        ]
    return Table("Product map", columns, tuple(about))


def loadings_table(result: ProductMap) -> Table:
    return Table(
        "Product map loadings",
        [Column("Descriptor", result.descriptors), *_axes(result.loadings, result.axis_titles)],
    )


def mean_title(dataset: Dataset) -> str:
    ticked = dataset.ratings.kind in ("cata", "tags")
    return "Share that checked the word" if ticked else "Mean rating"


def _pairs(
    assessors: Sequence[str], descriptors: Sequence[str], labels: Mapping[str, str]
) -> list[Column]:
    return [
        Column("Assessor", [labels[name] for name in assessors for _ in descriptors]),
        Column("Descriptor", list(descriptors) * len(assessors)),
    ]


def _axes(points: Floats, titles: Sequence[str]) -> list[Column]:
    return [Column(title, points[:, axis], ".3f") for axis, title in enumerate(titles)]


def panel_report(
    dataset: Dataset,
    check: PanelCheck | None,
    products: ProductMap | None,
    labels: Mapping[str, str],
    warning: str = "",
) -> Report:
    """Without a `check`, as for a table of means, it has the profiles and the map."""
    summary = datasets.summary(dataset)
    title, answer, paragraphs = "Profiles", summary, [warning]
    tables, appendix = [datasets.profiles_table(dataset)], []
    if check:
        title, answer = "Panel check", headline(check, labels)
        paragraphs += [*training_advice(check, labels).values(), *caveats(check, labels), summary]
        tables[:0] = [scorecard_table(check, labels), anova_table(check)]
        appendix.append(performance_table(check, labels))
    if products:
        paragraphs += [map_headline(products), *products.notes]
        appendix += [map_table(products), loadings_table(products)]
    tables, appendix = ([table.of(dataset) for table in each] for each in (tables, appendix))
    about = (("Seed", str(products.seed)),) if products else ()
    title = f"{title} of {dataset.name}"
    return Report(title, answer, paragraphs, tables, about, appendix=appendix)

"""The report for a client: what was found about the products, and nothing about the assessors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from olfgui import __version__
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel import differences, liking
from olfgui.model.panel.maps import COVERAGE, ProductMap, product_clusters
from olfgui.model.panel.sentences import map_headline
from olfgui.model.panel.serving import serving_effects, serving_sentences
from olfgui.model.panel.study_settings import (
    ClientReportSettings,
    Section,
    StudySettings,
    study_differences,
    study_map,
)
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.report import study
from olfgui.report.table import DEMO_MARK, Table

MOST_PRODUCTS = 60
SECTION_TITLES: dict[Section, str] = {
    "products": "Each product",
    "letters": "Means and letters",
    "control": "Against the control",
    "spider": "Spider plot",
    "map": "Product map",
    "liking": "Liking",
    "method": "How it was done",
}
_ONLY_NOISE = "The products were not clearly told apart, so this map may show only chance."
_MAP_METHODS = {
    "covariance": "principal components of the means",
    "standardized": "principal components of the standardized means",
    "correspondence": "a correspondence analysis of the ticks",
}


@dataclass(frozen=True, eq=False)
class ReportSection:
    key: Section
    parts: Sequence[str | Table]
    """Paragraphs and tables. The section's plots, if it has any, follow them."""

    @property
    def title(self) -> str:
        return SECTION_TITLES[self.key]


@dataclass(frozen=True, eq=False)
class ClientReport:
    title: str
    subtitle: str
    answer: Sequence[str]
    """The first sentence is the answer, and the others qualify it."""
    sections: Sequence[ReportSection]
    demo: bool
    map: ProductMap | None
    clusters: Sequence[Sequence[str]]

    def chosen(self, settings: ClientReportSettings) -> ClientReport:
        """With the user's title, and without the sections that were left out."""
        sections = [each for each in self.sections if each.key not in settings.left_out]
        return replace(self, title=settings.title.strip() or self.title, sections=sections)


def map_guide(result: ProductMap) -> str:
    text = "Products that lie together are alike, and have more of the descriptors on their side."
    if result.ellipses is not None:
        text += f" Where {COVERAGE:.0%} ellipses overlap, the map shows no clear difference."
    return text


def clusters_text(clusters: Sequence[Sequence[str]]) -> str:
    return " ".join(f"Cluster {n}: {listed(names, 20)}." for n, names in enumerate(clusters, 1))


def client_report(
    dataset: Dataset,
    settings: StudySettings,
    warning: str = "",
    progress: Progress = silent,
    *,
    liking_source: Dataset | None = None,
) -> ClientReport:
    """Every section that the data allow. Raises InputError if products cannot be compared.

    `liking_source` is another test of the same products, if the liking is to come from there.
    """
    ratings = dataset.ratings
    if len(ratings.samples.levels) > MOST_PRODUCTS:
        raise NotEnoughData(f"A client report takes up to {MOST_PRODUCTS} products. Exclude some.")
    found = study_differences(dataset, settings, part_of(progress, 0, 0.3))
    assert ratings.assessors is not None
    answer: list[str] = []
    parts: dict[Section, Sequence[str | Table]] = {}
    result, clusters = None, []
    if set(ratings.descriptors) - set(dataset.outcome_kinds):
        answer.append(differences.differences_headline(found))
        parts["products"] = list(differences.product_sentences(found).values())
        letters = study.letters_table(found, dataset.reference_profiles)
        guide = f"{study.letters_guide(found)} In a row without letters, no pair differs."
        parts["letters"] = [guide, letters]
        if len(ratings.descriptors) >= 3:
            parts["spider"] = ["The farther from the center, the stronger the descriptor."]
        with suppress(NotEnoughData):
            result = study_map(dataset, settings, part_of(progress, 0.3, 0.6))
            if settings.clusters is not None and len(result.products) > 2:
                clusters = product_clusters(result, settings.clusters)
            doubt = "" if found.differing.any() and not found.may_be_chance else _ONLY_NOISE
            guide = f"{map_headline(result)} {map_guide(result)}"
            parts["map"] = [doubt, guide, clusters_text(clusters), *result.notes]
    if found.control:
        sentences = differences.control_sentences(found).values()
        parts["control"] = [*sentences, study.control_guide(found), study.control_table(found)]
    source = liking_source or dataset
    if source.ratings.assessors and (names := liking.liking_columns(source)):
        name = settings.liking if settings.liking in names else names[0]
        verdict, parts["liking"] = _liking(dataset, source, name, settings)
        answer.append(verdict)
    answer = answer or [differences.differences_headline(found)]

    effects = serving_effects(ratings, part_of(progress, 0.7, 1))
    serving = [
        text for text, effect in zip(serving_sentences(effects), effects.all, strict=True) if effect
    ]
    parts["method"] = [_method(dataset, found, result), " ".join(filter(None, serving))]
    counts = (
        counted(len(found.products), "product"),
        counted(len(ratings.assessors.levels), "assessor"),
        date.today().isoformat(),
        DEMO_MARK if dataset.source.demo else "",
    )
    return ClientReport(
        f"Sensory study of {dataset.name}",
        " · ".join(filter(None, counts)),
        list(filter(None, [*answer, warning, *study.study_notes(dataset, found)])),
        [ReportSection(k, list(filter(None, parts[k]))) for k in SECTION_TITLES if k in parts],
        dataset.source.demo,
        result,
        clusters,
    )


def _liking(
    dataset: Dataset, source: Dataset, name: str, settings: StudySettings
) -> tuple[str, list[str | Table]]:
    liked = liking.liking_ratings(source, name)
    found = differences.compare_products(liked, settings.test)
    verdict = liking.liking_headline(found)
    parts: list[str | Table] = [f"{name}: {verdict} {study.letters_guide(found)}"]
    if source is not dataset and liked.assessors:
        people = counted(len(liked.assessors.levels), "assessor")
        parts.append(f"Liking comes from another test, with {people}.")
    parts.append(study.means_table(found, 0))
    with suppress(NotEnoughData):
        parts.append(liking.drivers_headline(liking.liking_drivers(dataset, liked)))
    with suppress(NotEnoughData):
        penalties = liking.liking_penalties(source, name)
        parts += [liking.penalties_headline(penalties), study.penalties_guide()]
        parts.append(study.penalties_table(penalties))
    return verdict, parts


def _method(
    dataset: Dataset, found: differences.ProductDifferences, result: ProductMap | None
) -> str:
    ratings, scale = dataset.ratings, dataset.scale
    assert ratings.assessors is not None
    how = "ticked the words that apply to" if found.ticks else "rated"
    text = f"{counted(len(ratings.assessors.levels), 'assessor')} {how} the products"
    if scale and not found.ticks:
        text += f" on a scale of {scale}"
    if ratings.replicates and len(ratings.replicates.levels) > 1:
        text += f", in {len(ratings.replicates.levels)} replicates"
    if found.between_assessors:
        test = "a one-way analysis of variance"
    else:
        test = "Cochran's Q" if found.ticks else "an analysis of variance with random assessors"
    sentences = [
        f"{text}.",
        f"Whether the products differ (p) comes from {test}, for each descriptor by itself.",
        "High and low are significant differences from the average product.",
        "SE is the standard error of a mean." if not found.ticks else "",
        f"The map shows {_MAP_METHODS[result.method]}." if result else "",
    ]
    axes, counts = np.unique([axis for axis, _ in dataset.edits.excluded], return_counts=True)
    if len(axes):
        nouns = ["product" if axis == "sample" else str(axis) for axis in axes]
        sentences.append(f"Left out: {listed(list(map(counted, counts, nouns, strict=True)))}.")
    sentences += [dataset.source.credit, f"Analysed with olfgui {__version__}."]
    return " ".join(filter(None, sentences))

"""The report of a panel check."""

from collections.abc import Mapping

from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import (
    PanelCheck,
    ProductMap,
    caveats,
    headline,
    map_headline,
    training_advice,
)
from olfgui.report import datasets, panel
from olfgui.report.document import Report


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
        tables.insert(0, panel.anova_table(check))
        appendix.append(panel.performance_table(check, labels))
    if products:
        paragraphs += [map_headline(products), *products.notes]
        appendix += [panel.map_table(products), panel.loadings_table(products)]
    tables, appendix = ([table.of(dataset) for table in each] for each in (tables, appendix))
    about = (("Seed", str(products.seed)),) if products else ()
    title = f"{title} of {dataset.name}"
    return Report(title, answer, paragraphs, tables, about, appendix=appendix)

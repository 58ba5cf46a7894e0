"""The scorecard as a table, and the feedback sheet for one assessor."""

from collections.abc import Mapping

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.panel.assessors import SIGNIFICANCE, median_assessor
from olfgui.model.panel.check import PanelCheck
from olfgui.model.panel.scorecard import FAULTS, AssessorScore, scorecard
from olfgui.model.panel.sentences import called
from olfgui.model.phrases import capitalized
from olfgui.report.document import Report
from olfgui.report.table import Column, Table

MEANINGS = {
    "Agreement": "Correlation with the rest of the panel, over products. Near 1 is good.",
    "Discrimination": "The share of descriptors on which the assessor alone tells products apart.",
    "Repeatability": "Standard deviation between replicates, in units of the scale. Low is good.",
}


def scorecard_table(check: PanelCheck, labels: Mapping[str, str]) -> Table:
    """A row for each assessor, the best first."""
    scores = scorecard(check)
    figures = (
        ([each.agreement for each in scores], ".2f"),
        ([each.discrimination for each in scores], ".0%"),
        ([each.repeatability for each in scores], ".2f"),
    )
    columns = [
        Column("Assessor", [labels[each.assessor] for each in scores]),
        Column("Rank", np.arange(1.0, len(scores) + 1), ".0f"),
        Column("Verdict", [each.tier for each in scores]),
        *(
            Column(title, cells, style, about=meaning)
            for (title, meaning), (cells, style) in zip(MEANINGS.items(), figures, strict=True)
        ),
        Column("Why", [capitalized("; ".join(each.reasons)) for each in scores]),
    ]
    return Table("Scorecard", columns, tuple(MEANINGS.items()))


def verdict_sentence(score: AssessorScore, labels: Mapping[str, str]) -> str:
    who, why = called(score.assessor, labels), "; ".join(score.reasons)
    return {
        "good": f"{who} keeps up with the panel.",
        "watch": f"{who} is one to watch: {why}.",
        "train": f"{who} needs training: {why}.",
    }[score.tier]


def feedback_table(check: PanelCheck, assessor: str) -> Table:
    """One assessor on each descriptor, beside the median assessor. It names nobody."""
    performance, row = check.performance, check.assessors.index(assessor)
    remarks = ["" if on else "Nobody is judged on it" for on in check.judged_on]
    for each in (*check.findings, *check.doubts):
        if each.assessor == assessor:
            for at in map(check.descriptors.index, each.descriptors):
                remarks[at] = capitalized(
                    "; ".join(filter(None, [FAULTS[each.fault], remarks[at]]))
                )
    p = performance.discrimination_p[row]
    apart = np.where(np.isnan(p), "", np.where(p < SIGNIFICANCE, "yes", "no"))
    return Table(
        "On each descriptor",
        [
            Column("Descriptor", check.descriptors),
            Column("Agreement", performance.agreement[row], ".2f"),
            Column("Typical agreement", median_assessor(performance.agreement), ".2f"),
            Column("Repeatability", performance.repeatability[row], ".2f"),
            Column("Typical repeatability", median_assessor(performance.repeatability), ".2f"),
            Column("Tells products apart", apart.tolist()),
            Column("Remark", remarks),
        ],
        tuple((title, MEANINGS[title]) for title in ("Agreement", "Repeatability")),
    )


def feedback_report(
    dataset: Dataset, check: PanelCheck, score: AssessorScore, labels: Mapping[str, str]
) -> Report:
    """A sheet to hand to the assessor. It says nothing of any colleague."""
    advice = (
        "Rating everything high or low is no fault. What counts is to order the products as the "
        "panel does, and to give a product the same rating each time."
    )
    return Report(
        f"Feedback for {called(score.assessor, labels)} on {dataset.name}",
        verdict_sentence(score, labels),
        [advice],
        [feedback_table(check, score.assessor).of(dataset)],
        tables_first=True,
    )

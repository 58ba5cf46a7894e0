"""How the methods did on held-out molecules, in words and tables."""

import numpy as np

from olfgui.model.phrases import counted
from olfgui.model.predict.validation import ValidationSummary
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

CLEAR_GAIN = 0.05
"""How far a score must lie above the trivial one to be called better."""


def measure(summary: ValidationSummary) -> str:
    return "AUROC" if summary.tags else "R²"


def validation_answer(summary: ValidationSummary, demo: bool) -> Headline:
    score, trivial = summary.overall[0], summary.overall[-1]
    figures = f"{measure(summary)} {score:.2f}, against {trivial:.2f} for the mean profile"
    # The mean profile of other folds scores below 0, which a model gets no credit for beating.
    if not score > max(trivial, 0) + CLEAR_GAIN:
        headline = f"Do not rely on this model for new molecules: {figures}."
    elif summary.tags:
        headline = f"On new molecules the model reaches {figures}."
    else:
        headline = f"The model explains {score:.0%} of how new molecules differ: {figures}."
    scores = summary.by_descriptor
    better = int((scores[0] > np.fmax(scores[-1], 0) + CLEAR_GAIN).sum())
    if summary.tags:
        trust = (
            "AUROC is how often a molecule with a word ranks above one without: 0.5 is chance. "
            f"Probabilities are off by {summary.trust[0]:.1%} on average."
        )
    else:
        trust = f"The {summary.level:.0%} ranges held {summary.trust[0]:.0%} of the ratings."
    details = (
        f"It is clearly better than the mean on {better} of "
        f"{counted(len(summary.descriptors), 'descriptor')}. {trust} "
        f"Tested on {counted(summary.molecules, 'molecule')}, each absent from all training data."
    )
    unfinished = f"Not final: {summary.folds_done} of {summary.folds} folds are done."
    warning = "These are demo data: the figures say nothing about real smells." if demo else ""
    return Headline(headline, details, [warning if summary.complete else unfinished])


def methods_table(summary: ValidationSummary, seed: int) -> Table:
    columns = [Column("Method", summary.methods), Column(measure(summary), summary.overall, ".3f")]
    if summary.tags:
        about = "The mean gap between a probability and how often the word was given"
        columns.append(Column("Calibration error", summary.trust, ".4f", about=about))
    else:
        about = "The correlation over all cells. The mean profile alone earns much of it."
        columns.append(Column("Pooled R", summary.pooled_r, ".3f", about=about))
        columns.append(Column(f"In {summary.level:.0%} range", summary.trust, ".1%"))
    return Table(
        "Methods", columns, (("Folds, by molecule", str(summary.folds)), ("Seed", str(seed)))
    )


def descriptors_table(summary: ValidationSummary) -> Table:
    order = np.argsort(-summary.by_descriptor[0], kind="stable")
    columns = [
        Column(method, scores[order], ".2f", about=f"{measure(summary)} of {method}")
        for method, scores in zip(summary.methods, summary.by_descriptor, strict=True)
    ]
    names = Column("Descriptor", [summary.descriptors[at] for at in order])
    return Table(f"{measure(summary)} by descriptor", [names, *columns])

"""The linear model's results in words and tables."""

import numpy as np

from olfgui.model.mixture.linear.study import PROBLEMS, LinearStudy
from olfgui.model.phrases import counted, listed
from olfgui.report.document import Report
from olfgui.report.table import Column, Table

UNTESTED = "The linear model has not been tested on people. Its weights are not grams."


def headline(study: LinearStudy) -> str:
    used, problem = len(study.solution.used), study.settings.problem
    odors = listed(study.odors.names, 4)
    if not used:
        return f"At this sparsity, nothing in {study.dictionary.title} helps with {odors}."
    means = counted(used, "ingredient" if problem == "ingredients" else "material")
    left = f"{study.solution.left:.0%}"
    if problem == "filter" and study.settings.target:
        target, way = study.settings.target[1], f"{1 - study.solution.left:.0%}"
        return f"In this model, adding {means} takes {odors} {way} of the way to {target}."
    if problem == "track":
        return f"In this model, a track of {means} misses {odors} by {left}."
    following = " as the air changes" if problem == "adapt" else ""
    return f"In this model, adding {means} leaves {left} of the smell of {odors}{following}."


def details(study: LinearStudy) -> str:
    solution, dictionary = study.solution, study.dictionary
    before, after = np.linalg.norm(solution.before), np.linalg.norm(solution.residuals)
    return (
        f"Chosen from {len(dictionary.names):,} in {dictionary.title}. μ = {study.mu:.4g}; the "
        f"residual goes from {before:.3g} to {after:.3g}. Objective: {solution.objective:.6g}."
    )


def coefficient_table(study: LinearStudy) -> Table:
    used, dictionary = study.solution.used, study.dictionary
    titles = [f"Moment {name}" for name in study.columns] if study.in_time else study.columns
    titles = titles if len(titles) > 1 else ["Weight"]
    about = "A multiple of the material's profile, not a mass"
    columns = [
        Column("Material", study.materials),
        *(
            Column(title, weights, ".3g", about=about)
            for title, weights in zip(titles, study.solution.weights[used].T, strict=True)
        ),
        Column("Profile", [dictionary.origins[row] for row in used]),
    ]
    return _table(study, "Coefficients", columns)


def residual_table(study: LinearStudy) -> Table:
    before, after = study.solution.before, study.solution.residuals
    if study.in_time:
        columns = [
            Column("Moment", np.arange(len(before)), "d"),
            Column("Nothing added", np.linalg.norm(before, axis=1), ".3g", predicted=True),
            Column("Residual", np.linalg.norm(after, axis=1), ".3g", predicted=True),
        ]
    else:
        columns = [Column("Descriptor", study.descriptors)]
        for name, *both in zip(study.columns, before, after, strict=True):
            for when, values in zip(("before", "after"), both, strict=True):
                columns.append(Column(f"{name}, {when}", values, ".3g", predicted=True))
    return _table(study, "Residuals", columns)


def report(study: LinearStudy) -> Report:
    return Report(
        f"Linear model: {PROBLEMS[study.settings.problem]}",
        headline(study),
        [UNTESTED, details(study), *study.notes],
        [coefficient_table(study)],
        appendix=[residual_table(study)],
    )


def _table(study: LinearStudy, title: str, columns: list[Column]) -> Table:
    settings = study.settings
    facts = {
        "Model": UNTESTED,
        "Problem": PROBLEMS[settings.problem],
        "Dictionary": study.dictionary.title,
        "Odors": "; ".join(study.odors.names),
        "Target": settings.target[1] if settings.target and settings.problem == "filter" else "",
        "μ": f"{study.mu:.10g}",
        "Penalty": "cost" if settings.uses_costs else "",
        "Moments between odors": str(settings.moments) if study.in_time else "",
        "Updates per moment": str(settings.updates) if settings.problem == "adapt" else "",
        "Lingering": f"{settings.lingering:g}%" if settings.problem == "track" else "",
    }
    about = tuple((name, fact) for name, fact in facts.items() if fact)
    return Table(title, columns, about, study.demo)

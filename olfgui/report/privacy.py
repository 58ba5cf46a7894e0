"""Stand-in codes that keep assessors' names and e-mail addresses out of exports."""

from dataclasses import replace

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.problems import Problem
from olfgui.model.phrases import listed


def assessor_codes(dataset: Dataset) -> dict[str, str]:
    """A code for each name, by order in the dataset as read, so that edits renumber nobody."""
    assessors = dataset.as_read.assessors
    names = assessors.levels if assessors else ()
    codes = {name: f"Assessor {number}" for number, name in enumerate(names, 1)}
    for axis, spelling, name in dataset.edits.merged:
        if axis == "assessor" and spelling in codes:
            codes.setdefault(name, codes[spelling])
    return codes


def assessor_labels(dataset: Dataset, *, names: bool = False) -> dict[str, str]:
    """What tables and sentences call each assessor: a code, unless `names` are asked for."""
    return {name: name if names else code for name, code in assessor_codes(dataset).items()}


def problem_texts(dataset: Dataset, *, names: bool = False) -> list[str]:
    """The reader's problems. Only those about assessors' spellings quote a person's name."""
    codes = assessor_codes(dataset)

    def without_names(problem: Problem) -> Problem:
        who = listed([codes.get(name, "an assessor") for name in problem.names])
        return replace(problem, cause=f"{who} have nearly the same name, and may be one person.")

    return [
        str(without_names(problem) if problem.axis == "assessor" and not names else problem)
        for problem in dataset.problems
    ]

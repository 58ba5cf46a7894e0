"""Stand-in codes that keep assessors' names and e-mail addresses out of exports."""

from olfgui.model.data.dataset import Dataset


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

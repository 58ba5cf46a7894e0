"""What the worker hands to the views of the panel check."""

from dataclasses import dataclass

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.panel import PanelCheck, Tucker1, check_panel, tucker1
from olfgui.model.progress import Progress, part_of


@dataclass(frozen=True, eq=False)
class CheckResults:
    dataset: Dataset
    check: PanelCheck
    tucker: Tucker1 | str
    """Or why there is none."""


def check_results(dataset: Dataset, progress: Progress) -> CheckResults:
    check = check_panel(dataset.ratings, part_of(progress, 0, 0.8))
    progress(0.8, "Mapping the assessors")
    try:
        return CheckResults(dataset, check, tucker1(dataset.ratings))
    except InputError as error:
        return CheckResults(dataset, check, str(error))

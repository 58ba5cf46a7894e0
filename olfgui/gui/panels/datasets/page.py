"""One view of a dataset."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.model.data.dataset import Dataset
from olfgui.model.progress import Progress


@dataclass(frozen=True)
class Answer:
    """What stands above the page. With no headline, the dataset's summary does."""

    headline: str = ""
    details: str = ""
    notes: str = ""


class Page(QWidget):
    exclusion_requested = Signal(str, str)
    """An axis and a name on it, for the panel to exclude as a step that can be undone."""
    answer_changed = Signal(Answer)
    """Replaces what `present` returned."""

    export_names = False
    """Whether assessors' names may leave the program. The panel sets it before each `present`."""
    needs_ratings = True
    """If not, the page neither waits for the profiles nor fails when everything is excluded."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.column.addWidget(widget)

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> Any:
        """Runs on a worker thread, so it touches no widget."""
        raise NotImplementedError

    def present(self, dataset: Dataset, result: Any) -> Answer:
        raise NotImplementedError

"""Choosing the data that the materials' profiles come from."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.mixture.desk import Desk, fetch_public_data, has_public_data
from olfgui.gui.panels.mixture.fields import titled
from olfgui.gui.widgets.controls import Choice, button
from olfgui.model.data.catalogue import catalogue
from olfgui.model.mixture.profiles import DEFAULT_DATA
from olfgui.model.predict.storage import STRUCTURE_MODEL


class Source(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._complete = has_public_data()
        self._download = Task(self, "Downloading", self._downloaded)
        self._download.ended.connect(self.present)
        self.choice = Choice(
            "The ratings that give the materials their profiles and descriptors. "
            "A model trained in the Odor prediction tab is used as it is."
        )
        self.choice.chosen.connect(lambda key: desk.set("the source of profiles", odor_data=key))
        entries = [catalogue()[name] for name in DEFAULT_DATA]
        self.download_button = button(
            "Download better odor data",
            "Ratings by people and measured strengths, from GitHub, once. Nothing of yours is sent."
            + "".join(f"\n{entry.credit} {entry.terms}" for entry in entries),
            self._start_download,
        )
        self.retry_button = button("Try again", "Work out the smells anew", desk.start_over)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(titled("Profiles from", self.choice))
        column.addWidget(self.download_button)
        column.addWidget(self.retry_button)

    def present(self) -> None:
        desk = self._desk
        project = desk.workspace.project
        key = desk.settings.odor_data if desk.settings.odor_data in project.datasets else ""
        named = desk.bench.model.name if desk.bench and desk.fresh and not key else "Public data"
        own = {
            key: dataset.name + " (trained)" * ((STRUCTURE_MODEL, key) in project.records)
            for key, dataset in project.datasets.items()
        }
        self.choice.set_options({"": f"{named} (default)", **own})
        self.choice.set_value(key)
        self.download_button.setVisible(not self._complete)
        self.download_button.setEnabled(not self._download.busy)
        self.retry_button.setVisible(bool(desk.obstacle))

    def _start_download(self) -> None:
        self._download.start(fetch_public_data)
        self.present()

    def _downloaded(self, _result: None) -> None:
        self._complete = True
        self._desk.start_over()

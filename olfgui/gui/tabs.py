"""The tabs, and the ways from one to another. Each is imported when it is first needed."""

from importlib import import_module
from pathlib import Path
from typing import Any

from olfgui.gui.framework.panel import Panel
from olfgui.gui.importing import Importer
from olfgui.gui.project_saver import ProjectSaver
from olfgui.gui.widgets.lazy_tabs import LazyTabs
from olfgui.gui.workspace import Workspace
from olfgui.model.progress import Progress

NETWORK, PREDICTION, PEN3 = "Odor network", "Odor prediction", "PEN3"
PACKAGES = ("popd", "network", "prediction", "mixture", "pen3")


class Tabs(LazyTabs[Panel]):
    def __init__(
        self, workspace: Workspace, importer: Importer, project_saver: ProjectSaver
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.add(
            "Datasets",
            "Open ratings, mend them and check the panel",
            lambda: _package("datasets").DatasetsPanel(workspace, importer),
        )
        self.add(
            "POPD explorer",
            "Find the primary descriptors: those that the panel still has to rate",
            lambda: _package("popd").PopdPanel(workspace),
        )
        self.add(
            NETWORK,
            "See which odor words go together, and the materials behind them",
            lambda: _package("network").NetworkPanel(workspace),
        )
        self.add(
            PREDICTION,
            "See how a molecule is likely to smell, from its structure or its mass spectrum",
            lambda: _package("prediction").PredictionPanel(workspace, importer),
        )
        self.add(
            "Mixture designer",
            "Go from a palette and a goal to a formula that can be weighed out",
            lambda: _package("mixture").MixturePanel(workspace, importer),
        )
        self.add(
            PEN3,
            "Measure with an electronic nose, and get a verdict on each sample",
            lambda: _package("pen3").Pen3Panel(workspace, importer, project_saver),
        )
        self.turn_to("Datasets")
        workspace.word_requested.connect(self._explore_word)
        project_saver.opened.connect(self._resume_following)

    def open_file(self, path: Path) -> bool:
        """In the tab that shows, or else in the only one that knows the format."""
        from olfgui.model.data import spectra
        from olfgui.model.data.molecules.lists import STRUCTURE_SUFFIXES

        if self.current.open_file(path):
            return True
        owners = dict.fromkeys([".smi", *STRUCTURE_SUFFIXES, *spectra.SUFFIXES], PREDICTION)
        title = (owners | {".nos": PEN3}).get(path.suffix.lower())
        return title is not None and self.turn_to(title).open_file(path)

    def _explore_word(self, word: str) -> None:
        self.turn_to(NETWORK).show_word(word)

    def _resume_following(self) -> None:
        """A tab is built when it first shows, and this one has a folder to watch."""
        if _package("pen3").was_following(self._workspace.project):
            self.turn_to(PEN3)


def warm_up(progress: Progress) -> None:
    """Import the tabs and compile their kernels, so that no click has to wait for it."""
    from olfgui.model.network.diagram import warm_up as warm_up_network
    from olfgui.model.popd.warm_up import warm_up as warm_up_popd

    for name in PACKAGES:
        progress(0, "")
        _package(name)
    warm_up_popd(progress)
    warm_up_network(progress)


def _package(name: str) -> Any:
    return import_module(f"olfgui.gui.panels.{name}")

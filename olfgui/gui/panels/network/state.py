"""What the tab hands to its pages, and how they change its settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from olfgui.gui.panels.network.styles import NodeStyle
from olfgui.gui.workspace import Workspace
from olfgui.model.network import Communities, NetworkStatistics, OdorNetwork, TagTable
from olfgui.model.network.diagram import NetworkDiagram
from olfgui.model.network.storage import SETTINGS, MovedWords, NetworkSettings
from olfgui.model.stats.arrays import Ints


@dataclass(frozen=True, eq=False)
class NetworkState:
    diagram: NetworkDiagram
    styles: Sequence[NodeStyle]
    """For each community."""
    settings: NetworkSettings
    moved_words: MovedWords
    statistics: NetworkStatistics | None
    """They fill in after the picture."""
    marks: Ints | None
    """What the chosen vocabulary does with each word."""

    @property
    def table(self) -> TagTable:
        return self.diagram.table

    @property
    def network(self) -> OdorNetwork:
        return self.diagram.network

    @property
    def communities(self) -> Communities:
        return self.diagram.communities


def change_settings(
    workspace: Workspace, what: str, *, one_undo_step: bool = False, **changes: Any
) -> None:
    """`what` completes "Undo …". `one_undo_step` joins a run of changes, such as a slider's."""
    project = workspace.project
    before = SETTINGS.load(project)
    if project.current and (after := replace(before, **changes)) != before:
        merge_key = (project.current, what) if one_undo_step else None
        workspace.edit(SETTINGS.with_value(project, after), what, merge_key)

"""Assessors and control products across the project's studies."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.datasets.panel_check.state import show_named_plot
from olfgui.gui.panels.datasets.state import GRACE_MS, DatasetState
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.labels import NameAxis
from olfgui.gui.widgets.layout import label_for, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.panel.history import ControlHistory, PanelHistory, panel_history
from olfgui.model.stats.arrays import Floats
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.history import assessors_table, control_table, history_headline
from olfgui.report.privacy import assessor_labels

MOST_CONTROLS_REPORTED = 12


class HistoryLines(Chart):
    """A line for each assessor or descriptor. Those that have changed are in color."""

    def __init__(self) -> None:
        super().__init__("Over time")
        self._axis = NameAxis("bottom")
        self.item.setAxisItems({"bottom": self._axis})

    def show_history(
        self, history: PanelHistory, control: ControlHistory | None, labels: Mapping[str, str]
    ) -> None:
        if control:
            self.title = f"{control.product} over time"
            lines = dict(zip(control.descriptors, control.means.T, strict=True))
            changed = [control.descriptors[at] for at in control.drifted]
        else:
            self.title = "Assessors over time"
            lines = {
                labels[each.assessor]: np.array([s.agreement if s else np.nan for s in each.scores])
                for each in history.assessors
            }
            changed = [labels[each.assessor] for each in history.assessors if each.change]
        self._axis.set_names(history.studies)
        value_title = "Mean rating" if control else "Agreement with the panel (r)"
        self.show_series(list(_series(lines, changed)), "Study", value_title)
        self.box.setXRange(-0.3, len(history.studies) - 0.7, padding=0)


def _series(lines: Mapping[str, Floats], changed: Sequence[str]) -> Iterator[Series]:
    steady = [name for name in lines if name not in changed]
    for at, name in enumerate([*steady, *changed], -len(steady)):
        color = colors.FAINT if at < 0 else colors.SERIES[at % 6]
        x = np.flatnonzero(np.isfinite(lines[name]))
        points = x.astype(float), lines[name][x]
        key = Key("No clear change" if at < 0 else name, color, "line")
        yield Series(key, *points, in_legend=at >= -1)
        yield Series(Key(name, color), *points, [name] * len(x), in_legend=False)


class OverTimePage(Page[DatasetState]):
    def __init__(self, workspace: Workspace) -> None:
        self.lines, self.table = HistoryLines(), TableView()
        super().__init__(splitter(self.lines, self.table, 0.45))
        self._workspace = workspace
        self.query = Query[PanelHistory](self, "Following the panel", grace_ms=GRACE_MS)
        self.subject = Choice("The assessors, or a product that several studies rated")
        self.subject.setMinimumContentsLength(28)
        self.subject.chosen.connect(self.refresh_soon)
        self.tools.addWidget(label_for("Follow", self.subject))
        self.tools.addWidget(self.subject)
        self.tools.addStretch()

    def present(self, state: DatasetState) -> Headline:
        dataset, datasets = state.dataset, tuple(self._workspace.project.datasets.values())
        history = self.query.require(
            (datasets, dataset),
            lambda progress: panel_history(datasets, dataset, progress),
            subject=dataset.as_read,
            failure="Following the panel takes two studies in this project.",
        )
        controls = {each.product: each for each in history.controls}
        self.subject.set_options(
            {None: "Assessors"}
            | {name: f"{name} (drifted)" if c.drifted else name for name, c in controls.items()}
        )
        names = assessor_labels(dataset, names=True)
        exported = assessor_labels(dataset, names=state.export_names)
        self._shown = dataset, history, exported
        if self.needs_drawing(history, state, self.subject.value):
            control = controls.get(self.subject.value)
            self.table.show_table(
                *(
                    (
                        control_table(history, control)
                        if control
                        else assessors_table(history, labels)
                    ).of(dataset)
                    for labels in (names, exported)
                )
            )
            show_named_plot(
                self.lines, partial(self.lines.show_history, history, control), names, exported
            )
            self.lines.demo = dataset.source.demo
        return history_headline(history, names)

    def report(self) -> Content | None:
        if not self.has_answer:
            return None
        dataset, history, labels = self._shown
        words, controls = history_headline(history, labels), history.controls
        tables = [assessors_table(history, labels)]
        tables += [control_table(history, each) for each in controls[:MOST_CONTROLS_REPORTED]]

        def plots() -> Iterator[HistoryLines]:
            for control in (None, *controls[:1]):
                lines = HistoryLines()
                lines.demo = dataset.source.demo
                lines.show_history(history, control, labels)
                yield lines

        paragraphs = [words.warning_text, words.details]
        tables = [table.of(dataset) for table in tables]
        return Report("The panel over time", words.text, paragraphs, tables), plots()

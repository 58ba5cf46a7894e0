"""A page with several views, chosen from a list, so that a tab has only one row of titles."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.layout import label_for
from olfgui.report.headline import Headline

type ViewEntry[State] = tuple[str, str, Callable[[], Page[State]]]
"""A title, a tooltip and what builds the view."""


class Views[State](Pages[State]):
    """Pages that are turned by the list `choice`, which goes into `row`."""

    def __init__(self, row: QHBoxLayout, *views: ViewEntry[State]) -> None:
        super().__init__(*views)
        self.tabBar().hide()
        self.choice = Choice(
            "\n".join(f"{title}: {tip}" for title, tip, _ in views),
            {title: title for title, _, _ in views},
        )
        self.choice.setMinimumContentsLength(18)
        self.choice.chosen.connect(self.turn_to)
        self.turned.connect(lambda: self.choice.set_value(self.title))
        row.addWidget(label_for("Show", self.choice))
        row.addWidget(self.choice)
        row.addStretch()


class ViewsPage[State](Page[State]):
    """A page that only hands its state to the chosen view."""

    pages: Views[State]

    def __init__(self, *views: ViewEntry[State]) -> None:
        super().__init__()
        self.body.addWidget(self.add_pages(Views(self.tools, *views)))

    def present(self, state: State) -> Headline:
        return self.pages.show_state(state)

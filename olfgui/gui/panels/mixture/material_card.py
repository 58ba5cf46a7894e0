"""A material's card: what is known of it, and where each fact comes from."""

from collections.abc import Sequence
from html import escape

from PySide6.QtWidgets import QTextBrowser

from olfgui.gui.widgets.text import with_tooltip
from olfgui.report.materials import CardLine


class MaterialCard(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        with_tooltip(self, "Model-labelled values are not measurements. Yours go before them.")

    def show_lines(self, lines: Sequence[CardLine]) -> None:
        faint = self.palette().placeholderText().color().name()
        self.setHtml(
            "".join(
                f'<p style="margin: 0 0 5px 0"><b>{escape(line.label)}</b> '
                f'<small style="color: {faint}">({escape(line.source)})</small>'
                f"<br>{escape(line.text)}</p>"
                for line in lines
            )
        )

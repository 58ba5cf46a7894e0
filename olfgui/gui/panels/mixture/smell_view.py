"""The picture of a formula's smell, in a perfumer's words or a panel's."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, Query
from olfgui.gui.panels.mixture.state import MixtureState
from olfgui.gui.panels.mixture.widgets import SmellPlot
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.profile_plot import Trace
from olfgui.gui.widgets.text import shortened
from olfgui.model.data.catalogue import catalogue
from olfgui.model.mixture import BenchModel, Formula, Proposal
from olfgui.model.mixture.character import character
from olfgui.model.mixture.learning import PLEASANTNESS, LearnedMixtureModel
from olfgui.model.mixture.public_mixtures import panel_model
from olfgui.model.stats.arrays import Floats
from olfgui.report.smell import accuracy_sentence

CHARACTER, PANEL, PROFILE = "character", "panel", "profile"
VIEWS = {
    CHARACTER: "What sets it apart",
    PANEL: "As a panel would rate it",
    PROFILE: "Profile and target",
}
VIEWS_TIP = (
    "What sets it apart: a perfumer's words, from yours and the library's model-labelled ones.\n"
    "As a panel would rate it: learned from people's ratings of mixtures.\n"
    "Profile and target: in the descriptors that designs work with."
)
NO_PANEL = "A panel's ratings need the public data: use Download better odor data on the left."
WORDS_SHOWN = 12


class SmellView(QWidget):
    """A plot, and above it the choice of what it shows."""

    def __init__(self, page: Page[MixtureState], title: str = "Predicted smell") -> None:
        super().__init__()
        self._panel = Query[list[LearnedMixtureModel]](page, "Learning how mixtures smell")
        self.choice = Choice(VIEWS_TIP, VIEWS)
        self._user_chose = False
        self.choice.chosen.connect(self._keep_choice)
        self.choice.chosen.connect(page.refresh_soon)
        self.plot = SmellPlot(title)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.choice)
        column.addWidget(self.plot, 1)

    def _keep_choice(self) -> None:
        self._user_chose = True

    def show_formulas(
        self,
        bench: BenchModel,
        formulas: Sequence[Formula],
        proposal: Proposal | None = None,
        subject: object = None,
    ) -> str:
        """One formula, or an earlier and a later one. Returns what to say of the picture."""
        names = [shortened(each.name) for each in formulas] if len(formulas) > 1 else ["Predicted"]

        def traces(rows: Sequence[Floats]) -> list[Trace]:
            shades = (colors.GRAY, colors.BLUE)[-len(rows) :]
            return [Trace(*each, predicted=True) for each in zip(names, shades, rows, strict=True)]

        if not self._user_chose:
            has_target = proposal is not None and not np.isnan(proposal.target).all()
            self.choice.set_value(PROFILE if has_target else CHARACTER)
        if self.choice.value == PROFILE:
            profiles = [bench.profile(formula) for formula in formulas]
            if len(profiles) == 1:
                self.plot.show_smell(bench, profiles[0], proposal, subject)
            else:
                self.plot.show_traces(bench, traces(profiles))
            return ""
        if self.choice.value == CHARACTER:
            weights = [dict(character(bench, formula).weights) for formula in formulas]
            words = list(dict.fromkeys(w for each in weights for w in list(each)[:WORDS_SHOWN]))
            rows = [100 * np.array([each.get(word, 0) for word in words]) for each in weights]
            self.plot.show_profiles(words, traces(rows) if words else [], "% of the first word")
            return ""
        # In a list, since a Query's None means that the work goes on.
        found = self._panel.ask(
            (bench.model, catalogue()["dream2025"].at_hand()),
            lambda _: list(filter(None, [panel_model(bench.model)])),
        )
        if not found:
            self.plot.show_profiles((), [], "")
            return self._panel.error or (WORKING if found is None else NO_PANEL)
        [learned] = found
        mixtures = [bench.odorants(formula) for formula in formulas]
        if not all(each.keys for each in mixtures):
            self.plot.show_profiles((), [], "")
            return ""
        predicted, columns = learned.predict(mixtures), np.flatnonzero(learned.profile_columns)
        rated = [learned.descriptors[column] for column in columns]
        self.plot.show_profiles(rated, traces(list(predicted.values[:, columns])), "Panel's rating")
        liked = predicted.values[:, learned.descriptors.index(PLEASANTNESS)]
        pleasantness = " and ".join(f"{value:.1f}" for value in liked)
        accuracy = accuracy_sentence(predicted.unseen_shares.max())
        return f"Predicted pleasantness: {pleasantness} of 10. {accuracy}"

"""The widgets that show molecules: the card of one, and a table of many beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QSizePolicy, QVBoxLayout, QWidget

from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.prediction.pictures import SpectrumPlot, StructureView
from olfgui.gui.panels.prediction.state import PredictionState, Subject
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.table_model import DISPLAY, FONT, Index, TableModel
from olfgui.gui.widgets.text import plain_label, shortened, with_tooltip
from olfgui.model.data.molecules import Molecule, NameIndex, skeleton_key
from olfgui.model.data.molecules.structures import structure_svg
from olfgui.model.mixture.stereo_forms import with_stereo_forms
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.progress import Progress
from olfgui.report import prediction as words
from olfgui.report.headline import Headline
from olfgui.report.prediction_tables import IN_LIBRARY, IN_PALETTE

KNOWN_WORDS = (words.known_word(False), words.known_word(True))


@dataclass(frozen=True, eq=False)
class MoleculeResults:
    subject: Subject
    svg: str
    prediction: Prediction | None = None
    """None while there is no model."""
    similar: tuple[Molecule, ...] = ()


def _predict(
    subject: Subject, model: PredictionModel | None, index: NameIndex, _: Progress
) -> MoleculeResults:
    smiles = subject.molecule.smiles
    svg = structure_svg(smiles) if skeleton_key(smiles) else ""
    if model is None:
        return MoleculeResults(subject, svg)
    found, known = model.predict([subject.input]), model.known
    if not subject.spectral:
        found = with_stereo_forms(found, [smiles], model)
    rows = [row for row in found.neighbors[0] if row >= 0]
    similar = tuple(index.of_sample(known.names[row], known.smiles[row]) for row in rows)
    return MoleculeResults(subject, svg, found, similar)


class MoleculeCard:
    """One molecule or spectrum: its pictures and its profile. The owner lays them out."""

    def __init__(self, owner: QObject, *, one_picture: bool = False) -> None:
        self._one_picture = one_picture
        self._query = Query[MoleculeResults](owner, "")
        self.shown: MoleculeResults | None = None
        self.structure, self.spectrum = StructureView(), SpectrumPlot()
        self.spectrum.hide()
        self.caption = plain_label()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.profile = ProfilePlot("Odor profile")

    @property
    def results(self) -> MoleculeResults | None:
        """What is shown, if it is a finished answer to the last question."""
        shown = self.shown
        return shown if shown is self._query.result and shown and shown.prediction else None

    def show_subject(self, state: PredictionState, subject: Subject) -> Headline:
        """The structure and the spectrum show even while there is no model."""
        index, model, demo, waiting = state.plans().index, None, False, Headline()
        try:
            model = state.model(subject.spectral)
            demo = state.plan(subject.spectral).dataset.source.demo
        except NoAnswer as why:
            waiting = why.headline
        results = self._query.ask((subject, model), partial(_predict, subject, model, index))
        if results is None:
            return Headline(self._query.error or WORKING)
        if results is not self.shown:
            self._draw(results, demo)
        if model is None or results.prediction is None:
            return waiting
        name = shortened(subject.molecule.name, 60)
        name = name if subject.molecule.name == subject.molecule.smiles else words.titled(name)
        return words.molecule_answer(name, results.prediction, model, demo)

    def show_material(self, molecule: Molecule, model: PredictionModel, trace: Trace) -> None:
        """A material whose profile is already worked out. It may have no structure."""
        self.shown = None
        self.spectrum.hide()
        self.structure.setVisible(bool(molecule.smiles))
        if molecule.smiles:
            self.structure.show_svg(structure_svg(molecule.smiles))
        self.caption.setText(shortened(molecule.name, 44))
        self.profile.title = f"Odor profile of {molecule.name}"
        scale = "Probability of the word" if model.tags else "Rating"
        self.profile.show_profiles(model.descriptors, [trace], scale)

    def _draw(self, results: MoleculeResults, demo: bool) -> None:
        self.shown, subject, found = results, results.subject, results.prediction
        molecule = subject.molecule
        self.structure.show_svg(results.svg)
        self.structure.setVisible(
            bool(results.svg) and not (self._one_picture and subject.spectral)
        )
        facts = [molecule.name, molecule.cas and f"CAS {molecule.cas}", molecule.smiles]
        self.caption.setText(" · ".join(shortened(t, 44) for t in dict.fromkeys(facts) if t))
        self.spectrum.setVisible(subject.spectral)
        if subject.spectrum:
            self.spectrum.show_spectrum(subject.spectrum)
        self.profile.title, self.profile.demo = f"Odor profile of {molecule.name}", demo
        if found is None or found.problems[0] or found.odorless[0]:
            self.profile.show_profiles((), [], "")
            return
        tags = "1 if the word was given" if found.known[0] else "Probability of the word"
        self.profile.show_profiles(
            found.descriptors,
            _traces(found, demo),
            tags if found.tags else "Rating",
            interval=f"{found.level:.0%} range",
            rank_by=words.ranking(found)[0],
        )


def _traces(found: Prediction, demo: bool) -> list[Trace]:
    unrated = np.isnan(found.measured[0])
    values, low, high = (
        None if cells is None else np.where(unrated, cells[0], np.nan)
        for cells in (found.values, found.low, found.high)
    )
    traces = []
    if found.known[0]:
        traces.append(Trace(words.known_word(demo), colors.GREEN, found.measured[0]))
    if values is not None and unrated.any():
        name, color = (
            ("Unreliable guess", colors.FAINT) if found.unlike[0] else ("Predicted", colors.BLUE)
        )
        # The ranges hold for molecules like the known ones only.
        ends = (None, None) if found.unlike[0] or found.form_words[0] else (low, high)
        traces.append(Trace(name, color, values, True, False, *ends))
    return traces


def column_of(*widgets: QWidget, stretches: Sequence[int]) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(2, 2, 2, 2)
    column.setSpacing(3)
    for place, widget in enumerate(widgets):
        column.addWidget(widget, stretches[place])
        if stretches[place]:  # Or a plot's own idea of its height would outweigh its share.
            widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
    return holder


class CandidateList(QListWidget):
    """Answers to choose from."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "Click the one that you mean")
        self._options: list[Molecule | str] = []
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self._options[index.row()]))

    def offer(self, options: Sequence[Molecule | str]) -> None:
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([each if isinstance(each, str) else _label(each) for each in options])
        self.setVisible(bool(options))


def _label(molecule: Molecule) -> str:
    return "   ".join(filter(None, dict.fromkeys([molecule.name, molecule.cas, molecule.smiles])))


class _StatusModel(TableModel):
    """The second column says whether a row is predicted. If so, its numbers are in italics."""

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == FONT and not self.table.columns[index.column()].is_text:
            font = QFont()
            font.setItalic(self.text(index.row(), 1) not in KNOWN_WORDS)
            return font
        return super().data(index, role)


class MoleculeBrowser(QWidget):
    """A table of molecules, and the card of the one picked."""

    def __init__(self) -> None:
        super().__init__()
        self.table = TableView(whole_rows=True, model=_StatusModel())
        with_tooltip(self.table.view, "Double-click a row to see it in full")
        self.table.model.swatches = dict.fromkeys(KNOWN_WORDS, colors.GREEN) | {
            words.PREDICTED: colors.BLUE,
            words.UNLIKE: colors.ORANGE,
            words.ODORLESS: colors.FAINT,
            IN_PALETTE: colors.GREEN,
            IN_LIBRARY: colors.SKY,
            words.BAD: colors.VERMILION,
        }
        self.card = card = MoleculeCard(self, one_picture=True)
        self.remark, self.candidates = MessageBar(), CandidateList()
        self.candidates.hide()
        self.pictures = column_of(
            card.structure, card.spectrum, card.caption, card.profile, stretches=(2, 4, 0, 7)
        )
        side = column_of(
            self.remark, self.candidates, self.pictures, QWidget(), stretches=(0, 99, 99, 1)
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(splitter(self.table, side, 0.6))

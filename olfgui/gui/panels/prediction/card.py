"""One molecule or spectrum: its pictures and its profile. The owner lays them out."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from olfgui.gui.panels.prediction.engine import Engine, Subject
from olfgui.gui.panels.prediction.pictures import SpectrumPlot, StructureView
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.text import plain_label, shortened
from olfgui.model.data.molecules import Molecule, NameIndex, skeleton_key
from olfgui.model.data.molecules.drawing import structure_svg
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.progress import Progress
from olfgui.report import prediction as words
from olfgui.report.prediction import Said


@dataclass(frozen=True, eq=False)
class Findings:
    subject: Subject
    svg: str
    model: PredictionModel | None
    found: Prediction | None = None
    similar: tuple[Molecule, ...] = ()


def _examine(
    subject: Subject, model: PredictionModel | None, index: NameIndex, _: Progress
) -> Findings:
    smiles = subject.molecule.smiles
    svg = structure_svg(smiles) if skeleton_key(smiles) else ""
    if model is None:
        return Findings(subject, svg, None)
    found, known = model.predict([subject.spectrum or smiles]), model.known
    rows = [row for row in found.neighbors[0] if row >= 0]
    similar = tuple(index.of_sample(known.names[row], known.smiles[row]) for row in rows)
    return Findings(subject, svg, model, found, similar)


class Card:
    def __init__(self, engine: Engine, *, one_picture: bool = False) -> None:
        self._engine, self._one_picture = engine, one_picture
        self._answer = engine.answer("")
        self.shown: Findings | None = None
        self.structure, self.spectrum = StructureView(), SpectrumPlot()
        self.spectrum.hide()
        self.caption = plain_label()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.profile = ProfilePlot("Odor profile")

    @property
    def findings(self) -> Findings | None:
        """What is shown, if it is a finished answer to the last question."""
        shown = self.shown
        return shown if shown is self._answer.result and shown and shown.found else None

    def present(self, subject: Subject) -> Said:
        engine = self._engine
        model, teacher = engine.model(subject.spectral), engine.teacher(subject.spectral)
        if engine.teachers is None:
            return engine.waiting(subject.spectral)
        self._answer.ask((subject, model), partial(_examine, subject, model, engine.teachers.index))
        findings, demo = self._answer.result, bool(teacher and teacher.dataset.source.demo)
        if findings is None:
            return Said("Working…", warning=self._answer.obstacle)
        if findings is not self.shown:
            self._draw(findings, demo)
        if model is None:
            return engine.waiting(subject.spectral)
        name = shortened(subject.molecule.name, 60)
        name = name if subject.molecule.name == subject.molecule.smiles else words.titled(name)
        return words.molecule_answer(name, findings.found, model, demo)

    def _draw(self, findings: Findings, demo: bool) -> None:
        self.shown, subject, found = findings, findings.subject, findings.found
        molecule = subject.molecule
        self.structure.show_svg(findings.svg)
        self.structure.setVisible(
            bool(findings.svg) and not (self._one_picture and subject.spectral)
        )
        facts = [molecule.name, molecule.cas and f"CAS {molecule.cas}", molecule.smiles]
        self.caption.setText(" · ".join(shortened(t, 44) for t in dict.fromkeys(facts) if t))
        self.spectrum.setVisible(subject.spectral)
        if subject.spectrum:
            self.spectrum.show_spectrum(subject.spectrum)
        self.profile.title, self.profile.demo = f"Odor profile of {molecule.name}", demo
        if found is None or found.problems[0]:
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
    traces = [Trace(words.known_word(demo), colors.GREEN, found.measured[0])] * int(found.known[0])
    if values is not None and unrated.any():
        name, color = (
            ("Unreliable guess", colors.FAINT) if found.unlike[0] else ("Predicted", colors.BLUE)
        )
        # The ranges hold for molecules like the known ones only.
        ends = (None, None) if found.unlike[0] else (low, high)
        traces.append(Trace(name, color, values, True, False, *ends))
    return traces

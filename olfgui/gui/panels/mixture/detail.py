"""One material: its profile, what it is made of, and settling what its name means."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture import cells
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import NameBox, stacked
from olfgui.gui.panels.mixture.sheet import Sheet
from olfgui.gui.panels.mixture.smell_plot import SmellPlot
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.profile_plot import Trace
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.molecules import name_index
from olfgui.model.mixture import BenchModel, Material, Origin, editing, quantities, storage
from olfgui.model.mixture.bench import bench_with
from olfgui.model.mixture.identity import with_molecule
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.table import Table

ADVICE = "Say which molecule it is below, type odor words in its row, or give its parts."


@dataclass(frozen=True, eq=False)
class _Facts:
    material: Material
    bench: BenchModel
    profile: Floats
    origin: Origin
    problem: str
    meanings: dict[str, str]
    """What an unknown name may mean: a text to show, and one to look up."""
    parts: Table


class Detail(QWidget):
    def __init__(self, desk: Desk, kind: storage.PaletteKind) -> None:
        super().__init__()
        self._desk, self._kind = desk, kind
        self._facts: _Facts | None = None
        self._answer = Answer(self, "", self._show)
        self.title, self.problem = plain_label(), MessageBar()
        tip = "Pick what the name means, or type another name, a CAS number or a SMILES"
        self.meaning = NameBox(tip, "It is… (name, CAS or SMILES)", clears=True)
        self.meaning.completes = False
        self.meaning.entered.connect(self._settle)
        self.plot = SmellPlot("Profile of a material")
        self.parts = Sheet([cells.NAME, cells.SHARE, cells.CAS])
        self.parts.model.swatches = cells.SWATCHES
        self.parts.edited.connect(self._edit_parts)
        tip = "For a natural or an accord: a material of the palette, or any molecule"
        self.part_adder = NameBox(tip, "Add a part", clears=True)
        self.part_adder.completes = False
        self.part_adder.entered.connect(self._add_part)
        self.parts.add_tools((self.part_adder, 2))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.plot, "Profile")
        self.tabs.addTab(self.parts, "Parts")
        self.tabs.setTabToolTip(0, "How the material smells")
        self.tabs.setTabToolTip(1, "What a natural or an accord is made of")
        self._unknown = stacked(self.problem, self.meaning)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 0, 0)
        for widget, stretch in ((self.title, 0), (self._unknown, 0), (self.tabs, 1)):
            column.addWidget(widget, stretch)

    def show_material(self, material: Material | None) -> None:
        bench = self._desk.bench
        if material and bench:
            self._answer.ask((material, bench), partial(_facts, material, bench))
            self.part_adder.offer(bench.palette.names)
        else:
            self._answer.forget()
            self._facts = None
            self.title.setText("Click a row to see its smell and its parts." if bench else "")
            self._unknown.hide()
        self.tabs.setEnabled(bool(material and bench))

    def _show(self, facts: _Facts | None) -> None:
        if facts is None:
            return
        self._facts, material = facts, facts.material
        self.title.setText(material.name)
        self.problem.say(f"{facts.problem} {ADVICE}" if facts.problem else "", "warning")
        self.meaning.offer(tuple(facts.meanings))
        self._unknown.setVisible(bool(facts.problem))
        self.meaning.setVisible(not material.parts)
        rated = facts.origin in (Origin.MEASURED, Origin.OWN)
        trace = Trace(facts.origin.value.capitalize(), colors.BLUE, facts.profile, not rated)
        self.plot.title, self.plot.demo = material.name, material.demo or facts.bench.model.demo
        self.plot.show_traces(facts.bench, [trace])
        self.parts.show_table(facts.parts)
        self.tabs.setTabText(1, f"Parts ({len(material.parts)})")

    def _revise(self, revision: editing.MaterialEdit) -> None:
        if self._facts:
            name = self._facts.material.name
            change = editing.revising([(name, revision)], self._kind)
            self._desk.changes.make(f"the edit of {name}", change)

    @Slot(str)
    def _settle(self, text: str) -> None:
        meanings = self._facts.meanings if self._facts else {}
        self._revise(partial(with_molecule, meanings.get(text, text)))

    @Slot(list)
    def _edit_parts(self, edits: list[CellEdit]) -> None:
        self._revise(partial(cells.with_parts, edits, self._desk.shelf.palette))

    @Slot(str)
    def _add_part(self, name: str) -> None:
        palette = self._desk.shelf.palette
        self._revise(
            lambda held: cells.with_parts(
                [CellEdit(len(held.parts), cells.NAME, name)], palette, held
            )
        )


def _facts(material: Material, bench: BenchModel, progress: Progress) -> _Facts:
    own, row = bench_with(bench, material, progress)
    problem, meanings = own.problems[row], dict[str, str]()
    if problem and not material.parts:
        for text in filter(None, (material.cas, quantities.without_dilution(material.name)[0])):
            lookup = name_index().resolve(text, smiles=False)
            meanings |= {f"{each.name} ({each.smiles})": each.smiles for each in lookup.candidates}
            meanings |= {name: name for name in lookup.near}
            problem = lookup.problem or problem
    problem = problem.removesuffix(" Give its SMILES.").removesuffix(" Give the SMILES you mean.")
    parts = cells.parts_table(material, bench.palette)
    origin = own.profile_origins[row]
    return _Facts(material, bench, own.profiles[row], origin, problem, meanings, parts)

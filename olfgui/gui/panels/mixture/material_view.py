"""One material: its card, its profile, what it is made of, and what its name means."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from olfgui.gui.framework.query import Query
from olfgui.gui.panels.mixture import material_table
from olfgui.gui.panels.mixture.material_card import MaterialCard
from olfgui.gui.panels.mixture.state import MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, NameBox, SmellPlot
from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.profile_plot import Trace
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.molecules import name_index
from olfgui.model.mixture import BenchModel, Material, Origin, Palette, editing, quantities, storage
from olfgui.model.mixture.bench import bench_with
from olfgui.model.mixture.identity import with_molecule
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.report.materials import CardLine, material_card, suggestions
from olfgui.report.table import Table

ADVICE = "Say what it is below, type odor words in its row, or give its parts."


@dataclass(frozen=True, eq=False)
class _MaterialDetails:
    material: Material
    bench: BenchModel
    profile: Floats
    origin: Origin
    problem: str
    meanings: dict[str, str]
    """What an unknown name may mean: a text to show, and one to look up."""
    parts: Table
    card: list[CardLine]


class MaterialView(QWidget):
    def __init__(self, editor: MixtureEditor, kind: storage.PaletteKind) -> None:
        super().__init__()
        self._editor, self._kind = editor, kind
        self._details: _MaterialDetails | None = None
        self._palette = Palette()
        self._query = Query[_MaterialDetails](self, "")
        self.title, self.problem = plain_label(), MessageBar()
        tip = "Pick what the name means, or type another name, a CAS number or a SMILES"
        self.meaning = NameBox(tip, "It is… (name, CAS or SMILES)", clears=True)
        self.meaning.completes = False
        self.meaning.entered.connect(self._choose_molecule)
        self.plot = SmellPlot("Profile of a material")
        self.parts = CompactTable([material_table.NAME, material_table.SHARE, material_table.CAS])
        self.parts.model.swatches = material_table.SWATCHES
        self.parts.edited.connect(self._edit_parts)
        tip = "For a natural or an accord: a material of the palette, or any molecule"
        self.part_adder = NameBox(tip, "Add a part", clears=True)
        self.part_adder.completes = False
        self.part_adder.entered.connect(self._add_part)
        self.parts.add_tools((self.part_adder, 2))
        self.card, self._views = MaterialCard(), QStackedWidget()
        for view in (self.card, self.plot, self.parts):
            self._views.addWidget(view)
        self.view_choice = Choice(
            "What is known of it, how it smells, or the parts that you gave it",
            dict(enumerate(("Card", "Profile", "Your parts"))),
        )
        self.view_choice.currentIndexChanged.connect(self._views.setCurrentIndex)
        self.view_choice.setCurrentIndex(0 if kind is storage.PALETTE else 1)
        self._unknown = layout.column(self.problem, self.meaning)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 0, 0)
        for widget in (self.title, self._unknown, self.view_choice):
            column.addWidget(widget)
        column.addWidget(self._views, 1)

    def show_material(
        self, material: Material | None, state: MixtureState, *, editable: bool = True
    ) -> None:
        self.parts.setEnabled(editable)
        self._palette, bench = state.palette, state.bench
        if material and bench:
            details = self._query.ask(
                (material, bench), partial(_material_details, material, bench)
            )
            if details and details is not self._details:
                self._show(details)
            self.part_adder.offer(bench.palette.names)
        else:
            self._details = None
            self.title.setText("Click a row to see its smell and its parts." if bench else "")
            self._unknown.hide()
            self.card.clear()
        self._views.setEnabled(bool(material and bench))

    def _show(self, details: _MaterialDetails) -> None:
        self._details, material = details, details.material
        self.title.setText(material.name)
        self.problem.say(f"{details.problem} {ADVICE}" if details.problem else "", "warning")
        self.meaning.offer(tuple(details.meanings))
        self._unknown.setVisible(bool(details.problem))
        self.meaning.setVisible(not material.parts)
        rated = details.origin in (Origin.MEASURED, Origin.OWN)
        trace = Trace(details.origin.value.capitalize(), colors.BLUE, details.profile, not rated)
        self.plot.title, self.plot.demo = material.name, material.demo or details.bench.model.demo
        self.plot.show_traces(details.bench, [trace])
        self.parts.show_table(details.parts)
        self.card.show_lines(details.card)

    def _revise(self, revision: editing.MaterialEdit) -> None:
        if self._details:
            name = self._details.material.name
            change = editing.edit_materials([(name, revision)], self._kind)
            self._editor.submit(f"the edit of {name}", change)

    @Slot(str)
    def _choose_molecule(self, text: str) -> None:
        meanings = self._details.meanings if self._details else {}
        self._revise(partial(with_molecule, meanings.get(text, text)))

    @Slot(list)
    def _edit_parts(self, edits: list[CellEdit]) -> None:
        self._revise(partial(material_table.with_parts, edits, self._palette))

    @Slot(str)
    def _add_part(self, name: str) -> None:
        palette = self._palette
        self._revise(
            lambda held: material_table.with_parts(
                [CellEdit(len(held.parts), material_table.NAME, name)], palette, held
            )
        )


def _material_details(
    material: Material, bench: BenchModel, progress: Progress
) -> _MaterialDetails:
    own, row = bench_with(bench, material, progress)
    problem, meanings = own.problems[row], {name: name for name in suggestions(own, row)}
    if problem and not material.parts:
        for text in filter(None, (material.cas, quantities.without_dilution(material.name)[0])):
            lookup = name_index().resolve(text, smiles=False)
            meanings |= {f"{each.name} ({each.smiles})": each.smiles for each in lookup.candidates}
            meanings |= {name: name for name in lookup.near}
            problem = lookup.problem or problem
    problem = problem.removesuffix(" Give its SMILES.").removesuffix(" Give the SMILES you mean.")
    parts = material_table.parts_table(material, bench.palette)
    origin = own.profile_origins[row]
    profile, card = own.profiles[row], material_card(own, row)
    return _MaterialDetails(material, bench, profile, origin, problem, meanings, parts, card)

"""Compositions that are not on the shelf: foods, and what a GC-MS found."""

from functools import partial

from PySide6.QtCore import Slot

from olfgui.gui.panels.mixture import cells, imports, page
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.detail import Detail
from olfgui.gui.panels.mixture.fields import heading, stacked
from olfgui.gui.panels.mixture.page import Page, Said
from olfgui.gui.panels.mixture.sheet import Sheet
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model.mixture import Material, Palette, editing, storage
from olfgui.model.mixture.storage import FOOD
from olfgui.model.phrases import counted
from olfgui.report.table import Column, Table

EMPTY = (
    "Import a GC-MS peak table, or a table of foods and their compounds, on the left. "
    "You can then match, mask or hide them, or put them in the palette as naturals."
)


class FoodsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._shown: Palette | None = None
        self._picked = ""
        self.import_button = button(
            "Import GC-MS or foods…",
            "Read a table of compounds, with their areas or amounts if they are known",
            partial(imports.ask_file, desk, self, imports.FOODS),
        )
        self.match_button = button("Match it", "Design a formula that smells like it", self._match)
        self.add_button = button(
            "Add to palette", "As a natural, whose parts count toward use limits", self._add
        )
        self.remove_button = button("Remove", "Remove the selected rows", self._remove)
        self._for_one = stacked(
            heading("The selected one"), self.match_button, self.add_button, self.remove_button
        )
        self.column.addWidget(self.import_button)
        self.column.addWidget(self._for_one)
        self.table = Sheet([cells.NAME])
        self.table.picked.connect(self._pick)
        self.table.edited.connect(self._rename)
        self.detail = Detail(desk, storage.COMPOSITIONS)
        self.set_body(self.table, self.detail, 45)

    def present(self) -> Said:
        foods = self.desk.compositions
        self._for_one.setEnabled(bool(foods.materials))
        if not foods.materials:
            return self.empty("There are no compositions yet.", EMPTY)
        if foods is not self._shown:
            self._shown = foods
            amounts = ["unknown" if each.presence_only else "given" for each in foods.materials]
            columns = [
                Column(cells.NAME, foods.names),
                Column("Compounds", [len(each.parts) for each in foods.materials], ".0f"),
                Column("Amounts", amounts, about="With none, compounds count as equally strong"),
            ]
            self.table.show_table(Table("Compositions", columns))
        self.detail.show_material(self._material)
        return self.answer(
            f"The project has {counted(len(foods.materials), 'composition')}.",
            "Pick them on the Design page, to match, mask or hide.",
            [self.desk.obstacle],
        )

    @property
    def _material(self) -> Material:
        foods = self.desk.compositions
        return foods.get(self._picked) or foods.materials[0]

    @Slot(int)
    def _pick(self, row: int) -> None:
        self._picked = self.table.name_at(row) or ""
        self.desk.updated.emit()

    @Slot(list)
    def _rename(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit.text) for edit in edits]
        revisions = [(old, partial(cells.typed, cells.NAME, new)) for old, new in named if old]
        self._picked = edits[0].text
        self.desk.changes.make("the new name", editing.revising(revisions, storage.COMPOSITIONS))

    def _match(self) -> None:
        self.desk.set("the goal", merges=False, goal="match", target=(FOOD, self._material.name))
        self.desk.page_wanted.emit(page.DESIGN)

    def _add(self) -> None:
        change = editing.adding_natural(self._material)
        self.desk.changes.make(f"adding {self._material.name}", change)

    def _remove(self) -> None:
        names = self.table.names_of(self.table.selected_rows()) or [self._material.name]
        self.desk.changes.make("the removal", editing.removing(names, storage.COMPOSITIONS))

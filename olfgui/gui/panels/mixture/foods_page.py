"""Compositions that are not on the shelf: foods, and what a GC-MS found."""

from functools import partial

from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer
from olfgui.gui.panels.mixture import material_table
from olfgui.gui.panels.mixture.material_view import MaterialView
from olfgui.gui.panels.mixture.state import DESIGN_PAGE, FOODS_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model.mixture import Material, Palette, editing, storage
from olfgui.model.mixture.storage import FOOD
from olfgui.model.phrases import counted
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

EMPTY = (
    "Import a GC-MS peak table, or a table of foods and their compounds, on the left. "
    "You can then match, mask or hide them, or put them in the palette as naturals."
)


class FoodsPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor, self._state = editor, MixtureState()

        self._shown: Palette | None = None
        self._picked = ""
        self.import_button = button(
            "Import GC-MS or foods…",
            "Read a table of compounds, with their areas or amounts if they are known",
            partial(editor.ask_import, self, FOODS_PAGE),
        )
        self.match_button = button("Match it", "Design a formula that smells like it", self._match)
        self.add_button = button(
            "Add to palette", "As a natural, whose parts count toward use limits", self._add
        )
        self.remove_button = button("Remove", "Remove the selected rows", self._remove)
        self._for_one = layout.column(
            layout.heading("The selected one"),
            self.match_button,
            self.add_button,
            self.remove_button,
        )
        self.controls.addWidget(self.import_button)
        self.controls.addWidget(self._for_one)
        self.table = CompactTable([material_table.NAME])
        self.table.picked.connect(self._pick)
        self.table.edited.connect(self._rename)
        self.detail = MaterialView(editor, storage.COMPOSITIONS)
        self.body.addWidget(layout.splitter(self.table, self.detail, 0.45))

    def present(self, state: MixtureState) -> Headline:
        self._state = state
        foods = state.compositions
        self._for_one.setEnabled(bool(foods.materials))
        if not foods.materials:
            raise NoAnswer("There are no compositions yet.", EMPTY)
        if foods is not self._shown:
            self._shown = foods
            amounts = ["unknown" if each.presence_only else "given" for each in foods.materials]
            columns = [
                Column(material_table.NAME, foods.names),
                Column("Compounds", [len(each.parts) for each in foods.materials], ".0f"),
                Column("Amounts", amounts, about="With none, compounds count as equally strong"),
            ]
            self.table.show_table(Table("Compositions", columns))
        self.detail.show_material(self._material, state)
        return Headline(
            f"The project has {counted(len(foods.materials), 'composition')}.",
            "Pick them on the Design page, to match, mask or hide.",
            [state.error],
        )

    @property
    def _material(self) -> Material:
        foods = self._state.compositions
        return foods.get(self._picked) or foods.materials[0]

    @Slot(int)
    def _pick(self, row: int) -> None:
        self._picked = self.table.name_at(row) or ""
        self.refresh_soon()

    @Slot(list)
    def _rename(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit.text) for edit in edits]
        revisions = [
            (old, partial(material_table.edited_material, material_table.NAME, new))
            for old, new in named
            if old
        ]
        self._picked = edits[0].text
        self._editor.submit("the new name", editing.edit_materials(revisions, storage.COMPOSITIONS))

    def _match(self) -> None:
        self._editor.set("the goal", merges=False, goal="match", target=(FOOD, self._material.name))
        self._editor.page_requested.emit(DESIGN_PAGE)

    def _add(self) -> None:
        change = editing.add_natural(self._material)
        self._editor.submit(f"adding {self._material.name}", change)

    def _remove(self) -> None:
        names = self.table.names_of(self.table.selected_rows()) or [self._material.name]
        self._editor.submit("the removal", editing.remove_materials(names, storage.COMPOSITIONS))

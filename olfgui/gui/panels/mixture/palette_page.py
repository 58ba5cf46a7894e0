"""The palette: what is on the shelf, and what is known of each material."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QLineEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.mixture import material_table
from olfgui.gui.panels.mixture.material_view import MaterialView
from olfgui.gui.panels.mixture.state import PALETTE_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, main_button
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import TICKED, CellEdit
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.mixture import BenchModel, Origin, editing, storage
from olfgui.model.mixture.identity import material_from_name
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.report import mixture as report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

EMPTY = (
    "Import your list of materials, or drop its file here. It needs a column of names, and may "
    "have CAS numbers, dilutions, prices, stock and limits."
)
IMPORT_TIP = "Read materials from an Excel or CSV file. Those of the same name are replaced."
STARTER_TIP = "Common aroma chemicals with illustrative prices. Exports are marked as demo."


class _PaletteTable(CompactTable):
    name_column = 1

    bench: BenchModel | None = None
    """That of the palette shown, once it is worked out."""

    def export(self) -> None:
        """In the form that imports again."""
        if bench := self.bench:
            rows = self.model.rows
            self.exporter.make_and_export("Palette", lambda: report.palette_table(bench).part(rows))
        else:
            super().export()


class PalettePage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._listing = Query[tuple[Table, Headline]](self, "")
        self._shown: tuple[Table, Headline] | None = None
        self._picked, self._added = "", False
        ask = partial(editor.ask_import, self, PALETTE_PAGE)
        self.import_button = button("&Import a palette…", IMPORT_TIP, ask)
        self.first_import_button = main_button("Import my palette…", IMPORT_TIP, ask)
        self.starter_button = main_button(
            "Use the starter palette",
            STARTER_TIP,
            lambda: editor.submit("the starter palette", editing.add_starter_palette),
        )
        for first_step in (self.first_import_button, self.starter_button):
            first_step.setMinimumWidth(260)
            self.under_hint.addWidget(first_step, 0, Qt.AlignmentFlag.AlignHCenter)
        self.adder = with_tooltip(
            QLineEdit(), 'A name or a CAS number, such as "Indole 10% in DPG"'
        )
        self.adder.setPlaceholderText("Add a material, then Enter")
        self.adder.returnPressed.connect(self._add)
        self.remove_button = button("Remove selected", "Take them out of the palette", self._remove)
        tip = "The filter above the table says which rows are shown"
        self.tick_button = button("Tick shown", tip, partial(self._tick_shown, True))
        self.untick_button = button("Untick shown", tip, partial(self._tick_shown, False))
        self.table = _PaletteTable(material_table.EDITABLE, ticked=[material_table.USE])
        self.unknown_button = button(
            "Show the unknown",
            "List the materials whose smell is not known, to settle them",
            lambda: self.table.filter.setText("" if self.table.filter.text() else "unknown"),
        )
        for widget in (self.import_button, self.adder, self.remove_button, self.unknown_button):
            self.controls.addWidget(widget)
        self.controls.addWidget(layout.heading("For use in designs"))
        self.controls.addWidget(layout.row(self.tick_button, self.untick_button))
        self.table.model.swatches = material_table.SWATCHES
        self.table.edited.connect(self._edit)
        self.table.picked.connect(self._pick)
        self.table.filter.textChanged.connect(self.refresh_soon)
        self.detail = MaterialView(editor, storage.PALETTE)
        self.body.addWidget(layout.splitter(self.table, self.detail, 0.69))

    def present(self, state: MixtureState) -> Headline:
        saved, bench = state.saved_palette, state.bench
        self.table.bench = bench if state.fresh else None
        for widget in (self.remove_button, self.tick_button, self.untick_button):
            widget.setEnabled(bool(saved.palette.materials))
        for first_step in (self.first_import_button, self.starter_button):
            first_step.setVisible(state.loaded and not saved.palette.materials)
        if not saved.palette.materials:
            self.unknown_button.hide()
            self._shown = None
            raise NoAnswer("There is no palette yet.", EMPTY) if state.loaded else state.no_answer()
        listing = self._listing.ask((saved, bench), partial(_listing, saved, bench))
        if listing and listing is not self._shown:
            self._shown = listing
            self.table.show_table(listing[0])
        if self._shown is None:
            raise NoAnswer(self._listing.error or WORKING)
        row = saved.palette.row(self._picked) if self._picked else 0
        if self._added and row is not None and row < self.table.model.table.row_count:
            self._added = False
            self.table.pick(row)
        self.detail.show_material(None if row is None else saved.palette.materials[row], state)
        headline = self._shown[1]
        self.unknown_button.setVisible(bool(headline.warnings or self.table.filter.text()))
        self.unknown_button.setText("Show all" if self.table.filter.text() else "Show the unknown")
        return headline.updated(Headline(warnings=[state.error]))

    @Slot(int)
    def _pick(self, row: int) -> None:
        self._picked = self.table.name_at(row) or ""
        self.refresh_soon()

    @Slot(list)
    def _edit(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit) for edit in edits]
        if ticks := {n: e.text == TICKED for n, e in named if n and e.column == material_table.USE}:
            self._editor.submit("the ticks", editing.set_ticks(ticks))
            return
        if len(edits) == 1 and edits[0].column == material_table.NAME:
            self._picked = edits[0].text
        revisions = [
            (n or e.row, partial(material_table.edited_material, e.column, e.text))
            for n, e in named
        ]
        change = editing.edit_materials(revisions, storage.PALETTE)
        self._editor.submit("the edit of the palette", change)

    @Slot()
    def _add(self) -> None:
        if name := self.adder.text().strip():
            self._picked, self._added = name, True
            self._editor.submit(f"adding {name}", editing.add_material(material_from_name(name)))
            self.adder.clear()
            self.table.filter.clear()

    def _remove(self) -> None:
        if names := self.table.names_of(self.table.selected_rows()):
            self._editor.submit("the removal", editing.remove_materials(names, storage.PALETTE))
        else:
            self.refuse("Select the rows to remove first.")

    def _tick_shown(self, ticked: bool) -> None:
        ticks = dict.fromkeys(self.table.names_of(self.table.model.rows), ticked)
        self._editor.submit("the ticks", editing.set_ticks(ticks))


def _listing(
    saved: storage.SavedPalette, bench: BenchModel | None, _progress: Progress
) -> tuple[Table, Headline]:
    table, count = material_table.palette_table(saved, bench), len(saved.palette.materials)
    headline = f"The palette has {counted(count, 'material')}"
    headline += f", {count - len(saved.unticked):,} of them ticked." if saved.unticked else "."
    origins = next(
        column.cells for column in table.columns if column.title == material_table.PROFILE
    )
    counts = Counter(origins)
    pending = counts.pop(material_table.PENDING, 0)
    known = [f"{number:,} {origin}" for origin, number in counts.most_common()]
    if pending:
        known.append(f"{pending:,} being worked out")
    details = f"Profiles: {'; '.join(known)}."
    named = zip(saved.palette.names, origins, strict=True)
    unknown = [name for name, origin in named if origin == Origin.UNKNOWN]
    advice = "No design uses them. Click one to settle what it is."
    warnings = [f"The smell is unknown for {listed(unknown, 4)}. {advice}"] if unknown else []
    return table, Headline(headline, details, warnings)

"""The palette: what is on the shelf, and what is known of each material."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QLineEdit

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture import cells, imports
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.detail import Detail
from olfgui.gui.panels.mixture.fields import heading, main_button, side_by_side
from olfgui.gui.panels.mixture.page import Page, Said
from olfgui.gui.panels.mixture.sheet import Sheet
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import TICKED, CellEdit
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.mixture import BenchModel, Origin, editing, storage
from olfgui.model.mixture.identity import material_from_name
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.report import mixture as report
from olfgui.report.table import Table

EMPTY = (
    "Import your list of materials, or drop its file here. It needs a column of names, and may "
    "have CAS numbers, dilutions, prices, stock and limits."
)
IMPORT_TIP = "Read materials from an Excel or CSV file. Those of the same name are replaced."
STARTER_TIP = "Common aroma chemicals with illustrative prices. Exports are marked as demo."


class _PaletteSheet(Sheet):
    name_column = 1

    def __init__(self, desk: Desk) -> None:
        super().__init__(cells.EDITABLE, ticked=[cells.USE])
        self._desk = desk

    def export(self) -> None:
        """In the form that imports again."""
        if (bench := self._desk.bench) and self._desk.fresh:
            rows = self.model.rows
            self._exporter.make_and_export(
                "Palette", lambda: report.palette_table(bench).part(rows)
            )
        else:
            super().export()


class PalettePage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._listing = Answer(self, "", lambda _: desk.updated.emit())
        self._shown: tuple[Table, Said] | None = None
        self._picked, self._added = "", False
        ask = partial(imports.ask_file, desk, self, imports.PALETTE)
        self.import_button = button("&Import a palette…", IMPORT_TIP, ask)
        self.first_import_button = main_button("Import my palette…", IMPORT_TIP, ask)
        self.starter_button = main_button(
            "Use the starter palette",
            STARTER_TIP,
            lambda: desk.changes.make("the starter palette", editing.adding_starter),
        )
        for offer in (self.first_import_button, self.starter_button):
            offer.setMinimumWidth(260)
            self.offers.addWidget(offer, 0, Qt.AlignmentFlag.AlignHCenter)
        self.adder = with_tooltip(
            QLineEdit(), 'A name or a CAS number, such as "Indole 10% in DPG"'
        )
        self.adder.setPlaceholderText("Add a material, then Enter")
        self.adder.returnPressed.connect(self._add)
        self.remove_button = button("Remove selected", "Take them out of the palette", self._remove)
        tip = "The filter above the table says which rows are shown"
        self.tick_button = button("Tick shown", tip, partial(self._tick_shown, True))
        self.untick_button = button("Untick shown", tip, partial(self._tick_shown, False))
        self.table = _PaletteSheet(desk)
        self.unknown_button = button(
            "Show the unknown",
            "List the materials whose smell is not known, to settle them",
            lambda: self.table.filter.setText("" if self.table.filter.text() else "unknown"),
        )
        for widget in (self.import_button, self.adder, self.remove_button, self.unknown_button):
            self.column.addWidget(widget)
        self.column.addWidget(heading("For use in designs"))
        self.column.addWidget(side_by_side(self.tick_button, self.untick_button))
        self.table.model.swatches = cells.SWATCHES
        self.table.edited.connect(self._edit)
        self.table.picked.connect(self._pick)
        self.table.filter.textChanged.connect(desk.updated)
        self.detail = Detail(desk, storage.PALETTE)
        self.set_body(self.table, self.detail, 69)

    def present(self) -> Said:
        desk = self.desk
        shelf, bench = desk.shelf, desk.bench
        for widget in (self.remove_button, self.tick_button, self.untick_button):
            widget.setEnabled(bool(shelf.palette.materials))
        for offer in (self.first_import_button, self.starter_button):
            offer.setVisible(desk.loaded and not shelf.palette.materials)
        if not shelf.palette.materials:
            self.unknown_button.hide()
            self._shown = None
            return self.empty("There is no palette yet.", EMPTY) if desk.loaded else self.waiting()
        self._listing.ask((shelf, bench), partial(_listing, shelf, bench))
        if self._listing.result not in (None, self._shown):
            self._shown = self._listing.result
            self.table.show_table(self._listing.result[0])
        if self._shown is None:
            return self.empty("Working…", "")
        row = shelf.palette.row(self._picked) if self._picked else 0
        if self._added and row is not None and row < self.table.model.table.row_count:
            self._added = False
            self.table.pick(row)
        self.detail.show_material(None if row is None else shelf.palette.materials[row])
        said = self._shown[1]
        self.unknown_button.setVisible(bool(said.warnings or self.table.filter.text()))
        self.unknown_button.setText("Show all" if self.table.filter.text() else "Show the unknown")
        return self.answer(said.headline, said.details, [desk.obstacle, *said.warnings])

    @Slot(int)
    def _pick(self, row: int) -> None:
        self._picked = self.table.name_at(row) or ""
        self.desk.updated.emit()

    @Slot(list)
    def _edit(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit) for edit in edits]
        if ticks := {n: e.text == TICKED for n, e in named if n and e.column == cells.USE}:
            self.desk.changes.make("the ticks", editing.ticking(ticks))
            return
        if len(edits) == 1 and edits[0].column == cells.NAME:
            self._picked = edits[0].text
        revisions = [(n or e.row, partial(cells.typed, e.column, e.text)) for n, e in named]
        change = editing.revising(revisions, storage.PALETTE)
        self.desk.changes.make("the edit of the palette", change)

    @Slot()
    def _add(self) -> None:
        if name := self.adder.text().strip():
            self._picked, self._added = name, True
            self.desk.changes.make(f"adding {name}", editing.adding(material_from_name(name)))
            self.adder.clear()
            self.table.filter.clear()

    def _remove(self) -> None:
        if names := self.table.names_of(self.table.selected_rows()):
            self.desk.changes.make("the removal", editing.removing(names, storage.PALETTE))
        else:
            self.desk.refused.emit("Select the rows to remove first.")

    def _tick_shown(self, ticked: bool) -> None:
        ticks = dict.fromkeys(self.table.names_of(self.table.model.rows), ticked)
        self.desk.changes.make("the ticks", editing.ticking(ticks))


def _listing(
    shelf: storage.SavedPalette, bench: BenchModel | None, _progress: Progress
) -> tuple[Table, Said]:
    table, count = cells.palette_table(shelf, bench), len(shelf.palette.materials)
    headline = f"The palette has {counted(count, 'material')}"
    headline += f", {count - len(shelf.unticked):,} of them ticked." if shelf.unticked else "."
    origins = next(column.cells for column in table.columns if column.title == cells.PROFILE)
    counts = Counter(origins)
    pending = counts.pop(cells.PENDING, 0)
    known = [f"{number:,} {origin}" for origin, number in counts.most_common()]
    details = f"Profiles: {'; '.join(known + [f'{pending:,} being worked out'] * bool(pending))}."
    named = zip(shelf.palette.names, origins, strict=True)
    unknown = [name for name, origin in named if origin == Origin.UNKNOWN]
    advice = "No design uses them. Click one to settle what it is."
    warnings = [f"The smell is unknown for {listed(unknown, 4)}. {advice}"] if unknown else []
    return table, Said(headline, details, warnings)

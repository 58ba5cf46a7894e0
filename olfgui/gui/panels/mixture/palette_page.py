"""The palette: what is on the shelf, and what is known of each material."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.mixture import material_table
from olfgui.gui.panels.mixture.material_view import MaterialView
from olfgui.gui.panels.mixture.state import PALETTE_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, main_button, titled
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import TICKED, CellEdit
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.mixture import BenchModel, Material, Origin, editing, storage
from olfgui.model.mixture.identity import material_from_name
from olfgui.model.mixture.library import find_material
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.report import mixture as report
from olfgui.report.headline import Headline
from olfgui.report.materials import library_table, unknown_words_warning
from olfgui.report.table import Table

EMPTY = (
    "Import your list of materials, or drop its file here. It needs a column of names, and may "
    "have CAS numbers, dilutions, prices, stock and limits."
)
IMPORT_TIP = "Read materials from an Excel or CSV file. Those of the same name are replaced."
LISTS = PALETTE_LIST, UNKNOWN_LIST, LIBRARY_LIST = "My palette", "Unknown bottles", "The library"
STARTER_TIP = "Common aroma chemicals with illustrative prices. Exports are marked as demo."


class _PaletteTable(CompactTable):
    name_column, shows_whole_names = 1, True

    bench: BenchModel | None = None
    """That of the palette shown, once it is worked out."""

    def export(self) -> None:
        """In the form that imports again."""
        if bench := self.bench:
            rows = self.model.rows
            self.exporter.make_and_export("Palette", lambda: report.palette_table(bench).part(rows))
        else:
            super().export()


class _UnknownTable(CompactTable):
    name_column = 1


class PalettePage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._listing = Query[tuple[Table, Headline]](self, "")
        self._other_listing = Query[Table](self, "")
        self._other_shown: Table | None = None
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
        editable = [material_table.MEANING, material_table.WORDS]
        self.unknown = _UnknownTable(editable, ticked=[material_table.ACCEPT])
        self.unknown.edited.connect(self._settle)
        self.library = CompactTable([])
        self.library.shows_whole_names = True
        self.stock_button = button(
            "Add selected to the palette", "As neat bottles, with no price", self._stock
        )
        self.library.add_tools((self.stock_button, 0))
        self._lists = QStackedWidget()
        for table in (self.table, self.unknown, self.library):
            self._lists.addWidget(table)
            table.picked.connect(self._pick)
        self.list_choice = Choice(
            "Your bottles, those still to be settled, or the materials that the program knows",
            {name: name for name in LISTS},
        )
        self.list_choice.currentIndexChanged.connect(self._turn_list)
        self.controls.addWidget(titled("&Show", self.list_choice))
        for widget in (self.import_button, self.adder, self.remove_button):
            self.controls.addWidget(widget)
        self.controls.addWidget(layout.heading("For use in designs"))
        self.controls.addWidget(layout.row(self.tick_button, self.untick_button))
        self.table.model.swatches = material_table.SWATCHES
        self.table.edited.connect(self._edit)
        self.detail = MaterialView(editor, storage.PALETTE)
        self.body.addWidget(layout.splitter(self._lists, self.detail, 0.69))

    def present(self, state: MixtureState) -> Headline:
        saved, bench, shown = state.saved_palette, state.bench, self.list_choice.value
        self.table.bench = bench if state.fresh else None
        for widget in (self.remove_button, self.tick_button, self.untick_button):
            widget.setEnabled(bool(saved.palette.materials) and shown == PALETTE_LIST)
        for first_step in (self.first_import_button, self.starter_button):
            first_step.setVisible(state.loaded and not saved.palette.materials)
        if shown == LIBRARY_LIST:
            return self._present_library(state)
        if shown == UNKNOWN_LIST and saved.palette.materials:
            return self._present_unknown(state)
        if not saved.palette.materials:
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
        return self._shown[1].updated(Headline(warnings=[state.error]))

    def _present_unknown(self, state: MixtureState) -> Headline:
        if (bench := state.bench) is None:
            raise state.no_answer()
        self._fill(self.unknown, bench, partial(material_table.unknown_table, bench))
        count = bench.profile_origins.count(Origin.UNKNOWN)
        self.detail.show_material(state.palette.get(self._picked), state)
        if not count:
            return Headline("Every bottle is known.", warnings=[unknown_words_warning(bench)])
        return Headline(
            f"{counted(count, 'bottle')} to settle.",
            "Accept a suggestion, type what the bottle is, or give it odor words.",
            [unknown_words_warning(bench), state.error],
        )

    def _present_library(self, state: MixtureState) -> Headline:
        self._fill(self.library, state.saved_palette, lambda _: library_table(state.palette))
        entry = find_material(self._picked)
        self.detail.show_material(Material(entry.name) if entry else None, state, editable=False)
        return Headline(
            f"The library lists {counted(self.library.model.table.row_count, 'material')}.",
            "Filter by a name or an odor word: yours come first. Its values are model-labelled.",
        )

    def _fill(self, view: CompactTable, key: object, make: Callable[[Progress], Table]) -> None:
        table = self._other_listing.ask((view, key), make)
        if table and table is not self._other_shown:
            self._other_shown = table
            view.show_table(table)
        if not view.model.table.columns:
            raise NoAnswer(self._other_listing.error or WORKING)

    @Slot(int)
    def _turn_list(self, place: int) -> None:
        self._lists.setCurrentIndex(place)
        self._picked = ""
        self.refresh_soon()

    @Slot(int)
    def _pick(self, row: int) -> None:
        shown = (self.table, self.unknown, self.library)[self._lists.currentIndex()]
        self._picked = shown.name_at(row) or ""
        self.refresh_soon()

    @Slot(list)
    def _settle(self, edits: list[CellEdit]) -> None:
        suggested = self.unknown.model.table.columns[2].cells
        revisions = []
        for edit in edits:
            if not (name := self.unknown.name_at(edit.row)):
                continue
            column, text = edit.column, edit.text
            if column == material_table.ACCEPT:
                column, text = material_table.MEANING, suggested[edit.row]
            revisions.append((name, partial(material_table.edited_material, column, text)))
        self._editor.submit("settling a bottle", editing.edit_materials(revisions, storage.PALETTE))

    def _stock(self) -> None:
        names = self.library.names_of(self.library.selected_rows())
        for name in names:
            self._editor.submit(f"adding {name}", editing.add_material(Material(name)))
        if not names:
            self.refuse("Select the materials to add first.")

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
            self.list_choice.setCurrentIndex(0)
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
    advice = f'No design uses them. Settle them under Show, "{UNKNOWN_LIST}".'
    warnings = [f"The smell is unknown for {listed(unknown, 4)}. {advice}"] if unknown else []
    if bench and (unknown_words := unknown_words_warning(bench)):
        warnings.append(unknown_words)
    return table, Headline(headline, details, warnings)

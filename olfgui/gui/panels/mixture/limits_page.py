"""The user's use limits and allergens, and how the open formula stands against them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer
from olfgui.gui.panels.mixture.controls import FormulaChoice, share_box
from olfgui.gui.panels.mixture.state import (
    ALLERGENS,
    FOODS_PAGE,
    LIMITS_PAGE,
    MixtureEditor,
    MixtureState,
)
from olfgui.gui.panels.mixture.widgets import NumberBox, RemovableList, titled
from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label, shortened, with_tooltip
from olfgui.model.mixture import BenchModel, Formula, LimitTables, UseLimits, limit_checks, storage
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import counted
from olfgui.report import use_limits as report
from olfgui.report.headline import Alert, Headline
from olfgui.report.mixture import about, is_demo_formula
from olfgui.report.table import Table

EMPTY = (
    "olfgui ships no safety figures. Import your own table on the left, such as IFRA's, or type "
    "limits in the palette. Until then every limit is unknown, which does not mean safe."
)
CHECKS, DOSES, DECLARATION, MATERIALS, ROWS = VIEWS = (
    "Substances and their limits",
    "Highest dose in each category",
    "Allergens to declare",
    "Naturals and FEMA numbers",
    "All rows of your tables",
)
NAME_LETTERS = 32


class LimitsPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self.formula, self.share = FormulaChoice(editor), share_box()
        self.share.entered.connect(editor.set_product_share)
        self.category = Choice("The kind of finished product, as your tables name it")
        self.category.chosen.connect(self._choose_category)
        self.import_button = button(
            "Add a table of limits…",
            "Names or CAS numbers, with a column of limits for each category. All tables hold.",
            partial(editor.ask_import, self, LIMITS_PAGE),
        )
        self.tables = RemovableList(self._table_row)
        self.tables.removed.connect(self._remove_table)
        self.constituents_button = button(
            "Import naturals' constituents…",
            "A row for each natural and constituent, with its percentage. "
            f"They are kept on the page {FOODS_PAGE}.",
            partial(editor.ask_import, self, FOODS_PAGE, turns=False),
        )
        self.allergens_button = button(
            "Import allergens…",
            "A list of the names and CAS numbers that have to be declared on a label",
            partial(editor.ask_import, self, ALLERGENS),
        )
        self.allergen_file = RemovableList(lambda _, name: _file_label(name))
        self.allergen_file.removed.connect(self._remove_allergens)
        for widget in (
            titled("Formula", self.formula),
            titled("Category", self.category),
            titled("Share of the product", self.share),
            layout.heading("Your tables"),
            self.import_button,
            self.tables,
            self.constituents_button,
            self.allergens_button,
            self.allergen_file,
        ):
            self.controls.addWidget(widget)

        self.view = Choice("What to show of the formula", {view: view for view in VIEWS})
        self.view.chosen.connect(self.refresh_soon)
        self.leave_on = self._threshold_box("leave_on")
        self.rinse_off = self._threshold_box("rinse_off")
        self._thresholds = layout.row(
            titled("Leave-on above", self.leave_on), titled("Rinse-off above", self.rinse_off)
        )
        self.tools.addWidget(self.view, 1)
        self.tools.addWidget(self._thresholds)
        self.tools.addStretch(1)
        self.checks = TableView(whole_rows=True)
        self.checks.model.swatches = {
            report.STATUS_TEXTS["over"]: colors.ALERT,
            report.STATUS_TEXTS["within"]: colors.GREEN,
            report.DECLARE_TEXTS[True]: colors.ORANGE,
            "unknown": colors.GRAY,
        }
        self.body.addWidget(self.checks)

    def present(self, state: MixtureState) -> Headline:
        editor, limits = self._editor, self._limits
        saved, bench = editor.open_formula, state.bench
        self._present_controls(limits)
        if not (limits.tables or saved):
            raise NoAnswer("There are no use limits yet.", EMPTY)
        if bench is None:
            raise state.no_answer()
        if not (saved and saved.formula.grams) or self.view.value == ROWS:
            self.checks.show_table(report.rows_table(limits))
            count = counted(sum(len(table.limits) for table in limits.tables), "use limit")
            details = "Of several limits for one substance, the strictest holds."
            return Headline(f"You have {count}.", details if limits.tables else EMPTY)
        formula = try_rounding(bench, saved.formula, editor.settings.step)[0].formula
        table, headline = self._answer(bench, formula)
        self.checks.show_table(
            replace(table, about=about(bench), demo=is_demo_formula(bench, formula))
        )
        return headline if state.fresh else Headline(WORKING)

    def _answer(self, bench: BenchModel, formula: Formula) -> tuple[Table, Headline]:
        subject = f"{formula.name}, at {percent(formula.product_share)} of the product"
        warnings = report.limit_warnings(bench, formula)
        sources = report.sources_sentence(bench, formula)
        if self.view.value == DECLARATION:
            thresholds = self._editor.settings.allergen_thresholds
            allergens = limit_checks.allergen_shares(bench, formula, *thresholds)
            if allergens is None or bench.limits.allergens is None:
                raise NoAnswer(report.NO_ALLERGENS, "Import your list of allergens on the left.")
            uncounted = limit_checks.uncounted_materials(bench, formula)
            warnings = [each for each in warnings if isinstance(each, Alert)]
            return report.allergens_table(allergens, thresholds), Headline(
                report.allergens_sentence(allergens, not uncounted),
                f"{subject}. {report.allergen_list_sentence(bench.limits.allergens)} {sources}",
                [*warnings, report.uncounted_warning(uncounted)],
            )
        if self.view.value == MATERIALS:
            fema = report.fema_warning(bench, formula) or "All its materials have a FEMA number."
            return report.materials_table(bench, formula), Headline(fema, sources, warnings)
        dose = report.dose_sentence(limit_checks.highest_dose(bench, formula))
        details = f"{sources} {report.unchecked_sentence(bench)}" if bench.limits.tables else EMPTY
        if self.view.value == DOSES:
            table = report.doses_table(limit_checks.highest_doses(bench, formula))
            return table, Headline(f"{formula.name}. {dose}", details.strip(), warnings)
        checks = limit_checks.check_limits(bench, formula)
        found = Counter(check.status for check in checks)
        counts = f"{found['over']} over the limit, "
        counts += f"{found['unknown']} unknown, " if found["unknown"] else ""
        return report.limits_table(checks), Headline(
            f"{subject}: {counts}{found['within']} within.",
            f"{dose} {details}".strip() if bench.limits.tables else details,
            warnings,
        )

    @property
    def _limits(self) -> LimitTables:
        """Without the constituents, which are slow to load."""
        return LimitTables(storage.load_limit_tables(self._editor.workspace.project))

    def _present_controls(self, limits: LimitTables) -> None:
        editor = self._editor
        saved, settings = editor.open_formula, editor.settings
        self.formula.present()
        self.category.set_options({"": "The strictest of all", **{c: c for c in limits.categories}})
        self.category.set_value(limits.category)
        self.category.setEnabled(bool(limits.categories))
        self.share.set_value(100 * (saved.formula if saved else settings).product_share)
        self.tables.show_names([table.name for table in limits.tables])
        for row, table in zip(self.tables.widgets, limits.tables, strict=False):
            for box in row.findChildren(QCheckBox):
                box.setChecked(table.complete)
        allergens = storage.load_allergens(editor.workspace.project)
        self.allergen_file.show_names([allergens.name] if allergens else [])
        self._thresholds.setVisible(self.view.value == DECLARATION)
        self.leave_on.set_value(100 * settings.leave_on)
        self.rinse_off.set_value(100 * settings.rinse_off)

    def _threshold_box(self, field: str) -> NumberBox:
        tip = "Of the finished product. The European Union has 0.001% and 0.01% for cosmetics."
        box = NumberBox(tip, 0, 100, 4, " %")
        box.setSingleStep(0.001)
        box.entered.connect(partial(self._set_threshold, field))
        return box

    def _set_threshold(self, field: str, value: float) -> None:
        self._editor.set("the threshold for allergens", merges=True, **{field: value / 100})

    def _table_row(self, place: int, name: str) -> QWidget:
        box = with_tooltip(
            QCheckBox("It is complete"),
            "It lists all that is limited, so what it leaves out is allowed and not unknown. "
            "A material that cannot be identified stays unknown.",
        )
        box.clicked.connect(lambda: self._set_complete(place, box.isChecked()))
        return layout.column(_file_label(name), box)

    def _set_complete(self, place: int, complete: bool) -> None:
        tables = list(self._limits.tables)
        tables[place] = replace(tables[place], complete=complete)
        self._store(tables)

    @Slot(object)
    def _choose_category(self, category: str) -> None:
        self._store(self._limits.with_category(category).tables)

    @Slot(int)
    def _remove_table(self, place: int) -> None:
        tables = self._limits.tables
        self._store(tables[:place] + tables[place + 1 :])

    @Slot()
    def _remove_allergens(self) -> None:
        workspace = self._editor.workspace
        workspace.edit(storage.with_allergens(workspace.project, None), "removing the allergens")

    def _store(self, tables: Sequence[UseLimits]) -> None:
        workspace = self._editor.workspace
        project = storage.with_limit_tables(workspace.project, tables)
        workspace.edit(project, "the change of use limits")


def _file_label(name: str) -> QWidget:
    return with_tooltip(plain_label(shortened(name, NAME_LETTERS), wrap=False), name)

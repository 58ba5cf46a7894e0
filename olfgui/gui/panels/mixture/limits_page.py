"""The user's use limits, and how the open formula stands against them."""

from collections import Counter
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer
from olfgui.gui.panels.mixture.controls import FormulaChoice, share_box
from olfgui.gui.panels.mixture.state import LIMITS_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, titled
from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.model import mixture
from olfgui.model.mixture import Formula, UseLimits, storage
from olfgui.model.mixture.materials import NO_LIMITS
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import counted
from olfgui.report import mixture as report
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

EMPTY = (
    "olfgui ships no safety figures. Import your own table on the left, such as IFRA's, or type "
    "limits in the palette. Until then every limit is unknown, which does not mean safe."
)


class LimitsPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._shown: UseLimits | None = None
        self.import_button = button(
            "Import use limits…",
            "Read a table of names or CAS numbers, with a column of limits for each category",
            partial(editor.ask_import, self, LIMITS_PAGE),
        )
        self.remove_button = button(
            "Remove the table", "Its limits become unknown", lambda: self._store(NO_LIMITS)
        )
        self.category = Choice("The kind of finished product, as your table names it")
        self.category.chosen.connect(self._choose)
        self.formula, self.share = FormulaChoice(editor), share_box()
        self.share.entered.connect(editor.set_product_share)
        for widget in (
            self.import_button,
            self.remove_button,
            titled("Category", self.category),
            titled("Formula", self.formula),
            titled("Share of the product", self.share),
        ):
            self.controls.addWidget(widget)
        self.checks, self.table = CompactTable(()), CompactTable(())
        self.checks.model.swatches = {
            "OVER THE LIMIT": colors.VERMILION,
            "unknown": colors.GRAY,
            "within the limit": colors.GREEN,
        }
        in_formula = layout.column(layout.heading("In the formula"), self.checks)
        self.body.addWidget(
            layout.splitter(
                in_formula, layout.column(layout.heading("Your table"), self.table), 0.55
            )
        )

    def present(self, state: MixtureState) -> Headline:
        editor = self._editor
        limits, saved, bench = (
            storage.load_limits(editor.workspace.project),
            editor.open_formula,
            state.bench,
        )
        self.category.set_options({"": "The strictest of all", **{c: c for c in limits.categories}})
        self.category.set_value(limits.category)
        self.category.setEnabled(len(limits.categories) > 1)
        self.remove_button.setEnabled(bool(limits.limits))
        self.formula.present()
        self.share.set_value(100 * (saved.formula if saved else editor.settings).product_share)
        if not (limits.limits or saved):
            raise NoAnswer("There are no use limits yet.", EMPTY)
        if bench is None:
            raise state.no_answer()
        if limits is not self._shown:
            self._shown = limits
            columns = [
                Column("Substance", [limit.name for limit in limits.limits]),
                Column("CAS", [" ".join(limit.cas) for limit in limits.limits]),
                Column("Limit", [report.limit_text(limits.most(each)) for each in limits.limits]),
            ]
            self.table.show_table(Table("Use limits", columns, (("Category", limits.category),)))
        exact = saved.formula if saved else Formula()
        formula = try_rounding(bench, exact, editor.settings.step)[0].formula
        checks = mixture.check_limits(bench, formula)
        demo = report.is_demo_formula(bench, formula)
        self.checks.show_table(
            replace(report.limits_table(checks), about=report.about(bench), demo=demo)
        )
        details = "Limits are summed over all materials that hold a substance. Designs keep them."
        if not state.fresh:
            return Headline(WORKING, details)
        if not checks:
            return Headline(f"Your table has {counted(len(limits.limits), 'limit')}.", details)
        found = Counter(check.status for check in checks)
        headline = (
            f"{formula.name}, at {percent(formula.product_share)} of the product: "
            f"{found['over']} over the limit, {found['unknown']} unknown, {found['within']} within."
        )
        warnings = [each for each in report.warnings(bench, formula) if "limit" in each.lower()]
        return Headline(headline, details if limits.limits else EMPTY, warnings)

    @Slot(object)
    def _choose(self, category: str) -> None:
        self._store(replace(storage.load_limits(self._editor.workspace.project), category=category))

    def _store(self, limits: UseLimits) -> None:
        workspace = self._editor.workspace
        workspace.edit(storage.with_limits(workspace.project, limits), "the change of use limits")

"""Choosing, naming and scaling a formula."""

from dataclasses import replace

from PySide6.QtWidgets import QInputDialog, QVBoxLayout, QWidget

from olfgui.gui.panels.mixture import imports
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import Number, heading, side_by_side, stacked, titled
from olfgui.gui.widgets.controls import Choice, button
from olfgui.model.mixture import Formula, editing, storage
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.storage import SavedFormula

STEPS = {step: f"{step:g} g" for step in (1.0, 0.1, 0.01, 0.005, 0.002, 0.001, 0.0001)}


def batch_box() -> Number:
    return Number("The grams to make. All amounts scale with it.", 0.01, 1e7, 2, " g")


def share_box() -> Number:
    tip = (
        "How much of the finished product the formula makes up. Use limits are set on the product."
    )
    return Number(tip, 0.001, 100, 3, " %")


def new_formula(desk: Desk) -> SavedFormula:
    return SavedFormula(
        FormulaVersions(Formula("New formula", product_share=desk.settings.product_share))
    )


def set_product_share(desk: Desk, percent: float) -> None:
    """Of the open formula, and of those to be designed."""
    project = storage.with_product_share(desk.workspace.project, desk.open_key, percent / 100)
    desk.workspace.edit(project, "the product's share", ("mixture share", desk.open_key))


def ask_version(desk: Desk, parent: QWidget) -> None:
    note, given = QInputDialog.getText(parent, "Save a version", "A note on it, if you like:")
    if given and (kept := desk.kept):
        desk.keep(replace(kept, versions=kept.versions.with_version(note.strip())), "the version")


class FormulaChoice(Choice):
    def __init__(self, desk: Desk) -> None:
        super().__init__("The formula to work on")
        self._desk = desk
        self.chosen.connect(lambda key: desk.set("the change of formula", formula=key))

    def present(self) -> None:
        self.set_options({key: kept.formula.name for key, kept in self._desk.formulas.items()})
        self.set_value(self._desk.open_key)


class FormulaControls(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.choice = FormulaChoice(desk)
        self.new_button = button(
            "New",
            "Start an empty formula",
            lambda: desk.add([new_formula(desk)], "the new formula"),
        )
        self.import_button = button(
            "Import…",
            "Read one or several formulas from a table of materials and amounts",
            lambda: imports.ask_file(desk, self, imports.FORMULAS),
        )
        self.rename_button = button("Rename…", "Give this formula another name", self._rename)
        self.copy_button = button("Copy", "Go on with a copy of this formula", self._copy)
        self.delete_button = button("Delete", "With its versions. Undo restores it.", self._delete)
        self.version_button = button(
            "Save a version…", "Keep it as it is now, to compare", lambda: ask_version(desk, self)
        )
        self.accord_button = button(
            "Add to palette", "As an accord, for use in other formulas", self._make_accord
        )
        self.batch, self.share = batch_box(), share_box()
        self.batch.entered.connect(self._scale)
        self.share.entered.connect(lambda percent: set_product_share(desk, percent))
        self.step = Choice("The smallest step that your balance shows", STEPS)
        self.step.chosen.connect(lambda step: desk.set("the balance's step", step=step))
        self._for_one = stacked(
            side_by_side(self.rename_button, self.copy_button, self.delete_button),
            side_by_side(self.version_button, self.accord_button),
            heading("Weighing"),
            titled("&Batch", self.batch),
            titled("Share of the product", self.share),
            titled("Balance step", self.step),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(titled("Formula", self.choice))
        column.addWidget(side_by_side(self.new_button, self.import_button))
        column.addWidget(self._for_one)

    def present(self) -> None:
        kept = self._desk.kept
        self.choice.present()
        self.step.set_value(self._desk.settings.step)
        self._for_one.setEnabled(kept is not None)
        formula = kept.formula if kept else Formula()
        self.batch.setEnabled(formula.grams > 0)
        self.batch.set_value(formula.grams or self._desk.settings.batch)
        self.share.set_value(100 * formula.product_share)

    @property
    def _kept(self) -> SavedFormula:
        assert self._desk.kept is not None
        return self._desk.kept

    def _scale(self, grams: float) -> None:
        kept = self._kept
        self._desk.keep(kept.edited(kept.formula.scaled(grams)), "the batch", merges=True)

    def _rename(self) -> None:
        desk, kept = self._desk, self._kept
        name, given = QInputDialog.getText(self, "Rename", "Name:", text=kept.formula.name)
        if given and name.strip():
            taken = {each.formula.name for each in desk.formulas.values()} - {kept.formula.name}
            name = storage.free_name(name.strip(), taken)
            desk.keep(kept.with_each(lambda formula: replace(formula, name=name)), "the new name")

    def _copy(self) -> None:
        self._desk.add(
            [replace(self._kept, versions=FormulaVersions(self._kept.formula))], "the copy"
        )

    def _delete(self) -> None:
        workspace = self._desk.workspace
        project = storage.without_formula(workspace.project, self._desk.open_key)
        workspace.edit(project, f"deleting {self._kept.formula.name}")

    def _make_accord(self) -> None:
        self._desk.changes.make("the new accord", editing.adding_accord(self._kept.formula))

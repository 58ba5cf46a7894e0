"""Picking a smell, or typing its profile."""

from collections.abc import Sequence
from math import nan

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import NameBox, titled
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities, storage
from olfgui.model.mixture.materials import starter_malodors
from olfgui.model.mixture.storage import SmellChoice
from olfgui.report.table import Column, Table

TITLES = {
    storage.NEUTRAL: "Nothing in particular",
    storage.SAMPLE: "A sample of the profiles' data",
    storage.FORMULA: "A formula",
    storage.MATERIAL: "A material of the palette",
    storage.FOOD: "A food or GC-MS analysis",
    storage.MOLECULE: "A molecule, by name",
    storage.BY_HAND: "A profile typed by hand",
}
NAMELESS = (storage.NEUTRAL, storage.BY_HAND)


class SmellPicker(QWidget):
    picked = Signal(object)

    def __init__(self, desk: Desk, title: str, also: str = "", *, adds: bool = False) -> None:
        """`also` is one of the kinds with no name. If it `adds`, it empties after each pick."""
        super().__init__()
        self._desk, self._adds = desk, adds
        self._kinds = [kind for kind in TITLES if kind == also or kind not in NAMELESS]
        self._malodors = tuple(material.name for material in starter_malodors())
        self.kind = Choice("What kind of smell it is")
        self.name = NameBox(
            "Pick from the list, or type any part of a name. "
            "A molecule may also be a CAS number or a SMILES.",
            "Pick or type, then Enter" if adds else "Pick or type a name",
            clears=adds,
        )
        self.kind.chosen.connect(self._on_kind)
        self.name.entered.connect(lambda name: self.picked.emit((self.kind.value, name)))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(titled(title, self.kind))
        column.addWidget(self.name)

    def show_pick(self, pick: SmellChoice) -> None:
        desk = self._desk
        options = {kind: TITLES[kind] for kind in self._kinds}
        if desk.bench:
            options[storage.SAMPLE] = f"A sample of {desk.bench.model.name.partition(' with ')[0]}"
        for key, dataset in desk.workspace.project.datasets.items():
            if key != desk.settings.odor_data:
                options[key] = f"A sample of {dataset.name}"
        self.kind.set_options(options)
        kind = pick[0] if pick[0] in options else storage.SAMPLE
        self.kind.set_value(kind)
        self.name.setVisible(kind not in NAMELESS)
        self.name.completes = kind != storage.MOLECULE
        self.name.offer(self._names(kind))
        self.name.show_name(pick[1])

    def _names(self, kind: str) -> Sequence[str]:
        desk = self._desk
        if dataset := desk.workspace.project.datasets.get(kind):
            return dataset.ratings.samples.levels
        return {
            storage.SAMPLE: desk.bench.model.sample_names if desk.bench else (),
            storage.FORMULA: tuple(kept.formula.name for kept in desk.formulas.values()),
            storage.MATERIAL: desk.shelf.palette.names,
            storage.FOOD: desk.compositions.names,
            storage.MOLECULE: self._malodors,
        }.get(kind, ())

    @Slot(object)
    def _on_kind(self, kind: str) -> None:
        if self._adds:
            self.show_pick((kind, ""))
        else:
            self.picked.emit((kind, ""))


class HandProfile(EditableTable):
    def __init__(self, desk: Desk) -> None:
        super().__init__(["Target"])
        self._desk = desk
        self._descriptors: Sequence[str] = ()
        self._shown: object = None
        self.setMinimumHeight(9 * self.fontMetrics().height())
        self.export_button.hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.edited.connect(self._store)

    def present(self) -> None:
        bench, typed = self._desk.bench, self._desk.settings.by_hand
        if bench is None or self._shown == (bench.model, typed):
            return
        self._shown, values = (bench.model, typed), dict(typed)
        # The strongest at the top, but not while they are being edited.
        if not self.view.hasFocus() or set(self._descriptors) != set(bench.descriptors):
            self._descriptors = sorted(bench.descriptors, key=lambda name: -values.get(name, -1))
        about = f"From 0 to about {bench.model.ratings.max():.3g}. A blank is free."
        cells = [values.get(name, nan) for name in self._descriptors]
        columns = [Column("Descriptor", self._descriptors), Column("Target", cells, about=about)]
        self.show_table(Table("Target profile", columns))

    @Slot(list)
    def _store(self, edits: list[CellEdit]) -> None:
        names, typed = self._descriptors, dict(self._desk.settings.by_hand)
        try:
            for edit in edits:
                if edit.row < len(names) and edit.text:
                    typed[names[edit.row]] = quantities.number(edit.text)
                elif edit.row < len(names):
                    typed.pop(names[edit.row], None)
        except InputError as error:
            self._desk.refused.emit(str(error))
            return
        profile = tuple((name, typed[name]) for name in names if name in typed)
        self._desk.set("the target profile", merges=False, by_hand=profile)

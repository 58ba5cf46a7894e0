"""The left side: the odor data, the goal and its constraints, and the open formula."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import nan

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QInputDialog, QLabel, QVBoxLayout, QWidget

from olfgui.gui.framework.query import STOPPED
from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.mixture.state import FORMULA_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import NameBox, NumberBox, RemovableList, titled
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import Choice, Slider, button
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.widgets.text import menu_text, plain_label, shortened, with_tooltip
from olfgui.model.data.catalogue import catalogue
from olfgui.model.errors import InputError
from olfgui.model.mixture import Formula, editing, quantities, storage
from olfgui.model.mixture.design.practice import malodor_names
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.library import MaterialKind, library_materials
from olfgui.model.mixture.materials import starter_malodors
from olfgui.model.mixture.profiles import DEFAULT_DATA, fetch_public_data, has_public_data
from olfgui.model.mixture.storage import (
    GOAL_TITLES,
    REVISIONS,
    SavedFormula,
    SmellChoice,
    material_limit,
)
from olfgui.model.predict.storage import STRUCTURE_MODEL
from olfgui.report.table import Column, Table

NEW_FORMULA_GOALS = tuple(goal for goal in GOAL_TITLES if goal not in REVISIONS)
PERCENTAGES = {
    "mask_cover": ("Cover, % of the smell", "The formula's part of what is smelled", 10, 95),
    "food_share": ("Hidden food, %", "Its part of the smell of the two foods", 5, 90),
    "hide_cover": ("Additive, % of the smell", "Its part of the smell of all three", 10, 90),
    "saturation": ("Saturation, %", "Above 100 the character is bolder, below it blander", 0, 200),
    "saving": ("Saving, %", "How much of the formula's cost to save", 5, 95),
}
SMELL_KINDS = {
    storage.NEUTRAL: "A pleasant accord that suits it",
    storage.MALODOR: "A malodor, by its name",
    storage.SAMPLE: "A sample of the profiles' data",
    storage.FORMULA: "A formula",
    storage.MATERIAL: "A material of the palette",
    storage.FOOD: "A food or GC-MS analysis",
    storage.MOLECULE: "A molecule, by name",
    storage.BY_HAND: "A profile typed by hand",
}
NAMELESS = (storage.NEUTRAL, storage.BY_HAND)
BALANCE_STEPS = {step: f"{step:g} g" for step in (1.0, 0.1, 0.01, 0.005, 0.002, 0.001, 0.0001)}


class OdorDataControls(QWidget):
    """Chooses the data that the materials' profiles come from."""

    def __init__(
        self, editor: MixtureEditor, start_over: Callable[[], None], refresh: Callable[[], None]
    ) -> None:
        super().__init__()
        self._editor, self._start_over = editor, start_over
        self._complete = has_public_data()
        self._download = Task(self, "Downloading", self._downloaded)
        self._download.ended.connect(refresh)
        self.choice = Choice(
            "The ratings that give the materials their profiles and descriptors. "
            "A model trained in the Odor prediction tab is used as it is."
        )
        self.choice.chosen.connect(lambda key: editor.set("the source of profiles", odor_data=key))
        entries = [catalogue()[name] for name in DEFAULT_DATA]
        self.download_button = button(
            "Download better odor data",
            "Ratings by people and measured strengths, from GitHub, once. Nothing of yours is sent."
            + "".join(f"\n{entry.credit} {entry.terms}" for entry in entries),
            self._start_download,
        )
        self.retry_button = button("Try again", "Work out the smells anew", start_over)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(titled("Profiles from", self.choice))
        column.addWidget(self.download_button)
        column.addWidget(self.retry_button)

    def present(self, state: MixtureState) -> None:
        editor = self._editor
        project = editor.workspace.project
        key = editor.settings.odor_data if editor.settings.odor_data in project.datasets else ""
        named = state.bench.model.name if state.bench and state.fresh and not key else "Public data"
        own = {
            key: f"{each.name} (trained)"
            if (STRUCTURE_MODEL, key) in project.records
            else each.name
            for key, each in project.datasets.items()
        }
        self.choice.set_options({"": f"{named} (default)", **own})
        self.choice.set_value(key)
        self.download_button.setVisible(not self._complete)
        self.download_button.setEnabled(not self._download.busy)
        self.retry_button.setVisible(state.error not in ("", STOPPED))

    def _start_download(self) -> None:
        self._download.start(fetch_public_data)
        self.download_button.setEnabled(False)

    def _downloaded(self, _result: None) -> None:
        self._complete = True
        self._start_over()


class GoalControls(QWidget):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self.goal = Choice("What the formula is to do", GOAL_TITLES)
        self.goal.chosen.connect(self._setter("the goal", "goal"))
        self.formula = FormulaChoice(editor)
        self._build_smells()
        self._build_amounts()
        slider = self.sliders
        rows: list[tuple[QWidget, tuple[str, ...]]] = [
            (titled("&Goal", self.goal), tuple(GOAL_TITLES)),
            (titled("Formula", self.formula), REVISIONS),
            (layout.column(self.pickers["target"], self.by_hand), ("match", "split")),
            (layout.column(self.malodor, self.malodors, self.pickers["toward"]), ("mask",)),
            (slider["mask_cover"], ("mask",)),
            (layout.column(self.pickers["food"], self.pickers["within"]), ("hide",)),
            (layout.column(slider["food_share"], slider["hide_cover"]), ("hide",)),
            (layout.column(self.word, self.words, slider["saturation"]), ("shift",)),
            (titled("Replace", self.replaced), ("replace",)),
            (slider["saving"], ("cheapen",)),
            (titled("Materials to keep", self.shorter), ("shorten",)),
            (layout.heading("Constraints"), tuple(GOAL_TITLES)),
            (
                titled("Materials, at most", self.most),
                ("match", "mask", "hide", "shift", "cheapen"),
            ),
            (titled("&Cost per kg, at most", self.cost), tuple(GOAL_TITLES)),
            (titled("Batch", self.batch), NEW_FORMULA_GOALS),
            (titled("Share of the product", self.share), NEW_FORMULA_GOALS),
            (self.doses, tuple(GOAL_TITLES)),
            (self.stock, tuple(GOAL_TITLES)),
            (self.fema, tuple(GOAL_TITLES)),
        ]
        self._rows = rows
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget, _ in rows:
            column.addWidget(widget)

    def present(self, state: MixtureState) -> None:
        editor = self._editor
        settings, saved = editor.settings, editor.open_formula
        self.goal.set_value(settings.goal)
        for widget, goals in self._rows:
            widget.setVisible(settings.goal in goals)
        self.formula.present()
        for field, picker in self.pickers.items():
            picker.present(state, getattr(settings, field))
        for field, slider in self.sliders.items():
            if slider.value != (percent := round(100 * getattr(settings, field))):
                slider.set_value(percent)
        self.by_hand.setVisible(settings.target[0] == storage.BY_HAND)
        self.by_hand.present(state)
        self.malodor.present(state, (self.malodor.kind.value or storage.MALODOR, ""))
        self.malodors.show_names([name for _, name in settings.malodors])
        self.word.offer(state.bench.descriptors if state.bench else ())
        self.words.show_names([word for word, _ in settings.words])
        for widget, (_, change) in zip(self.words.widgets, settings.words, strict=True):
            assert isinstance(widget, Slider)
            widget.set_value(100 * change)
        self.replaced.set_options({n: n for n in (saved.formula.fractions() if saved else ())})
        self.replaced.set_value(settings.replaced)
        self.shorter.set_value(settings.shorter)
        most = material_limit(settings, state.bench, saved.formula) if saved and state.bench else 0
        self.most.set_value(most or settings.most_materials)
        self.cost.setSuffix(f" {state.palette.currency}".rstrip())
        self.cost.set_value(settings.most_cost)
        self.batch.set_value(settings.batch)
        self.share.set_value(100 * settings.product_share)
        self.stock.setChecked(settings.within_stock)
        self.doses.setChecked(settings.usual_doses)
        self.fema.setChecked(settings.fema_only)

    def _build_smells(self) -> None:
        editor = self._editor
        self.pickers = {
            "target": SmellPicker(editor, "Smell", storage.BY_HAND),
            "toward": SmellPicker(editor, "Toward", storage.NEUTRAL),
            "food": SmellPicker(editor, "Hide", storage.MALODOR),
            "within": SmellPicker(editor, "In"),
        }
        for field, picker in self.pickers.items():
            picker.picked.connect(self._setter("the choice of a smell", field))
        self.by_hand = TargetProfileTable(editor)
        self.malodor = SmellPicker(editor, "Mask", storage.MALODOR, adds=True)
        self.malodor.picked.connect(self._add_malodor)
        self.malodors = RemovableList(lambda _, name: plain_label(shortened(name, 34), wrap=False))
        self.malodors.removed.connect(partial(self._remove, "malodors"))
        tip = 'A descriptor, or a word such as "fishier", to have more or less of'
        self.word = NameBox(tip, "Add a word, then Enter", clears=True)
        self.word.completes = False
        self.word.entered.connect(self._add_word)
        self.words = RemovableList(self._word_slider)
        self.words.removed.connect(partial(self._remove, "words"))
        self.replaced = Choice("The material that has to go")
        self.replaced.chosen.connect(self._setter("the material to replace", "replaced"))

    def _build_amounts(self) -> None:
        self.sliders = {field: Slider(*about, 5) for field, about in PERCENTAGES.items()}
        for field, slider in self.sliders.items():
            slider.moved.connect(self._setter(PERCENTAGES[field][0].lower(), field, _fraction))
        self.shorter = NumberBox("How many materials may stay. Solvents do not count.", 1, 200, 0)
        self.shorter.entered.connect(self._setter("the materials to keep", "shorter", int))
        tip = "Solvents do not count. A formula that is longer already may stay as long."
        self.most = NumberBox(tip, 1, 200, 0)
        self.most.entered.connect(self._setter("the number of materials", "most_materials", int))
        self.cost = NumberBox(
            "0 is no limit. A limit leaves out materials with no price.", 0, 1e7, 2
        )
        self.cost.setSpecialValueText("No limit")
        self.cost.entered.connect(self._setter("the cost limit", "most_cost"))
        self.batch, self.share = batch_box(), share_box()
        self.batch.entered.connect(self._setter("the batch", "batch"))
        self.share.entered.connect(self._setter("the product's share", "product_share", _fraction))
        self.stock = with_tooltip(
            QCheckBox("Stay within stock"), "Use no more than the bottles hold"
        )
        self.stock.clicked.connect(self._setter("keeping to the stock", "within_stock"))
        tip = "Use each material as perfumers usually do. Least % and Most % overrule this."
        self.doses = with_tooltip(QCheckBox("Stay within usual doses"), tip)
        self.doses.clicked.connect(self._setter("keeping to usual doses", "usual_doses"))
        tip = "For a flavor: bring in only these, and name any others that a formula has"
        self.fema = with_tooltip(QCheckBox("Only with a FEMA number"), tip)
        self.fema.clicked.connect(self._setter("keeping to FEMA numbers", "fema_only"))

    def _setter(self, label: str, field: str, convert: Callable = lambda v: v) -> Callable:
        return lambda value: self._editor.set(label, **{field: convert(value)})

    def _add_malodor(self, pick: SmellChoice) -> None:
        malodors = tuple(dict.fromkeys((*self._editor.settings.malodors, pick)))
        self._editor.set("adding a malodor", merges=False, malodors=malodors)

    def _add_word(self, word: str) -> None:
        if word not in dict(words := self._editor.settings.words):
            self._editor.set("adding a word", merges=False, words=(*words, (word, 0.3)))

    def _remove(self, field: str, place: int) -> None:
        items = getattr(self._editor.settings, field)
        self._editor.set("the removal", merges=False, **{field: items[:place] + items[place + 1 :]})

    def _word_slider(self, _place: int, word: str) -> QWidget:
        tip = f"{word}: −100 leaves none of it, and 100 is as much as the palette has"
        slider = Slider(menu_text(shortened(word, 20)), tip, -100, 100, 5)
        for label in slider.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)
        slider.moved.connect(partial(self._move_word, word))
        return slider

    def _move_word(self, word: str, percent: float) -> None:
        words = dict(self._editor.settings.words) | {word: percent / 100}
        self._editor.set(f"the change of {word}", words=tuple(words.items()))


def _fraction(percent: float) -> float:
    return percent / 100


class SmellPicker(QWidget):
    picked = Signal(object)

    def __init__(
        self, editor: MixtureEditor, title: str, also: str = "", *, adds: bool = False
    ) -> None:
        """`also` is a kind that not every picker has. If it `adds`, it empties after each pick."""
        super().__init__()
        self._editor, self._adds = editor, adds
        self._state = MixtureState()
        special = (*NAMELESS, storage.MALODOR)
        self._kinds = [kind for kind in SMELL_KINDS if kind == also or kind not in special]
        everyday = (e.name for e in library_materials() if e.kind is MaterialKind.MALODOR)
        self._malodors = (*everyday, *(material.name for material in starter_malodors()))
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

    def present(self, state: MixtureState, pick: SmellChoice) -> None:
        self._state, editor = state, self._editor
        options = {kind: SMELL_KINDS[kind] for kind in self._kinds}
        if state.bench:
            options[storage.SAMPLE] = f"A sample of {state.bench.model.name.partition(' with ')[0]}"
        for key, dataset in editor.workspace.project.datasets.items():
            if key != editor.settings.odor_data:
                options[key] = f"A sample of {dataset.name}"
        self.kind.set_options(options)
        kind = pick[0] if pick[0] in options else storage.SAMPLE
        self.kind.set_value(kind)
        self.name.setVisible(kind not in NAMELESS)
        self.name.completes = kind not in (storage.MOLECULE, storage.MALODOR)
        self.name.offer(self._names(kind))
        self.name.show_name(pick[1])

    def _names(self, kind: str) -> Sequence[str]:
        editor, state = self._editor, self._state
        if dataset := editor.workspace.project.datasets.get(kind):
            return dataset.ratings.samples.levels
        return {
            storage.SAMPLE: state.bench.model.sample_names if state.bench else (),
            storage.FORMULA: tuple(saved.formula.name for saved in editor.formulas.values()),
            storage.MATERIAL: state.palette.names,
            storage.FOOD: state.compositions.names,
            storage.MALODOR: malodor_names(),
            storage.MOLECULE: self._malodors,
        }.get(kind, ())

    @Slot(object)
    def _on_kind(self, kind: str) -> None:
        if self._adds:
            self.present(self._state, (kind, ""))
        else:
            self.picked.emit((kind, ""))


class TargetProfileTable(EditableTable):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__(["Target"])
        self._editor = editor
        self._descriptors: Sequence[str] = ()
        self._shown: object = None
        self.setMinimumHeight(9 * self.fontMetrics().height())
        self.export_button.hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.edited.connect(self._store)

    def present(self, state: MixtureState) -> None:
        bench, typed = state.bench, self._editor.settings.by_hand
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
        names, typed = self._descriptors, dict(self._editor.settings.by_hand)
        try:
            for edit in edits:
                if edit.row < len(names) and edit.text:
                    typed[names[edit.row]] = quantities.number(edit.text)
                elif edit.row < len(names):
                    typed.pop(names[edit.row], None)
        except InputError as error:
            self._editor.refused.emit(str(error))
            return
        profile = tuple((name, typed[name]) for name in names if name in typed)
        self._editor.set("the target profile", merges=False, by_hand=profile)


def batch_box() -> NumberBox:
    return NumberBox("The grams to make. All amounts scale with it.", 0.01, 1e7, 2, " g")


def share_box() -> NumberBox:
    tip = (
        "How much of the finished product the formula makes up. Use limits are set on the product."
    )
    return NumberBox(tip, 0.001, 100, 3, " %")


def new_formula(editor: MixtureEditor) -> SavedFormula:
    return SavedFormula(
        FormulaVersions(Formula("New formula", product_share=editor.settings.product_share))
    )


def ask_version(editor: MixtureEditor, parent: QWidget) -> None:
    note, given = QInputDialog.getText(parent, "Save a version", "A note on it, if you like:")
    if given and (saved := editor.open_formula):
        editor.store_formula(
            replace(saved, versions=saved.versions.with_version(note.strip())), "the version"
        )


class FormulaChoice(Choice):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__("The formula to work on")
        self._editor = editor
        self.chosen.connect(lambda key: editor.set("the change of formula", formula=key))

    def present(self) -> None:
        self.set_options({key: saved.formula.name for key, saved in self._editor.formulas.items()})
        self.set_value(self._editor.open_key)


class FormulaControls(QWidget):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self.choice = FormulaChoice(editor)
        self.new_button = button(
            "New",
            "Start an empty formula",
            lambda: editor.add_formulas([new_formula(editor)], "the new formula"),
        )
        self.import_button = button(
            "Import…",
            "Read one or several formulas from a table of materials and amounts",
            lambda: editor.ask_import(self, FORMULA_PAGE),
        )
        self.rename_button = button("Rename…", "Give this formula another name", self._rename)
        self.copy_button = button("Copy", "Go on with a copy of this formula", self._copy)
        self.delete_button = button("Delete", "With its versions. Undo restores it.", self._delete)
        self.version_button = button(
            "Save a version…", "Keep it as it is now, to compare", lambda: ask_version(editor, self)
        )
        self.accord_button = button(
            "Add to palette", "As an accord, for use in other formulas", self._make_accord
        )
        self.batch, self.share = batch_box(), share_box()
        self.batch.entered.connect(self._scale)
        self.share.entered.connect(editor.set_product_share)
        self.step = Choice("The smallest step that your balance shows", BALANCE_STEPS)
        self.step.chosen.connect(lambda step: editor.set("the balance's step", step=step))
        self._for_one = layout.column(
            layout.row(self.rename_button, self.copy_button, self.delete_button),
            layout.row(self.version_button, self.accord_button),
            layout.heading("Weighing"),
            titled("&Batch", self.batch),
            titled("Share of the product", self.share),
            titled("Balance step", self.step),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(titled("Formula", self.choice))
        column.addWidget(layout.row(self.new_button, self.import_button))
        column.addWidget(self._for_one)

    def present(self) -> None:
        saved = self._editor.open_formula
        self.choice.present()
        self.step.set_value(self._editor.settings.step)
        self._for_one.setEnabled(saved is not None)
        formula = saved.formula if saved else Formula()
        self.batch.setEnabled(formula.grams > 0)
        self.batch.set_value(formula.grams or self._editor.settings.batch)
        self.share.set_value(100 * formula.product_share)

    @property
    def _saved(self) -> SavedFormula:
        assert self._editor.open_formula is not None
        return self._editor.open_formula

    def _scale(self, grams: float) -> None:
        saved = self._saved
        self._editor.store_formula(
            saved.edited(saved.formula.scaled(grams)), "the batch", merges=True
        )

    def _rename(self) -> None:
        editor, saved = self._editor, self._saved
        name, given = QInputDialog.getText(self, "Rename", "Name:", text=saved.formula.name)
        if given and name.strip():
            taken = {each.formula.name for each in editor.formulas.values()} - {saved.formula.name}
            name = storage.free_name(name.strip(), taken)
            editor.store_formula(
                saved.with_each(lambda formula: replace(formula, name=name)), "the new name"
            )

    def _copy(self) -> None:
        copy = replace(self._saved, versions=FormulaVersions(self._saved.formula), evaluations=())
        self._editor.add_formulas([copy], "the copy")

    def _delete(self) -> None:
        workspace = self._editor.workspace
        project = storage.without_formula(workspace.project, self._editor.open_key)
        workspace.edit(project, f"deleting {self._saved.formula.name}")

    def _make_accord(self) -> None:
        self._editor.submit("the new accord", editing.add_accord(self._saved.formula))

"""The goal and its constraints. Only what the goal needs is shown."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QVBoxLayout, QWidget

from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import NameBox, Number, Removables, heading, stacked, titled
from olfgui.gui.panels.mixture.formula_controls import FormulaChoice, batch_box, share_box
from olfgui.gui.panels.mixture.picker import HandProfile, SmellPicker
from olfgui.gui.widgets.controls import Choice, Slider
from olfgui.gui.widgets.text import menu_text, plain_label, shortened, with_tooltip
from olfgui.model.mixture import storage
from olfgui.model.mixture.storage import GOAL_TITLES, REVISIONS, SmellChoice, material_limit

NEW = tuple(goal for goal in GOAL_TITLES if goal not in REVISIONS)
PERCENTAGES = {
    "mask_cover": ("Cover, % of the smell", "The formula's part of what is smelled", 10, 95),
    "food_share": ("Hidden food, %", "Its part of the smell of the two foods", 5, 90),
    "hide_cover": ("Additive, % of the smell", "Its part of the smell of all three", 10, 90),
    "saturation": ("Saturation, %", "Above 100 the character is bolder, below it blander", 0, 200),
    "saving": ("Saving, %", "How much of the formula's cost to save", 5, 95),
}


class GoalControls(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.goal = Choice("What the formula is to do", GOAL_TITLES)
        self.goal.chosen.connect(self._setter("the goal", "goal"))
        self.formula = FormulaChoice(desk)
        self._build_smells()
        self._build_amounts()
        slider = self.sliders
        rows: list[tuple[QWidget, tuple[str, ...]]] = [
            (titled("&Goal", self.goal), tuple(GOAL_TITLES)),
            (titled("Formula", self.formula), REVISIONS),
            (stacked(self.pickers["target"], self.by_hand), ("match", "split")),
            (stacked(self.malodor, self.malodors, self.pickers["toward"]), ("mask",)),
            (slider["mask_cover"], ("mask",)),
            (stacked(self.pickers["food"], self.pickers["within"]), ("hide",)),
            (stacked(slider["food_share"], slider["hide_cover"]), ("hide",)),
            (stacked(self.word, self.words, slider["saturation"]), ("shift",)),
            (titled("Replace", self.replaced), ("replace",)),
            (slider["saving"], ("cheapen",)),
            (titled("Materials to keep", self.shorter), ("shorten",)),
            (heading("Constraints"), tuple(GOAL_TITLES)),
            (titled("Materials, at most", self.most), ("match", "mask", "hide", *REVISIONS[:3])),
            (titled("&Cost per kg, at most", self.cost), tuple(GOAL_TITLES)),
            (titled("Batch", self.batch), NEW),
            (titled("Share of the product", self.share), NEW),
            (self.stock, tuple(GOAL_TITLES)),
        ]
        self._rows = rows
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget, _ in rows:
            column.addWidget(widget)

    def present(self) -> None:
        desk = self._desk
        settings, kept = desk.settings, desk.kept
        self.goal.set_value(settings.goal)
        for widget, goals in self._rows:
            widget.setVisible(settings.goal in goals)
        self.formula.present()
        for field, picker in self.pickers.items():
            picker.show_pick(getattr(settings, field))
        for field, slider in self.sliders.items():
            if slider.value != (percent := round(100 * getattr(settings, field))):
                slider.set_value(percent)
        self.by_hand.setVisible(settings.target[0] == storage.BY_HAND)
        self.by_hand.present()
        self.malodor.show_pick((self.malodor.kind.value or storage.MOLECULE, ""))
        self.malodors.show_names([name for _, name in settings.malodors])
        self.word.offer(desk.bench.descriptors if desk.bench else ())
        self.words.show_names([word for word, _ in settings.words])
        for widget, (_, change) in zip(self.words.widgets, settings.words, strict=True):
            assert isinstance(widget, Slider)
            widget.set_value(100 * change)
        self.replaced.set_options({n: n for n in (kept.formula.fractions() if kept else ())})
        self.replaced.set_value(settings.replaced)
        self.shorter.set_value(settings.shorter)
        most = material_limit(settings, desk.bench, kept.formula) if kept and desk.bench else 0
        self.most.set_value(most or settings.most_materials)
        self.cost.setSuffix(f" {desk.shelf.palette.currency}".rstrip())
        self.cost.set_value(settings.most_cost)
        self.batch.set_value(settings.batch)
        self.share.set_value(100 * settings.product_share)
        self.stock.setChecked(settings.within_stock)

    def _build_smells(self) -> None:
        desk = self._desk
        self.pickers = {
            "target": SmellPicker(desk, "Smell", storage.BY_HAND),
            "toward": SmellPicker(desk, "Toward", storage.NEUTRAL),
            "food": SmellPicker(desk, "Hide"),
            "within": SmellPicker(desk, "In"),
        }
        for field, picker in self.pickers.items():
            picker.picked.connect(self._setter("the choice of a smell", field))
        self.by_hand = HandProfile(desk)
        self.malodor = SmellPicker(desk, "Mask", adds=True)
        self.malodor.picked.connect(self._add_malodor)
        self.malodors = Removables(lambda _, name: plain_label(shortened(name, 34), wrap=False))
        self.malodors.removed.connect(partial(self._remove, "malodors"))
        tip = 'A descriptor, or a word such as "fishier", to have more or less of'
        self.word = NameBox(tip, "Add a word, then Enter", clears=True)
        self.word.completes = False
        self.word.entered.connect(self._add_word)
        self.words = Removables(self._word_slider)
        self.words.removed.connect(partial(self._remove, "words"))
        self.replaced = Choice("The material that has to go")
        self.replaced.chosen.connect(self._setter("the material to replace", "replaced"))

    def _build_amounts(self) -> None:
        self.sliders = {field: Slider(*about, 5) for field, about in PERCENTAGES.items()}
        for field, slider in self.sliders.items():
            slider.moved.connect(self._setter(PERCENTAGES[field][0].lower(), field, _fraction))
        self.shorter = Number("How many materials may stay. Solvents do not count.", 1, 200, 0)
        self.shorter.entered.connect(self._setter("the materials to keep", "shorter", int))
        tip = "Solvents do not count. A formula that is longer already may stay as long."
        self.most = Number(tip, 1, 200, 0)
        self.most.entered.connect(self._setter("the number of materials", "most_materials", int))
        self.cost = Number("0 is no limit. A limit leaves out materials with no price.", 0, 1e7, 2)
        self.cost.setSpecialValueText("No limit")
        self.cost.entered.connect(self._setter("the cost limit", "most_cost"))
        self.batch, self.share = batch_box(), share_box()
        self.batch.entered.connect(self._setter("the batch", "batch"))
        self.share.entered.connect(self._setter("the product's share", "product_share", _fraction))
        self.stock = with_tooltip(
            QCheckBox("Stay within stock"), "Use no more than the bottles hold"
        )
        self.stock.clicked.connect(self._setter("keeping to the stock", "within_stock"))

    def _setter(self, label: str, field: str, convert: Callable = lambda v: v) -> Callable:
        return lambda value: self._desk.set(label, **{field: convert(value)})

    def _add_malodor(self, pick: SmellChoice) -> None:
        malodors = tuple(dict.fromkeys((*self._desk.settings.malodors, pick)))
        self._desk.set("adding a malodor", merges=False, malodors=malodors)

    def _add_word(self, word: str) -> None:
        if word not in dict(words := self._desk.settings.words):
            self._desk.set("adding a word", merges=False, words=(*words, (word, 0.3)))

    def _remove(self, field: str, place: int) -> None:
        items = getattr(self._desk.settings, field)
        self._desk.set("the removal", merges=False, **{field: items[:place] + items[place + 1 :]})

    def _word_slider(self, _place: int, word: str) -> QWidget:
        tip = f"{word}: −100 leaves none of it, and 100 is as much as the palette has"
        slider = Slider(menu_text(shortened(word, 20)), tip, -100, 100, 5)
        for label in slider.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)
        slider.moved.connect(partial(self._move_word, word))
        return slider

    def _move_word(self, word: str, percent: float) -> None:
        words = dict(self._desk.settings.words) | {word: percent / 100}
        self._desk.set(f"the change of {word}", words=tuple(words.items()))


def _fraction(percent: float) -> float:
    return percent / 100

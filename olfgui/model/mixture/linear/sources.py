"""What a project offers the linear model. Only a study is slow, or loads SciPy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from olfgui.model.data.dataset import Dataset
from olfgui.model.mixture.bench import Bench
from olfgui.model.mixture.linear.settings import BROCCOLI, FOODS, SAMPLES, Odor, Settings
from olfgui.model.mixture.materials import Palette
from olfgui.model.progress import Progress, part_of, silent

if TYPE_CHECKING:
    from olfgui.model.mixture.linear.smells import Smells
    from olfgui.model.mixture.linear.study import Study


@dataclass(eq=False)
class Sources:
    """It keeps the latest dictionary, so that a change of settings needs no new predictions."""

    bench: Bench
    foods: Palette = field(default_factory=Palette)
    unticked: frozenset[str] = frozenset()
    _kept: tuple[Dataset | str, Smells] | None = None

    def are(self, bench: Bench, foods: Palette, unticked: frozenset[str]) -> bool:
        return bench is self.bench and foods is self.foods and unticked == self.unticked

    @cached_property
    def odors(self) -> dict[str, Odor]:
        """By a name to show."""
        found = {BROCCOLI[1]: BROCCOLI}
        for kind, names in (
            ("food", self.foods.names),
            ("sample", self.bench.model.sample_names),
            ("material", self.bench.palette.names),
        ):
            found |= {f"{name} ({kind})" if name in found else name: (kind, name) for name in names}
        return found

    def studies(
        self,
        settings: Settings,
        dataset: Dataset | None,
        earlier: Study | None,
        progress: Progress,
    ) -> Iterator[Study]:
        """A quick answer from the earlier one, then one from nothing.

        Of equally good answers, the one that stays must not depend on the way to it.
        """
        if earlier and not earlier.in_time and earlier.is_like(settings, earlier.dictionary):
            yield self.study(settings, dataset, earlier, progress)
        yield self.study(settings, dataset, None, progress)

    def study(
        self,
        settings: Settings,
        dataset: Dataset | None = None,
        earlier: Study | None = None,
        progress: Progress = silent,
    ) -> Study:
        """A `dataset` is the dictionary, in place of the palette or the foods."""
        from olfgui.model.mixture.linear import smells
        from olfgui.model.mixture.linear.study import study

        model, source, looking = (
            self.bench.model,
            dataset or settings.source,
            part_of(progress, 0, 0.5),
        )
        if self._kept is None or self._kept[0] != source:
            if dataset:
                found = smells.of_dataset(dataset, model, looking)
            elif source == FOODS:
                found = smells.of_foods(self.foods.materials, model, looking)
            elif source == SAMPLES:
                found = smells.of_samples(model)
            else:
                found = smells.of_palette(self.bench, self.unticked)
            self._kept = source, found
        odors, target = smells.of_odors(settings.odors, self.bench, self.foods, looking), None
        if settings.problem == "filter" and settings.target:
            target = smells.of_odors([settings.target], self.bench, self.foods, looking)
        solving = part_of(progress, 0.5, 1)
        return study(settings, model.descriptors, self._kept[1], odors, target, earlier, solving)

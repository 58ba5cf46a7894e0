"""Where profiles come from: a dataset's own ratings, a model learned from them, or odor words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from olfgui.model.data.catalogue import catalogue, load_public, references
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import inchikey, with_structures
from olfgui.model.errors import NotEnoughData
from olfgui.model.mixture.library.lookup import NO_STEREO
from olfgui.model.mixture.library.odor_words import descriptor_weights, library_dataset
from olfgui.model.mixture.materials import Origin
from olfgui.model.mixture.strength import fetch_strength_data
from olfgui.model.predict import PredictionModel, cached_train
from olfgui.model.predict.method import mean_filled
from olfgui.model.predict.training_plan import best_public_data
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import chemical_key

DEFAULT_DATA = ("dravnieks", "gs-lf", "dream2025", "pommix")
BATCH = 2000
"""Structures predicted at a time. It bounds the memory, and what a stop loses."""


def angles(rows: Floats) -> Floats:
    """Between each two rows, in degrees."""
    units = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    return np.asarray(np.degrees(np.arccos((units @ units.T).round(14).clip(-1, 1))))


@dataclass(frozen=True)
class TargetProfile:
    """A rated sample, or a profile edited by hand. Descriptors that it leaves out are free."""

    name: str
    values: tuple[tuple[str, float], ...]


@dataclass(frozen=True, eq=False)
class OdorModel:
    """Gives a profile for a structure, a name or odor words, in the units of its ratings.

    It remembers its predictions, so keep it from one `work_out` to the next.
    """

    name: str
    descriptors: tuple[str, ...]
    sample_names: tuple[str, ...]
    ratings: Floats
    """Samples × descriptors, with the mean in place of what was not rated."""
    predictor: PredictionModel | None = None
    """None where the samples have no structures. Materials then go by name and by words."""
    demo: bool = False
    labelled: bool = False
    """Whether it has learned from the library's words, for want of a panel's ratings."""
    _profiles: dict[str, tuple[Floats, Origin]] = field(default_factory=dict, repr=False)
    _words: dict[str, Floats | None] = field(default_factory=dict, repr=False)

    @cached_property
    def neutral(self) -> Floats:
        """The mean profile: a smell of nothing in particular."""
        return np.asarray(self.ratings.mean(axis=0))

    @property
    def measured(self) -> Origin:
        return Origin.LABELLED if self.demo or self.labelled else Origin.MEASURED

    def offsets(self, profiles: Floats) -> Floats:
        """How profiles differ from the mean one.

        Square roots come first, since a step counts for more in a faint note than in a strong one.
        """
        lowest = min(self.ratings.min(), 0)
        return np.asarray(np.sqrt((profiles - lowest).clip(0)) - np.sqrt(self.neutral - lowest))

    def sample(self, row: int) -> TargetProfile:
        values = zip(self.descriptors, self.ratings[row].tolist(), strict=True)
        return TargetProfile(self.sample_names[row], tuple(values))

    def of_name(self, name: str) -> Floats | None:
        row = self._rows.get(chemical_key(name))
        return None if row is None else self.ratings[row]

    def predict_structures(self, smiles: Iterable[str], progress: Progress = silent) -> None:
        new = [text for text in dict.fromkeys(smiles) if text and text not in self._profiles]
        if not self.predictor:
            return
        for start in range(0, len(new), BATCH):
            some = new[start : start + BATCH]
            part = part_of(progress, start / len(new), (start + len(some)) / len(new))
            found = self.predictor.predict(some, part)
            rows = zip(some, found.best, found.known, found.problems, strict=True)
            for text, profile, known, problem in rows:
                if not known and not problem and (same := self._in_any_form(text)) is not None:
                    self._profiles[text] = np.where(np.isnan(same), profile, same), self.measured
                elif not problem:
                    self._profiles[text] = profile, self.measured if known else Origin.PREDICTED

    def _in_any_form(self, smiles: str) -> Floats | None:
        """The ratings of this molecule, where either side leaves its stereo form open."""
        key = inchikey(smiles)
        forms = self._forms.get(key[:14], [])
        rated = [values for known, values in forms if NO_STEREO in key or NO_STEREO in known]
        return np.mean(rated, axis=0) if rated else None

    @cached_property
    def _forms(self) -> dict[str, list[tuple[str, Floats]]]:
        assert self.predictor
        forms: dict[str, list[tuple[str, Floats]]] = {}
        for key, values in zip(
            self.predictor.known.identities, self.predictor.known.values, strict=True
        ):
            forms.setdefault(key[:14], []).append((key, values))
        return forms

    def of_structure(self, smiles: str) -> tuple[Floats, Origin] | None:
        """For a structure that has been through `learn_structures`."""
        return self._profiles.get(smiles)

    def convert_profile(self, values: Sequence[tuple[str, float]]) -> Floats | None:
        """Ratings from anywhere, in these descriptors. NaN for one that they leave open.

        Ratings on other descriptors count as odor words, weighted by their squares. None if too
        few of those are known.
        """
        values = [(name, value) for name, value in values if np.isfinite(value)]
        profile = np.full(len(self.descriptors), np.nan)
        for name, value in values:
            column = self._columns.get(name, self._columns.get(chemical_key(name)))
            if column is not None:
                profile[column] = value
        if values and {name for name, _ in values} <= set(self.descriptors):
            return profile
        if np.isnan(profile).mean() < 0.2:
            peaks, peak = self.ratings.max(axis=1), np.nanmax(profile)
            on_scale = peak <= 0 or 0.7 * peaks.min() <= peak <= 1.5 * peaks.max()
            return profile if on_scale else profile * np.median(peaks) / peak
        weights = [(name, value**2) for name, value in values if value > 0]
        known = sum(weight for name, weight in weights if self._of_word(name) is not None)
        return self.of_words(weights) if known >= sum(w for _, w in weights) / 3 else None

    def of_words(self, weighted: Iterable[tuple[str, float]]) -> Floats | None:
        """The profile of the samples that these words fit best. None if no word is known."""
        found = [(self._of_word(word), weight) for word, weight in weighted if weight > 0]
        known = [(profile, weight) for profile, weight in found if profile is not None]
        if not known:
            return None
        profiles, weights = zip(*known, strict=True)
        return np.asarray(np.average(profiles, axis=0, weights=weights))

    def knows_word(self, word: str) -> bool:
        """Whether the word, or one near it, is among the descriptors."""
        return self._of_word(word) is not None

    def _of_word(self, word: str) -> Floats | None:
        if word not in self._words:
            weights = descriptor_weights(word, self.descriptors)
            fits = self.ratings[:, list(weights)].clip(0) ** 4
            sums = fits.sum(axis=0)
            shares = np.array(list(weights.values())) * (sums > 0)
            # Each descriptor has its own samples, or one that is rated higher would stand for all.
            samples = fits @ (shares / np.where(sums, sums, 1))
            self._words[word] = samples @ self.ratings / shares.sum() if shares.any() else None
        return self._words[word]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {
            key: row for row, name in enumerate(self.sample_names) if (key := chemical_key(name))
        }

    @cached_property
    def _columns(self) -> dict[str, int]:
        exact = {name: column for column, name in enumerate(self.descriptors)}
        return {chemical_key(name): column for name, column in exact.items()} | exact


def odor_model(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    progress: Progress = silent,
    trained: PredictionModel | None = None,
) -> OdorModel:
    """A model in the descriptors of `dataset`. Unless it is `trained`, it learns and is cached."""
    profiles = dataset.profiles
    rated = ~np.isnan(profiles.values.astype(float, copy=False))
    rows, columns = np.flatnonzero(rated.any(axis=1)), np.flatnonzero(rated.any(axis=0))
    if not len(rows):
        raise NotEnoughData(f"{dataset.name}: not enough data: it has no ratings.")
    try:
        predictor = trained or cached_train(with_structures(dataset), also, progress=progress)
    except NotEnoughData:
        predictor = None
    if predictor:
        columns = np.array([profiles.descriptors.index(name) for name in predictor.descriptors])
    return OdorModel(
        " with ".join(predictor.sources) if predictor else dataset.name,
        tuple(profiles.descriptors[column] for column in columns),
        tuple(profiles.samples[row] for row in rows),
        mean_filled(profiles.values[np.ix_(rows, columns)].astype(float)),
        predictor,
        dataset.source.demo,
    )


def odor_model_of(predictor: PredictionModel, demo: bool = False) -> OdorModel:
    """The bench's view of a model of structures, with the samples that it learned from."""
    known, name = predictor.known, " with ".join(predictor.sources)
    return OdorModel(
        name, predictor.descriptors, known.names, mean_filled(known.values), predictor, demo
    )


def default_model(progress: Progress = silent) -> OdorModel:
    """From the best catalogue data at hand, or else the library. Nothing is downloaded."""
    chosen = best_public_data()
    cached = _model_cache(tuple(str(entry.fetch()) for entry in chosen))
    if not cached:
        loaded = [load_public(entry, part_of(progress, 0, 0.1)) for entry in chosen]
        dataset, *also = loaded or [library_dataset()]
        model = odor_model(dataset, also, part_of(progress, 0.1, 1))
        # The library is no demo: a perfumer's own formula is real work with or without a download.
        cached.append(model if loaded else replace(model, demo=False, labelled=True))
    return cached[0]


@lru_cache(maxsize=2)
def _model_cache(folders: tuple[str, ...]) -> list[OdorModel]:
    """A place for the model of these folders, since `progress` must be no part of the key."""
    return []


def has_public_data() -> bool:
    """Whether the default model's ratings and the tables of strength and hours are all at hand."""
    entries = (*(catalogue()[name] for name in DEFAULT_DATA), *references().values())
    return all(entry.at_hand() for entry in entries)


def fetch_public_data(progress: Progress = silent) -> None:
    count = len(DEFAULT_DATA) + 1
    for done, name in enumerate(DEFAULT_DATA):
        catalogue()[name].fetch(part_of(progress, done / count, (done + 1) / count))
    fetch_strength_data(part_of(progress, 1 - 1 / count, 1))

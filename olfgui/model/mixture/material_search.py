"""Search by smell among the palette's bottles and the library's materials."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.mixture.bench import work_out
from olfgui.model.mixture.library import MaterialKind, library_entry, library_materials
from olfgui.model.mixture.library.odor_words import descriptor_weights, ranked, related_words
from olfgui.model.mixture.materials import Origin, Palette
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.predict import OdorWish, SmellMatches, search
from olfgui.model.predict.method import column_means
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats

NEARLY_AS_GOOD = 0.8
"""A bottle of the palette with this share of the best score goes before the library's."""
WORD_WEIGHT = 3.0
"""A wished word counts this many times as much in a material's own words as in its profile."""


@dataclass(frozen=True, eq=False)
class SearchableMaterials:
    """The palette's materials of known smell, then the library's others."""

    names: tuple[str, ...]
    cas: tuple[str, ...]
    smiles: tuple[str, ...]
    """Each is "" for a natural or an accord."""
    in_palette: Bools
    words: tuple[tuple[str, ...], ...]
    """The user's, or else the library's."""
    origins: tuple[Origin, ...]
    """Of the profiles."""
    profiles: Floats
    """NaN where the model has none of a material's words."""
    descriptors: tuple[str, ...]
    vocabulary: tuple[str, ...]
    """All of `words`, and those near them. A wish is read against `descriptors`, then these."""

    def search(self, like: Floats | None, wish: OdorWish | None) -> SmellMatches:
        """Like a profile, as a wish says, or both. Good matches in the palette come first."""
        # All ratings resemble the mean profile, so likeness is judged on what sets them apart.
        mean = column_means(self.profiles)
        profiles, like = self.profiles - mean, None if like is None else like - mean
        if wish is None:
            found = search(profiles, like)
        else:
            count, weights = len(self.descriptors), wish.weights.copy()
            weights[count:] *= WORD_WEIGHT
            wished = np.flatnonzero(weights[count:])
            ranks = np.array([self._word_ranks(self.vocabulary[at]) for at in wished])
            table = np.column_stack([profiles, *ranks])
            start = None if like is None else np.append(like, np.zeros(len(wished)))
            used = OdorWish(np.append(weights[:count], weights[count + wished]), wish.reading)
            found = search(table, start, used)
        good = found.scores >= NEARLY_AS_GOOD * found.scores.max(initial=0)
        order = np.argsort(~(good & self.in_palette[found.rows]), kind="stable")
        return SmellMatches(found.rows[order], found.scores[order])

    def _word_ranks(self, word: str) -> list[float]:
        """How telling the word is for each material, or else the words that it is near."""
        used = tuple(sorted({each for words in self.words for each in words}))
        near = {used[at]: share for at, share in descriptor_weights(word, used).items()}
        return [sum(near.get(each, 0) * weight for each, weight in ranked(w)) for w in self.words]


def searchable_materials(
    palette: Palette, model: OdorModel, progress: Progress = silent
) -> SearchableMaterials:
    """Work out the smells of the palette and the library in the model's descriptors."""
    stocked = set(map(library_entry, palette.materials))
    offered = [
        entry.as_material()
        for entry in library_materials()
        if entry.kind not in (MaterialKind.MALODOR, MaterialKind.SOLVENT)
        and entry not in stocked
        and palette.get(entry.name) is None
    ]
    bench = work_out(palette.with_materials(offered), model, progress=progress)
    rows = np.flatnonzero((bench.strengths > 0) | [bool(words) for words in bench.words])
    materials = [bench.palette.materials[row] for row in rows]
    words = tuple(tuple(word.casefold() for word in bench.words[row]) for row in rows)
    return SearchableMaterials(
        tuple(each.name for each in materials),
        tuple(each.cas for each in materials),
        tuple(bench.smiles[row] for row in rows),
        rows < len(palette.materials),
        words,
        tuple(bench.profile_origins[row] for row in rows),
        bench.profiles[rows],
        bench.descriptors,
        tuple(sorted({word for each in words for word in each} | related_words().keys())),
    )

"""How long a material is smelled on a blotter, in hours.

The user's value goes first, then a sound published one, then the library's, then a prediction.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.data.catalogue import references
from olfgui.model.data.molecules import inchikey, parse_smiles
from olfgui.model.errors import InputError
from olfgui.model.mixture.library import LibraryMaterial, MaterialKind, library_materials
from olfgui.model.mixture.strength import estimate_vapor_and_threshold
from olfgui.model.predict.method import Arrays
from olfgui.model.predict.structure_features import features_of, kernel_basis, structure_kernel
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.kernel import KernelRidge, kernel_ridge

PUBLIC_TABLE = "goodscents_hours"
SHORTEST_HOURS, LONGEST_HOURS = 0.02, 400.0
"""Blotter tests end at 400 hours, so that stands for "or more"."""
FIRST_CHECK_HOURS = 4.0
"""The published blotters were mostly first smelled then, so this or less means "at most"."""
DOUBTFUL_RATIO = 3.0
HOURS_AT_ONE_PPM, VAPOR_EXPONENT = 350.0, -0.56
"""The power law that the published hours' medians follow against the saturated vapor."""
RIDGE = 1.0


class HoursSource(StrEnum):
    OWN = "your own"
    PUBLISHED = "Good Scents"
    LIBRARY = "model-labelled"
    PREDICTED = "predicted"
    PARTS = "from its parts"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Tenacity:
    hours: float | None = None
    """Of the neat material on a blotter. None is unknown."""
    source: HoursSource = HoursSource.UNKNOWN


def substance_tenacity(smiles: str, entry: LibraryMaterial | None = None) -> Tenacity:
    """The hours of a structure, which may be "", and of its entry in the library, if it has one."""
    labelled = entry.hours if entry else None
    smiles = smiles if smiles and inchikey(smiles) else ""
    cas = entry.cas if entry else ""
    published = _read_hours(_public_folder()).of(smiles, cas) if smiles else None
    if published and (labelled is None or _is_sound(published, labelled, smiles)):
        return Tenacity(published, HoursSource.PUBLISHED)
    if labelled:
        return Tenacity(labelled, HoursSource.LIBRARY)
    if smiles:
        return Tenacity(_predicted(smiles, _public_folder()), HoursSource.PREDICTED)
    return Tenacity()


def _is_sound(published: float, labelled: float, smiles: str) -> bool:
    """What lingers on a blotter may be an impurity or, with an aldehyde, its acid.

    So a value is passed over if it is far from both the library and the vapor pressure.
    """
    if labelled < published <= FIRST_CHECK_HOURS:
        return False
    ratios = published / np.array([labelled, hours_from_vapor(smiles)])
    return bool((np.maximum(ratios, 1 / ratios) <= DOUBTFUL_RATIO).any())


@lru_cache(maxsize=100_000)
def hours_from_vapor(smiles: str) -> float:
    """A first estimate, from the vapor pressure that the structure suggests."""
    log_ppm = estimate_vapor_and_threshold(parse_smiles(smiles))[0]
    hours = HOURS_AT_ONE_PPM * 10 ** (VAPOR_EXPONENT * log_ppm)
    return min(max(hours, SHORTEST_HOURS), LONGEST_HOURS)


@dataclass(frozen=True, eq=False)
class TenacityModel:
    """Kernel ridge regression of the logarithm of the hours, guided by `hours_from_vapor`."""

    basis: Arrays
    regression: KernelRidge

    def predict(self, smiles: Sequence[str]) -> Floats:
        """The hours of each structure."""
        fit, kernel = self.regression, structure_kernel(self.basis, features_of(smiles))
        logarithms = kernel @ fit.weights + fit.offset + _vapor_hints(smiles) * fit.slopes
        return np.asarray(10 ** logarithms[:, 0]).clip(SHORTEST_HOURS, LONGEST_HOURS)


def fit_tenacity(hours: Mapping[str, float]) -> TenacityModel:
    """Learn from hours by SMILES."""
    smiles = sorted(hours)
    molecules = features_of(smiles)
    basis = kernel_basis(molecules)
    targets = np.log10([[hours[each]] for each in smiles])
    with threadpool_limits(1):  # More threads could change the last digits.
        kernel = structure_kernel(basis, molecules)
        return TenacityModel(basis, kernel_ridge(kernel, targets, RIDGE, _vapor_hints(smiles)))


def _vapor_hints(smiles: Sequence[str]) -> Floats:
    return np.log10([[hours_from_vapor(each)] for each in smiles])


def published_hours() -> dict[str, float]:
    """Good Scents' hours by SMILES. Empty if the table is not at hand: nothing is downloaded."""
    return _read_hours(_public_folder()).by_smiles


def library_hours() -> dict[str, float]:
    """The library's hours by SMILES."""
    molecules = (each for each in library_materials() if each.kind is MaterialKind.MOLECULE)
    return {each.smiles: each.hours for each in molecules if each.smiles and each.hours}


def _public_folder() -> Path | None:
    entry = references()[PUBLIC_TABLE]
    return entry.fetch() if entry.at_hand() else None


@dataclass(frozen=True, eq=False)
class _PublishedHours:
    by_smiles: dict[str, float]
    by_cas: dict[str, float]
    """It also has the products that the archive gives no structure."""

    @cached_property
    def _by_key(self) -> dict[str, float]:
        """By InChIKey, and by its first block for all stereo forms together."""
        keyed = [(inchikey(smiles), hours) for smiles, hours in self.by_smiles.items()]
        return _geometric_means([*keyed, *((key[:14], hours) for key, hours in keyed)])

    def of(self, smiles: str, cas: str) -> float | None:
        key = inchikey(smiles)
        return self.by_cas.get(cas) or self._by_key.get(key) or self._by_key.get(key[:14])


@cache
def _read_hours(folder: Path | None) -> _PublishedHours:
    if folder is None:
        return _PublishedHours({}, {})

    def column(file: str, key: str, value: str) -> dict[str, str]:
        rows = csv.DictReader((folder / file).read_text("utf-8").splitlines())
        return {row[key]: row[value] for row in rows if row[value]}

    try:
        structures = column("molecules.csv", "CID", "IsomericSMILES")
        compounds = column("stimuli.csv", "TGSC ID", "CID")
        numbers = column("data_rw_opl.csv", "TGSC ID", "CAS Number")
        stated = column("data_rw_odor.csv", "TGSC ID", "Substantivity (Hours)")
        hours = {product: min(float(text), LONGEST_HOURS) for product, text in stated.items()}
    except (OSError, KeyError, ValueError, TypeError, csv.Error) as error:
        raise InputError(f"{folder}: this is not the published table. Replace it.") from error
    return _PublishedHours(
        _geometric_means((structures.get(compounds.get(p, ""), ""), h) for p, h in hours.items()),
        _geometric_means((numbers.get(p, ""), h) for p, h in hours.items()),
    )


def _geometric_means(pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
    found = defaultdict(list)
    for key, hours in pairs:
        if key and hours > 0:
            found[key].append(hours)
    return {key: round(geometric_mean(hours), 2) for key, hours in found.items()}


@cache
def _default_model(folder: Path | None) -> TenacityModel:
    return fit_tenacity(_read_hours(folder).by_smiles or library_hours())


@lru_cache(maxsize=100_000)
def _predicted(smiles: str, folder: Path | None) -> float:
    return float(f"{_default_model(folder).predict([smiles])[0]:.3g}")

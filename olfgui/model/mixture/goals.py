"""What a perfumer asks of a design, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from olfgui.model.errors import InputError
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.materials import Material, check_range
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.stats.arrays import Floats

Smell = TargetProfile | Formula | Material
"""A material need not be in the palette: it may be a food, or a GC-MS analysis."""
_SMELLS: dict[str, Any] = {"profile": TargetProfile, "formula": Formula, "material": Material}


@dataclass(frozen=True)
class Match:
    """A new formula that smells like the target."""

    target: Smell


@dataclass(frozen=True)
class Mask:
    """One formula for each malodor, all from one set of materials."""

    malodors: tuple[Smell, ...]
    toward: Smell | None = None
    """What the two should smell of together. By default of nothing in particular."""
    cover: float = 0.75
    """The formula's share of the smell of the two together."""


@dataclass(frozen=True)
class Hide:
    """An additive with which `food` and `within` together smell like `within` alone."""

    food: Smell
    within: Smell
    food_share: float = 0.3
    """The hidden food's share of the smell of the two foods."""
    cover: float = 0.5
    """The additive's share of the smell of all three."""


@dataclass(frozen=True)
class Shift:
    """The formula, with more or less of some descriptors."""

    formula: Formula
    changes: tuple[tuple[str, float], ...] = ()
    """Descriptors, each with a change from -1 (none left) to 1 (as much as the palette has)."""
    saturation: float = 1.0
    """Above 1 the formula's character is more marked, and below 1 it is blander."""


@dataclass(frozen=True)
class Replace:
    """The formula without one material, smelling as nearly the same as it can."""

    formula: Formula
    material: str


@dataclass(frozen=True)
class Cheapen:
    """The formula at a lower cost, smelling as nearly the same as it can."""

    formula: Formula
    saving: float = 0.25
    """The share of the cost to save."""


@dataclass(frozen=True)
class Shorten:
    """The formula with no more than this many materials, solvents apart."""

    formula: Formula
    materials: int


@dataclass(frozen=True)
class Split:
    """The two materials of the palette that together come closest to the target."""

    target: Smell


Goal = Match | Mask | Hide | Shift | Replace | Cheapen | Shorten | Split


@dataclass(frozen=True)
class MaterialBound:
    """A material's share of the formula's mass, as it is stocked. Equal ends lock it."""

    material: str
    least: float = 0.0
    most: float = 1.0

    def __post_init__(self) -> None:
        check_range(f"The least share of {self.material}", self.least, 1)
        check_range(f"The greatest share of {self.material}", self.most, 1)


@dataclass(frozen=True)
class DesignConstraints:
    """What a design must keep to. The use limits are the bench's, and always hold."""

    only: tuple[str, ...] | None = None
    """The materials that a design may bring in. By default all of the palette."""
    max_materials: int | None = 8
    """Solvents do not count. A design that starts from a longer formula may stay as long."""
    bounds: tuple[MaterialBound, ...] = ()
    max_cost: float | None = None
    """Per kilogram. Materials with no price are then left out."""
    batch: float = 100.0
    """Grams to make. A design that starts from a formula keeps that formula's batch."""
    product_share: float = 1.0
    """As in `Formula`. A design that starts from a formula keeps that formula's share."""
    within_stock: bool = True

    def __post_init__(self) -> None:
        if self.max_materials is not None and self.max_materials < 1:
            raise InputError("The number of materials must be 1 or more.")
        check_range("The cost", self.max_cost)
        check_range("The batch", self.batch, zero=False)
        check_range("The share of the finished product", self.product_share, 1, zero=False)

    def to_fields(self) -> dict[str, Any]:
        return {**vars(self), "bounds": [vars(bound).copy() for bound in self.bounds]}

    @staticmethod
    def from_fields(fields: Mapping[str, Any]) -> DesignConstraints:
        nested: dict[str, Any] = {
            "only": None if fields["only"] is None else tuple(fields["only"]),
            "bounds": tuple(MaterialBound(**bound) for bound in fields["bounds"]),
        }
        return DesignConstraints(**{**fields, **nested})


@dataclass(frozen=True, eq=False)
class Proposal:
    """A formula, and profiles over the bench's descriptors to judge it by."""

    formula: Formula
    """Not yet rounded."""
    before: Floats | None
    """The starting formula, the malodor, or the two foods. None for Match and Split."""
    after: Floats
    target: Floats
    """NaN for a descriptor that is free."""
    sentence: str
    cover: float = 1.0
    """The formula's share of `after`. The rest is `before`."""

    def after_with(self, profile: Floats) -> Floats:
        """What `after` becomes once the formula, rounded or edited, has this profile."""
        if self.before is None:
            return profile
        return self.cover * profile + (1 - self.cover) * self.before


@dataclass(frozen=True, eq=False)
class DesignResult:
    """What `design_formula` proposes, and a sentence on how close that comes."""

    proposals: tuple[Proposal, ...]
    """One, or one for each malodor."""
    sentence: str


_GOALS: dict[str, Any] = {
    "match": Match,
    "mask": Mask,
    "hide": Hide,
    "shift": Shift,
    "replace": Replace,
    "cheapen": Cheapen,
    "shorten": Shorten,
    "split": Split,
}


def goal_to_fields(goal: Goal) -> dict[str, Any]:
    kind = next(name for name, own in _GOALS.items() if isinstance(goal, own))
    return {"goal": kind, **{name: _stored(value) for name, value in vars(goal).items()}}


def goal_from_fields(fields: Mapping[str, Any]) -> Goal:
    values = {name: _restored(value) for name, value in fields.items() if name != "goal"}
    goal: Goal = _GOALS[fields["goal"]](**values)
    return goal


def _stored(value: Any) -> Any:
    for kind, smell in _SMELLS.items():
        if isinstance(value, smell):
            return {kind: value.to_fields()}
    return [_stored(item) for item in value] if isinstance(value, tuple) else value


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        [(kind, fields)] = value.items()
        return _SMELLS[kind].from_fields(fields)
    return tuple(map(_restored, value)) if isinstance(value, list) else value

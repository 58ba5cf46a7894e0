"""What a perfumer asks of a design, and what comes back."""

from dataclasses import dataclass
from typing import Annotated

from olfgui.model.errors import InputError
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.materials import Material, check_range
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.project.codec import Tagged
from olfgui.model.stats.arrays import Floats

type Smell = Annotated[
    TargetProfile | Formula | Material,
    Tagged({"profile": TargetProfile, "formula": Formula, "material": Material}),
]
"""A material need not be in the palette: it may be a food, or a GC-MS analysis."""


type _StartingFormula = Annotated[Formula, Tagged({"formula": Formula})]


@dataclass(frozen=True)
class Match:
    """A new formula that smells like the target."""

    target: Smell


@dataclass(frozen=True)
class Mask:
    """One formula for each malodor, all from one set of materials."""

    malodors: tuple[Smell, ...]
    toward: Smell | None = None
    """What the two should smell of together. By default of an accord that suits the malodor."""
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

    formula: _StartingFormula
    changes: tuple[tuple[str, float], ...] = ()
    """Descriptors, each with a change from -1 (none left) to 1 (as much as the palette has)."""
    saturation: float = 1.0
    """Above 1 the formula's character is more marked, and below 1 it is blander."""


@dataclass(frozen=True)
class Replace:
    """The formula with a substitute for one material. The other lines stay as they are."""

    formula: _StartingFormula
    material: str


@dataclass(frozen=True)
class Cheapen:
    """The formula at a lower cost, smelling as nearly the same as it can."""

    formula: _StartingFormula
    saving: float = 0.25
    """The share of the cost to save."""


@dataclass(frozen=True)
class Shorten:
    """The formula with no more than this many materials, solvents apart."""

    formula: _StartingFormula
    materials: int


@dataclass(frozen=True)
class Split:
    """The two materials of the palette that together come closest to the target."""

    target: Smell


type Goal = Annotated[
    Match | Mask | Hide | Shift | Replace | Cheapen | Shorten | Split,
    Tagged(
        {"match": Match, "mask": Mask, "hide": Hide, "shift": Shift}
        | {"replace": Replace, "cheapen": Cheapen, "shorten": Shorten, "split": Split},
        key="goal",
    ),
]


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
    usual_doses: bool = True
    """Materials stay within their usual doses, except where they have a bound."""

    def __post_init__(self) -> None:
        if self.max_materials is not None and self.max_materials < 1:
            raise InputError("The number of materials must be 1 or more.")
        check_range("The cost", self.max_cost)
        check_range("The batch", self.batch, zero=False)
        check_range("The share of the finished product", self.product_share, 1, zero=False)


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
class Substitution:
    """One way to do without a material."""

    formula: Formula
    doses: tuple[tuple[str, float], ...]
    """What comes in, as shares of the formula. Nothing, where the line is simply deleted."""
    reason: str
    difference: float
    """The `smell_distance` from the formula as it was."""


@dataclass(frozen=True, eq=False)
class DesignResult:
    """What `design_formula` proposes, and a sentence on how close that comes."""

    proposals: tuple[Proposal, ...]
    """One, or one for each malodor."""
    sentence: str
    shortlist: tuple[tuple[Substitution, Proposal], ...] = ()
    """For Replace: the best first, which is the one proposed, and last the deletion of the line."""

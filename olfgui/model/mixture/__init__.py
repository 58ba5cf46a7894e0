"""The bench model: a mixture smells like its materials' average, each weighted by its strength.

    model = default_model(progress)               # or `odor_model(dataset, also, progress)`
    bench = work_out(starter_palette(), model, limits, progress)
    design = design_formula(bench, Match(target), DesignConstraints(max_materials=6), progress)
    rounded = round_formula(bench, design.proposals[0].formula.scaled(50), step=0.01)
    weighing, checks = weigh(bench, rounded.formula), check_limits(bench, rounded.formula)

The first three can take seconds, and the rest take a millisecond. Files are read by
`olfgui.model.mixture.reading`, which loads pandas. Importing this package loads numpy only.
"""

from olfgui.model.mixture.bench import BenchModel, work_out
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.goals import (
    Cheapen,
    DesignConstraints,
    DesignResult,
    Goal,
    Hide,
    Mask,
    Match,
    MaterialBound,
    Proposal,
    Replace,
    Shift,
    Shorten,
    Smell,
    Split,
    Substitution,
)
from olfgui.model.mixture.limit_checks import (
    LimitCheck,
    allergen_shares,
    check_limits,
    highest_doses,
)
from olfgui.model.mixture.limit_tables import LimitTables
from olfgui.model.mixture.materials import (
    Material,
    Origin,
    Palette,
    Part,
    UseLimit,
    UseLimits,
    starter_palette,
)
from olfgui.model.mixture.profiles import OdorModel, TargetProfile, default_model, odor_model
from olfgui.model.mixture.proposals import design_formula
from olfgui.model.mixture.weighing import (
    FormulaComparison,
    RoundedFormula,
    Weighing,
    compare,
    round_formula,
    weigh,
)

__all__ = [
    "BenchModel",
    "Cheapen",
    "DesignConstraints",
    "DesignResult",
    "Formula",
    "FormulaComparison",
    "Goal",
    "Hide",
    "LimitCheck",
    "LimitTables",
    "Line",
    "Mask",
    "Match",
    "Material",
    "MaterialBound",
    "OdorModel",
    "Origin",
    "Palette",
    "Part",
    "Proposal",
    "Replace",
    "RoundedFormula",
    "Shift",
    "Shorten",
    "Smell",
    "Split",
    "Substitution",
    "TargetProfile",
    "UseLimit",
    "UseLimits",
    "Weighing",
    "allergen_shares",
    "check_limits",
    "compare",
    "default_model",
    "design_formula",
    "highest_doses",
    "odor_model",
    "round_formula",
    "starter_palette",
    "weigh",
    "work_out",
]

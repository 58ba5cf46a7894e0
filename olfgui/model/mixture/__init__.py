"""The bench model: a mixture smells like its materials' average, each weighted by its strength.

    model = default_model(progress)               # or `odor_model(dataset, also, progress)`
    bench = work_out(starter_palette(), model, limits, progress)
    design = design_formula(bench, Match(target), Constraints(max_materials=6), progress)
    rounded = round_formula(bench, design.proposals[0].formula.scaled(50), step=0.01)
    weighing, checks = weigh(bench, rounded.formula), check_limits(bench, rounded.formula)

The first three are for a worker, and the rest take a millisecond. What is kept in a project has
`to_fields` and `from_fields`. Files are read by `olfgui.model.mixture.reading`, which loads pandas.
Importing this package loads numpy only.
"""

from olfgui.model.mixture.aims import aims, profile_of
from olfgui.model.mixture.bench import EXPONENT, Bench, Origin
from olfgui.model.mixture.designing import design_formula
from olfgui.model.mixture.formula import Formula, Line, Versions
from olfgui.model.mixture.goals import (
    Bound,
    Cheapen,
    Constraints,
    Design,
    Goal,
    Hide,
    Mask,
    Match,
    Profile,
    Proposal,
    Replace,
    Shift,
    Shorten,
    Smell,
    Split,
    goal_from_fields,
    goal_to_fields,
)
from olfgui.model.mixture.limits import NO_LIMITS, Limit, UseLimits
from olfgui.model.mixture.materials import Material, Palette, Part
from olfgui.model.mixture.profiles import DEFAULT_DATA, OdorModel, default_model, odor_model
from olfgui.model.mixture.rounding import Rounded, round_formula
from olfgui.model.mixture.starter import starter_malodors, starter_palette
from olfgui.model.mixture.strength import fetch_strength_data, strength_data_at_hand
from olfgui.model.mixture.weighing import (
    Comparison,
    LimitCheck,
    Weighing,
    check_limits,
    compare,
    line_statuses,
    unknown_compositions,
    weigh,
)
from olfgui.model.mixture.working_out import work_out

__all__ = [
    "DEFAULT_DATA",
    "EXPONENT",
    "NO_LIMITS",
    "Bench",
    "Bound",
    "Cheapen",
    "Comparison",
    "Constraints",
    "Design",
    "Formula",
    "Goal",
    "Hide",
    "Limit",
    "LimitCheck",
    "Line",
    "Mask",
    "Match",
    "Material",
    "OdorModel",
    "Origin",
    "Palette",
    "Part",
    "Profile",
    "Proposal",
    "Replace",
    "Rounded",
    "Shift",
    "Shorten",
    "Smell",
    "Split",
    "UseLimits",
    "Versions",
    "Weighing",
    "aims",
    "check_limits",
    "compare",
    "default_model",
    "design_formula",
    "fetch_strength_data",
    "goal_from_fields",
    "goal_to_fields",
    "line_statuses",
    "odor_model",
    "profile_of",
    "round_formula",
    "starter_malodors",
    "starter_palette",
    "strength_data_at_hand",
    "unknown_compositions",
    "weigh",
    "work_out",
]

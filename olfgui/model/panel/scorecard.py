"""The scorecard: each assessor's discrimination, agreement and repeatability, and a verdict.

These are the three qualities of ISO 11132. "Train" rests on findings that are beyond chance.
"Watch" is for a weakness that may be chance, and for an assessor who cannot be judged.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.panel.assessors import SIGNIFICANCE, Fault, Finding
from olfgui.model.panel.cells import divide
from olfgui.model.panel.check import PanelCheck
from olfgui.model.phrases import listed

Tier = Literal["train", "watch", "good"]
TIERS: tuple[Tier, ...] = ("train", "watch", "good")

FAULTS: dict[Fault, str] = {
    "reversed": "ranks the products the opposite way to the panel",
    "flat": "gives every product the same rating",
    "undiscriminating": "does not tell the products apart",
    "disagrees": "ranks the products differently from the panel",
    "erratic": "varies much more between replicates than the others",
}
NOT_JUDGED = "cannot be judged from these ratings"

# Beside the panel's mean.
_WEAK_AGREEMENT = 0.6
_WEAK_DISCRIMINATION = 0.2
_WEAK_REPEATABILITY = 1.75


@dataclass(frozen=True)
class AssessorScore:
    """One row of the scorecard. A figure that cannot be judged is NaN."""

    assessor: str
    tier: Tier
    reasons: tuple[str, ...]
    """Clauses that follow the assessor's name. None for a good one."""
    agreement: float
    """Correlation with the rest of the panel, over all descriptors."""
    discrimination: float
    """The share of the judged descriptors on which the assessor alone tells the products apart."""
    repeatability: float
    """Standard deviation between replicates, pooled over the judged descriptors."""
    weakest: str
    """The descriptor to look at first."""


def scorecard(check: PanelCheck) -> tuple[AssessorScore, ...]:
    """A row for each assessor, ranked: the best first, by tier and then by agreement."""
    performance, screening, on = check.performance, check.screening, check.judged_on
    p, df = performance.discrimination_p[:, on], performance.replicate_df[:, on]
    squares = np.nansum(performance.repeatability[:, on] ** 2 * df, axis=1)
    figures = np.column_stack(
        [
            np.where(check.judged, screening.agreement, np.nan),
            divide((p < SIGNIFICANCE).sum(axis=1), np.isfinite(p).sum(axis=1)),
            np.sqrt(divide(squares, df.sum(axis=1))),
        ]
    )
    # A mean, as the median would jump when one assessor is left out.
    usual = figures[~screening.unreliable]
    typical = divide(np.nansum(usual, axis=0), np.isfinite(usual).sum(axis=0)).tolist()
    weakest = np.where(on, np.nan_to_num(performance.agreement, nan=2), 3).argmin(axis=1)
    findings: dict[str, list[Finding]] = {}
    for finding in (*check.findings, *check.doubts):
        findings.setdefault(finding.assessor, []).append(finding)

    doubtful, scores = {each.assessor for each in check.doubts}, []
    for row, name in enumerate(check.assessors):
        own, found = figures[row].tolist(), findings.get(name, [])
        reasons = [f"{FAULTS[each.fault]} on {listed(each.descriptors, None)}" for each in found]
        if screening.constant[row]:
            reasons = [f"{FAULTS['flat']} on every descriptor"]
        elif screening.unrelated[row]:
            reasons.insert(0, "is closer to guessing than to the panel, over all descriptors")
        tier: Tier = "train"
        if name in doubtful:
            tier, reasons = "watch", [f"probably {reason}" for reason in reasons]
        elif not reasons:
            reasons = _weaknesses(own, typical)
            tier = "watch" if reasons else "good"
        first = found[0].descriptors[0] if found else check.descriptors[weakest[row]]
        scores.append(AssessorScore(name, tier, tuple(reasons), own[0], own[1], own[2], first))
    scores.sort(key=lambda each: (-TIERS.index(each.tier), -np.nan_to_num(each.agreement, nan=-2)))
    return tuple(scores)


def _weaknesses(own: list[float], typical: list[float]) -> list[str]:
    agreement, discrimination, repeatability = own
    if np.isnan(agreement):
        return [NOT_JUDGED]
    reasons = []
    if agreement < max(_WEAK_AGREEMENT * typical[0], 0):
        reasons.append(f"agrees less than most (r = {agreement:.2f}, typically {typical[0]:.2f})")
    if discrimination < _WEAK_DISCRIMINATION * typical[1]:
        reasons.append(
            f"tells the products apart on {discrimination:.0%} of the descriptors "
            f"(typically {typical[1]:.0%})"
        )
    if repeatability > _WEAK_REPEATABILITY * typical[2] > 0:
        reasons.append(
            f"repeats less well than most (SD {repeatability:.2f}, typically {typical[2]:.2f})"
        )
    return reasons

"""The panel check in plain words. `labels` says what to call each assessor."""

from collections.abc import Mapping

import numpy as np

from olfgui.model.panel.assessors import FEWEST_ASSESSORS, FEWEST_PRODUCTS, SIGNIFICANCE
from olfgui.model.panel.check import PanelCheck
from olfgui.model.panel.maps import ProductMap
from olfgui.model.panel.scorecard import scorecard
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Bools
from olfgui.model.stats.lazy import special


def headline(check: PanelCheck, labels: Mapping[str, str]) -> str:
    """On how many descriptors the products differ, and who needs training."""
    tested, telling = int(np.isfinite(check.p).sum()), int(check.discriminating.sum())
    total = len(check.descriptors)
    if not tested:
        reason = max(check.reasons, key=check.reasons.count)
        verdict = f"No descriptor can be tested: {reason[0].lower()}{reason[1:-1]}"
    elif not telling:
        verdict = "The panel does not tell the products apart on any descriptor"
    else:
        verdict = f"The panel tells the products apart on {telling} of {total} descriptor"
        verdict += "s" if total > 1 else ""
        few = special().bdtrc(telling - 1, tested, SIGNIFICANCE) > SIGNIFICANCE
        if few and np.nanmin(check.p) * tested > SIGNIFICANCE:
            verdict += ", which chance alone could give"

    scores = scorecard(check)
    named = [called(each.assessor, labels) for each in scores if each.tier == "train"]
    if len(named) > 3:
        verdict += f"; {len(named)} of {len(check.assessors)} assessors need training"
    elif named:
        verdict += f"; {listed(named)} need{'s' if len(named) == 1 else ''} training"
    elif not telling:
        return f"{verdict}."
    elif check.judged.any():
        verdict += "; no assessor clearly falls behind the rest"
    else:
        return f"{verdict}; the assessors' agreement cannot be judged."
    watched = sum(each.tier == "watch" for each in scores)
    return f"{verdict} ({watched} to watch)." if watched else f"{verdict}."


def training_advice(check: PanelCheck, labels: Mapping[str, str]) -> dict[str, str]:
    """A sentence for each assessor who needs training, by the assessor's name in the data."""
    return {
        each.assessor: f"{called(each.assessor, labels)} needs training: {'; '.join(each.reasons)}."
        for each in reversed(scorecard(check))
        if each.tier == "train"
    }


def caveats(check: PanelCheck, labels: Mapping[str, str]) -> list[str]:
    """What could not be judged, and what would be enough."""
    notes = []
    once = check.performance.replicate_df.sum(axis=1) == 0
    if once.all():
        notes.append(
            "Without replicates, an assessor's repeatability and own discrimination cannot be "
            "judged. Have each product rated at least twice."
        )
    elif once.any():
        notes.append(
            f"Repeatability and own discrimination cannot be judged for {_who(check, once, labels)}"
            ": no product was rated twice."
        )
    if check.discriminating.any() and not check.judged.all():
        who = _who(check, ~check.judged, labels) if check.judged.any() else "anyone"
        notes.append(
            f"Agreement cannot be judged for {who}. It takes at least {FEWEST_ASSESSORS} assessors "
            f"who have each rated at least {FEWEST_PRODUCTS} products that others rated too."
        )
    idle = [check.descriptors[at] for at in np.flatnonzero(~check.judged_on & np.isfinite(check.p))]
    if idle:
        notes.append(
            f"No assessor is judged on {listed(idle)}, where the panel as a whole does not "
            "tell the products apart: they may be alike, or the assessors may use the word in "
            "different ways. The profile plot shows which."
        )
    untested: dict[str, list[str]] = {}
    for name, reason in zip(check.descriptors, check.reasons, strict=True):
        if reason:
            untested.setdefault(reason, []).append(name)
    notes += [f"{listed(names)} cannot be tested. {why}" for why, names in untested.items()]
    return notes


def map_headline(result: ProductMap) -> str:
    """How much the map shows, and the descriptors that weigh most from its left to its right."""
    weights = np.nan_to_num(result.loadings[:, 0])
    if result.method == "correspondence":  # A rare word lies far out, and weighs little.
        weights = np.nan_to_num(result.scores[:, 0]) @ np.nan_to_num(result.coordinates)
    if not weights.any():
        return "The products do not differ along this axis."
    strongest = np.argsort(-np.abs(weights), kind="stable")[:3]
    strong = [at for at in strongest if abs(weights[at]) >= weights.max() / 2]
    sides = [
        f"{word} {listed(names)}"
        for word, sign in (("more", 1), ("less", -1))
        if (names := [result.descriptors[at] for at in strong if sign * weights[at] > 0])
    ]
    return (
        f"The map shows {result.explained.sum():.0%} of the differences; "
        f"products on the right have {', and '.join(sides)}."
    )


def called(name: str, labels: Mapping[str, str]) -> str:
    """A bare number would read as a count: "3 needs training"."""
    return f"No. {labels[name]}" if labels[name].isdigit() else labels[name]


def _who(check: PanelCheck, chosen: Bools, labels: Mapping[str, str]) -> str:
    return listed([called(check.assessors[row], labels) for row in np.flatnonzero(chosen)])

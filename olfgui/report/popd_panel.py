"""The panel method's vocabulary in words and columns."""

from collections import Counter

import numpy as np

from olfgui.model.phrases import listed
from olfgui.model.popd import PanelSelection, panel_method
from olfgui.model.stats.arrays import Floats
from olfgui.report.table import Column

CLAUSES = {
    panel_method.FOLLOWS: ("follows from others", "follow from others"),
    panel_method.TELLS_NOTHING: ("tells nothing apart", "tell nothing apart"),
    panel_method.HARDLY_USED: ("is hardly used", "are hardly used"),
    panel_method.SHORTENED: ("goes only for length", "go only for length"),
    panel_method.MUST_DROP: ("is pinned to drop", "are pinned to drop"),
}


def headline(selection: PanelSelection) -> str:
    total = len(selection.table.ballot)
    counts = Counter(reason.status for reason in selection.reasons.values())
    clauses = [f"{n} {forms[n > 1]}" for status, forms in CLAUSES.items() if (n := counts[status])]
    if not clauses:
        return f"Rate all {total} descriptors; none can safely go."
    return f"Rate {len(selection.primary)} of {total} descriptors; {listed(clauses)}."


def details(selection: PanelSelection) -> str:
    text = f"From the assessors' ratings of {len(selection.model.values)} products"
    text += f", pooled with {listed(selection.pooled)}." if selection.pooled else "."
    if selection.cost is not None and selection.dropped.any():
        text += (
            f" On new products like these, expect {selection.cost:.2f} times the full ballot's "
            "squared error."
        )
    return text


def columns(selection: PanelSelection) -> list[Column]:
    """A row for each word of the ballot. Those of the selection's table come first."""
    reasons = selection.reasons

    def padded(values: Floats) -> Floats:
        return np.pad(values, (0, len(reasons) - len(values)), constant_values=np.nan)

    p_about = "The chance of such differences between products if there were none"
    stability_about = "How often the choice is the same when one product is left out"
    return [
        Column("Descriptor", list(reasons)),
        Column("Status", [reason.status for reason in reasons.values()]),
        Column("Reason", [reason.text for reason in reasons.values()]),
        Column("p", padded(selection.product_p), ".3f", about=p_about, least=0.001),
        Column("r", padded(selection.r), ".2f", about="How well held-out products are predicted"),
        Column("Used", padded(selection.use), ".0%", about="Ratings above the foot of the scale"),
        Column("Stability", padded(selection.stability), ".0%", about=stability_about),
    ]

"""The panel over time, in words and tables. `labels` says what to call each assessor."""

from collections.abc import Mapping

import numpy as np

from olfgui.model.panel.history import ControlHistory, PanelHistory
from olfgui.model.panel.sentences import called
from olfgui.model.phrases import capitalized, listed
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table


def history_headline(history: PanelHistory, labels: Mapping[str, str]) -> Headline:
    """What has drifted, or that nothing has."""
    clauses = []
    for change in ("slipped", "improved"):
        if who := [called(e.assessor, labels) for e in history.assessors if e.change == change]:
            clauses.append(f"{listed(who, 3)} {'has' if len(who) == 1 else 'have'} {change}")
    moved = [each for each in history.controls if each.drifted]
    if len(moved) > 1:
        clauses.append(f"{listed([each.product for each in moved], 3)} have drifted")
    elif moved:
        (one,) = moved
        shifts = [f"{one.descriptors[at]} ({one.shift[at]:+.1f})" for at in one.drifted]
        clauses.append(f"{one.product} has drifted on {listed(shifts, 3)}")
    tested = any(np.isfinite(each.p).any() for each in history.controls)
    if not clauses:
        clauses.append(
            "nothing has clearly drifted"
            if tested or history.assessors
            else "too little recurs to judge"
        )
    details = "The studies are in the order in which they were opened, and are matched by name."
    if not tested:
        details += " No control product can be judged: that takes one product in two studies."
    other = history.on_other_scales
    warning = f"Products are not compared with {listed(other)}, on another scale." if other else ""
    return Headline(
        f"Over {len(history.studies)} studies, {'; '.join(clauses)}.", details, [warning]
    )


def assessors_table(history: PanelHistory, labels: Mapping[str, str]) -> Table:
    rows = sorted(history.assessors, key=lambda each: each.change, reverse=True)
    columns = [
        Column("Assessor", [labels[each.assessor] for each in rows]),
        Column("Change", [capitalized(each.change) for each in rows]),
    ]
    for at, study in enumerate(history.studies):
        scores = [each.scores[at] for each in rows]
        columns += [
            Column(study, [each.tier if each else "" for each in scores]),
            Column(
                f"{study}: agreement",
                [each.agreement if each else np.nan for each in scores],
                ".2f",
            ),
        ]
    return Table("Assessors over time", columns)


def control_table(history: PanelHistory, control: ControlHistory) -> Table:
    drifted = np.where(np.isnan(control.p), "", "no").astype(object)
    drifted[control.drifted] = "yes"
    columns = [
        Column("Descriptor", control.descriptors),
        Column("Drifted", drifted.tolist()),
        Column("Shift", control.shift, "+.2f", about="The last study less the earlier ones"),
        Column("p", control.p, ".3f", about="Corrected for the number of tests"),
        *(Column(n, means, ".2f") for n, means in zip(history.studies, control.means, strict=True)),
    ]
    return Table(f"{control.product} over time", columns)

"""A formula's course in time, in words and tables."""

from dataclasses import replace
from typing import Any

import numpy as np

from olfgui.model.mixture.evaporation import BASE_HOURS, TOP_HOURS, Moment, Tier, Timeline
from olfgui.model.phrases import listed
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

MODEL = "Predicted for a blotter by an evaporation model that has not been tested on people."
GONE = "no longer smelled"


def timeline_fields(course: Timeline) -> list[dict[str, Any]]:
    """For scripts: an object for each moment. Shares are in percent."""
    return [
        {
            "time": moment.label,
            "hours": moment.hours,
            "strength": round(100 * moment.strength, 1),
            "character": list(moment.words),
            "materials": [name for name, _ in moment.leaders],
            **{
                tier.value: round(100 * share, 1)
                for tier, share in zip(Tier, moment.tier_shares, strict=True)
            },
        }
        for moment in course.moments
    ]


def timeline_lines(course: Timeline) -> list[str]:
    """For people: the pyramid, then a line for each moment."""
    lines = [
        f"{moment.label}: {', '.join(moment.words) or GONE}"
        + (f" ({listed([name for name, _ in moment.leaders])})" if moment.leaders else "")
        for moment in course.moments
    ]
    return list(filter(None, [unknown_warning(course), pyramid_sentence(course), *lines]))


def pyramid_sentence(course: Timeline) -> str:
    if not any(each.tier for each in course.materials):
        return ""
    tiers = [f"{course.tier_mass(tier):.0%} {tier}" for tier in Tier]
    return f"By weight, without solvents, it is {listed(tiers)}."


def unknown_warning(course: Timeline) -> str:
    if not course.unknown:
        return ""
    return (
        f"The course in time leaves out {listed(course.unknown, 5)}, whose smell or hours are "
        "unknown. Give odor words and hours in the palette."
    )


def timeline_answer(name: str, course: Timeline) -> Headline:
    warnings = [unknown_warning(course)]
    moments = {moment.label: moment for moment in course.moments}
    if not moments:
        return Headline(f"Nothing in {name} has a known smell and known hours.", "", warnings)
    if moments["1 day"].strength:
        ending = f"after a day it is {listed(moments['1 day'].words[:3])}"
    else:
        ending = f"it is gone within {next(m.label for m in moments.values() if not m.strength)}"
    text = f"{name} opens {listed(moments['1 min'].words[:3])}; {ending}."
    return Headline(text, f"{pyramid_sentence(course)} {MODEL}", warnings)


def timeline_tables(course: Timeline, demo: bool = False) -> list[Table]:
    """The smell at each moment, and the materials as top, heart and base."""
    return [replace(each, demo=demo) for each in (_moments_table(course), _pyramid_table(course))]


def _moments_table(course: Timeline) -> Table:
    moments = course.moments
    columns = [
        Column("After", [moment.label for moment in moments]),
        Column(
            "Strength %",
            [100 * moment.strength for moment in moments],
            ".0f",
            about="Predicted, with the first minute as 100",
        ),
        Column("Smells", [", ".join(moment.words) or GONE for moment in moments], predicted=True),
        *(
            Column(
                title,
                [_leader_text(moment, place) for moment in moments],
                about="A material that is smelled most, with its predicted share of the smell",
            )
            for place, title in enumerate(("Led by", "Second", "Third"))
        ),
    ]
    return Table("Smell over time", columns, (("Course in time", MODEL),))


def _leader_text(moment: Moment, place: int) -> str:
    return "{} {:.0%}".format(*moment.leaders[place]) if place < len(moment.leaders) else ""


def _pyramid_table(course: Timeline) -> Table:
    order = [*Tier, None]
    materials = sorted(course.materials, key=lambda each: order.index(each.tier))
    tiers = (
        f"As your palette's Note column says. Else a top note lasts up to {TOP_HOURS:g} hours, "
        f"and a base note over {BASE_HOURS:g}."
    )
    columns = [
        Column("Material", [each.name for each in materials]),
        Column("Pyramid", [str(each.tier or "unknown") for each in materials], about=tiers),
        Column(
            "Neat %",
            [100 * each.share for each in materials],
            ".2f",
            about="Of the formula without its solvents",
        ),
        Column(
            "Hours",
            np.array([each.tenacity.hours for each in materials], float),
            ".1f",
            about="How long the neat material is smelled on a blotter. 400 means that or more.",
        ),
        Column("Source of hours", [each.tenacity.source.value for each in materials]),
    ]
    return Table("Top, heart and base", columns)

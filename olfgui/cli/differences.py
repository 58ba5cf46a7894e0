"""The part of `olfgui panel` that says which products differ on what."""

from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from olfgui.cli.inputs import Output
from olfgui.cli.text import aligned
from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Axis
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.panel import differences, liking
from olfgui.model.panel.serving import serving_effects, serving_sentences
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.report import study


def with_study_options(dataset: Dataset, options: Namespace) -> Dataset:
    """With the reference points and without the sessions that the options name."""
    edits = dataset.edits
    named: dict[Axis, list[str]] = {
        "sample": [*options.reference, *options.not_reference],
        "session": options.exclude_session,
    }
    for axis, names in named.items():
        known = corrections.names_on(dataset, axis)
        if unknown := [name for name in names if name not in known]:
            there = f"There are {listed(known)}." if known else "There are none."
            raise InputError(f'no {axis} is called "{unknown[0]}". {there}')
    for name in named["sample"]:
        edits = corrections.with_reference(edits, name, name in options.reference)
    edits = corrections.with_excluded(edits, "session", options.exclude_session)
    return dataset if edits == dataset.edits else replace(dataset, edits=edits)


def study_output(dataset: Dataset, options: Namespace, progress: Progress) -> Output:
    """The keys to add, and the text for people."""
    profiles = dataset.profiles

    def by_name(table: Iterable[Iterable[Any]]) -> dict[str, dict[str, Any]]:
        rows = zip(profiles.descriptors, table, strict=True)
        return {name: dict(zip(profiles.samples, row, strict=True)) for name, row in rows}

    fields: dict[str, Any] = {
        "means": by_name(profiles.values.T),
        "letters": {},
        "references": sorted(corrections.reference_names(dataset.edits)),
    }
    try:
        found = differences.compare_products(
            dataset.ratings, options.letters, options.control, progress
        )
    except InputError as error:
        if options.control or len(profiles.samples) <= differences.MOST_PRODUCTS:
            raise
        return fields, str(error)
    sentences, against = differences.product_sentences(found), differences.control_sentences(found)
    fields |= {"letters": by_name(found.letters), "errors": by_name(found.errors.T)}
    fields["products"] = sentences
    if found.control:
        fields["p_control"] = by_name(found.control_p.T)
    effects = serving_effects(dataset.ratings, progress)
    keys = ("p_session", "p_product_session", "p_order")
    for key, effect in zip(keys, effects.all, strict=True):
        if effect:
            fields[key] = dict(zip(effects.descriptors, effect.p, strict=True))
    lines = [*sentences.values(), *against.values(), *filter(None, serving_sentences(effects))]
    for name in liking.liking_columns(dataset):
        own = fields.setdefault("liking", {})[name] = _liking(dataset, name, options.letters)
        lines.append(f"{name}: {own['verdict']}")
    table = aligned(study.letters_table(found, dataset.reference_profiles))
    notes = study.study_notes(dataset)
    return fields, "\n".join([*notes, *lines, "", study.letters_guide(found), table])


def _liking(dataset: Dataset, name: str, test: differences.PairTest) -> dict[str, Any]:
    liked = liking.liking_ratings(dataset, name)
    found = differences.compare_products(liked, test)
    verdicts = [liking.liking_headline(found)]
    fields: dict[str, Any] = {
        "means": dict(zip(found.products, found.means[:, 0], strict=True)),
        "letters": dict(zip(found.products, found.letters[0], strict=True)),
    }
    with suppress(NotEnoughData):
        drivers = liking.liking_drivers(dataset, liked)
        figures = zip(drivers.descriptors, drivers.r, drivers.p, strict=True)
        fields["drivers"] = {descriptor: {"r": r, "p": p} for descriptor, r, p in figures}
        verdicts.append(liking.drivers_headline(drivers))
    with suppress(NotEnoughData):
        penalties = liking.liking_penalties(dataset, name)
        fields["penalties"] = list(map(asdict, penalties))
        verdicts.append(liking.penalties_headline(penalties))
    return fields | {"verdict": " ".join(verdicts)}

"""Ratings in the import dialog: their roles, and the choices that give a column one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from olfgui.gui.importing.attempts import (
    COMMON_ROLES,
    OTHER,
    UNDECIDED,
    Attempt,
    RoleOffer,
    ShownColumn,
)
from olfgui.gui.widgets import colors
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import heading_means
from olfgui.report.datasets import design_sentence

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices, Document, Preview, Role

ROLES = {
    "sample": RoleOffer("Sample", colors.BLUE, "Sample", "It names the product that was rated"),
    "sample too": RoleOffer(
        "Sample",
        colors.BLUE,
        "Part of the sample",
        "It adds to the sample, as a dilution or a week does",
        needs="sample",
    ),
    "assessor": RoleOffer(
        "Assessor", colors.ORANGE, "Assessor", "It names who gave the ratings", several=False
    ),
    "site": RoleOffer(
        "Site",
        colors.ORANGE,
        "Site of the assessor",
        "Assessors with one name at two sites are two people",
        needs="assessor",
    ),
    "replicate": RoleOffer(
        "Replicate", colors.PURPLE, "Replicate", "It tells repeated ratings apart", several=False
    ),
    "descriptor": RoleOffer(
        "Descriptor",
        colors.GREEN,
        "Descriptor",
        "It holds ratings or tags. In a table with one rating per row, it names the descriptors",
    ),
    "outcome": RoleOffer(
        "Outcome",
        colors.SKY,
        "Outcome",
        "It judges the sample, as liking or a just-about-right answer does",
    ),
    "value": RoleOffer(
        "Value", colors.YELLOW, "Value", "It holds each row's only rating", several=False
    ),
    "smiles": RoleOffer("Structure", colors.SKY),
    "inchikey": RoleOffer("Identity", colors.SKY),
    **COMMON_ROLES,
}


class RatingsReader:
    """Its result is a `Dataset`."""

    roles: Mapping[str, RoleOffer] = ROLES
    verb = "Open"
    has_shapes = True

    def __init__(self, document: Document) -> None:
        self.document = document

    def first_choices(self) -> Choices:
        from olfgui.model.data.reading import recall_choices

        return recall_choices(self.document)

    def remember(self, choices: Choices) -> None:
        from olfgui.model.data.reading import remember_choices

        if choices != self.first_choices():
            remember_choices(self.document, choices)

    def attempts(self, choices: Choices, progress: Progress) -> Iterator[Attempt]:
        """The preview as soon as it is there, then the same with its dataset."""
        from olfgui.model.data.reading import build_dataset, preview

        shown = preview(self.document, choices, part_of(progress, 0, 0.8))
        attempt = Attempt(self, choices, shown, _columns(shown, choices))
        yield attempt
        if attempt.is_stuck:
            return
        try:
            dataset = build_dataset(self.document, choices, part_of(progress, 0.8, 1), shown.found)
        except InputError as error:
            yield replace(attempt, preview=replace(shown, error=str(error)))
        else:
            sentence = design_sentence(dataset)
            yield replace(attempt, result=dataset, sentence=sentence, problems=dataset.problems)

    def with_role(self, attempt: Attempt, places: Sequence[int], role: str) -> Choices:
        """Stating a role stops the reader from guessing it, so the columns that are to keep it are
        stated too. One that loses its role is guessed anew."""
        choices = attempt.choices
        names = [column.heading for column in attempt.columns if column.position in places]

        def having(wanted: str) -> list[str]:
            others = (column for column in attempt.columns if column.position not in places)
            return [column.heading for column in others if column.role == wanted]

        stated: dict[str, tuple[Role, list[str]]] = {
            "sample": ("sample", names),
            "sample too": ("sample", having("sample") + names),
            "assessor": ("assessor", having("site") + names),
            "site": ("assessor", having("site") + names + having("assessor")),
            "replicate": ("replicate", names),
            "descriptor": ("descriptor", names),
            "outcome": ("outcome", names),
            "value": ("value", names),
            OTHER: ("other", names),
        }
        given, columns = stated[role]
        is_long = attempt.preview.shape == "long"
        if given in ("sample", "assessor") or (given == "descriptor" and is_long):
            emptied: dict[str, Any] = {given: ()}
            choices = replace(choices, **emptied)
        for name in columns:
            choices = choices.with_role(name, given)
        return replace(choices, shape="long") if given == "value" else choices


def _columns(preview: Preview, choices: Choices) -> tuple[ShownColumn, ...]:
    people = [column.name for column in preview.columns if column.role == "assessor"]
    sites_first = sorted(people, key=lambda name: not heading_means(name, "site"))
    person = (choices.assessor or sites_first)[-1:]
    stuck = preview.question or preview.error

    def shown_role(name: str, role: Role) -> str:
        if role == "assessor" and name not in person:
            return "site"
        return UNDECIDED if stuck and role == OTHER and name not in choices.ignore else role

    return tuple(
        ShownColumn(
            column.position, column.name, shown_role(column.name, column.role), column.reason
        )
        for column in preview.columns
    )

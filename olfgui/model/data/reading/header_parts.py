"""Headers that name more than a descriptor: "Sample 318 [Sweet]", "Ann_Sweet", "Judge 2"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import cast

import numpy as np

from olfgui.model.data.demo import starter_materials
from olfgui.model.data.reading.choices import Answer, Role, Undecided
from olfgui.model.data.reading.evidence import Evidence, is_numbering
from olfgui.model.data.reading.headings import (
    Meaning,
    is_sample_name,
    is_sensory,
    may_be_person,
    meaning,
    meaning_of_names,
    sensory_share,
)
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.text import words_of

_TWO_PARTS = (
    r"(.+?) ?[\[(](.+)[\])]",
    r"(.+) - (.+)",
    r"(.+?)[_:./ -]+(.+)",
    r"(.+?)[_:./ -]+([^_:./ -]+)",
    r"([^ _]+[ _][^ _]+)[_: ]+(.+)",
    r"([^\W\d]+)(\d+)",
)
_ROLES: dict[Meaning | None, Role] = {
    **dict.fromkeys(("sample", "condition", "period", "date", "study"), "sample"),
    **dict.fromkeys(("replicate", "session"), "replicate"),
    "assessor": "assessor",
    "descriptor": "descriptor",
}


@dataclass(frozen=True)
class _Part:
    """One row of the header, or what stands on one side of a mark in each of its cells."""

    names: dict[int, str]
    title: str = ""

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(self.names.values()))

    @property
    def meaning(self) -> Meaning | None:
        is_coded = all(map(is_sample_name, self.levels[:20]))
        titled = meaning(self.title) if meaning(self.title) in _ROLES else None
        return titled or meaning_of_names(self.levels) or ("sample" if is_coded else None)


def read_headers(evidence: Evidence) -> None:
    """Set the layout's `in_headers`, given the roles that are stated or have a header word."""
    layout = evidence.layout
    for parts in _splits(evidence):
        if evidence.choices.headers:
            roles = _stated_roles(evidence.choices.headers, len(parts))
        elif len(parts) > 1:
            roles = _roles_of_parts(evidence, parts)
        else:
            roles = [_role_of_whole(evidence, parts[0])]
        if roles:
            break
    else:
        raise InputError(f"the headers do not have the parts {evidence.choices.headers}.")
    for column in layout.rated_columns():
        if column not in parts[0].names:
            layout.leave_out(column, "its header is not built like those of the ratings")
    # A sample's name goes before its dilution or its week.
    pairs = zip(parts, roles, strict=True)
    for part, role in sorted(pairs, key=lambda pair: pair[0].meaning in ("condition", "period")):
        own = layout.in_headers.setdefault(role, {})
        for column, name in part.names.items():
            own[column] = f"{own.get(column, '')} {name}".strip()
    named = [f"{role}s" for role in layout.in_headers if role != "descriptor"]
    if named and not evidence.choices.headers:
        evidence.header_roles = ",".join(roles)
        layout.notes.append(f"The headers were read as names of {listed(named)}.")
        if layout.shape == "wide" and roles in (["sample"], ["assessor"]):
            _check_not_sorted(evidence, roles[0])


def _check_not_sorted(evidence: Evidence, across: Role, are_names: bool = False) -> None:
    """In a grid of people and samples, sorters number their groups from 1 and skip none.

    Ratings on a short scale do so too. Where the headers only look like names (`are_names`), that
    is asked about as well, since people must not pass for descriptors.
    """
    grid = np.array([evidence.cells[c].numbers[:500] for c in evidence.layout.rated_columns()])
    people = grid if across == "assessor" else grid.T
    used = [np.unique(own[~np.isnan(own)]) for own in people]
    sorts = [1 < len(own) < people.shape[1] and own[0] == 1 and own[-1] == len(own) for own in used]
    sizes = np.bincount(list(map(len, used)))
    is_sorted = np.mean(sorts) >= 0.9 and sizes.max() < 0.8 * len(used)
    if min(people.shape) > 4 and (is_sorted or (are_names and np.mean(sorts) >= 0.7)):
        raise Undecided(
            "it looks like sorting data, in which each assessor numbered their groups. That is no "
            "profile study, and olfgui does not analyse it. Are these ratings after all?",
            _answer(evidence, f"yes, with a column for each {across}", [across]),
            _answer(evidence, "yes, with a column for each descriptor", ["descriptor"]),
        )


def _splits(evidence: Evidence) -> Iterator[list[_Part]]:
    """The ways to cut the headers so that the parts are paired throughout, and then no cut."""
    table, columns = evidence.table, evidence.layout.rated_columns()
    cuts = [
        [
            _Part({c: row[c] for c in columns if row.get(c)}, title)
            for title, row in table.header_rows
        ]
    ]
    for pattern in _TWO_PARTS:
        found = {c: match for c in columns if (match := re.fullmatch(pattern, table.names[c]))}
        cuts.append([_Part({c: match[part] for c, match in found.items()}) for part in (1, 2)])
    for parts in filter(None, cuts):
        kept = [c for c in parts[0].names if all(c in part.names for part in parts)]
        parts = [_Part(_without_shared_text(part, kept), part.title) for part in parts]
        for part in parts:
            others = {tuple(other.names[c] for other in parts if other is not part) for c in kept}
            sizes = len(part.levels), len(others)
            if min(sizes) > 1 and len(kept) >= max(0.7 * len(columns), 0.8 * sizes[0] * sizes[1]):
                yield parts
                break
    whole = {c: table.names[c] for c in columns}
    coded = {c: name for c, name in whole.items() if is_sample_name(name)}
    is_form = not evidence.layout.sample and len(coded) >= 0.7 * len(whole)
    yield [_Part(coded if is_form and evidence.choices.headers != "descriptor" else whole)]


def _stated_roles(text: str, count: int) -> list[Role]:
    roles = [word.strip().removesuffix("s") for word in text.split(",")]
    if not set(roles) <= set(_ROLES.values()):
        raise InputError(
            f'a header can name a sample, assessor, replicate or descriptor, not "{text}".'
        )
    return cast(list[Role], roles) if len(roles) == count else []


def _roles_of_parts(evidence: Evidence, parts: list[_Part]) -> list[Role]:
    """Empty if the parts together name a descriptor, as in "Aroma_Fruity"."""
    layout = evidence.layout
    roles = [_ROLES.get(part.meaning) for part in parts]
    missing = [role for role in _missing(evidence) if role not in roles]
    needs_sample = missing == ["sample"] and not _has_more_names(evidence)
    unknown = [index for index, role in enumerate(roles) if role is None]
    shares = [sensory_share(parts[index].levels) for index in unknown]
    if "descriptor" in roles and unknown and not parts[0].title:
        return []  # "Attribute 1" is one name.
    if layout.shape == "wide" and "descriptor" not in roles and unknown:
        are_words = [all(re.fullmatch(r"\D{3,}", n) for n in parts[i].levels) for i in unknown]
        scores = list(zip(shares, are_words, strict=True))
        is_large = min(len(part.levels) for part in parts) > 2 and any(are_words)
        is_likely = sum(map(bool, shares)) == 1 or (not any(shares) and is_large) or any(roles)
        if not (is_likely or needs_sample):
            return []
        if scores.count(max(scores)) > 1:
            ways: list[list[Role]] = [[role, "descriptor"] for role in missing if not parts[2:]]
            return _ask(evidence, parts, ways + [way[::-1] for way in ways])
        roles[unknown.pop(scores.index(max(scores)))] = "descriptor"

    def filled(role: Role) -> list[Role]:
        return [each or role for each in roles]

    if not unknown or needs_sample or ("sample" in roles and not layout.sample):
        return filled("sample")
    names = parts[unknown[0]].levels
    if all(map(str.isdigit, names)):
        return _ask(evidence, parts, [*map(filled, missing), filled("replicate")])
    if sum(map(may_be_person, names)) < 0.7 * len(names):
        return []
    are_initials = all(re.fullmatch("[A-Z]{2,3}", name) for name in names)
    is_sure = names[2:] and (any(shares) or layout.shape == "long")
    names_only = [
        c for c in layout.sample if evidence.hints[c] == "name" and c not in layout.stated
    ]
    if names_only and missing == ["assessor"] and not are_initials:
        # A column headed "Name" may hold the people just as well.
        who, stated = evidence.answer("", assessor=names_only), ",".join(filled("sample"))
        raise Undecided(
            f"{evidence.table.place(column=names_only[0])}: what does this column name?",
            Answer(
                f'the assessors, and "{names[0]}" is a sample',
                replace(who.choices, headers=stated),
                f"{who.option} --headers {stated}",
            ),
            _answer(evidence, f'the samples, and "{names[0]}" is an assessor', filled("assessor")),
        )
    if is_sure and (missing == ["assessor"] or ("assessor" in missing and are_initials)):
        return filled("assessor")
    return _ask(evidence, parts, list(map(filled, missing)))


def _role_of_whole(evidence: Evidence, part: _Part) -> Role:
    layout, names, missing = evidence.layout, part.levels, _missing(evidence)
    role = _ROLES.get(part.meaning) if names[1:] else None
    is_taken = part.meaning in ("sample", "assessor") and role not in missing
    # Sensors are also called R1 and R2.
    is_sensor = role == "replicate" and "assessor" in missing and max(map(len, names)) < 4
    if role and not (is_taken or is_sensor):
        return role
    has_names = _has_more_names(evidence)
    if layout.shape == "long" and names[1:]:
        if missing == ["assessor"] or (missing and not has_names):
            return missing[0]
        ways = [
            _answer(evidence, f"each is one {role}", [role]) for role in (*missing, "replicate")
        ]
        alone = (
            evidence.answer(f"only {evidence.quoted(c)} counts", value=[c]) for c in part.names
        )
        raise Undecided("several columns hold numbers. What are they?", *ways, *islice(alone, 4))
    cells = [evidence.cells[c] for c in part.names]
    is_grid = layout.shape == "wide" and names[2:] and all(each.is_whole for each in cells)
    is_liking = all(evidence.hints[c] == "liking" for c in part.names)
    if is_grid and is_liking and "sample" in missing and not any(map(is_sensory, names)):
        return "sample"
    if is_grid and "assessor" in missing and not sensory_share(names):
        are_names = all(map(may_be_person, names)) and _odor_share(names) < 0.2
        if len(evidence.table) <= (100 if are_names else 30) and evidence.is_unique(0):
            _check_not_sorted(evidence, "assessor", are_names)
        if names[11:] and names[0] in ("C1", "P1", "S1") and is_numbering(names):
            _ask(evidence, [part], [["assessor"]])
    if layout.shape == "long" or missing != ["sample"] or has_names or layout.sample:
        return "descriptor"
    # Each row is a person. Either each column is a sample, or one sample was described.
    has_odors = _odor_share(names) >= 1 / 3
    if names[1:] and not (sensory_share(names) or has_odors or all(c.is_binary for c in cells)):
        if evidence.repeats(_people_and_rounds(evidence)) < 0.1:
            return "sample"
        names = []
    labels = evidence.unknown_names() + evidence.free("condition", "order")
    labels += [] if names else [c for c in part.names if evidence.cells[c].is_whole]
    labels = [c for c in labels if evidence.levels(c)[1:]][:3] + layout.assessor[-1:]
    raise Undecided(
        f"{evidence.table.place(column=layout.assessor[-1])} names the assessors, but no column "
        "seems to name the samples. What does?",
        *(evidence.answer(evidence.quoted(c), sample=[c]) for c in labels),
        _answer(evidence, "the headers", ["sample"]),
        _answer(evidence, "nothing: all rated one sample", ["descriptor"]),
    )


def _odor_share(names: list[str]) -> float:
    odors = {word for material in starter_materials() for word in material.words}
    return sum(name.lower() in odors for name in names) / max(len(names), 1)


def _missing(evidence: Evidence) -> list[Role]:
    """What no column is known to name."""
    layout, conditions = evidence.layout, ("condition", "period", "date", "study")
    samples = [c for c in layout.sample if evidence.hints[c] not in conditions]
    known: dict[Role, list[int]] = {"sample": samples, "assessor": layout.assessor}
    return [role for role, columns in known.items() if not columns]


def _people_and_rounds(evidence: Evidence) -> list[int]:
    return evidence.layout.key_columns() + evidence.free("replicate", "session")


def _has_more_names(evidence: Evidence) -> bool:
    """Whether the rows may name the samples after all, in a column of unknown meaning."""
    keys = _people_and_rounds(evidence)
    return evidence.repeats(keys) > 0.1 and any(
        evidence.varies_within(c, keys) and not evidence.counts_rounds(c)
        for c in evidence.unknown_names() + evidence.free("condition")
    )


def _ask(evidence: Evidence, parts: list[_Part], ways: list[list[Role]]) -> list[Role]:
    """Raises the question, unless the parts can have no roles."""
    if not ways:
        return []
    column = next(iter(parts[0].names))

    def label(roles: list[Role]) -> str:
        pairs = zip(parts, roles, strict=True)
        return ", ".join(f'"{part.names[column]}" is the {role}' for part, role in pairs)

    answers = [_answer(evidence, label(roles), roles) for roles in ways]
    if evidence.layout.shape == "wide":
        answers.append(_answer(evidence, "it is one descriptor", ["descriptor"]))
    place, header = evidence.table.place(column=column), evidence.quoted(column)
    raise Undecided(f"{place}: what do headers such as {header} name?", *answers)


def _answer(evidence: Evidence, label: str, roles: list[Role]) -> Answer:
    stated = ",".join(roles)
    return Answer(label, replace(evidence.choices, headers=stated), f"--headers {stated}")


def _without_shared_text(part: _Part, columns: list[int]) -> dict[int, str]:
    """A form repeats its question: "How strong is it in sample 318?" is "318"."""
    names = {c: part.names[c] for c in columns}
    phrases = [re.findall(r"[^\s?:]+", name) for name in names.values()]
    shared = set.intersection(*map(set, phrases or [[]]))
    if len(words_of(" ".join(shared))) < 3:
        return names
    rests = (" ".join(word for word in words if word not in shared) for words in phrases)
    return {c: rest or names[c] for c, rest in zip(names, rests, strict=True)}

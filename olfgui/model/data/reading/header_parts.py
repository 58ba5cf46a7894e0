"""Headers that name more than a descriptor: "Sample 318 [Sweet]", "Ann_Sweet", "Judge 2"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from olfgui.model.data.demo import starter_materials
from olfgui.model.data.reading.choices import Answer, Role, Undecided
from olfgui.model.data.reading.evidence import Evidence
from olfgui.model.data.reading.headings import (
    Meaning,
    is_sample_name,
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
    """Set the layout's `in_headers`, once it is known what the rows name."""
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
        for column, name in (_without_shared_text(part.names) if parts[1:] else part.names).items():
            own[column] = f"{own.get(column, '')} {name}".strip()
    if (
        layout.shape == "wide"
        and "sample" in roles
        and not layout.assessor
        and not _has_samples(evidence)
    ):
        layout.assessor, layout.sample = layout.sample, []  # The rows' names are people's.
    named = [f"{role}s" for role in layout.in_headers if role != "descriptor"]
    if named and not evidence.choices.headers:
        layout.notes.append(f"The headers were read as names of {listed(named)}.")
        if layout.shape == "wide" and roles in (["sample"], ["assessor"]):
            _check_not_sorted(evidence, roles[0])


def _check_not_sorted(evidence: Evidence, across: Role) -> None:
    """In a grid of people and samples, sorters number their groups from 1 and skip none."""
    grid = np.array([evidence.cells[c].numbers[:500] for c in evidence.layout.rated_columns()])
    people = grid if across == "assessor" else grid.T
    used = (np.unique(own[~np.isnan(own)]) for own in people)
    sorts = [1 < len(own) < people.shape[1] and own[0] == 1 and own[-1] == len(own) for own in used]
    if min(people.shape) > 4 and np.mean(sorts) >= 0.9:
        raise Undecided(
            "it looks like sorting data, in which each assessor numbered their groups. That is no "
            "profile study, and olfgui does not analyse it. Are these ratings after all?",
            _answer(evidence, "yes", [across]),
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
        parts = [replace(part, names={c: part.names[c] for c in kept}) for part in parts]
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
    missing: list[Role] = [
        r for r in ("sample", "assessor") if not layout.columns(r) and r not in roles
    ]
    needs_sample = "sample" in missing and bool(layout.assessor)
    open_parts = [index for index, role in enumerate(roles) if role is None]
    shares = [sensory_share(parts[index].levels) for index in open_parts]
    if layout.shape == "wide" and "descriptor" not in roles and open_parts:
        if sum(map(bool, shares)) > 1 and not needs_sample:
            return []
        if len(open_parts) > 1 and shares.count(max(shares)) > 1:
            are_words = all(re.fullmatch(r"\D\D+", name) for p in parts for name in p.levels)
            is_large = min(len(part.levels) for part in parts) > 2
            if len(parts) == 2 and (needs_sample or (missing and are_words and is_large)):
                ways = [[missing[0], "descriptor"], ["descriptor", missing[0]]]
                raise _question(evidence, parts, *ways)
            return []
        roles[open_parts.pop(shares.index(max(shares)))] = "descriptor"
    if not open_parts:
        return cast(list[Role], roles)

    def filled(role: Role) -> list[Role]:
        return [each or role for each in roles]

    levels = parts[open_parts[0]].levels
    if needs_sample or (not layout.sample and (layout.shape == "long" or "sample" in roles)):
        return filled("sample")
    if "descriptor" in roles and parts[roles.index("descriptor")].meaning == "descriptor":
        return []  # "Attribute 1" is one name.
    if all(map(str.isdigit, levels)):
        ways = [filled(role) for role in (*missing, "replicate")]
        raise _question(evidence, parts, *ways)
    if not missing or sum(map(may_be_person, levels)) < 0.7 * len(levels):
        return []
    if missing == ["assessor"] and len(levels) > 2:
        return filled("assessor")
    raise _question(evidence, parts, *map(filled, missing))


def _role_of_whole(evidence: Evidence, part: _Part) -> Role:
    layout, names = evidence.layout, part.levels
    role = _ROLES.get(part.meaning) if len(names) > 1 else None
    if role == "sample" and part.meaning == "sample" and layout.sample:
        role = None if layout.assessor or _has_samples(evidence) else role
    if role == "assessor" and layout.assessor:
        role = None
    if role == "replicate" and not layout.assessor and max(map(len, names)) < 4:
        role = None  # Sensors are also called R1 and R2.
    if role or (layout.shape == "long" and len(names) == 1):
        return role or "descriptor"
    if layout.shape == "long":
        if not (layout.sample and layout.assessor):
            return "assessor" if layout.sample else "sample"
        raise Undecided(
            "several columns hold numbers. Which has the ratings?",
            *(evidence.answer(evidence.quoted(c), value=[c]) for c in layout.value[:5]),
            _answer(evidence, "all, as replicates", ["replicate"]),
        )
    if layout.sample or not layout.assessor:
        return "descriptor"
    # Each row is a person. Either each column is a sample, or one sample was described.
    odors = {word for material in starter_materials() for word in material.words}
    is_described = sensory_share(names) or sum(n.lower() in odors for n in names) >= len(names) / 3
    is_ticked = all(evidence.cells[c].is_binary for c in part.names)
    is_grid = evidence.repeats(layout.key_columns() + evidence.free("replicate", "session")) < 0.1
    labels = [
        c for c in evidence.unknown_names() + evidence.free("order") if evidence.levels(c)[1:]
    ]
    is_liking = all(evidence.hints[c] == "liking" for c in part.names)
    if is_grid and len(names) > 1 and (is_liking or not (is_described or is_ticked)):
        return "sample"
    whole = [c for c in part.names if evidence.cells[c].is_whole and not is_grid]
    raise Undecided(
        f"{evidence.table.place(column=layout.assessor[-1])} names the assessors, but no column "
        "seems to name the samples. What does?",
        *(evidence.answer(evidence.quoted(c), sample=[c]) for c in (labels + whole)[:3]),
        _answer(evidence, "the headers", ["sample"]),
        _answer(evidence, "nothing: all rated one sample", ["descriptor"]),
        evidence.answer(f"{evidence.quoted(layout.assessor[-1])} itself", sample=layout.assessor),
    )


def _has_samples(evidence: Evidence) -> bool:
    """Whether the samples' column is known for one, and is not just the first column of names."""
    layout = evidence.layout
    return any(c in layout.stated or evidence.hints[c] == "sample" for c in layout.sample)


def _question(evidence: Evidence, parts: list[_Part], *ways: list[Role]) -> Undecided:
    column = next(iter(parts[0].names))

    def label(roles: list[Role]) -> str:
        pairs = zip(parts, roles, strict=True)
        return ", ".join(f'"{part.names[column]}" is the {role}' for part, role in pairs)

    answers = [_answer(evidence, label(roles), roles) for roles in ways]
    if evidence.layout.shape == "wide":
        answers.append(_answer(evidence, "it is one descriptor", ["descriptor"]))
    place, header = evidence.table.place(column=column), evidence.quoted(column)
    return Undecided(f"{place}: headers such as {header} have parts. What do they name?", *answers)


def _answer(evidence: Evidence, label: str, roles: list[Role]) -> Answer:
    stated = ",".join(roles)
    return Answer(label, replace(evidence.choices, headers=stated), f"--headers {stated}")


def _without_shared_text(names: dict[int, str]) -> dict[int, str]:
    """A form repeats its question: "How strong is it in sample 318?" is "318"."""
    phrases = [re.findall(r"[^\s?:]+", name) for name in names.values()]
    shared = set(phrases[0]).intersection(*phrases)
    if len(words_of(" ".join(shared))) < 3:
        return names
    rests = (" ".join(word for word in words if word not in shared) for words in phrases)
    return {c: rest or names[c] for c, rest in zip(names, rests, strict=True)}

"""The palette, the compositions and the use limits as records of the project."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from olfgui.model.mixture import NO_LIMITS, Material, Palette, UseLimits
from olfgui.model.project import Project, Record

PALETTE, COMPOSITIONS, LIMITS = "mixture palette", "mixture compositions", "mixture limits"
MATERIALS_PER_RECORD = 200
"""An edit makes, saves and keeps for undo only the record that it touches."""

_decoded: WeakKeyDictionary[Record, tuple[Material, ...]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Shelf:
    palette: Palette = field(default_factory=Palette)
    unticked: frozenset[str] = frozenset()
    """The names of the materials that a design may not bring in."""
    demo: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "demo", any(each.demo for each in self.palette.materials))


def records_of(project: Project, kind: str) -> dict[str, Record]:
    """Those of one kind, which are named by numbers, in that order."""
    found = {name: record for (own, name), record in project.records.items() if own == kind}
    return {name: found[name] for name in sorted(found, key=int)}


def stored_shelf(project: Project, kind: str = PALETTE) -> Shelf:
    """For a worker: a large one takes a moment."""
    return _shelf(tuple(records_of(project, kind).values()))


def with_shelf(project: Project, shelf: Shelf, kind: str = PALETTE) -> Project:
    records = {key: record for key, record in project.records.items() if key[0] != kind}
    palette = shelf.palette
    for number, start in enumerate(range(0, len(palette.materials) or 1, MATERIALS_PER_RECORD)):
        materials = palette.materials[start : start + MATERIALS_PER_RECORD]
        unticked = [material.name for material in materials if material.name in shelf.unticked]
        record = project.records.get((kind, str(number)))
        held = record and (_materials(record), record.fields["unticked"], record.fields["currency"])
        if record is None or held != (materials, unticked, palette.currency):
            fields = [material.to_fields() for material in materials]
            record = Record(
                {"materials": fields, "unticked": unticked, "currency": palette.currency}
            )
            _decoded[record] = materials
        records[kind, str(number)] = record
    return replace(project, records=records)


def stored_limits(project: Project) -> UseLimits:
    return _limits(project.records.get((LIMITS, "0")))


def with_limits(project: Project, limits: UseLimits) -> Project:
    return project.with_record(LIMITS, "0", Record(limits.to_fields()))


@lru_cache(maxsize=4)
def _shelf(records: tuple[Record, ...]) -> Shelf:
    materials = tuple(material for record in records for material in _materials(record))
    unticked = frozenset(name for record in records for name in record.fields["unticked"])
    return Shelf(Palette(materials, records[0].fields["currency"] if records else ""), unticked)


def _materials(record: Record) -> tuple[Material, ...]:
    if record not in _decoded:
        _decoded[record] = tuple(map(Material.from_fields, record.fields["materials"]))
    return _decoded[record]


@lru_cache(maxsize=2)
def _limits(record: Record | None) -> UseLimits:
    return UseLimits.from_fields(record.fields) if record else NO_LIMITS

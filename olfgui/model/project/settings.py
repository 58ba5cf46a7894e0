"""A tab's settings, a frozen dataclass with a default for each field, kept in the project."""

from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

from olfgui.model.project.project import Project, Record

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def stored_settings[Settings: "DataclassInstance"](
    cls: type[Settings], project: Project, kind: str, name: str | None = None
) -> Settings:
    """Without a `name`, those of the current dataset. Lists come back as tuples."""
    stored = project.records.get((kind, name or project.current or ""), Record()).fields
    return cls(**{f.name: _frozen(stored[f.name]) for f in fields(cls) if f.name in stored})


def with_settings(
    project: Project, kind: str, settings: DataclassInstance, name: str | None = None
) -> Project:
    return project.with_record(kind, name or project.current or "", Record(asdict(settings)))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

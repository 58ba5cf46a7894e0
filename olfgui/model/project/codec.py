"""The one codec between typed values and what a project stores: JSON fields and numeric arrays.

The type annotations say how a value is stored, and what is read is checked against them. The types
come from this program, never from a file. `Annotated` marks a field that is stored in another way.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields, is_dataclass, replace
from datetime import datetime
from functools import cache
from operator import attrgetter
from types import NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeAliasType,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from olfgui.model.errors import InputError
from olfgui.model.project.disk_arrays import disk_backed
from olfgui.model.project.project import DISK_BACKED_KINDS, Project, Record, RecordKey

type Arrays = dict[str, NDArray[Any]]

# Marks for `Annotated`


@dataclass(frozen=True)
class StoredAs:
    """A field's name in the file, where that is not the attribute's."""

    name: str


@dataclass(frozen=True, eq=False)
class Converted:
    """A value that is stored as one of another type. `from_stored` may raise ValueError."""

    stored_type: Any
    to_stored: Callable[[Any], Any]
    from_stored: Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class Tagged:
    """One of several dataclasses: as `{tag: fields}`, or with a `key` as `{key: tag, **fields}`."""

    classes: Mapping[str, type]
    key: str | None = None


NOT_STORED = "not stored"
"""The field is left out, and comes back as its default."""
INLINE = "inline"
"""The fields of this dataclass are stored among those of the one that holds it."""
AS_LIST = "as list"
"""An array is stored among the fields, as nested lists."""


# Records in a project


@dataclass(frozen=True, eq=False)
class RecordKind[T]:
    """The records of one kind, each of which holds a value of `value_type`.

    A record is decoded once and its value is shared, so never change a value in place.
    """

    kind: str
    value_type: type[T]
    _: KW_ONLY
    in_field: str | None = None
    """For a value that is no dataclass: the record's one field, which holds it."""
    converted: Converted | None = None
    keeps_encoded_value: bool = False
    """A value that was stored is loaded as the same object, which saves decoding a large one."""
    _values: WeakKeyDictionary[Record, T] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False
    )

    def encode(self, value: T) -> Record:
        arrays: Arrays = {}
        stored = _converter(self._type).write(value, _ArrayPlace(arrays))
        record = Record(
            {self.in_field: stored} if self.in_field else stored,
            disk_backed(arrays) if self.kind in DISK_BACKED_KINDS else arrays,
        )
        if self.keeps_encoded_value:
            self._values[record] = value
        return record

    def decode(self, record: Record, name: str = "") -> T:
        """Raises InputError, which mentions `name`, if the record does not fit the type."""
        if (value := self._values.get(record, _ABSENT)) is _ABSENT:
            stored = record.fields.get(self.in_field) if self.in_field else dict(record.fields)
            what = f"The project's {self.kind} “{name}”" if name else f"The project's {self.kind}"
            value = decode(self._type, stored, what, record.arrays)
            if self.kind not in DISK_BACKED_KINDS:
                self._values[record] = value
        return value

    def record(self, project: Project, name: str) -> Record | None:
        """It stays the same object until it is stored again, so it can be a cache's key."""
        return project.records.get((self.kind, name))

    def records(self, project: Project) -> dict[str, Record]:
        """By name, in the order in which they were first stored."""
        return {name: each for (kind, name), each in project.records.items() if kind == self.kind}

    def load(self, project: Project, name: str) -> T | None:
        record = self.record(project, name)
        return None if record is None else self.decode(record, name)

    def load_all(self, project: Project) -> dict[str, T]:
        return {name: self.decode(record, name) for name, record in self.records(project).items()}

    def encode_all(self, values: Mapping[str, T]) -> dict[RecordKey, Record]:
        """For `Project.with_records`. This is the slow half of storing, which a worker can do."""
        return {(self.kind, name): self.encode(value) for name, value in values.items()}

    def with_value(self, project: Project, name: str, value: T) -> Project:
        return project.with_record(self.kind, name, self.encode(value))

    def without(self, project: Project, *names: str) -> Project:
        return project.without_records((self.kind, name) for name in names)

    @property
    def _type(self) -> Any:
        return Annotated[self.value_type, self.converted] if self.converted else self.value_type


class SettingsKind[T]:
    """A tab's settings: a frozen dataclass with a default for each field.

    With a `name` the project has one set. Without, each dataset has its own.
    """

    def __init__(self, kind: str, settings_type: type[T], name: str | None = None) -> None:
        self.records = RecordKind(kind, settings_type)
        self._name = name
        self._defaults = cache(settings_type)

    def load(self, project: Project, name: str | None = None) -> T:
        """The defaults if none are stored. `name` picks another set, such as another dataset's."""
        stored = self.records.load(project, self._name_in(project, name))
        return self._defaults() if stored is None else stored

    def with_value(self, project: Project, settings: T, name: str | None = None) -> Project:
        return self.records.with_value(project, self._name_in(project, name), settings)

    def _name_in(self, project: Project, name: str | None) -> str:
        return name or self._name or project.current or ""


# Values outside records


def encode(value_type: Any, value: object, arrays: Arrays | None = None) -> Any:
    """`value` in a form for `json_text`. Its arrays go into `arrays`, and their names stay."""
    place = _ArrayPlace({} if arrays is None else arrays, "/", names_in_fields=True)
    return _converter(value_type).write(value, place)


def decode(
    value_type: Any, stored: object, what: str, arrays: Mapping[str, NDArray[Any]] | None = None
) -> Any:
    """The value that parsed JSON stands for. Raises InputError, whose text begins with `what`."""
    converter, arrays = _converter(value_type), arrays or {}
    root = "/" if next(iter(arrays), "").startswith("/") else ""
    try:
        return converter.decode(stored, _ArrayPlace(arrays, root))
    except _Misfit as misfit:
        subject = f"“{'/'.join(reversed(misfit.path))}”" if misfit.path else "it"
        raise InputError(
            f"{what} is damaged or from a newer olfgui: {subject} {misfit}."
        ) from misfit


# Converters, one for each type

_ABSENT: Any = object()


class _Misfit(Exception):
    """Its text ends a sentence about the field at `path`, which runs from the inside out."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path: list[str] = []


def _is_not(expected: str, stored: object) -> _Misfit:
    return _Misfit("is missing" if stored is _ABSENT else f"is not {expected}")


@dataclass(frozen=True)
class _ArrayPlace:
    """Names an array after the fields that lead to it, then its places in sequences: `a/b 0`."""

    arrays: Any
    path: str = ""
    positions: str = ""
    names_in_fields: bool = False

    @property
    def name(self) -> str:
        return self.path.removesuffix("/") + self.positions

    def inside(self, key: object) -> _ArrayPlace:
        return replace(self, path=f"{self.path}{key}/")

    def at(self, position: int, item: _Converter) -> _ArrayPlace:
        path = self.path if item.is_array else ""
        return replace(self, path=path, positions=f"{self.positions} {position}")


@dataclass(frozen=True)
class _Converter:
    decode: Callable[[Any, _ArrayPlace], Any]
    encode: Callable[[Any, _ArrayPlace], Any] | None = None
    """None if JSON takes the value as it is."""
    plain: frozenset[type] = frozenset()
    """Stored values of these types need no decoding. Large tables owe their speed to it."""
    plain_columns: tuple[frozenset[type], ...] = ()
    """The same for each item of a tuple of fixed length."""
    has_arrays: bool = False
    is_array: bool = False
    """It is found among the arrays, and need not be among the fields."""

    def write(self, value: Any, place: _ArrayPlace) -> Any:
        return self.encode(value, place) if self.encode else value


@cache
def _converter(wanted: Any) -> _Converter:
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin is NDArray or origin is np.ndarray or wanted is np.ndarray:
        return _array(_scalar_type(wanted))
    if isinstance(wanted, TypeAliasType):
        return _converter(wanted.__value__)
    if origin is Annotated:
        return _marked(arguments[0], arguments[1:])
    if wanted is Any or wanted is object:
        return _Converter(lambda stored, _: stored)
    if wanted in _SCALARS:
        return _scalar(wanted)
    if wanted is datetime:
        return _converted(Converted(str, datetime.isoformat, datetime.fromisoformat))
    if origin is Literal:
        return _literal(arguments)
    if origin is Union:
        return _union(arguments)
    if origin is tuple and arguments[-1] is not Ellipsis:
        return _fixed_tuple([_converter(argument) for argument in arguments])
    if origin in (tuple, Sequence, list, frozenset):
        return _sequence(tuple if origin is Sequence else origin, _converter(arguments[0]))
    if origin in (dict, Mapping) and arguments[0] in (str, int):
        return _mapping(arguments[0], _converter(arguments[1]))
    if isinstance(wanted, type) and is_dataclass(wanted):
        return _dataclass(wanted)
    raise TypeError(f"{wanted} cannot be stored: mark it as Converted or NOT_STORED")


def _marked(wanted: Any, marks: tuple[Any, ...]) -> _Converter:
    for mark in marks:
        if isinstance(mark, Converted):
            return _converted(mark)
        if isinstance(mark, Tagged):
            return _tagged(mark)
        if mark == AS_LIST:
            return _listed_array(_scalar_type(wanted))
    return _converter(wanted)


_SCALARS = {
    str: "a text",
    int: "a whole number",
    float: "a number",
    bool: "yes or no",
    NoneType: "empty",
}


def _scalar(wanted: type) -> _Converter:
    def decode(stored: Any, _: _ArrayPlace) -> Any:
        if type(stored) is wanted:
            return stored
        # 5 may stand for 5.0 and 5.0 for 5, but 5.5 for no whole number.
        if {wanted, type(stored)} <= {int, float, bool} and _call(wanted, stored) == stored:
            return wanted(stored)
        raise _is_not(_SCALARS[wanted], stored)

    return _Converter(decode, plain=frozenset({wanted}))


def _literal(choices: tuple[Any, ...]) -> _Converter:
    def decode(stored: Any, _: _ArrayPlace) -> Any:
        if stored not in choices:
            raise _is_not(f"one of {', '.join(map(str, choices))}", stored)
        return stored

    return _Converter(decode)


def _union(members: tuple[Any, ...]) -> _Converter:
    optional = NoneType in members
    present = [_converter(member) for member in members if member is not NoneType]
    if len(present) > 1 and any(each.encode for each in present):
        raise TypeError(f"{members} cannot be told apart: mark their union as Tagged")
    plain = frozenset({NoneType} if optional else ()).union(*(each.plain for each in present))
    *others, last = present

    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if type(stored) in plain:
            return stored
        for other in others:
            try:
                return other.decode(stored, place)
            except _Misfit:
                continue
        return last.decode(stored, place)

    def encode(value: Any, place: _ArrayPlace) -> Any:
        return None if value is None else last.write(value, place)

    return _Converter(
        decode, encode if last.encode else None, plain, (), last.has_arrays, last.is_array
    )


def _decode_items(converters: Iterable[_Converter], stored: list[Any], place: _ArrayPlace) -> Any:
    items: list[Any] = []
    try:
        for item, each in zip(converters, stored, strict=True):
            items.append(
                item.decode(each, place.at(len(items), item) if item.has_arrays else place)
            )
    except _Misfit as misfit:
        misfit.path.append(str(len(items)))
        raise
    return items


def _encode_items(converters: Iterable[_Converter], values: Any, place: _ArrayPlace) -> list[Any]:
    stored = (
        item.write(value, place.at(position, item) if item.has_arrays else place)
        for position, (item, value) in enumerate(zip(converters, values, strict=True))
    )
    return [None if each is _ABSENT else each for each in stored]


def _fixed_tuple(items: list[_Converter]) -> _Converter:
    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if type(stored) is not list or len(stored) != len(items):
            raise _is_not(f"a list of {len(items)} values", stored)
        return tuple(_decode_items(items, stored, place))

    def encode(value: Any, place: _ArrayPlace) -> Any:
        return _encode_items(items, value, place)

    return _Converter(
        decode,
        encode if any(item.encode for item in items) else None,
        plain_columns=tuple(item.plain for item in items),
        has_arrays=any(item.has_arrays for item in items),
    )


def _sequence(container: Any, item: _Converter) -> _Converter:
    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if type(stored) is not list:
            raise _is_not("a list", stored)
        if not stored or item.plain.issuperset(map(type, stored)):
            return container(stored)
        if item.plain_columns and _are_plain_rows(stored, item.plain_columns):
            return container(map(tuple, stored))
        return container(_decode_items([item] * len(stored), stored, place))

    def encode(value: Any, place: _ArrayPlace) -> Any:
        values = sorted(value) if container is frozenset else value
        return (
            _encode_items([item] * len(values), values, place) if values and item.encode else values
        )

    needs_encoding = item.encode or container is frozenset
    return _Converter(decode, encode if needs_encoding else None, has_arrays=item.has_arrays)


def _are_plain_rows(rows: list[Any], columns: tuple[frozenset[type], ...]) -> bool:
    try:
        for plain, column in zip(columns, zip(*rows, strict=True), strict=True):
            if not plain.issuperset(map(type, column)):
                return False
    except TypeError, ValueError:
        return False
    return {list}.issuperset(map(type, rows))


def _mapping(key_type: type, item: _Converter) -> _Converter:
    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if item.is_array:
            start, end = place.path, place.positions
            names = (name for name in place.arrays if name.startswith(start) and name.endswith(end))
            stored = {name.removeprefix(start).removesuffix(end): _ABSENT for name in names}
        if type(stored) is not dict:
            raise _is_not("a table of named values", stored)
        if key_type is str and item.plain.issuperset(map(type, stored.values())):
            return dict(stored)
        values = {}
        for key, each in stored.items():
            try:
                inner = place.inside(key) if item.has_arrays else place
                values[_call(key_type, key)] = item.decode(each, inner)
            except _Misfit as misfit:
                misfit.path.append(key)
                raise
        return values

    def encode(value: Any, place: _ArrayPlace) -> Any:
        stored = {
            str(key): item.write(each, place.inside(key) if item.has_arrays else place)
            for key, each in value.items()
        }
        return _ABSENT if item.is_array else stored

    return _Converter(decode, encode, has_arrays=item.has_arrays, is_array=item.is_array)


@dataclass(frozen=True)
class _StoredField:
    attribute: str
    name: str
    converter: _Converter
    inline: bool
    has_default: bool

    def place_in(self, place: _ArrayPlace) -> _ArrayPlace:
        return place.inside(self.name) if self.converter.has_arrays and not self.inline else place


def _stored_fields(cls: Any) -> list[_StoredField]:
    types, stored = get_type_hints(cls, include_extras=True), []
    for member in fields(cls):
        wanted = types[member.name]
        marks = getattr(wanted, "__metadata__", ())
        if member.init and NOT_STORED not in marks:
            name = next((mark.name for mark in marks if isinstance(mark, StoredAs)), member.name)
            has_default = member.default is not MISSING or member.default_factory is not MISSING
            stored.append(
                _StoredField(member.name, name, _converter(wanted), INLINE in marks, has_default)
            )
    return stored


def _dataclass(cls: type) -> _Converter:
    members = _stored_fields(cls)
    reading = [
        (member.attribute, member.name, member.converter.plain, member) for member in members
    ]
    writing = [(member.name, attrgetter(member.attribute)) for member in members]
    encoded = [member for member in members if member.converter.encode]

    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if type(stored) is not dict:
            raise _is_not("a table of named values", stored)
        values = {}
        for attribute, name, plain, member in reading:
            each = stored.get(name, _ABSENT)
            if type(each) in plain:
                values[attribute] = each
                continue
            try:
                values[attribute] = member.converter.decode(
                    stored if member.inline else each, member.place_in(place)
                )
            except _Misfit as misfit:
                if member.inline:
                    raise
                if not member.has_default or each is not _ABSENT or misfit.args != ("is missing",):
                    misfit.path.append(name)
                    raise
            else:
                if values[attribute] is _ABSENT:  # A field of any type.
                    del values[attribute]
        try:
            return cls(**values)
        except _UNUSABLE as error:
            raise _unusable(error) from error

    def encode(value: Any, place: _ArrayPlace) -> Any:
        stored = {name: get(value) for name, get in writing}
        for member in encoded:
            each = member.converter.write(stored[member.name], member.place_in(place))
            if member.inline or each is _ABSENT:
                del stored[member.name]
                stored |= each if member.inline else {}
            else:
                stored[member.name] = each
        return stored

    has_arrays = any(member.converter.has_arrays for member in members)
    return _Converter(decode, encode, has_arrays=has_arrays)


def _tagged(mark: Tagged) -> _Converter:
    converters = {tag: _converter(cls) for tag, cls in mark.classes.items()}
    tags = {cls: tag for tag, cls in mark.classes.items()}

    def decode(stored: Any, place: _ArrayPlace) -> Any:
        if type(stored) is dict:
            tag = stored.get(mark.key) if mark.key else next(iter(stored), None)
            if isinstance(tag, str) and tag in converters:
                return converters[tag].decode(stored if mark.key else stored[tag], place)
        raise _is_not(f"one of {', '.join(converters)}", stored)

    def encode(value: Any, place: _ArrayPlace) -> Any:
        tag = tags[type(value)]
        stored = converters[tag].write(value, place)
        return {mark.key: tag, **stored} if mark.key else {tag: stored}

    return _Converter(decode, encode, has_arrays=any(c.has_arrays for c in converters.values()))


def _converted(mark: Converted) -> _Converter:
    inner = _converter(mark.stored_type)
    return _Converter(
        lambda stored, place: _call(mark.from_stored, inner.decode(stored, place)),
        lambda value, place: inner.write(mark.to_stored(value), place),
        has_arrays=inner.has_arrays,
        is_array=inner.is_array,
    )


def _scalar_type(array_type: Any) -> Any:
    """None for an array of any numbers."""
    if isinstance(array_type, TypeAliasType):
        return _scalar_type(array_type.__value__)
    scalar = array_type
    while get_args(scalar):  # NDArray[T] may or may not expand to ndarray[_, dtype[T]].
        scalar = get_args(scalar)[-1]
    return scalar if scalar in np.sctypeDict.values() else None


def _array(scalar: Any) -> _Converter:
    def decode(_: Any, place: _ArrayPlace) -> Any:
        if (array := place.arrays.get(place.name)) is None:
            raise _Misfit("is missing")
        # As floats, a very large set of tags would grow eightfold.
        if scalar is None or (scalar is np.float64 and array.dtype == np.uint8):
            return array
        if not np.can_cast(array.dtype, scalar):
            raise _Misfit("holds another kind of number")
        return array.astype(scalar, copy=False)

    def encode(value: Any, place: _ArrayPlace) -> Any:
        if place.name in place.arrays:
            raise TypeError(f"two arrays would be named {place.name!r}: give one a StoredAs")
        place.arrays[place.name] = value
        return place.name if place.names_in_fields else _ABSENT

    return _Converter(decode, encode, has_arrays=True, is_array=True)


def _listed_array(scalar: Any) -> _Converter:
    def decode(stored: Any, _: _ArrayPlace) -> Any:
        if type(stored) is not list:
            raise _is_not("a list", stored)
        return _call(np.array, stored, scalar or float)

    return _Converter(decode, lambda value, _: value.tolist())


_UNUSABLE = (ValueError, TypeError, LookupError, OverflowError)


def _unusable(error: Exception) -> _Misfit:
    cause = f" ({str(error).rstrip('.')})" if isinstance(error, InputError) else ""
    return _Misfit(f"has a value that cannot be used{cause}")


def _call(function: Callable[..., Any], *stored: Any) -> Any:
    try:
        return function(*stored)
    except _UNUSABLE as error:
        raise _unusable(error) from error

"""The user's table of use limits, such as IFRA's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

UNRESTRICTED = 1.0


@dataclass(frozen=True)
class Limit:
    """It holds for the sum of all the substances that it names."""

    name: str
    cas: tuple[str, ...]
    most: tuple[float | None, ...]
    """By category, the greatest share of the finished product. 0 is prohibited, None unknown."""


@dataclass(frozen=True)
class UseLimits:
    limits: tuple[Limit, ...] = ()
    categories: tuple[str, ...] = ()
    category: str = ""
    """The one in use. Until one is chosen, the strictest of them holds for each substance."""

    def most(self, limit: Limit) -> float | None:
        if self.category in self.categories:
            return limit.most[self.categories.index(self.category)]
        known = min((most for most in limit.most if most is not None), default=None)
        return None if known == UNRESTRICTED and None in limit.most else known

    def to_fields(self) -> dict[str, Any]:
        return {**vars(self), "limits": [vars(limit).copy() for limit in self.limits]}

    @staticmethod
    def from_fields(fields: Mapping[str, Any]) -> UseLimits:
        limits = (Limit(f["name"], tuple(f["cas"]), tuple(f["most"])) for f in fields["limits"])
        return UseLimits(tuple(limits), tuple(fields["categories"]), fields["category"])


NO_LIMITS = UseLimits()

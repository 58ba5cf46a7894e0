"""WinMuster writes dates the way its PC does, so 03/04/2016 can be either of two days."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

Order = Literal["day first", "month first"]
_DATE = re.compile(r"(\d{1,4})\s*([-/.年])\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_MONTH = re.compile(
    rf"(\d\d?)[-/ ]({'|'.join(_MONTHS)})[a-z]*[-/ ](?:20)?(\d\d)", re.IGNORECASE | re.ASCII
)
_CLOCK = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?")
_MORNING = re.compile(r"\ba\.?\s?m\b|(?<=\d)am|上午|午前|오전", re.IGNORECASE)
_AFTERNOON = re.compile(r"\bp\.?\s?m\b|(?<=\d)pm|下午|午後|오후", re.IGNORECASE)


@dataclass(frozen=True)
class Stamp:
    meanings: dict[Order | None, datetime]
    """The likelier first. A date that starts with its year has no order to choose."""

    def resolved(self, order: Order | None, saved: datetime) -> tuple[datetime, str]:
        """The time, and a sentence if neither `order` nor the file's own date settles it."""
        moments = list(dict.fromkeys(self.meanings.values()))
        if len(moments) == 1:
            return moments[0], ""
        for moment in moments:
            if abs(moment - saved) < timedelta(days=1):
                return moment, ""
        if order:
            return self.meanings[order], ""
        taken, other = (f"{moment.day} {moment:%B %Y}" for moment in moments)
        return moments[0], f"Its date was read as {taken}, but could be {other}."


def read_stamp(text: str) -> Stamp | None:
    date = _DATE.search(text := _NAMED_MONTH.sub(_year_first, text))
    clock = date and _CLOCK.search(text, date.end())
    if not date or not clock:
        return None
    hour, minute, second = (int(part or 0) for part in clock.groups())
    afternoon = bool(_AFTERNOON.search(text))
    twelve_hours = afternoon or bool(_MORNING.search(text))
    if twelve_hours:
        hour = hour % 12 + 12 * afternoon
    first, middle, last = (int(date[group]) for group in (1, 3, 4))
    year = last if last > 99 else 2000 + last
    days: dict[Order | None, tuple[int, int, int]]
    if first > 31:
        days = {None: (first, middle, last)}
    elif date[2] == ".":
        days = {None: (year, middle, first)}
    elif twelve_hours:
        days = {"month first": (year, first, middle), "day first": (year, middle, first)}
    else:
        days = {"day first": (year, middle, first), "month first": (year, first, middle)}
    meanings = {}
    for order, day in days.items():
        with suppress(ValueError):
            meanings[order] = datetime(*day, hour, minute, second)
    return Stamp(meanings) if meanings else None


def _year_first(date: re.Match[str]) -> str:
    return f"20{date[3]}-{_MONTHS.index(date[2].lower()) + 1}-{date[1]}"


def shown_order(stamps: Iterable[Stamp]) -> Order | None:
    """What the dates that can be read one way only, such as 26/04, agree on."""
    orders = {order for stamp in stamps if len(stamp.meanings) == 1 for order in stamp.meanings}
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None

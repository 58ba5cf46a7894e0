"""CAS registry numbers."""

import re

from olfgui.model.text import plain_dashes

_CAS = re.compile(
    r"(?:CAS(?:[ -]?(?:No|Nr|RN|number))?[ .:#]*)?\[?0*([1-9]\d{1,6}) ?- ?(\d\d) ?- ?(\d)\]?",
    re.IGNORECASE,
)
_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4})([ T][\d:]+)?")


def cas_number(text: str) -> str:
    """The number in its usual form, or "" if the text has not the form of one."""
    found = _CAS.fullmatch(plain_dashes(text).strip())
    return "-".join(found.groups()) if found else ""


def is_valid_cas(text: str) -> bool:
    """Whether the text is a CAS number with the right check digit."""
    digits = [int(digit) for digit in reversed(cas_number(text).replace("-", ""))]
    return bool(digits) and sum(p * digit for p, digit in enumerate(digits)) % 10 == digits[0]


def is_date(text: str) -> bool:
    """Excel turns a CAS number such as 2305-05-7 into a date."""
    return bool(_DATE.fullmatch(text.strip()))


def cas_of_date(text: str) -> str:
    """The number that Excel made this date from, or "" unless the check digit settles it."""
    parts = re.findall(r"\d+", text)[:3] if is_date(text) else []
    if not parts:
        return ""
    if len(parts[0]) == 4:
        year, orders = parts[0], [parts[1:]]
    else:
        year, orders = parts[2], [parts[:2], parts[1::-1]]
    numbers = {f"{year}-{int(month):02}-{int(day)}" for month, day in orders}
    valid = list(filter(is_valid_cas, numbers))
    return valid[0] if len(valid) == 1 else ""

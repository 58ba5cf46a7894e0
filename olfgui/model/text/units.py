"""The spellings of units, folded as by `fold_text`."""

import re

GRAMS = {"µg": 1e-6, "ug": 1e-6, "mg": 1e-3, "g": 1.0, "gr": 1.0, "kg": 1e3, "kilo": 1e3}
"""How many grams each is."""
GRAMS |= {"lb": 453.59237, "lbs": 453.59237, "oz": 28.349523125}
GRAMS |= dict.fromkeys(("gram", "grams", "gramm", "gramme", "grammes"), 1.0)
MILLILITERS = {"µl": 1e-3, "ul": 1e-3, "ml": 1.0, "cc": 1.0, "cl": 10.0, "l": 1e3}
"""How many milliliters each is."""
DROPS = frozenset({"drop", "drops", "goutte", "gouttes", "gtt", "tropfen", "gotas", "gocce"})
SHARES = {"%": 1e-2, "percent": 1e-2, "pct": 1e-2, "‰": 1e-3, "ppt": 1e-3, "ppm": 1e-6, "ppb": 1e-9}
"""What fraction of the whole each is."""
SECONDS = {"ms": 1e-3, "millis": 1e-3, "min": 60.0, "minutes": 60.0, "h": 3600.0}
"""How many seconds each is."""
CURRENCY = re.compile(
    r"[€$£¥₹]|(?<![a-z])(?:eur(?:os?)?|usd|gbp|chf|jpy|inr|cny|[ac][ua]d)(?![a-z])"
)

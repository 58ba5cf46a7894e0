"""The files that come with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel and the stand-alone app have them inside the package, a checkout beside it.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES, MANUAL = _ROOT / "resources", _ROOT / "docs"

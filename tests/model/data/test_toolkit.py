import re
from pathlib import Path

import olfgui


def test_rdkit_is_loaded_through_one_module_only():
    """Two of its modules that load at once, in two tabs' workers, spoil each other."""
    running_import = re.compile(r"(?m)^\s*(import rdkit|from rdkit\S* import (?!Mol$))")
    sources = Path(olfgui.__file__).parent.rglob("*.py")
    importers = [path.name for path in sources if running_import.search(path.read_text("utf-8"))]
    assert importers == ["toolkit.py"]

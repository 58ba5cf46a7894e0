"""Install olfgui in a clean environment outside the checkout, and run its self-check there.

python packaging/check_install.py        from a wheel built here
python packaging/check_install.py git    from the last commit, as pip install git+file://… does
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    with tempfile.TemporaryDirectory() as place:
        venv.create(place, with_pip=True)
        programs = Path(place, "Scripts" if os.name == "nt" else "bin")
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

        def run(program: str, *arguments: str | Path) -> None:
            subprocess.run([programs / program, *arguments], check=True, cwd=place, env=environment)

        source: str | Path = f"git+{ROOT.as_uri()}"
        if sys.argv[1:] != ["git"]:
            run("pip", "wheel", "--quiet", "--no-deps", ROOT)
            source = next(Path(place).glob("olfgui-*.whl"))
        run("pip", "install", "--quiet", "--no-compile", source)
        run("olfgui", "--self-check")


if __name__ == "__main__":
    main()

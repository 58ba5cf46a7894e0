"""Every feature through the API, the command line and the window, at usual and tenfold size.

python -m tests.benchmarks [FEATURE ...] [--size 1|10] [--route api|cli|window] [--seed N]

The inputs are made afresh from the seed, so that nothing is tuned to them. Each route runs in a
process of its own. With --first-use the kernels are compiled afresh, as after an installation.
"""

import argparse
import os
import pkgutil
import shlex
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from time import perf_counter

from tests.benchmarks import features
from tests.benchmarks.meter import megabytes, print_row, time_api, time_window

FEATURES = [module.name for module in pkgutil.iter_modules(features.__path__)]
ROUTES = ["api", "cli", "window"]
ROOT = Path(__file__).parents[2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--size", type=int, action="append")
    parser.add_argument("--route", choices=ROUTES, action="append")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first-use", action="store_true")
    parser.add_argument("--here", choices=["make", "api", "window"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        run_here(options)
        return
    if os.environ.get("OLFGUI_DATA"):
        os.environ["OLFGUI_DATA"] = str(Path(os.environ["OLFGUI_DATA"]).resolve())
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.update(PYTHONPATH=str(ROOT), QT_LOGGING_RULES="default.warning=false")
    for name in options.features or FEATURES:
        for size in options.size or [1, 10]:
            print(f"\n{name}, size {size}", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                measure(name, size, folder, options)


def measure(name, size, folder, options):
    child = [sys.executable, "-m", "tests.benchmarks", name, f"--size={size}"]
    subprocess.run([*child, f"--seed={options.seed}", "--here=make"], cwd=folder, check=True)
    for route in options.route or ROUTES:
        home = str(Path(folder, f"{route} home"))
        environment = os.environ | {"OLFGUI_HOME": home}
        environment |= {"NUMBA_CACHE_DIR": home} if options.first_use else {}
        if route == "cli":
            for command in feature(name).COMMANDS:
                time_command(command, folder, environment)
        else:
            subprocess.run([*child, f"--here={route}"], cwd=folder, env=environment, check=True)


def time_command(command, folder, environment):
    start, arguments = perf_counter(), [sys.executable, "-m", "olfgui", *shlex.split(command)]
    process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    print_row("cli", command, perf_counter() - start, megabytes(usage))


def run_here(options):
    module = feature(options.features[0])
    if options.here == "make":
        print(" ", module.make(options.size[0], options.seed), flush=True)
    elif options.here == "api":
        time_api(module.api())
    else:
        time_window(module.window)


def feature(name):
    return import_module(f"{features.__name__}.{name}")


if __name__ == "__main__":
    main()

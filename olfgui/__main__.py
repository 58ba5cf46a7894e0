"""`olfgui` alone or with files opens the window; with a verb it works without a screen."""

import os
import sys

from olfgui.cli.main import is_command, run


def main() -> int:
    # Read when a BLAS library loads, so it must come before anything imports numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if arguments == ["--self-check"]:
        from olfgui.self_check import self_check

        return self_check()
    if arguments == ["--worker"]:
        from olfgui.model.data.molecules.processes import serve

        return serve()
    if is_command(arguments):
        return run(arguments)
    from olfgui.gui.system_libraries import missing_libraries_message

    if message := missing_libraries_message():
        print(message, file=sys.stderr)
        return 1
    from olfgui.gui.app import start

    return start(arguments)


if __name__ == "__main__":
    sys.exit(main())

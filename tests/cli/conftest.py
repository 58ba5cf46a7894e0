import json

import pytest

from olfgui.cli.main import run


@pytest.fixture
def command(capsys):
    """Runs olfgui with --json, and returns the object that it prints."""

    def succeed(*arguments):
        status = run([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out, parse_constant=pytest.fail)

    return succeed


@pytest.fixture
def refusal(capsys):
    """Runs olfgui on bad input, and returns its one line of complaint."""

    def fail(*arguments):
        assert run(list(map(str, arguments))) == 2
        printed = capsys.readouterr()
        assert printed.out == "" and printed.err.count("\n") == 1
        return printed.err

    return fail

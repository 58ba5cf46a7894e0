import json

import pytest

from olfgui.model.json_text import json_text


@pytest.mark.parametrize("length", [0, 1, 200, 201, 400, 1001])
def test_the_text_is_that_of_json_dumps(length):
    rows = [[at / 7, 'é"', None, {"a": (1, 2)}] for at in range(length)]
    value = {"rows": rows, "more": {"é": tuple(range(length)), "keys": {1: 2}}, "": {}}
    assert json_text(value) == json.dumps(value)

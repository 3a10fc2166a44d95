import io
import json
from contextlib import redirect_stdout

import numpy as np

from signtrellis.app.outputs import JsonLines
from signtrellis.app.types import Detection


def test_json_lines_are_flushed_and_valid_in_any_encoding():
    raw = io.BytesIO()
    with redirect_stdout(io.TextIOWrapper(raw, encoding="ascii")):
        JsonLines(0).send(Detection('ž"\n', np.float32(0.1), 1 / 3, np.float32(0.9), 2))
        assert json.loads(raw.getvalue()) == {
            "input": "0",
            "sign": 'ž"\n',
            "start": 0.1,
            "end": 0.333,
            "confidence": 0.9,
            "emitted": 2,
        }

"""Model files with changed contents, and files as release 0.1.0 wrote them."""

import json
from pathlib import Path

import numpy as np

VERSION_1 = Path(__file__).parent / "fixtures" / "model-v1.model"


def rewritten(path, header=(), source=VERSION_1, **changes):
    """A copy of `source` at `path`. An array that is changed to None is left out."""
    arrays = {name: it for name, it in (dict(np.load(source)) | changes).items() if it is not None}
    text = json.dumps(json.loads(arrays["header"].tobytes()) | dict(header))
    with Path(path).open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    return path


def save_as_version_1(model, path):
    """The statistics of a model with no encoder, under the header and weights of the version 1 fixture."""
    model.save(path)
    arrays = {name: it for name, it in np.load(path).items() if name not in ("header", "weights")}
    rewritten(path, {"names": model.vocabulary.names}, **arrays)

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("SIGNTRELLIS_CORPORA")
    if not folder:
        pytest.skip("needs the corpora: set SIGNTRELLIS_CORPORA to their folder")
    return Path(folder).resolve()

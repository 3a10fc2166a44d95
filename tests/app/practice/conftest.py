import pytest
from acted_signs import examples

from signtrellis.app.recognition.training import train_model


@pytest.fixture(scope="session")
def model():
    return train_model(examples("hello", "thanks", "yes", "peace")).model


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("practice") / "four.model")
    return path

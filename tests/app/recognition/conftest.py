import pytest
from acted_signs import examples

from signtrellis.app.recognition.training import train_model


@pytest.fixture(scope="session")
def model():
    """Three moving signs and a still pose, from three takes each."""
    return train_model(examples("hello", "thanks", "yes", "peace")).model

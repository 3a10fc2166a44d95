import re
import runpy
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[3]

# Each example's baseline, and the error that each of its graphs must stay under.
EXAMPLES = {
    "stereo": ("Independent pixels", {"Scanlines as chains": 14, "One tree": 14}),
    "pictorial_structure": ("Each part alone", {"Parts in a tree": 5}),
    "snake": ("Strongest edge on each ray", {"Closed snake": 0.3}),
    "segmentation": (
        "Each block alone",
        {"MAP by max-product": 9, "Marginals by sum-product": 9, "Marginals by Gibbs": 9},
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_beats_its_baseline_and_draws_a_figure(name, tmp_path, monkeypatch, capsys):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    pyplot.close("all")

    printed = re.findall(r"^  (.+): ([\d.]+)", capsys.readouterr().out, re.MULTILINE)
    errors = {method: float(error) for method, error in printed}
    baseline, limits = EXAMPLES[name]
    for method, limit in limits.items():
        assert errors[method] < limit < errors[baseline]
    with Image.open(tmp_path / f"{name}.png") as figure:
        assert len(figure.getcolors(figure.width * figure.height)) > 200

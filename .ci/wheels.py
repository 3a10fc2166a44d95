"""Fails if the README's install command would build a package from source on a system that it names.

The command is resolved with its own options, as pip would there. Then every chosen release must have a wheel.
"""

import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# uv's name for each row of the README's table. glibc 2.36 is that of Debian 12 and its Raspberry Pi OS.
TARGETS = {
    "Linux on x86-64": "x86_64-manylinux_2_28",
    "Windows on x86-64": "x86_64-pc-windows-msvc",
    "on Apple silicon": "aarch64-apple-darwin",
    "on Intel": "x86_64-apple-darwin",
    "Linux on ARM": "aarch64-manylinux_2_36",
    "Windows on ARM": "aarch64-pc-windows-msvc",
}


class System(NamedTuple):
    target: str
    python: str
    macos: str


def systems(readme: str) -> list[System]:
    """Each row, with each of its Pythons. A Mac is taken at its oldest macOS, whose wheels serve all."""
    table = readme.partition("| system | Python |")[2].partition("\n\n")[0]
    found = []
    for row in table.splitlines()[2:]:
        name, pythons = (cell.strip() for cell in row.split("|")[1:3])
        (target,) = (target for ending, target in TARGETS.items() if name.endswith(ending))
        first, last = map(int, re.findall(r"3\.(\d+)", pythons))
        macos = f"{name.split()[1]}.0" if name.startswith("macOS") else ""
        found += [System(target, f"3.{minor}", macos) for minor in range(first, last + 1)]
    return found


def resolve(system: System, options: list[str], requirements: str) -> subprocess.CompletedProcess[str]:
    where = ["--python-platform", system.target, "--python-version", system.python]
    return subprocess.run(
        [
            "uv",
            "pip",
            "compile",
            "--no-header",
            "--no-annotate",
            "--no-python-downloads",
            *where,
            *options,
            "-",
        ],
        input=requirements,
        cwd=ROOT,
        env=os.environ | ({"MACOSX_DEPLOYMENT_TARGET": system.macos} if system.macos else {}),
        capture_output=True,
        text=True,
    )


def problem(system: System, arguments: str) -> str:
    """Why `pip install ARGUMENTS .` would not get wheels, or nothing."""
    result = resolve(system, [*shlex.split(arguments), "pyproject.toml"], "")
    if not result.returncode:
        result = resolve(system, ["--only-binary", ":all:", "--no-deps"], result.stdout)
    return f"{system}, pip install {arguments} .:\n{result.stderr}" if result.returncode else ""


def main() -> None:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    commands = re.findall(r"^python -m pip install (.*?) ?\.(?: &&.*)?$", readme, re.MULTILINE)
    cases = [(system, command) for system in systems(readme) for command in commands]
    with ThreadPoolExecutor(4) as pool:
        problems = [it for it in pool.map(lambda case: problem(*case), cases) if it]
    print(*problems, f"{len(cases) - len(problems)} of {len(cases)} installs resolve to wheels.", sep="\n")
    sys.exit(bool(problems) or not cases)


if __name__ == "__main__":
    main()

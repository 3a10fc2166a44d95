"""The commands, called in this process."""

import json
import os
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from signtrellis.app.commands import main

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def call(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def objects(line, status=0):
    return [json.loads(it) for it in call(f"{line} --json", status).stdout.splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

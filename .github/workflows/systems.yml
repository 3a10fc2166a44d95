# Installs with the README's command on real systems, and uses the result as a newcomer would.
name: Systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  walkthrough:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, python: "3.14" }
          - { os: ubuntu-24.04-arm, python: "3.13" }
          - { os: windows-2025, python: "3.13" }
          - { os: windows-11-arm, python: "3.13" }
          - { os: macos-15, python: "3.13" }
          - { os: macos-15-intel, python: "3.12" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libgl1 libglib2.0-0 xvfb
      - run: 'python -m pip install --only-binary :all: . pytest hypothesis scikit-image'
      - run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} python .ci/walkthrough.py
      - run: python -m pytest tests/features/test_runtime.py tests/features/test_tracker.py tests/features/test_video.py

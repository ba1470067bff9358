"""Fixtures shared by the tests that drive the shell."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpus():
    """The folder of public Parquet files and lakehouse tables, which is not part of the project."""
    if "SOLITON_CORPUS" not in os.environ:
        pytest.skip("SOLITON_CORPUS is not set")
    return Path(os.environ["SOLITON_CORPUS"])

"""The Python package of the build tree."""

import importlib
import sys

from shell import BUILD

PACKAGE_FOLDER = BUILD / "python"
sys.path.insert(0, str(PACKAGE_FOLDER))
soliton = importlib.import_module("soliton")

"""Soliton through ADBC. This module needs the package adbc-driver-manager."""

from pathlib import Path

from adbc_driver_manager import dbapi

DRIVER_PATH = str(Path(__file__).parent / "libsoliton.so")


def connect(**options: str) -> dbapi.Connection:
    """A DB-API connection. Options are settings, or `table.NAME` to name a path."""
    return dbapi.connect(driver=DRIVER_PATH, db_kwargs=options, autocommit=True)

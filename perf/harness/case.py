"""What a suite hands to the driver."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SOLITON_BUILD", ROOT / "build"))
WORKLOADS = ROOT / "perf" / "workloads"

Settings = Mapping[str, str]


@dataclass(frozen=True)
class Options:
    data: Path
    size: float = 1.0
    """Multiplies each suite's usual amount of data."""

    def dataset(self, name: str, make: Callable[[Path], object]) -> Path:
        """The folder `name` of the data folder, which `make` fills the first time."""
        folder = self.data / name
        if not folder.exists():
            partial = self.data / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(folder)
        return folder


@dataclass(frozen=True)
class Case:
    name: str
    sql: str
    tables: Mapping[str, Path] = field(default_factory=dict)
    """Parquet files or folders, by table name."""
    peer_sql: str | Mapping[str, str] | None = None
    """The text for peers where their dialect differs: for all of them, or by peer name."""
    peers: tuple[str, ...] | None = None
    """Limits the case to these peers."""
    on_cluster: bool = False
    """Soliton runs under Spark, and its one peer is Spark's own SQL."""
    settings: Settings = field(default_factory=dict)
    variants: Mapping[str, Settings] = field(default_factory=dict)
    """Further settings under which Soliton is timed too, by label."""
    target: float = 2.0
    """How many times faster than the fastest peer Soliton should be."""
    floor: Callable[[], float] | None = None
    """Measures, on one thread, decompression alone. Where that is most of the time, it sets the target."""
    in_memory: bool = False
    """Each engine gets the tables as Arrow data, loaded before the clock starts."""
    is_bulky: bool = False
    """The result has so many rows that printing them would be most of the shell's time."""
    fresh: bool = False
    """Each run has a new process, and its time includes importing the engine, connecting and naming the tables."""
    cold: bool = False
    """The tables' files are dropped from the page cache before each run."""
    tolerance: float = 1e-6
    """The relative difference allowed where either answer is not an exact number."""

    def suits(self, interface: str) -> bool:
        return interface == "python" or not (self.in_memory or (self.is_bulky and interface == "shell"))

    def text_for(self, peer: str) -> str:
        if isinstance(self.peer_sql, Mapping):
            return self.peer_sql.get(peer, self.sql)
        return self.peer_sql or self.sql


def tables_in(folder: Path) -> dict[str, Path]:
    """Each file or folder in `folder` as a table of its name."""
    return {path.stem: path for path in sorted(folder.iterdir())}


def parquet_files(table: Path) -> list[Path]:
    return sorted(table.rglob("*.parquet")) if table.is_dir() else [table]

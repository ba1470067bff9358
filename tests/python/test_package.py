"""Soliton as a host gets it: installed, packaged, and used as its documentation shows."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from binding import PACKAGE_FOLDER
from shell import BUILD, FULL, ROOT

MAIN_JOB = ROOT / "perf" / "workloads" / "sales" / "sums_union.sql"
TABLES = ("sales", "products", "customers")
rebuilds = pytest.mark.skipif(not FULL, reason="builds the project again; set SOLITON_FULL=1")


def run(*command, cwd=None, **variables):
    environment = {"PATH": os.environ["PATH"], **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=3600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_step(*command, cwd=None):
    """Unlike `run`, keeps the user's package index and compiler cache."""
    run(*command, cwd=cwd, **{**os.environ, "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"})


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder outside the checkout, with sales data in `data` and the C package in `prefix`."""
    folder = tmp_path_factory.mktemp("home")
    run(sys.executable, ROOT / "perf" / "workloads" / "make_sales.py", folder / "data", "--scale", "0.0001")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    (folder / "staged").rename(folder / "prefix")
    return folder


def main_job(home, soliton):
    options = [f"--table={name}=data/{name}" for name in TABLES]
    return sorted(run(soliton, *options, "--format", "csv", MAIN_JOB, cwd=home).splitlines())


def query(home, sql):
    options = [f"--table={name}=data/{name}" for name in TABLES]
    return run(BUILD / "soliton", *options, "--format", "csv", "-c", sql, cwd=home).splitlines()[1:]


def check_main_job_in_c(home, program, **variables):
    tables = [word for name in TABLES for word in (name, f"data/{name}")]
    rows = len(main_job(home, BUILD / "soliton")) - 1
    assert run(program, MAIN_JOB, *tables, cwd=home, **variables) == f"{rows} rows\n"


def test_only_the_interface_is_exported():
    library = BUILD / "libsoliton.so"
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()}
    declared = set(re.findall(r"SOLITON_API [^(;]*?(soliton_\w+)\(", (ROOT / "api/include/soliton.h").read_text()))
    assert exported == declared | {"AdbcDriverInit", "AdbcSolitonInit"}
    assert re.search(r"SONAME +libsoliton\.so\.0", run("objdump", "-p", library))
    imported = {line.split()[-1].partition("@")[0] for line in run("nm", "-D", "-u", library).splitlines()}
    assert not imported & {"abort", "exit", "printf", "puts", "stdout", "signal", "sigaction", "setlocale"}


def test_the_examples_build_with_find_package(home):
    run("cmake", "-S", ROOT / "examples", "-B", home / "examples", f"-DCMAKE_PREFIX_PATH={home / 'prefix'}")
    run("cmake", "--build", home / "examples")
    products = query(
        home,
        """SELECT concat('product ', product_id, ': ', count(*), ' sales') FROM sales WHERE amount > 10
           GROUP BY product_id ORDER BY count(*) DESC, product_id LIMIT 3""",
    )
    categories = query(
        home,
        """SELECT concat(category, ': ', count(*)) FROM sales JOIN products USING (product_id)
           GROUP BY category ORDER BY count(*) DESC, category LIMIT 3""",
    )
    expected = {"query": products, "query_static": products, "plan": categories, "function": ["2890 digits"]}
    for example, lines in expected.items():
        assert run(home / "examples" / example, cwd=home).splitlines() == lines
    check_main_job_in_c(home, home / "examples" / "script")


@pytest.mark.parametrize("compiler", [["cc", "-std=c99", "-pedantic"], ["c++", "-x", "c++"]])
def test_the_c_page_builds_with_pkg_config(home, tmp_path, compiler):
    (package,) = home.glob("prefix/**/soliton.pc")
    flags = run("pkg-config", "--cflags", "--libs", "soliton", PKG_CONFIG_PATH=package.parent)
    (tmp_path / "first.c").write_text(code_blocks("c-api.md", "c")[0])
    run(*compiler, "-Wall", "-Werror", "first.c", *shlex.split(flags), cwd=tmp_path)
    counts = run(tmp_path / "a.out", cwd=home, LD_LIBRARY_PATH=package.parents[1]).split()[::2]
    assert [str(sum(map(int, counts)))] == query(home, "SELECT count(DISTINCT product_id) FROM sales")
    run(*compiler, ROOT / "examples" / "script.c", *shlex.split(flags), cwd=tmp_path)
    check_main_job_in_c(home, tmp_path / "a.out", LD_LIBRARY_PATH=package.parents[1])


@pytest.mark.parametrize("page", ["python.md", "adbc.md"])
def test_the_python_pages_run(home, page):
    assert run(sys.executable, "-c", "\n".join(code_blocks(page, "python")), cwd=home, PYTHONPATH=PACKAGE_FOLDER)


def test_the_shell_page_runs_on_the_installed_shell(home):
    path = f"{home / 'prefix' / 'bin'}:{os.environ['PATH']}"
    assert "agree" in run("bash", "-ec", "\n".join(code_blocks("shell.md", "sh")), cwd=home, PATH=path)
    assert main_job(home, home / "prefix" / "bin" / "soliton") == main_job(home, BUILD / "soliton")


def test_cpack_makes_a_deb(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    (package,) = tmp_path.glob("soliton_*.deb")
    contents = run("dpkg-deb", "--contents", package)
    assert all(name in contents for name in ("bin/soliton", "libsoliton.so.0", "soliton.h", "soliton.pc", "soliton.1"))
    assert "libzstd" in run("dpkg-deb", "--field", package, "Depends")


def check_installed_package(home, environment, requirement):
    run(sys.executable, "-m", "venv", environment)
    build_step(environment / "bin" / "pip", "install", "--quiet", requirement, "adbc-driver-manager")
    expected = main_job(home, BUILD / "soliton")
    assert main_job(home, environment / "bin" / "soliton") == expected
    program = f"""
import soliton
sql = open({str(MAIN_JOB)!r}).read()
con = soliton.connect()
for name in {TABLES}:
    con.register(name, "data/" + name)
with soliton.adbc.connect(**{{"table." + name: "data/" + name for name in {TABLES}}}) as adbc, adbc.cursor() as cursor:
    cursor.execute(sql)
    rows = cursor.fetchall()
assert set(rows) == set(con.sql(sql).fetchall())
print(len(rows))
"""
    assert int(run(environment / "bin" / "python", "-c", program, cwd=home)) == len(expected) - 1


@rebuilds
def test_the_wheel_is_self_contained(home, tmp_path):
    build_step(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "plain", ROOT)
    build_step(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", tmp_path, *tmp_path.glob("plain/*.whl"))
    (wheel,) = tmp_path.glob("*-abi3-manylinux*.whl")
    check_installed_package(home, tmp_path / "venv", wheel)
    (library,) = tmp_path.glob("venv/**/libsoliton.so")
    assert re.search(r"libzstd\S* => \S*soliton\.libs", run("ldd", library))


@rebuilds
def test_pip_installs_from_git(home, tmp_path):
    check_installed_package(home, tmp_path / "venv", f"git+file://{ROOT}")

"""Every query of tests/cases, on both engines."""

import json
import re

import pytest
from shell import ENGINES, ROOT, QueryError, rows, run

CASES = ROOT / "tests" / "cases"
ALL = [json.loads(line) for line in (CASES / "cases.jsonl").read_text().splitlines()]


def spelled_rows(text):
    """The rows of the shell's CSV, in which NULL is an empty field and the empty string a quoted one."""
    found = [[]]
    for quoted, bare, end in re.findall(r'(?:("(?:[^"]|"")*")|([^,\r\n]*))(,|\r?\n)', text):
        found[-1].append(quoted[1:-1].replace('""', '"') if quoted else bare or None)
        if end != ",":
            found.append([])
    return found[1:-1]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", ALL, ids=[case["id"] for case in ALL])
def test_case(case, engine):
    tables = {name: CASES / path for name, path in case.get("tables", {}).items()}
    if "error" in case:
        with pytest.raises(QueryError) as raised:
            run(case["sql"], tables, engine=engine)
        assert raised.value.error_class == case["error"]
        return
    assert [row[1] for row in rows(f"DESCRIBE QUERY {case['sql']}", tables)] == case["types"]
    found = spelled_rows(run(case["sql"], tables, engine=engine))
    if case["ordered"]:
        assert found == case["rows"]
    else:
        assert sorted(found, key=repr) == sorted(case["rows"], key=repr)

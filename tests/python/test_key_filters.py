"""A join's key filter must change nothing but speed."""

from shell import rows


def test_a_key_filter_does_not_change_random_numbers(tmp_path):
    rows(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/t' USING parquet SELECT id FROM range(9000); SELECT 1")
    sql = "SELECT r FROM (SELECT id, rand(1) r FROM t) JOIN range(8000, 8001) USING (id)"
    assert rows(sql, {"t": tmp_path / "t"}) == rows(sql, {"t": tmp_path / "t"}, key_filters=False)

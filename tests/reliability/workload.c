/* Writes the workload's tables, and lists its scripts. */
#include "tests/reliability/workload.h"

#include "tests/unit/support.h"

#include <glob.h>

#define DIGEST(query) "SELECT pmod(xxhash64(*), 1000003) FROM (" query ")"

const char *const workload_scripts[] = {
    DIGEST("SELECT k, s, count(*), sum(d), max(a), count(DISTINCT id % 7) FROM facts WHERE id % 3 > 0 GROUP BY k, s"),
    DIGEST("SELECT f.id, n.name FROM facts f FULL JOIN names n ON f.k = n.k AND f.id % 5 < n.k"),
    DIGEST("SELECT /*+ MERGE(n) */ f.s, n.name FROM facts f JOIN names n USING (k) WHERE f.id NOT IN (SELECT k FROM "
           "names)"),
    DIGEST("SELECT a.p, count(*) FROM facts a JOIN facts b ON a.p = b.p AND a.id = b.id GROUP BY a.p"),
    DIGEST("SELECT id, rank() OVER (PARTITION BY p ORDER BY s), sum(d) OVER (ORDER BY id ROWS 3 PRECEDING) FROM facts"),
    DIGEST("SELECT s, id FROM facts ORDER BY s DESC, id OFFSET 10"),
    DIGEST("WITH c AS (SELECT k, median(d) m FROM facts GROUP BY k) SELECT k FROM c WHERE m > (SELECT min(m) FROM c)"),
    DIGEST(
        "SELECT regexp_replace(s, '[0-4]+', 'x'), to_json(named_struct('e', e)), md5(s), "
        "hour(from_utc_timestamp(timestamp_seconds(id * 99), 'Asia/Tokyo')) FROM facts LATERAL VIEW explode(a) AS e"),
    DIGEST("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 7) SELECT * FROM r JOIN names ON "
           "n = k"),
    "CREATE OR REPLACE TEMP TABLE t AS SELECT * FROM facts; INSERT INTO t SELECT * FROM t; " DIGEST("SELECT * FROM t"),
    /* Last, since only one connection at a time may run it. */
    "CREATE OR REPLACE TABLE copied PARTITIONED BY (p) AS SELECT * FROM facts; " DIGEST("SELECT * FROM copied"),
};
const size_t workload_script_count = SOL_COUNT_OF(workload_scripts);

static char warehouse[] = "/tmp/soliton-test-XXXXXX";

soliton_connection *workload_connect(void) {
    soliton_connection *connection;
    assert_int_equal(soliton_open(&connection, NULL), SOLITON_OK);
    assert_int_equal(soliton_set(connection, "warehouse", warehouse, NULL), SOLITON_OK);
    assert_int_equal(soliton_set(connection, "spark.sql.autoBroadcastJoinThreshold", "-1", NULL), SOLITON_OK);
    return connection;
}

int workload_create(SOL_UNUSED void **state) {
    assert_non_null(mkdtemp(warehouse));
    soliton_connection *connection = workload_connect();
    soliton_error error;
    soliton_status status =
        soliton_query(connection,
                      "CREATE TABLE facts PARTITIONED BY (p) AS SELECT id, nullif(id * 7 % 41, 3) k, id * 0.25 d, "
                      "concat('a string that is not short ', id % 300) s, array(id, NULL) a, id % 3 p FROM range(2500);"
                      "CREATE TABLE names AS SELECT id k, repeat('n', int(id)) name FROM range(5, 50)",
                      NULL, &error);
    if (status)
        fail_msg("%s", error.message);
    soliton_close(connection);
    return 0;
}

int workload_remove(SOL_UNUSED void **state) { return test_remove_tree(warehouse); }

soliton_status workload_run(soliton_connection *connection, const char *script, uint64_t *digest,
                            soliton_error *error) {
    struct ArrowArrayStream result;
    soliton_status status = soliton_query(connection, script, &result, error);
    if (status)
        return status;
    *digest = 0;
    for (struct ArrowArray batch; !result.get_next(&result, &batch) && batch.release; batch.release(&batch))
        for (int64_t row = 0; row < batch.length; row++)
            *digest += ((const uint64_t *)batch.children[0]->buffers[1])[batch.children[0]->offset + row];
    status = soliton_result_status(&result, error);
    result.release(&result);
    return status;
}

size_t workload_count_own(const char *folder) {
    char pattern[32];
    snprintf(pattern, sizeof pattern, "/proc/self/%s/*", folder);
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_NOSORT, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

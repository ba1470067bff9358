/* The input is a Parquet file. The filters reach its statistics, page index and Bloom filters. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char queries[] = "SELECT * FROM t; SELECT * FROM t WHERE id = 31; SELECT v FROM t WHERE v IS NOT NULL";
    const char *path = fuzz_path("input.parquet");
    fuzz_write(path, data, size);
    fuzz_run(queries, strlen(queries), path);
    return 0;
}

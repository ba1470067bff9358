/* The input is SQL text. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run((const char *)data, size, fuzz_path("sql.parquet"));
    return 0;
}

/* The input replaces one metadata file of a Delta, Iceberg or Hudi table: its first byte says which. */
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Target {
    char table[128], file[512];
} Target;

static size_t read_targets(Target *targets, size_t capacity) {
    FILE *list = fopen(fuzz_path("metadata_files.txt"), "r");
    SOL_ASSERT(list);
    size_t count = 0;
    while (count < capacity && fscanf(list, "%127s %511s", targets[count].table, targets[count].file) == 2)
        count++;
    fclose(list);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char queries[] = "SELECT * FROM t; SELECT count(*) FROM t WHERE id > 7 AND p = 1";
    static Target targets[256];
    static size_t target_count;
    if (!target_count)
        target_count = read_targets(targets, SOL_COUNT_OF(targets));
    if (!size)
        return 0;
    const Target *target = &targets[data[0] % target_count];
    char *file = strdup(fuzz_path(target->file));
    SOL_ASSERT(!rename(file, fuzz_path("original")));
    fuzz_write(file, data + 1, size - 1);
    fuzz_run(queries, strlen(queries), fuzz_path(target->table));
    SOL_ASSERT(!rename(fuzz_path("original"), file));
    free(file);
    return 0;
}

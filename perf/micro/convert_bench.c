/* Arrow's strings with offsets, made into slots. */
#include "core/vector.h"
#include "kernels/convert.h"
#include "perf/micro/micro.h"

static void convert_strings(MicroRun *run, size_t longest) {
    SolArena *arena = run->context->arena;
    int32_t *items = SOL_BUFFER(arena, int32_t, run->rows + 1);
    items[0] = SOL_READ_BEFORE_STRING;
    for (size_t row = 0; row < run->rows; row++)
        items[row + 1] = items[row] + (int32_t)(micro_random() % (longest + 1));
    size_t size = (size_t)items[run->rows] + SOL_READ_FROM_STRING;
    const char *bytes = memset(SOL_BUFFER(arena, char, size), 'x', size);
    SolString *slots = SOL_BUFFER(arena, SolString, SOL_BATCH_ROWS);
    const SolConvertKernels *kernels = sol_convert_kernels();
    while (micro_keep_running(run)) {
        for (size_t first = 0; first < run->rows; first += SOL_BATCH_ROWS) {
            SolOffsets offsets = {items + first, sizeof *items, SOL_MIN(run->rows - first, SOL_BATCH_ROWS)};
            kernels->strings(offsets, kernels->survey(offsets), bytes, slots);
        }
    }
}

MICRO_BENCHMARK(convert_short_strings) { convert_strings(run, SOL_STRING_INLINE); }
MICRO_BENCHMARK(convert_mixed_strings) { convert_strings(run, 40); }

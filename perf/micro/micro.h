/* Microbenchmarks in C, on Google Benchmark. Each is run on every instruction set, with input that fits in cache and
 * input that does not, and reports the time a row:
 *
 *     MICRO_BENCHMARK(select_mask) {
 *         uint8_t *mask = ...run->rows bytes from run->context->arena...;
 *         while (micro_keep_running(run))
 *             ...process run->rows rows, a batch at a time...
 *     }
 */
#pragma once

#include "core/context.h"

typedef struct MicroRun {
    SolContext *context; /* fresh for each run */
    size_t rows;
    void *timer;
} MicroRun;

bool micro_keep_running(MicroRun *run);
/* Seeded, and the same in every run. */
uint64_t micro_random(void);
void micro_register(const char *name, void (*body)(MicroRun *run));

#define MICRO_BENCHMARK(name)                                                                                          \
    static void name(MicroRun *run);                                                                                   \
    __attribute__((constructor)) static void register_##name(void) { micro_register(#name, name); }                    \
    static void name(MicroRun *run)

/* A window operator's calls, over the columns that it keeps. */
#pragma once

#include "runtime/sort/ranges.h"
#include "runtime/window/functions.h"

typedef struct SolWindow {
    SolRanges ranges;
    struct SolCallColumns *calls;
    struct SolSlices *slices; /* NULL if each range holds whole partitions */
} SolWindow;

/* Lays out the keys, the passed columns and the calls' arguments. */
void sol_window_lay_out(SolWindow *window);

SolWindowArguments sol_window_arguments(const SolWindow *window, SolArena *arena, const SolBatch *sorted, size_t call);
SolWindowRows sol_window_find_runs(const SolWindow *window, SolArena *arena, const SolBatch *sorted);
/* Runs the calls on all the rows, and emits those that `kept` says. */
void sol_window_emit(SolWindow *window, SolWorker *worker, const SolWindowRows *rows, const SolBatch *sorted,
                     SolLimit kept);

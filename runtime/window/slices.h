/* Windows whose partitions may be too large for one thread, or for memory. All rows are sorted into a store, which is
 * cut into slices with no regard to partitions. Each slice is a morsel, and is told what lies beyond its ends. */
#pragma once

#include "runtime/window/calls.h"

/* Whether every call needs only nearby rows and totals of the others. If not, all rows make one slice. */
bool sol_window_can_slice(const SolWindowPlan *plan);

/* Once the input has ended. Returns the number of slices. */
size_t sol_slices_prepare(SolWindow *window);
void sol_slices_emit(SolWindow *window, SolWorker *worker, size_t index);

/* The process's thread pool. Threads start on first use, and the caller always works too, so a busy pool slows a
 * query but never blocks it. */
#pragma once

#include "core/context.h"

/* `thread` is below the number of threads asked for, and no two running tasks of one loop share it. */
typedef void SolTask(void *state, size_t index, size_t thread);

/* Runs task 0 to `count - 1`, started in that order, on up to `threads` threads, and waits for them.
 * Checks for interruption between tasks. After an error no task starts, and the earliest task's error is raised. */
void sol_parallel_for(const SolContext *context, size_t threads, size_t count, SolTask *task, void *state);

/* Likewise from task `first`, but no task starts while `*pause` is set. Returns the first task not started. */
size_t sol_parallel_until(const SolContext *context, size_t threads, size_t first, size_t count, SolTask *task,
                          void *state, const atomic_bool *pause);

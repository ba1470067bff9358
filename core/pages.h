/* The process's pool of huge pages, from which large blocks are cut. Touching fresh memory costs more than most
 * kernels do, so freed pages are kept and handed out again, lowest address first. */
#pragma once

#include "core/base.h"

#define SOL_PAGE_UNIT (32 * SOL_KIB)

/* Takes `size` bytes, a multiple of the unit, or returns NULL. Only the first `*dirty` of them may be non-zero.
 * Idle pages go back to the system if the pool would otherwise hold more than `ceiling` bytes. */
void *sol_pages_take(size_t size, size_t ceiling, size_t *dirty);
void sol_pages_give(void *start, size_t size);
/* Returns idle pages to the system, but for `keep` bytes of them. */
void sol_pages_trim(size_t keep);
/* Lets the kernel take all but `keep` bytes of idle pages when it needs them. Until then they cost nothing to reuse. */
void sol_pages_offer(size_t keep);

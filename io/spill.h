/* The one way that bytes leave memory: an unnamed private file in `temp_dir`, which vanishes when its scope ends
 * or the process dies. Thread-safe. */
#pragma once

#include "core/context.h"

typedef struct SolSpillFile SolSpillFile;

/* Cheap: the file is opened by the first write. */
SolSpillFile *sol_spill_create(const SolContext *context, SolMemory *memory);
/* Appends, and returns the offset to read from. */
uint64_t sol_spill_write(SolSpillFile *file, const void *bytes, size_t size);
void sol_spill_read(SolSpillFile *file, uint64_t offset, void *bytes, size_t size);

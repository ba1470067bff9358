/* A regular file that is open for reading. */
#pragma once

#include "core/memory.h"

/* What changes whenever a file's contents do. It has no padding, so it can be compared and hashed as bytes. */
typedef struct SolFileIdentity {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified_nanos;
    int64_t changed_nanos;
} SolFileIdentity;

/* Zeroed, it is closed. */
typedef struct SolInputFile {
    const char *path;
    SolFileIdentity identity;
    int descriptor;
    bool is_open;
} SolInputFile;

/* Closes what `file` held before. The caller sees to sol_input_close, even if this raises. `path` is borrowed. */
void sol_input_open(SolInputFile *file, const char *path);
/* Takes a SolInputFile, open or not, and suits sol_memory_defer. */
void sol_input_close(void *file);

/* Reads exactly `size` bytes. */
void sol_input_read(const SolInputFile *file, uint64_t offset, void *target, size_t size);
/* The same, but returns whether it had to wait for the device. */
bool sol_input_read_probing(const SolInputFile *file, uint64_t offset, void *target, size_t size);
/* Asks the system to bring a range into its page cache, and does not wait. */
void sol_input_advise(const SolInputFile *file, uint64_t offset, uint64_t size);

/* The file is opened by its first write. Writers reserve their ranges, and so need no lock. */
#include "io/spill.h"

#include "core/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct SolSpillFile {
    SolCounters *counters;
    SolMutex opening;
    _Atomic int descriptor; /* -1 until the first write */
    _Atomic uint64_t size;
    char folder[];
};

static void close_file(void *resource) {
    SolSpillFile *file = resource;
    if (file->descriptor >= 0)
        close(file->descriptor);
}

SolSpillFile *sol_spill_create(const SolContext *context, SolMemory *memory) {
    size_t folder_size = strlen(context->settings.temp_dir) + 1;
    SolSpillFile *file = sol_alloc_zero(memory, sizeof *file + folder_size);
    memcpy(file->folder, context->settings.temp_dir, folder_size);
    file->counters = (SolCounters *)&context->counters;
    file->descriptor = -1;
    sol_memory_defer(memory, close_file, file);
    return file;
}

static int open_unnamed(const char *folder) {
    int descriptor = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0 && errno == EOPNOTSUPP) {
        /* Network file systems have no unnamed files. */
        char path[SOL_PATH_CAPACITY + 32];
        snprintf(path, sizeof path, "%s/soliton-XXXXXX", folder);
        if ((descriptor = mkostemp(path, O_CLOEXEC)) >= 0)
            unlink(path);
    }
    if (descriptor < 0)
        sol_raise_errno(errno, "Cannot create a spill file in temp_dir %s", folder);
    return descriptor;
}

static void transfer(SolSpillFile *file, SolFault direction, char *bytes, size_t size, uint64_t offset) {
    bool writing = direction == SOL_FAULT_WRITE;
    int failure = sol_fault_due(direction) ? EIO : 0;
    while (size && !failure) {
        ssize_t done = writing ? pwrite(file->descriptor, bytes, size, (off_t)offset)
                               : pread(file->descriptor, bytes, size, (off_t)offset);
        if (done > 0) {
            bytes += done;
            offset += (size_t)done;
            size -= (size_t)done;
        } else if (done == 0 || errno != EINTR) {
            failure = done == 0 ? EIO : errno;
        }
    }
    if (failure)
        sol_raise_errno(failure, "Cannot %s a spill file in temp_dir %s", writing ? "write" : "read", file->folder);
}

uint64_t sol_spill_write(SolSpillFile *file, const void *bytes, size_t size) {
    if (file->descriptor < 0) {
        sol_lock(&file->opening);
        if (file->descriptor < 0)
            file->descriptor = open_unnamed(file->folder);
        sol_unlock(&file->opening);
    }
    uint64_t offset = atomic_fetch_add(&file->size, size);
    transfer(file, SOL_FAULT_WRITE, (char *)bytes, size, offset);
    file->counters->spilled_bytes += size;
    return offset;
}

void sol_spill_read(SolSpillFile *file, uint64_t offset, void *bytes, size_t size) {
    transfer(file, SOL_FAULT_READ, bytes, size, offset);
}

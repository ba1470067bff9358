/* Every change that a write makes to the disk. */
#include "io/tables/write/changes.h"

#include "core/fault.h"
#include "core/parallel.h"
#include "io/tables/filesystem.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_PAUSE_NANOS = 1000000 };

struct SolChanges {
    const SolContext *context;
    const char *id;
    SolMutex mutex; /* guards the rest */
    SolArena *arena;
    SolNameList created; /* each folder before what is in it */
    bool is_kept;
};

static int fail_if_due(void) {
    if (!sol_fault_due(SOL_FAULT_WRITE))
        return 0;
    errno = ENOSPC;
    return -1;
}

static void undo(void *state) {
    const SolChanges *changes = state;
    for (size_t i = changes->created.count; i && !changes->is_kept; i--)
        (void)remove(changes->created.items[i - 1]);
}

SolChanges *sol_changes_create(const SolContext *context) {
    SolMemory *scope = sol_memory_create(context->memory);
    SolArena *arena = sol_arena_create(scope);
    uint8_t uuid[SOL_UUID_SIZE];
    if (getrandom(uuid, sizeof uuid, 0) != sizeof uuid)
        sol_raise_errno(errno, "Cannot get random bytes to name files with");
    uuid[6] = (uuid[6] & 0x0F) | 0x40;
    uuid[8] = (uuid[8] & 0x3F) | 0x80;
    SolChanges *changes = SOL_NEW(arena, SolChanges);
    *changes = (SolChanges){.context = context, .id = sol_uuid_text(arena, uuid), .arena = arena};
    sol_memory_defer(scope, undo, changes);
    return changes;
}

const char *sol_changes_id(const SolChanges *changes) { return changes->id; }
void sol_changes_keep(SolChanges *changes) { changes->is_kept = true; }

/* A path is noted before it is made, so that a lack of memory cannot leave it behind. */
static void make_folder(SolChanges *changes, const char *path) {
    if (sol_path_is_folder(path))
        return;
    const char *parent = sol_path_parent(changes->arena, path);
    if (strcmp(parent, path) != 0)
        make_folder(changes, parent);
    SOL_PUSH(changes->arena, &changes->created, sol_strdup(changes->arena, path));
    if (!fail_if_due() && !mkdir(path, ACCESSPERMS))
        return;
    int code = errno;
    changes->created.count--;
    if (!sol_path_is_folder(path))
        sol_raise_errno(code, "Cannot create the folder '%s'", path);
}

void sol_changes_make_file(SolChanges *changes, const char *path) {
    sol_lock(&changes->mutex);
    make_folder(changes, sol_path_parent(changes->arena, path));
    SOL_PUSH(changes->arena, &changes->created, sol_strdup(changes->arena, path));
    int descriptor = fail_if_due() ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) {
        changes->created.count--;
        sol_raise_errno(errno, "Cannot create '%s'", path);
    }
    close(descriptor);
    sol_unlock(&changes->mutex);
}

/* The file is open only meanwhile, since a write may fill more partitions than a process has descriptors. */
void sol_changes_write(SolChanges *changes, const char *path, size_t offset, const void *bytes, size_t size) {
    SolMemory *scope = sol_memory_create(changes->context->memory);
    int descriptor = sol_file_open_in(scope, path, O_WRONLY);
    for (size_t done = 0; done < size;) {
        ssize_t count =
            fail_if_due() ? -1 : pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            sol_raise_errno(errno, "Cannot write '%s'", path);
        done += (size_t)SOL_MAX(count, 0);
    }
    sol_memory_destroy(scope);
}

void sol_path_sync(SolMemory *memory, const char *path) {
    SolMemory *scope = sol_memory_create(memory);
    int descriptor = sol_file_open_in(scope, path, O_RDONLY);
    if (fail_if_due() || fsync(descriptor))
        sol_raise_errno(errno, "Cannot flush '%s' to disk", path);
    sol_memory_destroy(scope);
}

typedef struct SyncJob {
    SolMemory *memory;
    SolNameList paths;
} SyncJob;

static void sync_path(void *state, size_t index, size_t thread SOL_UNUSED) {
    const SyncJob *job = state;
    sol_path_sync(job->memory, job->paths.items[index]);
}

void sol_changes_sync(SolChanges *changes) {
    SyncJob job = {.memory = changes->context->memory};
    const char *last_parent = "";
    SOL_EACH (path, changes->created) {
        const char *parent = sol_path_parent(changes->arena, *path);
        if (strcmp(parent, last_parent) != 0)
            SOL_PUSH(changes->arena, &job.paths, parent);
        last_parent = parent;
        if (!sol_path_is_folder(*path))
            SOL_PUSH(changes->arena, &job.paths, *path);
    }
    sol_parallel_for(changes->context, (size_t)changes->context->settings.threads, job.paths.count, sync_path, &job);
}

void sol_path_rename(const char *from, const char *to) {
    if (fail_if_due() || rename(from, to))
        sol_raise_errno(errno, "Cannot rename '%s' to '%s'", from, to);
}

bool sol_path_link(const char *from, const char *to) {
    if (!fail_if_due() && !link(from, to))
        return true;
    if (errno != EEXIST)
        sol_raise_errno(errno, "Cannot create '%s'", to);
    return false;
}

void sol_path_remove(const char *path) {
    if (remove(path) && errno != ENOENT && errno != ENOTEMPTY)
        sol_raise_errno(errno, "Cannot remove '%s'", path);
}

bool sol_path_is_link(const char *path) {
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

void sol_with_folder_lock(const SolContext *context, const char *path, void (*body)(void *state), void *state) {
    SolMemory *scope = sol_memory_create(context->memory);
    int descriptor = sol_file_open_in(scope, path, O_RDONLY | O_DIRECTORY);
    while (flock(descriptor, LOCK_EX | LOCK_NB)) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            sol_raise_errno(errno, "Cannot lock '%s'", path);
        sol_check_interrupt(context);
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NANOS}, NULL);
    }
    SolError error;
    bool succeeded = sol_try(body, state, &error);
    /* Closing would not be enough if the host has forked meanwhile. */
    (void)flock(descriptor, LOCK_UN);
    sol_memory_destroy(scope);
    if (!succeeded)
        sol_rethrow(&error);
}

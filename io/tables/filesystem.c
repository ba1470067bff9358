/* Paths, folders and small files, as table formats need them. */
#include "io/tables/filesystem.h"

#include "core/fault.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_METADATA_BYTES SOL_GIB

char *sol_path_join(SolArena *arena, const char *folder, const char *name) {
    return sol_sprintf(arena, "%s%s%s", folder, !*folder || sol_ends_with(folder, "/") ? "" : "/", name);
}

const char *sol_path_parent(SolArena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : sol_strndup(arena, path, (size_t)(slash - path));
}

const char *sol_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool sol_path_has_scheme(const char *path) {
    const char *end = path + strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789");
    return end > path && sol_starts_with(end, ":/");
}

const char *sol_path_from_uri(const char *uri) {
    if (sol_starts_with(uri, "file://localhost/"))
        return uri + strlen("file://localhost");
    if (sol_starts_with(uri, "file://"))
        return uri + strlen("file://");
    if (sol_starts_with(uri, "file:/"))
        return uri + strlen("file:");
    if (sol_path_has_scheme(uri))
        sol_raise(SOL_UNSUPPORTED, "Only local files can be used, and '%s' is not one.", uri);
    return uri;
}

const char *sol_local_path(SolArena *arena, const char *uri) {
    char *path = sol_strdup(arena, sol_path_from_uri(uri));
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    return path;
}

bool sol_path_exists(const char *path) { return !access(path, F_OK); }

bool sol_path_is_folder(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool sol_paths_are_same(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void close_folder(void *folder) { closedir(folder); }

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const SolFolderEntry *)a)->name, ((const SolFolderEntry *)b)->name);
}

static void add_entry(SolArena *arena, DIR *folder, const char *path, const char *name, SolFolderEntryList *entries) {
    struct stat status;
    if (fstatat(dirfd(folder), name, &status, 0)) {
        if (errno != ENOENT)
            sol_raise_errno(errno, "Cannot examine '%s/%s'", path, name);
        return;
    }
    int64_t modified = status.st_mtim.tv_sec * 1000000 + status.st_mtim.tv_nsec / 1000;
    SOL_PUSH(arena, entries,
             (SolFolderEntry){sol_strdup(arena, name), S_ISDIR(status.st_mode), status.st_size, modified});
}

SolFolderEntryList sol_folder_list(SolArena *arena, const char *path) {
    SolFolderEntryList entries = {0};
    SolMemory *scope = sol_memory_create(sol_arena_memory(arena));
    DIR *folder = opendir(path);
    if (!folder) {
        if (errno != ENOENT && errno != ENOTDIR)
            sol_raise_errno(errno, "Cannot list '%s'", path);
        sol_memory_destroy(scope);
        return entries;
    }
    sol_memory_defer(scope, close_folder, folder);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_entry(arena, folder, path, entry->d_name, &entries);
    }
    if (errno)
        sol_raise_errno(errno, "Cannot list '%s'", path);
    sol_memory_destroy(scope);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    return entries;
}

static void close_descriptor(void *descriptor) {
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

int sol_file_open_in(SolMemory *scope, const char *path, int flags) {
    int *descriptor = sol_alloc(scope, sizeof *descriptor);
    *descriptor = -1;
    sol_memory_defer(scope, close_descriptor, descriptor);
    *descriptor = open(path, flags | O_CLOEXEC, DEFFILEMODE);
    if (*descriptor < 0)
        sol_raise_errno(errno, "Cannot open '%s'", path);
    return *descriptor;
}

static void read_exactly(int descriptor, const char *path, int64_t offset, SolText *bytes, size_t size) {
    char *target = sol_text_reserve(bytes, size + 1);
    while (bytes->length < size) {
        if (sol_fault_due(SOL_FAULT_READ))
            sol_raise_errno(EIO, "Cannot read '%s'", path);
        ssize_t count = pread(descriptor, target + bytes->length, size - bytes->length, offset + (off_t)bytes->length);
        if (count < 0 && errno != EINTR)
            sol_raise_errno(errno, "Cannot read '%s'", path);
        if (count == 0)
            sol_raise_damaged(path, "it ends early");
        bytes->length += (size_t)SOL_MAX(count, 0);
    }
    target[size] = '\0';
}

/* Reads to the end if `size` is NULL. */
static SolText read_file(SolArena *arena, const char *path, int64_t offset, const int64_t *size) {
    SolMemory *scope = sol_memory_create(sol_arena_memory(arena));
    int descriptor = sol_file_open_in(scope, path, O_RDONLY | O_NONBLOCK);
    struct stat status;
    if (fstat(descriptor, &status))
        sol_raise_errno(errno, "Cannot examine '%s'", path);
    int64_t wanted = size ? *size : status.st_size;
    if (offset < 0 || wanted < 0 || wanted > status.st_size - offset)
        sol_raise_damaged(path, "it has no %lld bytes at offset %lld", (long long)wanted, (long long)offset);
    if ((size_t)wanted > MAX_METADATA_BYTES)
        sol_raise(SOL_LIMIT_EXCEEDED, "The metadata file '%s' is larger than 1 GiB.", path);
    SolText bytes = {.arena = arena};
    read_exactly(descriptor, path, offset, &bytes, (size_t)wanted);
    sol_memory_destroy(scope);
    return bytes;
}

SolText sol_file_read_all(SolArena *arena, const char *path) { return read_file(arena, path, 0, NULL); }

SolText sol_file_read_range(SolArena *arena, const char *path, int64_t offset, int64_t size) {
    return read_file(arena, path, offset, &size);
}

SolText sol_inflate(SolArena *arena, const char *path, const void *bytes, size_t size, bool is_gzip) {
    for (size_t capacity = 8 * size + SOL_KIB; capacity <= MAX_METADATA_BYTES; capacity *= 4) {
        SolText text = {.arena = arena};
        char *target = sol_text_reserve(&text, capacity);
        struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
        if (!decompressor)
            sol_raise(SOL_OUT_OF_MEMORY, "There is no memory to decompress '%s'.", path);
        enum libdeflate_result result = (is_gzip ? libdeflate_gzip_decompress : libdeflate_deflate_decompress)(
            decompressor, bytes, size, target, capacity, &text.length);
        libdeflate_free_decompressor(decompressor);
        if (result == LIBDEFLATE_SUCCESS)
            return text;
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            sol_raise_damaged(path, "its compressed data is corrupt");
    }
    sol_raise(SOL_LIMIT_EXCEEDED, "The metadata file '%s' is larger than 1 GiB.", path);
}

void sol_raise_damaged(const char *path, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sol_raise("INVALID_TABLE_METADATA", "Cannot use '%s': %s.", path, cause);
}

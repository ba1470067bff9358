/* Paths, folders and small files, as table formats need them. Failures raise, and name the path. */
#pragma once

#include "io/tables/names.h"

typedef struct SolFolderEntry {
    const char *name;
    bool is_folder;
    int64_t size;
    int64_t modified_micros;
} SolFolderEntry;

typedef SOL_LIST(SolFolderEntry) SolFolderEntryList;

char *sol_path_join(SolArena *arena, const char *folder, const char *name);
const char *sol_path_parent(SolArena *arena, const char *path);
const char *sol_path_name(const char *path);
/* The path of a `file:` URI; a plain path is returned as it is. Raises for any other scheme. */
const char *sol_path_from_uri(const char *uri);
/* Likewise for a path that a user gave: a copy, without slashes at its end. */
const char *sol_local_path(SolArena *arena, const char *uri);
bool sol_path_has_scheme(const char *path);
bool sol_path_exists(const char *path);
bool sol_path_is_folder(const char *path);
/* Whether both exist, and lead to one file or folder. */
bool sol_paths_are_same(const char *first, const char *second);

/* In order of name, following links. A folder that does not exist has no entries. */
SolFolderEntryList sol_folder_list(SolArena *arena, const char *path);

/* A descriptor that is closed when `scope` ends. */
int sol_file_open_in(SolMemory *scope, const char *path, int flags);
/* The bytes of a metadata file, with a NUL after them. */
SolText sol_file_read_all(SolArena *arena, const char *path);
/* Raises unless the range lies within the file. */
SolText sol_file_read_range(SolArena *arena, const char *path, int64_t offset, int64_t size);
/* Inflates gzip data, or a bare deflate stream. */
SolText sol_inflate(SolArena *arena, const char *path, const void *bytes, size_t size, bool is_gzip);

/* Raises INVALID_TABLE_METADATA about the file at `path`. */
_Noreturn void sol_raise_damaged(const char *path, const char *format, ...) SOL_PRINTF(2);

/* Every change that a write makes to the disk. Each is a point of SOL_FAULT_WRITE, and what was created is removed
 * again when the context ends, unless it was kept. Thread-safe. */
#pragma once

#include "core/context.h"

/* Ends the name of every data file that we write, and so marks the only ones that we ever remove. */
#define SOL_OWN_SUFFIX ".soliton.parquet"

typedef struct SolChanges SolChanges;

SolChanges *sol_changes_create(const SolContext *context);
/* A random UUID, which makes the names of this write's files unique. */
const char *sol_changes_id(const SolChanges *changes);

/* Creates a new empty file, and the folders above it that are missing. */
void sol_changes_make_file(SolChanges *changes, const char *path);
void sol_changes_write(SolChanges *changes, const char *path, size_t offset, const void *bytes, size_t size);
/* Makes all that was created so far durable, names included. */
void sol_changes_sync(SolChanges *changes);
/* From now on nothing is removed. */
void sol_changes_keep(SolChanges *changes);

void sol_path_sync(SolMemory *memory, const char *path);
void sol_path_rename(const char *from, const char *to);
/* Gives the file a second name. Returns false if that name is taken. */
bool sol_path_link(const char *from, const char *to);
/* Removes a file, or a folder if it is empty. */
void sol_path_remove(const char *path);
bool sol_path_is_link(const char *path);
/* Runs `body` under the folder's advisory lock, which the death of the process releases too. */
void sol_with_folder_lock(const SolContext *context, const char *path, void (*body)(void *state), void *state);

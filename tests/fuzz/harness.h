/* What the fuzz targets share. Any clean error passes; a crash, a sanitizer report or an INTERNAL_ERROR does not. */
#pragma once

#include "planner/statement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs the queries of `text`, in which every name and path stands for the table at `path`, so nothing else is read.
 * Other statements are bound but never run, so nothing is written. */
void fuzz_run(const char *text, size_t length, const char *path);

/* A path in the folder that make_seeds.py filled, which SOLITON_FUZZ_FOLDER names. It lasts until the next call. */
const char *fuzz_path(const char *relative);
/* Replaces the file by a new one, so that no cache knows it. */
void fuzz_write(const char *path, const void *bytes, size_t size);

/* Tables and scripts that between them reach every operator, the reader, the writer and spilling. */
#pragma once

#include "api/include/soliton.h"

extern const char *const workload_scripts[];
extern const size_t workload_script_count;

/* cmocka fixtures for a group: they make and remove the warehouse that holds the tables. */
int workload_create(void **state);
int workload_remove(void **state);

soliton_connection *workload_connect(void);

/* Runs a script, and sums a hash of each row of its last result. */
soliton_status workload_run(soliton_connection *connection, const char *script, uint64_t *digest, soliton_error *error);

/* The entries of a folder of /proc/self: "fd" for descriptors, "task" for threads. */
size_t workload_count_own(const char *folder);

/* What this process may use: the machine's resources, cut down by its affinity mask and cgroups (v1 or v2). */
#pragma once

#include "core/base.h"

typedef struct SolMachine {
    int64_t threads;
    int64_t memory;
} SolMachine;

SolMachine sol_machine(void);

/* Lowers `machine` to the limits of the groups that the file `membership` names, and of their ancestors, in the
 * hierarchy mounted at `mount`. */
void sol_machine_apply_cgroups(SolMachine *machine, const char *membership, const char *mount);

/* The name of the system's time zone. */
void sol_machine_time_zone(char *name, size_t capacity);

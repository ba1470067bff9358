/* Reads the limits of cgroups and of the affinity mask, and the system's time zone. */
#include "core/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Number `index` of a cgroup file; 0 if the file is missing or says `max`. */
static int64_t read_number(const char *folder, const char *name, int index) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64] = "";
    char *cursor = fgets(line, sizeof line, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; cursor && i <= index; i++)
        number = strtoll(cursor, &cursor, 10);
    return number;
}

static void lower(int64_t *value, int64_t limit) {
    if (limit > 0 && limit < *value)
        *value = limit;
}

static void apply_quota(SolMachine *machine, int64_t quota, int64_t period) {
    if (quota > 0 && period > 0)
        lower(&machine->threads, (quota + period - 1) / period);
}

static void apply_group(SolMachine *machine, const char *folder, const char *controllers) {
    if (!*controllers) {
        lower(&machine->memory, read_number(folder, "memory.max", 0));
        apply_quota(machine, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
    } else if (strstr(controllers, "memory")) {
        lower(&machine->memory, read_number(folder, "memory.limit_in_bytes", 0));
    } else if (strstr(controllers, "cpu")) {
        apply_quota(machine, read_number(folder, "cpu.cfs_quota_us", 0), read_number(folder, "cpu.cfs_period_us", 0));
    }
}

void sol_machine_apply_cgroups(SolMachine *machine, const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return;
    /* Each line is `id:controllers:/group`; v2 has no controllers there. */
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
            *end = '\0';
            char folder[PATH_MAX];
            if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) < (int)sizeof folder)
                apply_group(machine, folder, controllers);
        }
    }
    fclose(file);
}

SolMachine sol_machine(void) {
    SolMachine machine = {sysconf(_SC_NPROCESSORS_ONLN), (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
    cpu_set_t allowed;
    if (!sched_getaffinity(0, sizeof allowed, &allowed))
        lower(&machine.threads, CPU_COUNT(&allowed));
    sol_machine_apply_cgroups(&machine, "/proc/self/cgroup", "/sys/fs/cgroup");
    return machine;
}

void sol_machine_time_zone(char *name, size_t capacity) {
    static const char folder[] = "zoneinfo/";
    char link[PATH_MAX] = "";
    const char *zone = getenv("TZ");
    if (!zone || !*zone)
        zone = readlink("/etc/localtime", link, sizeof link - 1) > 0 ? link : "UTC";
    const char *in_folder = strstr(zone, folder);
    snprintf(name, capacity, "%s", in_folder ? in_folder + strlen(folder) : zone + (*zone == ':'));
}

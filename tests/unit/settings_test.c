/* Settings, and the limits that their defaults come from. */
#include "core/machine.h"
#include "tests/unit/support.h"

#include <sys/stat.h>

static void values_read_back_in_their_usual_units(void **state) {
    SolContext *context = *state;
    const char *cases[][3] = {{"memory_limit", "512mb", "512MB"},
                              {"memory_limit", "1.5 GiB", "1536MB"},
                              {"timeout", "90", "90s"},
                              {"timeout", "0.25", "250ms"},
                              {"timeout", "0", "0"},
                              {"ENGINE", "Row", "row"},
                              {"spark.sql.autoBroadcastJoinThreshold", "-1", "-1"},
                              {"spark.sql.shuffle.partitions", "8", "auto"},
                              {"spark.sql.adaptive.enabled", "false", "false"}};
    for (size_t i = 0; i < SOL_COUNT_OF(cases); i++) {
        sol_settings_set(&context->settings, cases[i][0], cases[i][1]);
        assert_string_equal(sol_settings_get(context->arena, &context->settings, cases[i][0]), cases[i][2]);
    }
}

static void set_pair(void *pair) {
    SolSettings settings;
    sol_settings_init(&settings);
    sol_settings_set(&settings, ((const char **)pair)[0], ((const char **)pair)[1]);
}

static void bad_values_are_refused(SOL_UNUSED void **state) {
    const char *cases[][2] = {{"threads", "0"},
                              {"threads", "1.5"},
                              {"threads", ""},
                              {"memory_limit", "12 pages"},
                              {"timeout", "-1"},
                              {"engine", "fast"},
                              {"spark.sql.ansi.enabled", "false"}};
    for (size_t i = 0; i < SOL_COUNT_OF(cases); i++)
        assert_raises("INVALID_CONF_VALUE", set_pair, cases[i]);
    assert_raises("SQL_CONF_NOT_FOUND", set_pair, (const char *[]){"thread", "2"});
}

static void the_row_engine_turns_fusion_off_unless_it_is_set(void **state) {
    SolSettings *settings = &((SolContext *)*state)->settings;
    sol_settings_set(settings, "spark.databricks.photon.enabled", "false");
    assert_false(sol_rewrite_enabled(settings, SOL_REWRITE_FUSE_AGGREGATES));
    assert_true(sol_rewrite_enabled(settings, SOL_REWRITE_SHARE_SUBPLANS));
    sol_settings_set(settings, "fuse_aggregates", "true");
    assert_true(sol_rewrite_enabled(settings, SOL_REWRITE_FUSE_AGGREGATES));
    sol_settings_reset(settings, "fuse_aggregates");
    assert_false(sol_rewrite_enabled(settings, SOL_REWRITE_FUSE_AGGREGATES));
}

/* `entries` are paths and their contents, or NULL for a folder. */
static SolMachine machine_under(SolArena *arena, const char *const (*entries)[2], size_t count) {
    char root[] = "/tmp/cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < count; i++) {
        const char *path = sol_sprintf(arena, "%s/%s", root, entries[i][0]);
        if (!entries[i][1]) {
            assert_int_equal(mkdir(path, 0700), 0);
            continue;
        }
        FILE *file = fopen(path, "w");
        fputs(entries[i][1], file);
        fclose(file);
    }
    SolMachine machine = {.threads = 64, .memory = 1LL << 40};
    sol_machine_apply_cgroups(&machine, sol_sprintf(arena, "%s/self", root), root);
    test_remove_tree(root);
    return machine;
}

static void cgroups_and_their_ancestors_lower_the_defaults(void **state) {
    SolArena *arena = ((SolContext *)*state)->arena;
    const char *const v2[][2] = {{"self", "0::/a/b\n"},
                                 {"a", NULL},
                                 {"a/b", NULL},
                                 {"a/memory.max", "5000000\n"},
                                 {"a/b/memory.max", "max\n"},
                                 {"a/cpu.max", "max 100000\n"},
                                 {"a/b/cpu.max", "250000 100000\n"}};
    SolMachine machine = machine_under(arena, v2, SOL_COUNT_OF(v2));
    assert_int_equal(machine.memory, 5000000);
    assert_int_equal(machine.threads, 3);

    const char *const v1[][2] = {{"self", "4:memory:/hidden\n3:cpu,cpuacct:/\n"},
                                 {"memory", NULL},
                                 {"cpu,cpuacct", NULL},
                                 {"memory/memory.limit_in_bytes", "7000000\n"},
                                 {"cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                                 {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"}};
    machine = machine_under(arena, v1, SOL_COUNT_OF(v1));
    assert_int_equal(machine.memory, 7000000);
    assert_int_equal(machine.threads, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(values_read_back_in_their_usual_units), TEST(bad_values_are_refused),
                                       TEST(the_row_engine_turns_fusion_off_unless_it_is_set),
                                       TEST(cgroups_and_their_ancestors_lower_the_defaults)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

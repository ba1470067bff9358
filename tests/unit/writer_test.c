/* The Parquet writer's kernels against plain loops, Iceberg's transforms, and writes in which each step fails. */
#include "core/fault.h"
#include "io/catalog.h"
#include "io/parquet/write/kernels.h"
#include "io/tables/filesystem.h"
#include "io/tables/transform.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST = SOL_PACK_BLOCK };

static void widening_drops_nulls_and_keeps_signs(SOL_UNUSED void **state) {
    static const SolTypeId types[] = {SOL_TINYINT, SOL_SMALLINT, SOL_INT, SOL_BIGINT};
    uint64_t seed = 1;
    uint64_t slots[40];
    uint8_t valid[40];
    int64_t words[40 + SOL_WORDS_SLACK];
    FOR_EACH_ISA (isa) {
        for (size_t trial = 0; trial < 40 * 4 * 3; trial++) {
            size_t count = trial / 12;
            SolVector vector = {.type = sol_type(types[trial % 4]), .data = slots, .valid = trial % 3 ? valid : NULL};
            for (size_t i = 0; i < count; i++) {
                slots[i] = test_random(&seed);
                valid[i] = trial % 3 == 1 && test_random(&seed) % 2;
            }
            size_t kept = sol_writer_kernels()->widen(words, slots, vector.type->width, vector.valid, count);
            size_t expected = 0;
            for (size_t i = 0; i < count; i++) {
                SolValue value = sol_vector_get(&vector, i);
                if (!value.is_null)
                    assert_true(words[expected++] == sol_value_to_integer(vector.type, &value));
            }
            assert_int_equal(kept, expected);
        }
    }
}

static void assert_packed(const uint8_t *packed, const uint64_t *values, size_t count, unsigned width) {
    for (size_t i = 0; i < count; i++)
        assert_int_equal(sol_load64(packed + i * width / 8) >> (i * width % 8) & ((UINT64_C(1) << width) - 1),
                         values[i]);
}

static void packing_holds_every_width(SOL_UNUSED void **state) {
    uint64_t seed = 2;
    uint64_t values[MOST], ruined[MOST];
    uint32_t narrow[MOST];
    uint8_t packed[MOST * sizeof(uint64_t)];
    FOR_EACH_ISA (isa) {
        for (unsigned width = 1; width <= SOL_MAX_PACKED_WIDTH; width++) {
            for (size_t count = 0; count <= MOST; count += count < 72 ? 8 : 88) {
                for (size_t i = 0; i < count; i++)
                    narrow[i] = (uint32_t)(ruined[i] = values[i] = test_random(&seed) >> (64 - width));
                sol_writer_kernels()->pack64(packed, ruined, count, width);
                assert_packed(packed, values, count, width);
                if (width <= 32) {
                    memset(packed, 0, sizeof packed);
                    sol_writer_kernels()->pack32(packed, narrow, count, width);
                    assert_packed(packed, values, count, width);
                }
            }
        }
    }
}

static void ranges_and_deltas_match_plain_loops(SOL_UNUSED void **state) {
    uint64_t seed = 3;
    int64_t words[41];
    double reals[41];
    uint64_t deltas[41];
    FOR_EACH_ISA (isa) {
        for (size_t count = 1; count <= 40; count++) {
            SolWordRange expected = {INT64_MAX, INT64_MIN};
            for (size_t i = 0; i <= count; i++) {
                words[i] = (int32_t)test_random(&seed);
                reals[i] = (double)words[i];
                expected = (SolWordRange){SOL_MIN(expected.min, words[i]), SOL_MAX(expected.max, words[i])};
            }
            SolWordRange range = sol_writer_kernels()->range(words, count + 1, 0);
            assert_memory_equal(&range, &expected, sizeof range);
            range = sol_writer_kernels()->range((const int64_t *)(void *)reals, count + 1, sizeof(double));
            assert_memory_equal(&range, ((double[]){(double)expected.min, (double)expected.max}), sizeof range);
            int64_t least = sol_writer_kernels()->deltas(deltas, words, count);
            uint64_t bits = 0;
            for (size_t i = 0; i < count; i++) {
                assert_true(words[i] + least + (int64_t)deltas[i] == words[i + 1] && (int64_t)deltas[i] >= 0);
                bits |= deltas[i];
            }
            assert_int_equal(sol_writer_kernels()->bits_used(deltas, count), bits);
        }
    }
}

static void runs_are_found_at_group_boundaries(SOL_UNUSED void **state) {
    uint32_t values[64];
    for (uint32_t i = 0; i < 64; i++)
        values[i] = i >= 11 && i < 30 ? 99 : i;
    FOR_EACH_ISA (isa) {
        assert_int_equal(sol_writer_kernels()->find_run(values, 0, 64, 14), 16);
        assert_int_equal(sol_writer_kernels()->find_run(values, 0, 64, 15), 64);
        assert_int_equal(sol_writer_kernels()->find_run(values, 3, 64, 19), 11);
    }
}

/* The examples in appendix B of Iceberg's specification. */
static void buckets_match_the_specification(SOL_UNUSED void **state) {
    const struct {
        const SolType *type;
        SolValue value;
        int32_t hash;
    } examples[] = {
        {sol_type(SOL_INT), {.i32 = 34}, 2017239379},
        {sol_type_decimal(9, 2), {.i64 = 1420}, -500754589},
        {sol_type(SOL_DATE), {.i32 = 17486}, -653330422},
        {sol_type(SOL_TIME), {.i64 = 81068000000000}, -662762989},
        {sol_type(SOL_TIMESTAMP), {.i64 = 1510871468000000}, -2047944441},
        {sol_type(SOL_STRING), {.string = sol_string("iceberg", 7)}, 1210000089},
    };
    SolPartitionField field = {.transform = SOL_TRANSFORM_BUCKET, .parameter = INT32_MAX};
    for (size_t i = 0; i < SOL_COUNT_OF(examples); i++)
        assert_int_equal(sol_transform_apply(&field, examples[i].type, &examples[i].value).i32,
                         examples[i].hash & INT32_MAX);
}

/* Adds three rows in two partitions. */
static void write_rows(void *state) {
    SolContext *context = state;
    SolField fields[] = {{"n", sol_type(SOL_INT)}, {"k", sol_type(SOL_INT)}};
    SolVector columns[] = {{.type = fields[0].type, .data = (int32_t[]){1, 2, 3}},
                           {.type = fields[1].type, .data = (int32_t[]){1, 2, 1}}};
    SolTable *table = sol_warehouse_open(context, "t", (SolAsOf){0});
    SolTableWriter *writer =
        table ? sol_warehouse_begin_insert(context, table, false, (SolTablesRead){0})
              : sol_warehouse_begin_write(context, "t", SOL_WRITE_CREATE, sol_type_struct(context->arena, fields, 2),
                                          (SolNameList){(const char *[]){"k"}, 1, 1}, (SolTablesRead){0});
    sol_table_writer_append(writer, 0, 0, context->arena, &(SolBatch){3, 2, columns});
    sol_table_writer_commit(writer);
}

static size_t count_files(SolArena *arena, const char *folder) {
    size_t count = 0;
    SolFolderEntryList entries = sol_folder_list(arena, folder);
    SOL_EACH (entry, entries)
        count += entry->is_folder ? count_files(arena, sol_path_join(arena, folder, entry->name))
                                  : !strstr(entry->name, ".checkpoint.");
    return count;
}

/* Each version has two data files and a commit, and only checkpoints may lie beside them. */
static void assert_table_is_whole(SolContext *context) {
    SolTable *table = sol_warehouse_open(context, "t", (SolAsOf){0});
    SolFileTable *files = table ? sol_as_file_table(table) : NULL;
    size_t count = files ? files->files.count : 0;
    assert_int_equal(count_files(context->arena, context->settings.warehouse) * 2, count * 3);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(sol_parquet_schema(context, files->files.items[i].path)->field_count, 1);
}

static void failed_writes_leave_whole_versions(void **state) {
    SolContext *context = *state;
    char folder[] = "writer_test_XXXXXX";
    assert_non_null(mkdtemp(folder));
    sol_settings_set(&context->settings, "warehouse", folder);
    static const SolFault faults[] = {SOL_FAULT_WRITE, SOL_FAULT_WRITE, SOL_FAULT_ALLOC, SOL_FAULT_READ,
                                      SOL_FAULT_CANCEL};
    for (size_t i = 0; i < SOL_COUNT_OF(faults); i++) {
        bool succeeded = false;
        for (int64_t step = 1; !succeeded; step++) {
            SolContext *statement = sol_context_create(context->memory, &context->settings);
            SolError error;
            sol_fault_countdown[faults[i]] = step;
            succeeded = sol_try(write_rows, statement, &error);
            sol_fault_countdown[faults[i]] = 0;
            assert_true(succeeded ? step > 1 : sol_error_is_fatal(&error));
            sol_memory_destroy(statement->memory);
            assert_table_is_whole(context);
        }
    }
    assert_true(sol_warehouse_drop(context, "t"));
    assert_int_equal(rmdir(folder), 0);
}

static void commit(void *writer) { sol_table_writer_commit(writer); }

static void an_overwrite_never_drops_rows_that_it_did_not_see(void **state) {
    SolContext *context = *state;
    char folder[] = "writer_test_XXXXXX";
    assert_non_null(mkdtemp(folder));
    sol_settings_set(&context->settings, "warehouse", folder);
    write_rows(context);
    SolTable *seen = sol_warehouse_open(context, "t", (SolAsOf){0});
    write_rows(context);
    assert_raises("DELTA_CONCURRENT_WRITE", commit,
                  sol_warehouse_begin_insert(context, seen, true, (SolTablesRead){0}));
    commit(sol_warehouse_begin_insert(context, seen, false, (SolTablesRead){0}));
    assert_int_equal(sol_as_file_table(sol_warehouse_open(context, "t", (SolAsOf){0}))->files.count, 4);

    assert_true(sol_warehouse_drop(context, "t"));
    write_rows(context);
    assert_raises("DELTA_CONCURRENT_WRITE", commit,
                  sol_warehouse_begin_insert(context, seen, false, (SolTablesRead){0}));
    assert_true(sol_warehouse_drop(context, "t"));
    assert_int_equal(rmdir(folder), 0);
}

typedef struct Rewrite {
    SolContext *context;
    SolTable *read;
} Rewrite;

static void replace_table(void *state) {
    Rewrite *rewrite = state;
    commit(sol_warehouse_begin_write(rewrite->context, "t", SOL_WRITE_REPLACE, rewrite->read->schema, (SolNameList){0},
                                     (SolTablesRead){&rewrite->read, 1, 1}));
}

static void overwrite_table(void *state) {
    Rewrite *rewrite = state;
    SolTable *target = sol_warehouse_open(rewrite->context, "t", (SolAsOf){0});
    commit(sol_warehouse_begin_insert(rewrite->context, target, true, (SolTablesRead){&rewrite->read, 1, 1}));
}

static void a_table_is_not_rewritten_from_a_stale_read_of_itself(void **state) {
    SolContext *context = *state;
    char folder[] = "writer_test_XXXXXX";
    assert_non_null(mkdtemp(folder));
    sol_settings_set(&context->settings, "warehouse", folder);
    const char *other_spelling = sol_sprintf(context->arena, "./%s/t/.", folder);
    write_rows(context);
    Rewrite rewrite = {context, sol_table_open(context, NULL, other_spelling, (SolAsOf){0})};
    write_rows(context);
    assert_raises("DELTA_CONCURRENT_WRITE", replace_table, &rewrite);
    assert_raises("DELTA_CONCURRENT_WRITE", overwrite_table, &rewrite);
    rewrite.read = sol_table_open(context, NULL, other_spelling, (SolAsOf){0});
    replace_table(&rewrite);
    assert_true(sol_warehouse_drop(context, "t"));
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(widening_drops_nulls_and_keeps_signs),
        TEST(packing_holds_every_width),
        TEST(ranges_and_deltas_match_plain_loops),
        TEST(runs_are_found_at_group_boundaries),
        TEST(buckets_match_the_specification),
        TEST(failed_writes_leave_whole_versions),
        TEST(an_overwrite_never_drops_rows_that_it_did_not_see),
        TEST(a_table_is_not_rewritten_from_a_stale_read_of_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Encoding one column of a Parquet row group, without compression. */
#include "io/parquet/write/row_group.h"
#include "perf/micro/micro.h"

static void encode(MicroRun *run, SolTypeId id, uint64_t distinct, uint64_t stride) {
    SolArena *arena = run->context->arena;
    run->context->settings.parquet_codec = SOL_CODEC_NONE;
    SolField field = {"x", sol_type(id)};
    SolBatchList batches = {0};
    for (size_t start = 0; start < run->rows; start += SOL_BATCH_ROWS) {
        SolBatch batch = sol_batch_new(arena, 1, SOL_MIN(run->rows - start, (size_t)SOL_BATCH_ROWS));
        batch.columns[0] = sol_vector_new(arena, field.type, batch.rows);
        for (size_t row = 0; row < batch.rows; row++) {
            uint64_t number = micro_random() % distinct * stride;
            SolValue value = {.i64 = (int64_t)number};
            if (id == SOL_BINARY)
                value.string = sol_string((const char *)&number, sizeof number);
            sol_vector_set(batch.columns, row, &value);
        }
        SOL_PUSH(arena, &batches, batch);
    }
    const SolFileLayout *layout = sol_file_layout_create(arena, sol_type_struct(arena, &field, 1));
    SolRowGroupEncoder *encoder = sol_row_group_encoder_create(run->context, arena, layout);
    const char *bytes;
    while (micro_keep_running(run))
        sol_row_group_encode(encoder, batches, &bytes);
}

MICRO_BENCHMARK(write_dense_dictionary) { encode(run, SOL_BIGINT, 100, 1); }
MICRO_BENCHMARK(write_sparse_dictionary) { encode(run, SOL_BIGINT, 100, 1000003); }
MICRO_BENCHMARK(write_deltas) { encode(run, SOL_BIGINT, 1U << 30, 1); }
MICRO_BENCHMARK(write_string_dictionary) { encode(run, SOL_BINARY, 100, 1000003); }
MICRO_BENCHMARK(write_strings) { encode(run, SOL_BINARY, UINT64_MAX, 1); }

/* The kernels that decode Parquet pages. */
#include "io/parquet/codec.h"
#include "kernels/decode/decode.h"
#include "perf/micro/micro.h"

#include "core/vector.h"

#include <snappy-c.h>

static SolBytes random_bytes(MicroRun *run, size_t size) {
    uint8_t *bytes = SOL_DECODE_BUFFER(run->context->arena, uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)micro_random();
    return (SolBytes){bytes, bytes + size};
}

static void unpack_codes(MicroRun *run, unsigned width) {
    SolBytes packed = random_bytes(run, run->rows * width / 8);
    uint32_t *codes = SOL_DECODE_BUFFER(run->context->arena, uint32_t, SOL_BATCH_ROWS);
    while (micro_keep_running(run)) {
        SolHybrid hybrid = sol_hybrid_packed(packed, width);
        for (size_t row = 0; row < run->rows; row += SOL_BATCH_ROWS)
            sol_unpack_kernels()->hybrid(&hybrid, codes, SOL_BATCH_ROWS, 1U << width);
    }
}

MICRO_BENCHMARK(unpack_3_bits) { unpack_codes(run, 3); }
MICRO_BENCHMARK(unpack_17_bits) { unpack_codes(run, 17); }
MICRO_BENCHMARK(unpack_28_bits) { unpack_codes(run, 28); }

MICRO_BENCHMARK(spread_over_nulls) {
    SolBytes levels = random_bytes(run, run->rows / 8);
    SolBytes dense = random_bytes(run, run->rows * sizeof(int64_t));
    uint8_t *valid = SOL_DECODE_BUFFER(run->context->arena, uint8_t, SOL_BATCH_ROWS);
    int64_t *slots = SOL_DECODE_BUFFER(run->context->arena, int64_t, SOL_BATCH_ROWS);
    while (micro_keep_running(run)) {
        SolHybrid hybrid = sol_hybrid_packed(levels, 1);
        for (size_t row = 0, taken = 0; row < run->rows; row += SOL_BATCH_ROWS) {
            sol_unpack_kernels()->hybrid_bits(&hybrid, valid, SOL_BATCH_ROWS);
            sol_slot_kernels()->spread(slots, dense.cursor + taken * sizeof *slots, valid, SOL_BATCH_ROWS,
                                       sizeof *slots);
            taken += sol_slot_kernels()->count_valid(valid, SOL_BATCH_ROWS);
        }
    }
}

MICRO_BENCHMARK(delta_12_bits) {
    static const uint8_t header[] = {0x80, 1, 4, 0xFF, 0xFF, 0xFF, 0x7F, 0};
    static const uint8_t block_header[] = {2, 12, 12, 12, 12};
    SolText page = {.arena = run->context->arena};
    sol_text_append(&page, header, sizeof header);
    for (size_t row = 0; row < run->rows; row += 128) {
        sol_text_append(&page, block_header, sizeof block_header);
        sol_text_append(&page, random_bytes(run, 128 * 12 / 8).cursor, 128 * 12 / 8);
    }
    const uint8_t *end = (uint8_t *)sol_text_reserve(&page, SOL_DECODE_SLACK);
    uint64_t *values = SOL_DECODE_BUFFER(run->context->arena, uint64_t, SOL_BATCH_ROWS);
    while (micro_keep_running(run)) {
        SolDeltas deltas;
        sol_deltas_open(&deltas, (SolBytes){(uint8_t *)page.data, end});
        for (size_t row = 0; row < run->rows; row += SOL_BATCH_ROWS)
            sol_unpack_kernels()->delta64(&deltas, values, SOL_BATCH_ROWS);
    }
}

MICRO_BENCHMARK(join_byte_streams) {
    SolBytes streams = random_bytes(run, run->rows * sizeof(double));
    uint8_t *values = SOL_DECODE_BUFFER(run->context->arena, uint8_t, SOL_BATCH_ROWS * sizeof(double));
    while (micro_keep_running(run))
        for (size_t row = 0; row < run->rows; row += SOL_BATCH_ROWS)
            sol_slot_kernels()->join_streams(values, streams.cursor + row, run->rows, SOL_BATCH_ROWS, sizeof(double));
}

/* A PLAIN page of strings of one to four words, some of them not ASCII. */
static SolBytes page_of_phrases(MicroRun *run) {
    static const char *const words[] = {"of ", "river ", "naïve ", "engine ", "vectorized ", "page ", "a ", "данные "};
    SolText page = {.arena = run->context->arena};
    for (size_t row = 0; row < run->rows; row++) {
        size_t start = page.length;
        sol_text_append(&page, &start, sizeof(uint32_t));
        for (uint64_t left = 1 + micro_random() % 4; left; left--)
            sol_text_puts(&page, words[micro_random() % SOL_COUNT_OF(words)]);
        uint32_t length = (uint32_t)(page.length - start - sizeof length);
        memcpy(page.data + start, &length, sizeof length);
    }
    const uint8_t *end = (uint8_t *)sol_text_reserve(&page, SOL_DECODE_SLACK);
    return (SolBytes){(uint8_t *)page.data, end};
}

static void view_strings(MicroRun *run, bool validates) {
    SolBytes page = page_of_phrases(run);
    SolString *strings = SOL_DECODE_BUFFER(run->context->arena, SolString, SOL_BATCH_ROWS);
    while (micro_keep_running(run)) {
        SolBytes rest = page;
        for (size_t row = 0; row < run->rows; row += SOL_BATCH_ROWS) {
            sol_page_text_kernels()->plain_strings(&rest, SOL_BATCH_ROWS, NULL, SOL_BATCH_ROWS, strings);
            if (validates)
                sol_page_text_kernels()->are_utf8(strings, SOL_BATCH_ROWS);
        }
    }
}

MICRO_BENCHMARK(view_plain_strings) { view_strings(run, false); }
MICRO_BENCHMARK(view_and_validate_strings) { view_strings(run, true); }

MICRO_BENCHMARK(snappy_strings) {
    SolBytes page = page_of_phrases(run);
    size_t size = sol_bytes_left(&page);
    size_t stream_size = snappy_max_compressed_length(size);
    uint8_t *stream = SOL_DECODE_BUFFER(run->context->arena, uint8_t, stream_size);
    uint8_t *target = SOL_DECODE_BUFFER(run->context->arena, uint8_t, size);
    snappy_compress((const char *)page.cursor, size, (char *)stream, &stream_size);
    SolDecompressor *decompressor = sol_decompressor_create(run->context->memory);
    while (micro_keep_running(run))
        sol_decompress(decompressor, SOL_COMPRESSION_SNAPPY, (SolBytes){stream, stream + stream_size}, target, size);
}

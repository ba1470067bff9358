/* Parquet's encodings. */
#include "io/parquet/write/encodings.h"

#include "io/parquet/write/kernels.h"
#include "io/parquet/write/thrift_writer.h"

enum {
    GROUP = 8,
    RUN_COST_BITS = 32, /* a run's header and value, and the header of the literals that it interrupts */
    MINIBLOCK = 128,
    MINIBLOCKS = 4,
    BLOCK = MINIBLOCK * MINIBLOCKS,
};

static uint8_t *take_packed(SolText *page, size_t count, unsigned width) {
    char *target = sol_text_reserve(page, count / GROUP * width + SOL_PACK_SLACK);
    page->length += count / GROUP * width;
    return (uint8_t *)target;
}

/* Pads the last group with zeros. */
static void put_packed(SolText *page, const uint32_t *values, size_t count, unsigned width) {
    size_t whole = count / GROUP * GROUP;
    sol_writer_kernels()->pack32(take_packed(page, whole, width), values, whole, width);
    if (whole < count) {
        uint32_t last[GROUP] = {0};
        memcpy(last, values + whole, (count - whole) * sizeof *values);
        sol_writer_kernels()->pack32(take_packed(page, GROUP, width), last, GROUP, width);
    }
}

static void put_run(SolText *page, uint32_t value, size_t count, unsigned width) {
    sol_put_varint(page, count << 1);
    sol_text_append(page, &value, sol_ceil_div(width, 8));
}

void sol_encode_hybrid(SolText *page, const uint32_t *values, size_t count, unsigned width) {
    size_t shortest_run = SOL_MAX((size_t)GROUP, RUN_COST_BITS / width);
    for (size_t next = 0; next < count;) {
        size_t run = sol_writer_kernels()->find_run(values, next, count, shortest_run);
        if (run > next) {
            sol_put_varint(page, sol_ceil_div(run - next, GROUP) << 1 | 1);
            put_packed(page, values + next, run - next, width);
        }
        for (next = run; next < count && values[next] == values[run];)
            next++;
        if (next > run)
            put_run(page, values[run], next - run, width);
    }
}

void sol_encode_levels(SolText *page, SolArena *scratch, const uint8_t *levels, size_t count, uint8_t max_level) {
    uint32_t size = 0;
    sol_text_append(page, &size, sizeof size);
    size_t start = page->length;
    if (levels) {
        uint32_t *wide = SOL_BUFFER(scratch, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            wide[i] = levels[i];
        sol_encode_hybrid(page, wide, count, sol_bit_width(max_level));
    } else {
        put_run(page, max_level, count, sol_bit_width(max_level));
    }
    size = (uint32_t)(page->length - start);
    memcpy(page->data + start - sizeof size, &size, sizeof size);
}

static void put_delta_block(SolText *page, const int64_t *words, size_t count) {
    const SolWriterKernels *kernels = sol_writer_kernels();
    uint64_t deltas[BLOCK];
    sol_put_zigzag(page, kernels->deltas(deltas, words, count));
    memset(deltas + count, 0, (BLOCK - count) * sizeof *deltas);
    uint8_t widths[MINIBLOCKS];
    for (size_t i = 0; i < MINIBLOCKS; i++)
        widths[i] = (uint8_t)sol_bit_width(kernels->bits_used(deltas + i * MINIBLOCK, MINIBLOCK));
    sol_text_append(page, widths, sizeof widths);
    for (size_t i = 0; i < MINIBLOCKS; i++)
        if (widths[i])
            kernels->pack64(take_packed(page, MINIBLOCK, widths[i]), deltas + i * MINIBLOCK, MINIBLOCK, widths[i]);
}

void sol_encode_delta(SolText *page, const int64_t *words, size_t count) {
    sol_put_varint(page, BLOCK);
    sol_put_varint(page, MINIBLOCKS);
    sol_put_varint(page, count);
    sol_put_zigzag(page, count ? words[0] : 0);
    for (size_t start = 0; start + 1 < count; start += BLOCK)
        put_delta_block(page, words + start, SOL_MIN(count - 1 - start, (size_t)BLOCK));
}

void sol_encode_delta_lengths(SolText *page, SolArena *scratch, const SolString *strings, size_t count) {
    int64_t *lengths = SOL_BUFFER(scratch, int64_t, count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = strings[i].length;
        total += strings[i].length;
    }
    sol_encode_delta(page, lengths, count);
    char *target = sol_text_reserve(page, total + SOL_STRING_INLINE);
    for (const SolString *next = strings; next < strings + count;) {
        const char *bytes = sol_string_data(next);
        size_t size = next++->length;
        if (size <= SOL_STRING_INLINE) {
            memcpy(target, bytes, SOL_STRING_INLINE);
        } else {
            /* A store lays long strings end to end, so one copy takes many. */
            while (next < strings + count && next->length > SOL_STRING_INLINE && next->pointer == bytes + size)
                size += next++->length;
            memcpy(target, bytes, size);
        }
        target += size;
    }
    page->length += total;
}

void sol_encode_plain_booleans(SolText *page, SolArena *scratch, const int64_t *words, size_t count) {
    uint32_t *bits = SOL_BUFFER(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        bits[i] = (uint32_t)words[i];
    put_packed(page, bits, count, 1);
}

void sol_encode_plain_words(SolText *page, const int64_t *words, size_t count, size_t width) {
    if (width == sizeof *words) {
        sol_text_append(page, words, count * width);
        return;
    }
    char *target = sol_text_reserve(page, count * width);
    for (size_t i = 0; i < count; i++)
        memcpy(target + i * sizeof(int32_t), &(int32_t){(int32_t)words[i]}, sizeof(int32_t));
    page->length += count * width;
}

void sol_encode_plain_strings(SolText *page, const SolString *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sol_text_append(page, &strings[i].length, sizeof strings[i].length);
        sol_text_append(page, sol_string_data(&strings[i]), strings[i].length);
    }
}

void sol_encode_plain_decimals(SolText *page, const SolInt128 *decimals, size_t count, size_t width) {
    char *target = sol_text_reserve(page, count * width + sizeof *decimals);
    for (size_t i = 0; i < count; i++) {
        SolUint128 bits = (SolUint128)decimals[i] << (8 * (sizeof bits - width));
        uint64_t halves[] = {__builtin_bswap64((uint64_t)(bits >> 64)), __builtin_bswap64((uint64_t)bits)};
        memcpy(target + i * width, halves, sizeof halves);
    }
    page->length += count * width;
}

/* Splitters come from a sample. Each block of the input is then grouped by range, in memory or in a spill file. */
#include "runtime/sort/ranges.h"

#include "core/serial.h"

enum { USUAL_MOST_SPLITTERS = 1023, MOST_SPLITTERS = 32767, SAMPLES_PER_SPLITTER = 16 };
enum { SORT_BYTES_PER_ROW = 24 }; /* the work space of sol_sort_rows */
#define RANGE_BYTES SOL_MIB
#define BLOCK_BYTES (8 * SOL_MIB)

/* A run of the input's chunks, with its rows grouped by range. */
typedef struct SolRangeBlock {
    size_t first_chunk, end_chunk;
    uint32_t *starts; /* of each range, in rows; once spilled, in words of the file from `file_offset` */
    SolBatch rows;    /* no columns once spilled */
    uint64_t file_offset;
} Block;

void sol_ranges_start(SolRanges *ranges) {
    SolOperator *op = &ranges->base;
    ranges->memory = sol_memory_create(op->memory);
    ranges->input_memory = sol_memory_create(ranges->memory);
    ranges->collector = sol_collector_create(op->context, ranges->input_memory, op->threads, ranges->layout.types);
    sol_start_input(op, 0);
}

/* What one worker may hold of a block or a range, of which it makes a few copies. */
static size_t worker_bytes(const SolOperator *op) {
    return op->context->settings.force_spill == SOL_ON ? SOL_KIB : sol_memory_limit(op->memory) / op->threads / 24;
}

static size_t working_bytes(const SolRanges *ranges) {
    return sol_store_bytes(ranges->input) + sol_store_rows(ranges->input) * SORT_BYTES_PER_ROW;
}

static size_t choose_splitter_count(const SolRanges *ranges) {
    size_t bytes = working_bytes(ranges);
    size_t for_cache = SOL_MIN(bytes / RANGE_BYTES, USUAL_MOST_SPLITTERS);
    size_t for_memory = bytes / SOL_MAX(worker_bytes(&ranges->base), 1);
    size_t most = ranges->base.context->settings.force_spill == SOL_ON ? 15 : MOST_SPLITTERS;
    return SOL_MIN(SOL_MAX(for_cache, for_memory), SOL_MIN(most, sol_store_rows(ranges->input)));
}

/* One row from each of `count` equal stretches of the input, at places that no pattern in it can follow. */
static SolBatch draw_sample(SolRanges *ranges, SolArena *arena, size_t count) {
    const SolSortLayout *layout = &ranges->layout;
    SolBatch sample = sol_batch_new(arena, layout->types.count, count);
    for (size_t i = 0; i < sample.column_count; i++)
        sample.columns[i] = sol_vector_new_nulls(arena, layout->types.items[i], count);
    SolArena *scratch = sol_operator_worker(&ranges->base, 0)->scratch;
    SolArenaMark mark = sol_arena_mark(scratch);
    uint64_t stretch = sol_store_rows(ranges->input) / count;
    uint64_t chunk_start = 0;
    SolBatch rows = {0};
    for (size_t i = 0, chunk = 0; i < count; i++) {
        uint64_t row = i * stretch + (i * 0x9E3779B97F4A7C15U >> 24) % stretch;
        for (; row >= chunk_start + sol_store_chunk_rows(ranges->input, chunk); rows.rows = 0)
            chunk_start += sol_store_chunk_rows(ranges->input, chunk++);
        if (!rows.rows) {
            sol_check_interrupt(ranges->base.context);
            sol_arena_rewind(scratch, mark);
            rows = sol_store_read(ranges->input, chunk, scratch);
        }
        for (size_t key = 0; key < ranges->key_count; key++) {
            size_t column = layout->keys.items[key].column;
            SolValue value = sol_vector_get(&rows.columns[column], row - chunk_start);
            value = sol_value_copy(arena, layout->types.items[column], &value);
            sol_vector_set(&sample.columns[column], i, &value);
        }
    }
    sol_arena_rewind(scratch, mark);
    return sample;
}

static void choose_splitters(SolRanges *ranges, size_t count) {
    SolArena *arena = sol_arena_create(ranges->input_memory);
    size_t sample_rows = SOL_MIN((count + 1) * SAMPLES_PER_SPLITTER, sol_store_rows(ranges->input));
    SolBatch sample = draw_sample(ranges, arena, sample_rows);
    SolSortKeys keys = sol_layout_keys(&ranges->layout, arena, &sample, ranges->key_count);
    uint32_t *sorted = sol_sort_rows(ranges->base.context, arena, &keys);
    uint32_t *chosen = SOL_BUFFER(arena, uint32_t, count);
    size_t distinct = 0;
    for (size_t i = 1; i <= count; i++) {
        chosen[distinct] = sorted[i * sample_rows / (count + 1)];
        distinct += !distinct || sol_compare_rows(&keys, chosen[distinct], &keys, chosen[distinct - 1], 0);
    }
    SolBatch splitters = sol_batch_take(arena, &sample, chosen, distinct);
    ranges->splitters = sol_layout_keys(&ranges->layout, arena, &splitters, ranges->key_count);
    ranges->count = 2 * distinct + 1;
}

void sol_ranges_end_input(SolRanges *ranges) { ranges->input = sol_collector_finish(ranges->collector); }

size_t sol_ranges_rows_at_once(const SolRanges *ranges) {
    size_t row_bytes = working_bytes(ranges) / SOL_MAX(sol_store_rows(ranges->input), 1);
    return SOL_MIN(worker_bytes(&ranges->base), 2 * RANGE_BYTES) / SOL_MAX(row_bytes, 1);
}

bool sol_ranges_have_huge_tie(SolRanges *ranges, size_t key_count) {
    enum { SAMPLE_ROWS = 4096 };
    size_t bytes = working_bytes(ranges);
    size_t room = 2 * worker_bytes(&ranges->base);
    if (bytes <= room)
        return false;
    ranges->key_count = key_count;
    SolArena *arena = sol_arena_create(ranges->input_memory);
    SolBatch sample = draw_sample(ranges, arena, SOL_MIN(SAMPLE_ROWS, sol_store_rows(ranges->input)));
    SolSortKeys keys = sol_layout_keys(&ranges->layout, arena, &sample, key_count);
    const uint32_t *sorted = sol_sort_rows(ranges->base.context, arena, &keys);
    size_t span = (size_t)((double)room / (double)bytes * (double)sample.rows) + 1;
    for (size_t i = span; i < sample.rows; i++)
        if (!sol_compare_rows(&keys, sorted[i - span], &keys, sorted[i], 0))
            return true;
    return false;
}

static void plan_blocks(SolRanges *ranges) {
    SolOperator *op = &ranges->base;
    size_t row_bytes = working_bytes(ranges) / sol_store_rows(ranges->input);
    /* Many ranges need large blocks, or their pieces would be too small to read well. */
    size_t bytes = SOL_MIN(worker_bytes(op), SOL_MIN(ranges->count * 16 * SOL_KIB, BLOCK_BYTES));
    size_t chunk_count = sol_store_chunk_count(ranges->input);
    for (size_t chunk = 0; chunk < chunk_count;) {
        Block block = {.first_chunk = chunk, .starts = SOL_BUFFER(op->arena, uint32_t, ranges->count + 1)};
        size_t rows = 0;
        do
            rows += sol_store_chunk_rows(ranges->input, chunk++);
        while (chunk < chunk_count && rows * row_bytes < bytes);
        block.end_chunk = chunk;
        SOL_PUSH(op->arena, &ranges->blocks, block);
    }
}

static void spill_block(SolRanges *ranges, SolWorker *worker, Block *block, const SolBatch *rows,
                        const uint32_t *positions) {
    SolText bytes = {.arena = sol_arena_create(ranges->base.memory)};
    sol_text_reserve(&bytes, sol_store_bytes(ranges->input) / sol_store_rows(ranges->input) * rows->rows / 4 * 5);
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    for (size_t range = 0, start = 0; range < ranges->count; range++) {
        size_t end = block->starts[range + 1];
        if (start < end) {
            SolBatch piece = sol_batch_take(worker->scratch, rows, positions + start, end - start);
            sol_batch_serialize(&bytes, worker->scratch, &piece);
            sol_arena_rewind(worker->scratch, mark);
        }
        block->starts[range + 1] = (uint32_t)(bytes.length / sizeof(uint64_t));
        start = end;
    }
    block->file_offset = sol_spill_write(ranges->file, bytes.data, bytes.length);
    sol_arena_destroy(bytes.arena);
    ranges->base.metrics->path = "sample sort, spilled";
}

static void keep_block(SolRanges *ranges, Block *block, const SolBatch *rows, const uint32_t *positions) {
    SolArena *arena = sol_arena_create(ranges->memory);
    block->rows = sol_batch_take(arena, rows, positions, rows->rows);
    for (size_t i = 0; i < rows->column_count; i++)
        sol_vector_own(arena, &block->rows.columns[i], rows->rows);
}

static void cut_block(SolOperator *op, SolWorker *worker, size_t index) {
    SolRanges *ranges = (SolRanges *)op;
    Block *block = &ranges->blocks.items[index];
    SolArena *scratch = worker->scratch;
    SolBatch rows = sol_layout_read(&ranges->layout, scratch, ranges->input, block->first_chunk, block->end_chunk);
    SolSortKeys keys = sol_layout_keys(&ranges->layout, scratch, &rows, ranges->key_count);
    uint32_t *places = SOL_BUFFER(scratch, uint32_t, rows.rows);
    sol_place_rows(scratch, &keys, &ranges->splitters, places);
    uint32_t *positions = SOL_BUFFER(scratch, uint32_t, rows.rows);
    sol_group_by_place(places, rows.rows, ranges->count, positions, block->starts);
    for (size_t range = 0; range < ranges->count; range++)
        __atomic_fetch_add(&ranges->starts[range + 1], block->starts[range + 1] - block->starts[range],
                           __ATOMIC_RELAXED);
    if (sol_should_spill(op->context, SOL_MIN(worker_bytes(op), BLOCK_BYTES)))
        spill_block(ranges, worker, block, &rows, positions);
    else
        keep_block(ranges, block, &rows, positions);
    for (size_t chunk = block->first_chunk; chunk < block->end_chunk; chunk++)
        sol_store_release(ranges->input, chunk);
}

void sol_ranges_cut(SolRanges *ranges, size_t key_count) {
    SolOperator *op = &ranges->base;
    ranges->key_count = key_count;
    ranges->count = 1;
    size_t splitter_count = key_count ? choose_splitter_count(ranges) : 0;
    if (splitter_count)
        choose_splitters(ranges, splitter_count);
    op->metrics->path = splitter_count ? "sample sort" : "radix sort";
    ranges->starts = SOL_NEW_ARRAY(op->arena, uint64_t, ranges->count + 1);
    if (!splitter_count) {
        ranges->starts[1] = sol_store_rows(ranges->input);
        return;
    }
    ranges->file = sol_spill_create(op->context, ranges->memory);
    plan_blocks(ranges);
    sol_run_tasks(op, ranges->blocks.count, cut_block);
    for (size_t range = 0; range < ranges->count; range++)
        ranges->starts[range + 1] += ranges->starts[range];
    sol_memory_destroy(ranges->input_memory);
    ranges->input = NULL;
}

void sol_ranges_release(SolRanges *ranges) { sol_memory_destroy(ranges->memory); }

/* Whether all rows of the range tie on the keys cut by. Only such a range can be much larger than the others. */
static bool is_tied(const SolRanges *ranges, size_t range) { return range % 2 || !ranges->key_count; }

static size_t piece_count(const SolRanges *ranges) {
    return ranges->input ? sol_store_chunk_count(ranges->input) : ranges->blocks.count;
}

static SolBatch read_piece(const SolRanges *ranges, SolArena *arena, size_t range, size_t piece) {
    if (ranges->input)
        return sol_store_read(ranges->input, piece, arena);
    const Block *block = &ranges->blocks.items[piece];
    size_t start = block->starts[range];
    size_t size = block->starts[range + 1] - start;
    if (!size)
        return (SolBatch){0};
    if (block->rows.columns)
        return sol_batch_slice(arena, &block->rows, start, size);
    uint64_t *words = SOL_BUFFER(arena, uint64_t, size);
    sol_spill_read(ranges->file, block->file_offset + start * sizeof *words, words, size * sizeof *words);
    return sol_batch_deserialize(arena, ranges->layout.types, words, size * sizeof *words);
}

static SolBatch read_range(const SolRanges *ranges, SolArena *arena, size_t range) {
    SolBatch *pieces = SOL_BUFFER(arena, SolBatch, piece_count(ranges));
    size_t count = 0;
    for (size_t piece = 0; piece < piece_count(ranges); piece++) {
        pieces[count] = read_piece(ranges, arena, range, piece);
        count += pieces[count].rows > 0;
    }
    return sol_layout_concatenate(&ranges->layout, arena, pieces, count);
}

const uint32_t *sol_range_sort(const SolRanges *ranges, SolArena *arena, size_t range, SolBatch *rows) {
    *rows = read_range(ranges, arena, range);
    SolSortKeys keys = sol_layout_keys(&ranges->layout, arena, rows, ranges->layout.keys.count);
    if (is_tied(ranges, range)) {
        keys.columns += ranges->key_count;
        keys.column_count -= ranges->key_count;
    }
    return sol_sort_rows(ranges->base.context, arena, &keys);
}

/* Rows that all tie are in order already, and may be more than fit in memory. */
static void stream_pieces(SolRanges *ranges, SolWorker *worker, size_t range, SolLimit kept,
                          SolRangeConsumer *consume) {
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    bool wanted = true;
    for (size_t index = 0, first_row = 0; index < piece_count(ranges) && wanted; index++) {
        sol_check_interrupt(ranges->base.context);
        SolBatch piece = read_piece(ranges, worker->scratch, range, index);
        SolLimit part = sol_limit_within(&kept, first_row, piece.rows);
        first_row += piece.rows;
        if (part.count) {
            piece = sol_batch_slice(worker->scratch, &piece, part.offset, part.count);
            wanted = consume(&ranges->base, worker, &piece);
        }
        sol_arena_rewind(worker->scratch, mark);
    }
}

void sol_range_stream(SolRanges *ranges, SolWorker *worker, size_t range, SolLimit kept, SolRangeConsumer *consume) {
    if (!kept.count)
        return;
    if (is_tied(ranges, range)) {
        stream_pieces(ranges, worker, range, kept, consume);
        return;
    }
    SolBatch rows;
    const uint32_t *positions = sol_range_sort(ranges, worker->scratch, range, &rows) + kept.offset;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    bool wanted = true;
    for (size_t done = 0; done < kept.count && wanted; done += SOL_BATCH_ROWS) {
        SolBatch batch =
            sol_batch_take(worker->scratch, &rows, positions + done, SOL_MIN(kept.count - done, SOL_BATCH_ROWS));
        wanted = consume(&ranges->base, worker, &batch);
        sol_arena_rewind(worker->scratch, mark);
    }
}

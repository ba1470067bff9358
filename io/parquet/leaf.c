/* A row starts at each repetition level of 0, so its end is known only from the entry after it. */
#include "io/parquet/leaf.h"

typedef struct Piece {
    SolVector values;
    size_t count;
} Piece;

typedef struct Collector {
    SolArena *arena;
    SolText repetitions;
    SolText definitions;
    SOL_LIST(Piece) pieces;
    size_t owned_pieces; /* those that do not borrow from the current page */
    size_t value_count;
} Collector;

void sol_leaf_reader_open(SolLeafReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                          const SolBinding *binding) {
    sol_chunk_open(&reader->chunk, input, group, binding);
    reader->entries_after_page = reader->chunk.pages.chunk->values;
    reader->entries_after_block = 0;
    reader->block_size = 0;
    reader->next = 0;
}

static bool is_repeated(const SolLeafReader *reader) { return reader->chunk.binding->field->repetition_level > 0; }

static bool reads_values(const SolLeafReader *reader) { return reader->chunk.binding->conversion.run != NULL; }

static size_t next_page(SolLeafReader *reader) {
    sol_chunk_next_page(&reader->chunk);
    reader->entries_after_page -= reader->chunk.page.values;
    if (reader->entries_after_page < 0)
        sol_pages_fail(&reader->chunk.pages, "its pages have more values than its column chunk");
    return (size_t)reader->chunk.page.values;
}

static void own_pieces(Collector *collector) {
    for (; collector->owned_pieces < collector->pieces.count; collector->owned_pieces++) {
        Piece *piece = &collector->pieces.items[collector->owned_pieces];
        piece->values = sol_vector_copy(collector->arena, &piece->values, piece->count);
    }
}

/* Returns false at the end of the chunk. `collector` may be NULL. */
static bool refill(SolLeafReader *reader, Collector *collector) {
    SolChunk *chunk = &reader->chunk;
    if (!reader->entries_after_block) {
        if (reader->entries_after_page <= 0)
            return false;
        if (collector)
            own_pieces(collector);
        reader->entries_after_block = next_page(reader);
        sol_chunk_load_page(chunk);
    }
    sol_check_interrupt(chunk->pages.input->context);
    const SolParquetField *field = chunk->binding->field;
    reader->next = 0;
    reader->block_size = SOL_MIN(reader->entries_after_block, SOL_LEVEL_BLOCK);
    reader->entries_after_block -= reader->block_size;
    sol_chunk_read_levels(chunk, &chunk->repetitions, field->repetition_level, reader->repetitions, reader->block_size);
    sol_chunk_read_levels(chunk, &chunk->definitions, field->definition_level, reader->definitions, reader->block_size);
    return true;
}

static void append_levels(SolText *text, const uint8_t *levels, size_t count) {
    memcpy(sol_text_reserve(text, count + SOL_DECODE_SLACK), levels, count);
    text->length += count;
}

/* Takes the block's next entries in which at most `*rows` rows start, and subtracts those rows. */
static void take_rows(SolLeafReader *reader, SolArena *arena, Collector *collector, uint64_t *rows) {
    SolLevels levels = {reader->repetitions + reader->next, reader->definitions + reader->next,
                        reader->block_size - reader->next};
    levels.count = sol_level_kernels()->span_rows(levels, rows);
    SolDepth of_values = {reader->chunk.binding->field->definition_level, UINT8_MAX};
    size_t count = reads_values(reader) ? sol_level_kernels()->count(levels, of_values) : 0;
    if (collector) {
        append_levels(&collector->repetitions, levels.repetitions, levels.count);
        append_levels(&collector->definitions, levels.definitions, levels.count);
        if (count) {
            SolVector values = sol_chunk_read_values(&reader->chunk, arena, sol_select_all(count), NULL, count);
            SOL_PUSH(arena, &collector->pieces, (Piece){values, count});
            collector->value_count += count;
        }
    } else {
        sol_chunk_skip_values(&reader->chunk, arena, count);
    }
    reader->next += levels.count;
}

static void walk_rows(SolLeafReader *reader, SolArena *arena, Collector *collector, uint64_t rows) {
    for (bool is_first = true; rows || is_repeated(reader); is_first = false) {
        if (reader->next == reader->block_size && !refill(reader, collector))
            break;
        if (is_first && reader->repetitions[reader->next])
            sol_pages_fail(&reader->chunk.pages, "its first entry does not start a row");
        take_rows(reader, arena, collector, &rows);
        if (reader->next < reader->block_size)
            break;
    }
    if (rows)
        sol_pages_fail(&reader->chunk.pages, "it has fewer rows than its row group");
}

static SolVector join_pieces(const Collector *collector, const SolType *type) {
    SolVector joined = {.type = type};
    joined.data = SOL_DECODE_BUFFER(collector->arena, uint8_t, collector->value_count * type->width);
    size_t offset = 0;
    SOL_EACH (piece, collector->pieces) {
        /* A dictionary may have a NULL entry, which none of these codes uses. */
        if (piece->values.form == SOL_CODED)
            sol_gather((char *)joined.data + offset * type->width, piece->values.dictionary->values.data,
                       piece->values.codes, piece->count, type->width);
        else
            sol_vector_write(&joined, offset, &piece->values, piece->count);
        offset += piece->count;
    }
    return joined;
}

SolLeafRows sol_leaf_reader_read(SolLeafReader *reader, SolArena *arena, size_t rows) {
    Collector collector = {.arena = arena, .repetitions = {.arena = arena}, .definitions = {.arena = arena}};
    walk_rows(reader, arena, &collector, rows);
    if (collector.repetitions.length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "Column `%s` of %s has over 2^31 elements in one batch of rows.",
                  reader->chunk.binding->name, reader->chunk.pages.input->path);
    SolLevels levels = {(const uint8_t *)collector.repetitions.data, (const uint8_t *)collector.definitions.data,
                        collector.repetitions.length};
    return (SolLeafRows){levels, join_pieces(&collector, reader->chunk.binding->type)};
}

void sol_leaf_reader_skip(SolLeafReader *reader, SolArena *scratch, uint64_t rows) {
    /* Outside lists an entry is a row, so whole pages are passed by their headers. */
    size_t in_page = reader->block_size - reader->next + reader->entries_after_block;
    if (!is_repeated(reader) && rows > in_page) {
        for (rows -= in_page; (in_page = next_page(reader)) < rows;)
            rows -= in_page;
        reader->entries_after_block = in_page;
        reader->next = reader->block_size;
        sol_chunk_load_page(&reader->chunk);
    }
    if (rows)
        walk_rows(reader, scratch, NULL, rows);
}

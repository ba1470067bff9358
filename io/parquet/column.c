/* Leaves outside lists. A read never crosses a page, so that a vector has one form and can point into the page. */
#include "io/parquet/column.h"

#include "io/parquet/nested.h"
#include "kernels/decode/levels.h"

void sol_column_reader_open(SolColumnReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                            const SolBinding *binding) {
    reader->binding = binding;
    reader->page_end = 0;
    if (sol_binding_is_leaf(binding)) {
        sol_chunk_open(&reader->chunk, input, group, binding);
        if (reader->chunk.pages.chunk->values != (int64_t)group->rows)
            sol_pages_fail(&reader->chunk.pages, "its number of values is not its row group's number of rows");
    } else if (binding->field) {
        if (!reader->nested)
            reader->nested = sol_nested_reader_create(input->memory);
        sol_nested_reader_open(reader->nested, input, group, binding);
    }
}

uint64_t sol_column_reader_seek(SolColumnReader *reader, uint64_t row) {
    if (!sol_binding_is_leaf(reader->binding))
        return reader->binding->field ? sol_nested_reader_batch_rows(reader->nested) : UINT64_MAX;
    while (row >= reader->page_end) {
        sol_chunk_next_page(&reader->chunk);
        reader->next_row = reader->page_end;
        reader->page_end += (uint64_t)reader->chunk.page.values;
        reader->is_page_loaded = false;
    }
    return reader->page_end - row;
}

const SolDictionary *sol_column_reader_entries(SolColumnReader *reader) {
    return sol_binding_is_leaf(reader->binding) ? sol_chunk_page_entries(&reader->chunk) : NULL;
}

/* Returns how many of the next rows have a value. Unless all or none do, `*valid` says which. */
static size_t read_validity(SolChunk *chunk, SolArena *scratch, size_t rows, uint8_t **valid) {
    SolHybrid *levels = &chunk->definitions;
    uint8_t defined = chunk->binding->field->definition_level;
    if (!defined)
        return rows;
    if (sol_hybrid_find_run(levels) && levels->repeated <= defined && sol_hybrid_take_repeated(levels, rows))
        return levels->repeated == defined ? rows : 0;
    *valid = SOL_DECODE_BUFFER(scratch, uint8_t, rows);
    sol_chunk_read_levels(chunk, levels, defined, *valid, rows);
    if (defined > 1) {
        const uint8_t *definitions = *valid;
        *valid = SOL_DECODE_BUFFER(scratch, uint8_t, rows);
        SolDepth every_entry = {0, UINT8_MAX};
        sol_level_kernels()->validity(*valid, (SolLevels){definitions, definitions, rows}, every_entry, defined);
    }
    return sol_slot_kernels()->count_valid(*valid, rows);
}

static void skip_rows(SolChunk *chunk, SolArena *scratch, uint64_t rows) {
    for (uint64_t done = 0; done < rows; done += SOL_LEVEL_BLOCK) {
        SolArenaMark mark = sol_arena_mark(scratch);
        uint8_t *valid;
        sol_chunk_skip_values(chunk, scratch,
                              read_validity(chunk, scratch, SOL_MIN(SOL_LEVEL_BLOCK, rows - done), &valid));
        sol_arena_rewind(scratch, mark);
    }
}

static SolVector read_flat(SolChunk *chunk, SolArena *scratch, SolSelection selection) {
    uint8_t *valid = NULL;
    size_t value_count = read_validity(chunk, scratch, selection.rows, &valid);
    if (value_count == selection.rows)
        return sol_chunk_read_values(chunk, scratch, selection, NULL, selection.count);
    if (!value_count || !selection.positions)
        return sol_chunk_read_values(chunk, scratch, sol_select_all(value_count), valid, selection.count);

    /* Many rows are cheaper to spread and then compact, both a vector at a time, than to rank one by one. */
    if (selection.count > selection.rows / 8) {
        SolVector all = sol_chunk_read_values(chunk, scratch, sol_select_all(value_count), valid, selection.rows);
        return sol_selection_apply(scratch, &all, selection);
    }
    uint32_t *ranks = SOL_DECODE_BUFFER(scratch, uint32_t, selection.count);
    uint8_t *taken_valid = SOL_DECODE_BUFFER(scratch, uint8_t, selection.count);
    size_t ranked = sol_slot_kernels()->rank_valid(valid, selection.positions, selection.count, ranks, taken_valid);
    return sol_chunk_read_values(chunk, scratch, (SolSelection){value_count, ranks, ranked},
                                 ranked < selection.count ? taken_valid : NULL, selection.count);
}

SolVector sol_column_reader_read(SolColumnReader *reader, SolArena *scratch, uint64_t row, SolSelection selection) {
    const SolBinding *binding = reader->binding;
    if (!binding->field)
        return sol_vector_constant(scratch, binding->type, &binding->constant);
    if (!sol_binding_is_leaf(binding)) {
        SolVector all = sol_nested_reader_read(reader->nested, scratch, row, selection.rows);
        return sol_selection_apply(scratch, &all, selection);
    }
    if (!reader->is_page_loaded)
        sol_chunk_load_page(&reader->chunk);
    reader->is_page_loaded = true;
    skip_rows(&reader->chunk, scratch, row - reader->next_row);
    reader->next_row = row + selection.rows;
    return read_flat(&reader->chunk, scratch, selection);
}

/* Arranges a build side's rows by entry, and gives out their columns. */
#include "kernels/join/table.h"

/* Up to these sizes, work done downstream once for each build row is cheaper than work for each result row. */
enum { MAX_CODED_ROWS = 1 << 12, MAX_CODED_STRING_ROWS = 1 << 17 };
enum { INTERRUPT_ROWS = 1 << 18 };

typedef struct Move {
    SolVector source, target;
    const uint32_t *places;
} Move;

static void move_rows(void *state, SolArena *scratch SOL_UNUSED, size_t first, size_t count, size_t thread SOL_UNUSED) {
    const Move *move = state;
    sol_join_scatter(&move->target, &move->source, first, move->places + first, count);
}

static SolVector arranged(const SolJoinBuilder *builder, const SolVector *column, const uint32_t *places, size_t rows) {
    Move move = {*column, sol_vector_new(builder->arena, column->type, rows), places};
    if (column->valid)
        move.target.valid = SOL_BUFFER(builder->arena, uint8_t, rows);
    sol_join_for_rows(builder, rows, move_rows, &move);
    return move.target;
}

/* Turns each row's entry into its place, where entries are unique. Rows with no entry go last. */
static void place_unique(const SolJoinTable *table, uint32_t *places) {
    uint32_t next_spare = (uint32_t)table->index.entry_count;
    for (size_t row = 0; next_spare < table->rows; row++)
        if (places[row] == SOL_NO_MATCH)
            places[row] = next_spare++;
}

/* Likewise by a counting sort, which also gives the table its `starts`. */
static void place_groups(const SolJoinBuilder *builder, SolJoinTable *table, uint32_t *places) {
    uint32_t spare = (uint32_t)table->index.entry_count;
    uint32_t *starts = SOL_NEW_ARRAY(builder->arena, uint32_t, spare + 3);
    /* The counts lie two places up, and the cursors one, so that spent cursors are the next entries' starts. */
    for (size_t row = 0; row < table->rows; row++) {
        if (row % INTERRUPT_ROWS == 0)
            sol_check_interrupt(builder->context);
        places[row] = SOL_MIN(places[row], spare);
        starts[places[row] + 2]++;
    }
    for (size_t entry = 0; entry <= spare; entry++)
        starts[entry + 2] += starts[entry + 1];
    for (size_t row = 0; row < table->rows; row++) {
        if (row % INTERRUPT_ROWS == 0)
            sol_check_interrupt(builder->context);
        places[row] = starts[places[row] + 1]++;
    }
    table->starts = starts;
}

static bool is_identity(const uint32_t *places, size_t rows) {
    for (size_t first = 0; first < rows; first += SOL_BATCH_ROWS) {
        uint32_t difference = 0;
        for (uint32_t row = (uint32_t)first; row < (uint32_t)SOL_MIN(rows, first + SOL_BATCH_ROWS); row++)
            difference |= places[row] ^ row;
        if (difference)
            return false;
    }
    return true;
}

static void arrange(const SolJoinBuilder *builder, SolJoinTable *table, const bool *is_payload, size_t column_count,
                    uint32_t *places) {
    if (!table->index.is_unique)
        place_groups(builder, table, places);
    else if (table->index.method == SOL_INDEX_HASHED)
        return;
    else
        place_unique(table, places);
    if (is_identity(places, table->rows))
        return;
    for (size_t i = 0; i < column_count; i++)
        if (is_payload[i])
            table->columns[i] = arranged(builder, &table->columns[i], places, table->rows);
}

/* A padded dictionary has one more entry than the table has rows: the NULL. */
static void make_dictionary(SolArena *arena, SolJoinTable *table, size_t column, bool pads) {
    const SolVector *values = &table->columns[column];
    size_t limit = values->type->layout == SOL_LAYOUT_STRING ? MAX_CODED_STRING_ROWS : MAX_CODED_ROWS;
    if (table->rows > limit)
        return;
    SolDictionary *dictionary = &table->dictionaries[column];
    *dictionary = (SolDictionary){*values, table->rows + pads, sol_dictionary_new_id()};
    if (pads) {
        dictionary->values = sol_vector_new_nulls(arena, values->type, dictionary->count);
        sol_vector_write(&dictionary->values, 0, values, table->rows);
    }
}

SolJoinTable *sol_join_table_build(const SolJoinBuilder *builder, const SolJoinTableRequest *request) {
    const SolBatch *rows = &request->rows;
    SOL_ASSERT(rows->rows <= SOL_MAX_JOIN_TABLE_ROWS);
    SolJoinTable *table = SOL_NEW(builder->arena, SolJoinTable);
    uint32_t *places = request->only_existence ? NULL : SOL_JOIN_ARRAY(builder, uint32_t, rows->rows);
    table->rows = rows->rows;
    table->index = sol_join_index_build(builder, &request->index, places);
    if (request->only_existence)
        return table;
    table->columns = sol_arena_copy(builder->arena, rows->columns, rows->column_count * sizeof *rows->columns);
    table->dictionaries = SOL_NEW_ARRAY(builder->arena, SolDictionary, rows->column_count);
    arrange(builder, table, request->is_payload, rows->column_count, places);
    sol_free(places);
    for (size_t i = 0; i < rows->column_count; i++)
        if (request->is_payload[i])
            make_dictionary(builder->arena, table, i, request->pads);
    return table;
}

static uint32_t *misses_replaced(SolArena *arena, const uint32_t *rows, size_t count, size_t substitute) {
    uint32_t *replaced = SOL_BUFFER(arena, uint32_t, count);
    sol_join_kernels()->replace_misses(rows, count, (uint32_t)substitute, replaced);
    return replaced;
}

SolVector sol_join_table_gather(const SolJoinTable *table, SolArena *arena, size_t column, const uint32_t *rows,
                                size_t count, bool may_miss) {
    const SolVector *source = &table->columns[column];
    if (!may_miss)
        return sol_vector_take(arena, source, rows, count);
    if (!table->rows)
        return sol_vector_new_nulls(arena, source->type, count);
    SolVector result = sol_vector_take(arena, source, misses_replaced(arena, rows, count, 0), count);
    uint8_t *valid = SOL_BUFFER(arena, uint8_t, count);
    sol_join_kernels()->flag_matches(rows, count, valid);
    for (size_t i = 0; result.valid && i < count; i++)
        valid[i] &= result.valid[i];
    result.valid = valid;
    return result;
}

SolVector sol_join_table_take(const SolJoinTable *table, SolArena *arena, size_t column, const uint32_t *rows,
                              size_t count, bool may_miss) {
    const SolDictionary *dictionary = &table->dictionaries[column];
    if (table->rows == 1 && !may_miss) {
        SolVector only = table->columns[column];
        only.form = SOL_CONSTANT;
        return only;
    }
    if (!dictionary->count)
        return sol_join_table_gather(table, arena, column, rows, count, may_miss);
    uint32_t *codes = may_miss ? misses_replaced(arena, rows, count, table->rows) : (uint32_t *)rows;
    return (SolVector){.type = dictionary->values.type, .form = SOL_CODED, .codes = codes, .dictionary = dictionary};
}

/* Numbers distinct tuples of values, in a table with open addressing. */
#include "kernels/tuple_map.h"

#include "kernels/hash.h"

enum { FIRST_SLOTS = 16, SLOTS_PER_TUPLE = 4 };

typedef struct Tuple {
    uint64_t hash;
    const SolValue *values;
} Tuple;

struct SolTupleMap {
    SolArena *arena;
    SolTypeList types;
    SOL_LIST(Tuple) tuples;
    uint32_t *slots;
    size_t mask;
};

static void resize(SolTupleMap *map, size_t slot_count) {
    map->slots = memset(SOL_BUFFER(map->arena, uint32_t, slot_count), 0xFF, slot_count * sizeof *map->slots);
    map->mask = slot_count - 1;
    for (uint32_t tuple = 0; tuple < map->tuples.count; tuple++) {
        size_t slot = map->tuples.items[tuple].hash & map->mask;
        while (map->slots[slot] != SOL_NO_TUPLE)
            slot = (slot + 1) & map->mask;
        map->slots[slot] = tuple;
    }
}

SolTupleMap *sol_tuple_map_create(SolArena *arena, SolTypeList types) {
    SolTupleMap *map = SOL_NEW(arena, SolTupleMap);
    map->arena = arena;
    map->types = types;
    resize(map, FIRST_SLOTS);
    return map;
}

size_t sol_tuple_map_count(const SolTupleMap *map) { return map->tuples.count; }
const SolValue *sol_tuple_map_values(const SolTupleMap *map, uint32_t tuple) { return map->tuples.items[tuple].values; }

static bool holds_values(const SolTupleMap *map, const Tuple *tuple, const SolValue *values) {
    for (size_t i = 0; i < map->types.count; i++)
        if (sol_value_compare(map->types.items[i], &tuple->values[i], &values[i]))
            return false;
    return true;
}

/* With `values` NULL, the hash alone decides. */
static size_t find_slot(const SolTupleMap *map, uint64_t hash, const SolValue *values) {
    size_t slot = hash & map->mask;
    for (; map->slots[slot] != SOL_NO_TUPLE; slot = (slot + 1) & map->mask) {
        const Tuple *tuple = &map->tuples.items[map->slots[slot]];
        if (tuple->hash == hash && (values ? holds_values(map, tuple, values) : !tuple->values->is_null))
            break;
    }
    return slot;
}

uint32_t sol_tuple_map_add(SolTupleMap *map, const SolValue *values) {
    if (SLOTS_PER_TUPLE * map->tuples.count > map->mask)
        resize(map, 2 * (map->mask + 1));
    uint64_t hash = sol_hash_row(map->types.items, values, map->types.count);
    size_t slot = find_slot(map, hash, values);
    if (map->slots[slot] == SOL_NO_TUPLE) {
        SolValue *copies = SOL_BUFFER(map->arena, SolValue, map->types.count);
        for (size_t i = 0; i < map->types.count; i++)
            copies[i] = sol_value_copy(map->arena, map->types.items[i], &values[i]);
        SOL_PUSH(map->arena, &map->tuples, (Tuple){hash, copies});
        map->slots[slot] = (uint32_t)map->tuples.count - 1;
    }
    return map->slots[slot];
}

static void get_row(const SolTupleMap *map, const SolVector *columns, size_t row, SolValue *values) {
    for (size_t i = 0; i < map->types.count; i++)
        values[i] = sol_vector_get(&columns[i], row);
}

uint32_t *sol_tuple_map_find_rows(const SolTupleMap *map, SolArena *scratch, const SolVector *columns, size_t rows) {
    uint32_t *found = SOL_BUFFER(scratch, uint32_t, rows);
    bool is_constant = true;
    for (size_t i = 0; i < map->types.count; i++)
        is_constant &= columns[i].form == SOL_CONSTANT;
    size_t distinct_rows = is_constant ? 1 : rows;
    uint64_t *hashes = SOL_BUFFER(scratch, uint64_t, distinct_rows);
    sol_hash_columns(scratch, columns, map->types.count, distinct_rows, hashes);
    /* No two integers share a hash. */
    bool hash_decides =
        map->types.count == 1 && sol_type_is_int64_backed(columns->type) && !sol_vector_may_have_nulls(columns);
    SolValue *values = hash_decides ? NULL : SOL_BUFFER(scratch, SolValue, map->types.count);
    for (size_t row = 0; row < distinct_rows; row++) {
        if (values)
            get_row(map, columns, row, values);
        found[row] = map->slots[find_slot(map, hashes[row], values)];
    }
    for (size_t row = distinct_rows; row < rows; row++)
        found[row] = found[0];
    return found;
}

uint32_t *sol_tuple_map_add_rows(SolTupleMap *map, SolArena *scratch, const SolVector *columns, size_t rows) {
    uint32_t *found = sol_tuple_map_find_rows(map, scratch, columns, rows);
    SolValue *values = SOL_BUFFER(scratch, SolValue, map->types.count);
    for (size_t row = 0; row < rows; row++) {
        if (found[row] == SOL_NO_TUPLE) {
            get_row(map, columns, row, values);
            found[row] = sol_tuple_map_add(map, values);
        }
    }
    return found;
}

void sol_batch_deal(SolArena *scratch, const SolBatch *batch, const uint32_t *targets, size_t target_count,
                    void (*visit)(void *state, size_t target, const SolBatch *rows), void *state) {
    if (!memcmp(targets, targets + 1, (batch->rows - 1) * sizeof *targets)) {
        if (targets[0] != SOL_NO_TUPLE)
            visit(state, targets[0], batch);
        return;
    }
    uint32_t *ends = SOL_NEW_ARRAY(scratch, uint32_t, target_count + 2);
    for (size_t row = 0; row < batch->rows; row++)
        ends[SOL_MIN(targets[row], target_count) + 1]++;
    for (size_t target = 0; target < target_count; target++)
        ends[target + 1] += ends[target];
    uint32_t *positions = SOL_BUFFER(scratch, uint32_t, batch->rows);
    for (uint32_t row = 0; row < batch->rows; row++)
        positions[ends[SOL_MIN(targets[row], target_count)]++] = row;
    SolBatch sorted = sol_batch_take(scratch, batch, positions, ends[target_count - 1]);
    for (size_t target = 0, start = 0; target < target_count; start = ends[target++]) {
        if (ends[target] > start) {
            SolBatch rows = sol_batch_slice(scratch, &sorted, start, ends[target] - start);
            visit(state, target, &rows);
        }
    }
}

/* What arrays and hash tables of groups share, and the arrays. */
#include "kernels/aggregate/group_table.h"

#include "kernels/aggregate/group_hash.h"
#include "kernels/filter.h"

#define NEAR_BYTES (768 * SOL_KIB)
#define WARMABLE_BYTES (4 * SOL_MIB)

enum { CACHE_LINE = 64 };

static SolGroupTable *new_table(SolMemory *parent, const SolPacking *key) {
    SolMemory *memory = sol_memory_create(parent);
    SolGroupTable *table = sol_alloc(memory, sizeof *table);
    *table = (SolGroupTable){.memory = memory, .arena = sol_arena_create(memory), .key = key};
    return table;
}

SolGroupTable *sol_group_array_create(SolMemory *parent, const SolPacking *key, size_t state_size, uint64_t first_key,
                                      size_t count) {
    SolGroupTable *table = new_table(parent, key);
    table->is_array = true;
    table->first_key = first_key;
    table->limit = count;
    table->stride = state_size;
    table->states = sol_alloc_zero(table->memory, count * state_size);
    return table;
}

SolGroupTable *sol_group_hash_create(SolMemory *parent, const SolPacking *key, size_t state_size, size_t expected,
                                     bool collides) {
    SolGroupTable *table = new_table(parent, key);
    table->collides = collides;
    table->limit = 1;
    table->stride = key->width * sizeof(uint64_t) + state_size;
    sol_group_hash_reserve(table, expected);
    return table;
}

void sol_group_table_destroy(SolGroupTable *table) {
    if (table)
        sol_memory_destroy(table->memory);
}

uint32_t *sol_sequence(SolArena *arena, uint32_t first, size_t count) {
    uint32_t *numbers = SOL_BUFFER(arena, uint32_t, count);
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        numbers[i] = first + i;
    return numbers;
}

SolStates sol_group_table_find(SolGroupTable *table, SolArena *scratch, SolWordRows keys) {
    static const uint32_t only_group[SOL_BATCH_ROWS];
    SOL_ASSERT(keys.count <= SOL_BATCH_ROWS);
    if (table->is_array && !table->key->bits && !table->first_key)
        return (SolStates){table->states, table->stride, only_group};
    uint32_t *groups = SOL_BUFFER(scratch, uint32_t, keys.count);
    if (table->is_array) {
        uint32_t mask = ((uint32_t)1 << table->key->bits) - 1;
        sol_aggregate_loops_kernels()->index(keys.words, keys.stride, keys.count, 0, mask, (uint32_t)table->first_key,
                                             groups);
        if (sol_group_table_is_far(table))
            for (size_t row = 0; row < keys.count; row++)
                __builtin_prefetch(table->states + groups[row] * table->stride, 1);
    } else {
        sol_group_hash_find(table, scratch, keys, groups);
    }
    return (SolStates){table->states, table->stride, groups};
}

void sol_group_table_mark(SolGroupTable *table, const uint32_t *groups, size_t count) {
    if (!table->is_array)
        return;
    if (!table->present)
        table->present = sol_alloc_zero(table->memory, table->limit);
    uint8_t *present = table->present;
    for (size_t i = 0; i < count; i++)
        present[groups[i]] = 1;
}

static SolGroups read_array(const SolGroupTable *table, SolArena *scratch, size_t *position, size_t end) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    uint32_t *groups = sol_positions_new(scratch, SOL_BATCH_ROWS);
    uint64_t *keys = SOL_BUFFER(scratch, uint64_t, SOL_BATCH_ROWS);
    uint8_t *exists = SOL_BUFFER(scratch, uint8_t, SOL_BATCH_ROWS);
    size_t count = 0;
    while (*position < end && count < SOL_BATCH_ROWS * 3 / 4) {
        size_t first = *position;
        size_t cells = SOL_MIN(end - first, SOL_BATCH_ROWS - count);
        loops->find_occupied((const uint64_t *)(table->states + first * table->stride),
                             table->stride / sizeof(uint64_t), table->present ? table->present + first : NULL, cells,
                             exists);
        size_t found = count + sol_select_mask(exists, cells, groups + count);
        for (uint64_t first_key = table->first_key + first; count < found; count++) {
            keys[count] = first_key + groups[count];
            groups[count] += (uint32_t)first;
        }
        *position += cells;
    }
    return (SolGroups){{keys, 1, count}, {table->states, table->stride, groups}};
}

static SolGroups read_entries(const SolGroupTable *table, SolArena *scratch, size_t *position, size_t end) {
    size_t first = SOL_MAX(*position, 1);
    size_t count = first < end ? SOL_MIN(end - first, SOL_BATCH_ROWS) : 0;
    size_t stride = table->stride / sizeof(uint64_t);
    *position = first + count;
    return (SolGroups){{table->entries + first * stride, stride, count},
                       {table->states, table->stride, sol_sequence(scratch, (uint32_t)first, count)}};
}

bool sol_group_table_read(const SolGroupTable *table, SolArena *scratch, size_t *position, size_t end,
                          SolGroups *groups) {
    *groups = (table->is_array ? read_array : read_entries)(table, scratch, position, end);
    return groups->keys.count > 0;
}

static void read_lines(const void *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        (void)((const volatile char *)bytes)[offset];
}

void sol_group_table_warm(SolGroupTable *table, size_t rows) {
    size_t bytes = sol_group_table_bytes(table);
    table->is_cold = bytes > WARMABLE_BYTES || rows < bytes / CACHE_LINE / 2;
    if (table->is_cold)
        return;
    read_lines(table->is_array ? table->states : (char *)table->entries, table->limit * table->stride);
    if (!table->is_array)
        read_lines(table->slots, sizeof(uint32_t) << table->slot_bits);
}

bool sol_group_table_is_far(const SolGroupTable *table) {
    size_t bytes = sol_group_table_bytes(table) + sol_arena_allocated(table->arena);
    return table->is_cold || bytes > (table->is_array ? 2 * NEAR_BYTES : NEAR_BYTES);
}

size_t sol_group_table_bytes(const SolGroupTable *table) {
    size_t index_bytes = table->is_array ? (table->present ? table->limit : 0) : sizeof(uint32_t) << table->slot_bits;
    return table->limit * table->stride + index_bytes;
}

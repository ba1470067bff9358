/* Hash tables of groups, with linear probing. A batch probes in rounds: each round takes every unsettled row one slot
 * further without a branch, so nothing is mispredicted. */
#include "kernels/aggregate/group_hash.h"

#include "kernels/filter.h"

enum {
    SPARSE_SLOT_BITS = 17, /* up to this many slots, a table that is mostly read is kept an eighth full, not half */
    RUN_SAMPLE = 64,
    PREFETCH_DISTANCE = 24,
    CACHED_STRINGS = 512, /* more may be out of cache even if their table is not, since warming leaves them out */
};

#define MAX_GROUPS ((size_t)1 << 30)

static size_t entry_words(const SolGroupTable *table) { return table->stride / sizeof(uint64_t); }
static uint32_t slot_mask(const SolGroupTable *table) { return (uint32_t)(((size_t)1 << table->slot_bits) - 1); }

/* Writes the first slot to try for each of up to a batch of keys. */
static uint32_t *home_slots(const SolGroupTable *table, SolWordRows keys, uint32_t *homes) {
    sol_packed_hash_bits(table->key, keys, SOL_PARTITION_BITS, table->collides ? 0 : table->slot_bits, homes);
    return homes;
}

static void rebuild_slots(SolGroupTable *table, unsigned bits) {
    sol_free(table->slots);
    table->slots = NULL;
    table->slots = sol_alloc_zero(table->memory, sizeof(uint32_t) << bits);
    table->slot_bits = bits;
    uint32_t *slots = table->slots;
    uint32_t mask = slot_mask(table);
    size_t stride = entry_words(table);
    uint32_t homes[SOL_BATCH_ROWS];
    for (size_t first = 1; first < table->limit; first += SOL_BATCH_ROWS) {
        size_t count = SOL_MIN(table->limit - first, SOL_BATCH_ROWS);
        home_slots(table, (SolWordRows){table->entries + first * stride, stride, count}, homes);
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = homes[i];
            while (slots[slot])
                slot = (slot + 1) & mask;
            slots[slot] = (uint32_t)(first + i);
        }
    }
}

static void reserve_entries(SolGroupTable *table, size_t more) {
    size_t wanted = table->limit + more + 1; /* a round writes its key to the next entry, needed or not */
    if (wanted > MAX_GROUPS)
        sol_raise(SOL_LIMIT_EXCEEDED, "One partition of an aggregate has over %zu groups.", MAX_GROUPS);
    if (wanted > table->capacity) {
        size_t capacity = SOL_MAX(wanted, table->capacity * 2);
        table->entries = sol_realloc(table->memory, table->entries, capacity * table->stride);
        table->states = (char *)(table->entries + table->key->width);
        table->capacity = capacity;
    }
}

void sol_group_hash_reserve(SolGroupTable *table, size_t more) {
    reserve_entries(table, more);
    unsigned sparse_bits = table->expects_hits ? SOL_MIN(sol_bit_width(8 * table->limit), SPARSE_SLOT_BITS) : 0;
    unsigned bits = SOL_MAX(sol_bit_width(2 * (table->limit + more)), sparse_bits);
    if (bits > table->slot_bits)
        rebuild_slots(table, bits);
}

/* The rows that have yet to find their group, each with the slot to try next. */
typedef struct Probe {
    SolWordRows keys;
    uint32_t *groups;
    uint32_t *rows;
    uint32_t *slots;
    size_t count;
    uint32_t *origins; /* for each new group, the row that made it */
    size_t first_new;
} Probe;

SOL_INLINE uint64_t difference(const uint64_t *a, const uint64_t *b, size_t width) {
    uint64_t bits = 0;
    for (size_t word = 0; word < width; word++)
        bits |= a[word] ^ b[word];
    return bits;
}

/* A lighter first round, for when most rows will find their group in their first slot. */
SOL_INLINE void look_up_round(const SolGroupTable *table, Probe *probe, size_t width) {
    const uint32_t *slots = table->slots;
    const uint64_t *entries = table->entries;
    size_t stride = entry_words(table);
    Probe at = *probe;
    uint8_t missed[SOL_BATCH_ROWS];
    for (size_t row = 0; row < at.count; row++)
        at.groups[row] = slots[at.slots[row]];
    for (size_t row = 0; row < at.count; row++) {
        size_t group = at.groups[row];
        missed[row] = (difference(entries + group * stride, at.keys.words + row * at.keys.stride, width) != 0) | !group;
    }
    probe->count = sol_select_mask(missed, at.count, at.rows);
    uint32_t mask = slot_mask(table);
    for (size_t i = 0; i < probe->count; i++)
        at.slots[i] = (at.slots[at.rows[i]] + (at.groups[at.rows[i]] != 0)) & mask;
}

SOL_INLINE void insert_round(SolGroupTable *table, Probe *probe, size_t width) {
    uint32_t *slots = table->slots;
    uint64_t *entries = table->entries;
    size_t stride = entry_words(table);
    uint32_t mask = slot_mask(table);
    uint32_t next_group = (uint32_t)table->limit;
    Probe at = *probe;
    size_t unsettled = 0;
    for (size_t i = 0; i < at.count; i++) {
        uint32_t row = at.rows[i];
        uint32_t slot = at.slots[i];
        uint32_t group = slots[slot];
        const uint64_t *key = at.keys.words + row * at.keys.stride;
        uint32_t is_empty = !group;
        at.rows[unsettled] = row;
        at.slots[unsettled] = (slot + 1) & mask;
        unsettled += (difference(entries + group * stride, key, width) != 0) & !is_empty;
        at.origins[next_group - at.first_new] = row;
        for (size_t word = 0; word < width; word++)
            entries[next_group * stride + word] = key[word];
        at.groups[row] = slots[slot] = group | (next_group & -is_empty);
        next_group += is_empty;
    }
    table->limit = next_group;
    probe->count = unsettled;
}

/* A round's stores have addresses that its loads decide, so few of its cache misses overlap. What it will read is
 * therefore fetched before it, by loops that wait for nothing. */
static void fetch_slots(const SolGroupTable *table, const Probe *probe) {
    for (size_t i = 0; i < probe->count; i++)
        __builtin_prefetch(&table->slots[probe->slots[i]]);
}

static void fetch_entries(const SolGroupTable *table, const Probe *probe) {
    for (size_t i = 0; i < probe->count; i++)
        __builtin_prefetch(table->entries + table->slots[probe->slots[i]] * entry_words(table));
}

/* Matches the first `width` words of the keys. */
SOL_INLINE void probe_rounds(SolGroupTable *table, Probe *probe, size_t width) {
    bool is_far = sol_group_table_is_far(table);
    if (is_far)
        fetch_slots(table, probe);
    if (table->expects_hits) {
        if (is_far)
            fetch_entries(table, probe);
        look_up_round(table, probe, width);
    }
    while (probe->count) {
        if (is_far)
            fetch_entries(table, probe);
        insert_round(table, probe, width);
    }
}

static void probe_words(SolGroupTable *table, Probe *probe, size_t width) {
    if (width == 1)
        probe_rounds(table, probe, 1);
    else if (width == 2)
        probe_rounds(table, probe, 2);
    else
        probe_rounds(table, probe, width);
}

static void store_key(SolGroupTable *table, size_t group, const uint64_t *key) {
    uint64_t *entry = table->entries + group * entry_words(table);
    for (size_t word = 0; word < table->key->width; word++)
        entry[word] = key[word];
}

/* Copies the long strings of the keys from group `first` on. */
static void own_keys(SolGroupTable *table, size_t first) {
    size_t stride = entry_words(table);
    for (size_t word = table->key->first_view; word < table->key->width; word += 2) {
        const uint64_t *end = table->entries + table->limit * stride;
        size_t size = 0;
        for (const uint64_t *entry = table->entries + first * stride; entry < end; entry += stride) {
            uint32_t length = ((const SolString *)(entry + word))->length;
            size += length > SOL_STRING_INLINE ? length : 0;
        }
        char *bytes = sol_arena_alloc(table->arena, size);
        for (uint64_t *entry = table->entries + first * stride; size && entry < end; entry += stride) {
            SolString *view = (SolString *)(entry + word);
            if (view->length > SOL_STRING_INLINE) {
                view->pointer = memcpy(bytes, view->pointer, view->length);
                bytes += view->length;
            }
        }
    }
}

SOL_INLINE bool holds_key(const SolGroupTable *table, size_t group, const uint64_t *key) {
    const uint64_t *entry = table->entries + group * entry_words(table);
    size_t word = 1;
    for (; word < table->key->first_view; word++)
        if (entry[word] != key[word])
            return false;
    for (; word < table->key->width; word += 2)
        if (!sol_confirm_equal((const SolString *)(entry + word), (const SolString *)(key + word)))
            return false;
    return true;
}

static uint32_t find_colliding(SolGroupTable *table, const uint64_t *key) {
    uint32_t slot = *home_slots(table, (SolWordRows){key, table->key->width, 1}, &(uint32_t){0});
    while (table->slots[slot] && !holds_key(table, table->slots[slot], key))
        slot = (slot + 1) & slot_mask(table);
    if (!table->slots[slot]) {
        store_key(table, table->limit, key);
        table->slots[slot] = (uint32_t)table->limit++;
    }
    return table->slots[slot];
}

/* `is_one_string` says that the key is known to be just its hash and a view. */
SOL_INLINE void confirm_groups(SolGroupTable *table, SolWordRows keys, uint32_t *groups, bool is_one_string) {
    const uint64_t *views = table->entries + table->key->first_view;
    size_t stride = entry_words(table);
    size_t to_fetch = table->limit > CACHED_STRINGS ? keys.count : 0;
    for (size_t row = 0; row < SOL_MIN(to_fetch, PREFETCH_DISTANCE); row++)
        sol_prefetch_string((const SolString *)(views + groups[row] * stride));
    for (size_t row = 0; row < keys.count; row++) {
        if (row + PREFETCH_DISTANCE < to_fetch)
            sol_prefetch_string((const SolString *)(views + groups[row + PREFETCH_DISTANCE] * stride));
        const uint64_t *key = keys.words + row * keys.stride;
        bool holds = is_one_string ? sol_confirm_equal((const SolString *)(views + groups[row] * stride),
                                                       (const SolString *)(key + 1))
                                   : holds_key(table, groups[row], key);
        if (SOL_UNLIKELY(!holds))
            groups[row] = find_colliding(table, key);
    }
}

/* Keys with views are matched by their stored hash first, and checked in a pass of their own. New keys still borrow
 * their strings then, so the row that made a group is known by its address. */
static void probe_hashed(SolGroupTable *table, Probe *probe) {
    SolWordRows keys = probe->keys;
    if (table->collides) {
        for (size_t row = 0; row < keys.count; row++)
            probe->groups[row] = find_colliding(table, keys.words + row * keys.stride);
        return;
    }
    probe_words(table, probe, 1);
    for (size_t group = probe->first_new; group < table->limit; group++)
        store_key(table, group, keys.words + probe->origins[group - probe->first_new] * keys.stride);
    if (table->key->first_view == 1 && table->key->width == 3)
        confirm_groups(table, keys, probe->groups, true);
    else
        confirm_groups(table, keys, probe->groups, false);
}

static void zero_entries(SolGroupTable *table, size_t more) {
    size_t reach = table->limit + more + 1;
    if (reach > table->zeroed) {
        memset(table->entries + table->zeroed * entry_words(table), 0, (reach - table->zeroed) * table->stride);
        table->zeroed = reach;
    }
}

static void find_each(SolGroupTable *table, SolArena *scratch, SolWordRows keys, uint32_t *groups) {
    sol_group_hash_reserve(table, keys.count);
    zero_entries(table, keys.count);
    table->lookups += keys.count;
    Probe probe = {
        .keys = keys,
        .groups = groups,
        .rows = table->expects_hits ? sol_positions_new(scratch, keys.count) : sol_sequence(scratch, 0, keys.count),
        .slots = home_slots(table, keys, SOL_BUFFER(scratch, uint32_t, keys.count)),
        .count = keys.count,
        .origins = SOL_BUFFER(scratch, uint32_t, keys.count + 1),
        .first_new = table->limit,
    };
    if (table->key->has_hash)
        probe_hashed(table, &probe);
    else
        probe_words(table, &probe, table->key->width);
    if (!table->borrows_keys)
        own_keys(table, probe.first_new);
    table->expects_hits = table->limit - probe.first_new < keys.count / 4;
}

static bool comes_in_runs(const SolGroupTable *table, SolWordRows keys) {
    if (table->key->has_hash || keys.count < RUN_SAMPLE)
        return false;
    size_t repeats = 0;
    for (const uint64_t *key = keys.words + keys.stride; key < keys.words + RUN_SAMPLE * keys.stride;
         key += keys.stride)
        repeats += !difference(key, key - keys.stride, table->key->width);
    return repeats > RUN_SAMPLE / 2;
}

/* Numbers the runs of equal keys from `first`, and writes the key of run n at `heads + n * stride`. */
SOL_INLINE void number_runs(SolWordRows keys, size_t width, uint32_t first, uint64_t *heads, size_t stride,
                            uint32_t *runs) {
    const uint64_t *previous = keys.words;
    uint32_t run = first;
    for (size_t row = 0; row < keys.count; row++) {
        const uint64_t *key = keys.words + row * keys.stride;
        run += difference(key, previous, width) != 0;
        for (size_t word = 0; word < width; word++)
            heads[run * stride + word] = key[word];
        runs[row] = run;
        previous = key;
    }
}

/* Returns the number after that of the last run. */
static size_t split_runs(SolWordRows keys, size_t width, uint32_t first, uint64_t *heads, size_t stride,
                         uint32_t *runs) {
    if (width == 1)
        number_runs(keys, 1, first, heads, stride, runs);
    else
        number_runs(keys, width, first, heads, stride, runs);
    return runs[keys.count - 1] + 1;
}

/* Looks up one key of each run. */
static void find_runs(SolGroupTable *table, SolArena *scratch, SolWordRows keys, uint32_t *groups) {
    size_t width = table->key->width;
    uint64_t *heads = SOL_BUFFER(scratch, uint64_t, keys.count * width);
    uint32_t *runs = SOL_BUFFER(scratch, uint32_t, keys.count);
    size_t count = split_runs(keys, width, 0, heads, width, runs);
    uint32_t *run_groups = SOL_BUFFER(scratch, uint32_t, count);
    find_each(table, scratch, (SolWordRows){heads, width, count}, run_groups);
    sol_gather(groups, run_groups, runs, keys.count, sizeof *groups);
}

static void append_runs(SolGroupTable *table, SolWordRows keys, uint32_t *groups) {
    reserve_entries(table, keys.count);
    zero_entries(table, keys.count);
    table->limit =
        split_runs(keys, table->key->width, (uint32_t)table->limit, table->entries, entry_words(table), groups);
}

void sol_group_hash_find(SolGroupTable *table, SolArena *scratch, SolWordRows keys, uint32_t *groups) {
    if (table->only_joins_runs) {
        append_runs(table, keys, groups);
        return;
    }
    table->is_clustered = comes_in_runs(table, keys);
    (table->is_clustered ? find_runs : find_each)(table, scratch, keys, groups);
}

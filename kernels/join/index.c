/* Builds and searches the four kinds of index. */
#include "kernels/join/index.h"

#include "core/parallel.h"
#include "kernels/filter.h"

enum {
    ALWAYS_DENSE_LIMIT = 1 << 18,
    DENSE_BITS_PER_ROW = 128,
    ROWS_PER_BUCKET = 8,
    MIN_SHARD_ROWS = 1 << 16,
    MAX_SHARDS = 16, /* each shard reads all the words */
    SORTED_PADDING = SOL_PADDING / sizeof(uint64_t),
};

typedef struct Shard {
    SolBucketShard buckets;
    SolArena *arena;
    SOL_LIST(uint32_t) overflow;
} Shard;

typedef struct Build {
    const SolJoinBuilder *builder;
    SolJoinIndex *index;
    size_t rows, live_rows;
    uint64_t *words;
    uint32_t *row_entries;
    Shard *shards;
    atomic_bool has_doubtful_heads;
} Build;

bool sol_join_keys_are_dense(uint64_t limit, uint64_t rows) {
    return limit <= ALWAYS_DENSE_LIMIT || (limit / DENSE_BITS_PER_ROW <= rows && limit <= UINT32_MAX);
}

static void write_words(const Build *build, SolArena *scratch, size_t first, size_t count, uint64_t *words) {
    SolBatch keys = sol_batch_slice(scratch, &build->index->keys, first, count);
    sol_key_words(&build->index->coding, scratch, keys.columns, count, words);
}

static void keep_words(void *state, SolArena *scratch, size_t first, size_t count, size_t thread SOL_UNUSED) {
    const Build *build = state;
    write_words(build, scratch, first, count, build->words + first);
}

static void find_dense(const SolJoinIndex *index, const uint64_t *words, size_t rows, uint32_t *entries) {
    if (index->method == SOL_INDEX_DIRECT)
        sol_join_kernels()->find_direct(entries, words, rows, index->coding.limit);
    else
        sol_join_kernels()->find_ranked(entries, words, rows, index->blocks, index->coding.limit);
}

static void rank_rows(void *state, SolArena *scratch, size_t first, size_t count, size_t thread SOL_UNUSED) {
    const Build *build = state;
    uint64_t *words = SOL_BUFFER(scratch, uint64_t, count);
    write_words(build, scratch, first, count, words);
    find_dense(build->index, words, count, build->row_entries + first);
}

static void set_bits(void *state, SolArena *scratch, size_t first, size_t count, size_t thread SOL_UNUSED) {
    Build *build = state;
    SolRankBlock *blocks = build->index->blocks;
    uint64_t *words = SOL_BUFFER(scratch, uint64_t, count);
    write_words(build, scratch, first, count, words);
    size_t live = 0;
    for (size_t i = 0; i < count; i++) {
        if (words[i] == SOL_DEAD_WORD)
            continue;
        blocks[words[i] / SOL_RANK_BLOCK_BITS].bits |= 1U << words[i] % SOL_RANK_BLOCK_BITS;
        live++;
    }
    build->live_rows += live;
}

/* Words are worked out twice, which costs less than the memory to keep them in. */
static void build_dense(Build *build) {
    SolJoinIndex *index = build->index;
    SolJoinBuilder alone = {build->builder->context, build->builder->arena, 1};
    size_t block_count = index->coding.limit / SOL_RANK_BLOCK_BITS + 1;
    index->blocks = sol_alloc_zero(sol_arena_memory(alone.arena), block_count * sizeof *index->blocks);
    sol_join_for_rows(&alone, build->rows, set_bits, build);
    index->entry_count = sol_join_kernels()->rank_blocks(index->blocks, block_count);
    index->is_unique = index->entry_count == build->live_rows;
    index->method = index->entry_count == index->coding.limit ? SOL_INDEX_DIRECT : SOL_INDEX_RANKED;
    if (build->row_entries)
        sol_join_for_rows(build->builder, build->rows, rank_rows, build);
}

/* The keys of a look-up or insertion, beside those of the index. */
typedef struct KeyPair {
    const SolVector *wanted;
    const SolBatch *stored;
} KeyPair;

static bool keys_equal(const void *state, size_t index, uint32_t row) {
    const KeyPair *pair = state;
    return !sol_keys_compare(pair->wanted, index, pair->stored->columns, row, pair->stored->column_count);
}

static SolKeyJudge judge_of(const SolJoinIndex *index, const KeyPair *pair) {
    return (SolKeyJudge){index->coding.is_packed ? NULL : keys_equal, pair};
}

static void head_own_rows(void *state, SolArena *scratch SOL_UNUSED, size_t first, size_t count,
                          size_t thread SOL_UNUSED) {
    const Build *build = state;
    sol_join_kernels()->number_live_words(build->row_entries + first, build->words + first, count, (uint32_t)first);
}

static void fill_shard(void *state, size_t shard_index, size_t thread SOL_UNUSED) {
    const Build *build = state;
    const SolBuckets *buckets = &build->index->buckets;
    Shard *shard = &build->shards[shard_index];
    size_t bucket_size = SOL_BUCKET_SLOTS * sizeof *buckets->slots;
    sol_fill_bytes((char *)buckets->slots + shard->buckets.first * bucket_size, 0,
                   (shard->buckets.end - shard->buckets.first) * bucket_size);
    uint32_t overflow[SOL_BATCH_ROWS];
    for (size_t first = 0; first < build->rows; first += SOL_BATCH_ROWS) {
        sol_check_interrupt(build->builder->context);
        size_t count = SOL_MIN(build->rows - first, SOL_BATCH_ROWS);
        count = sol_join_kernels()->insert(buckets, &shard->buckets, first, count, overflow);
        for (size_t i = 0; i < count; i++)
            SOL_PUSH(shard->arena, &shard->overflow, overflow[i]);
    }
}

/* Threads fill disjoint runs of buckets, so they need no locks. The few rows that run off an end go in last. */
static void fill_buckets(Build *build, bool compares_keys) {
    const SolJoinBuilder *builder = build->builder;
    SolJoinIndex *index = build->index;
    KeyPair pair = {index->keys.columns, &index->keys};
    SolBucketShard whole = {.end = index->buckets.count, .heads = build->row_entries};
    if (compares_keys)
        whole.judge = judge_of(index, &pair);
    if (build->row_entries)
        sol_join_for_rows(builder, build->rows, head_own_rows, build);
    size_t count = SOL_MIN(SOL_MIN(builder->threads, MAX_SHARDS), build->rows / MIN_SHARD_ROWS + 1);
    build->shards = SOL_NEW_ARRAY(builder->arena, Shard, count);
    for (size_t i = 0; i < count; i++) {
        build->shards[i] = (Shard){.buckets = whole, .arena = sol_arena_create(sol_arena_memory(builder->arena))};
        build->shards[i].buckets.first = whole.end * i / count;
        build->shards[i].buckets.end = whole.end * (i + 1) / count;
    }
    sol_parallel_for(builder->context, count, count, fill_shard, build);
    for (size_t i = 0; i < count; i++) {
        SOL_EACH (row, build->shards[i].overflow) {
            sol_check_interrupt(builder->context);
            sol_join_kernels()->insert(&index->buckets, &whole, *row, 1, NULL);
        }
        whole.has_duplicates |= build->shards[i].buckets.has_duplicates;
        sol_arena_destroy(build->shards[i].arena);
    }
    index->is_unique = !whole.has_duplicates;
}

static void check_heads(void *state, SolArena *scratch, size_t first, size_t count, size_t thread SOL_UNUSED) {
    Build *build = state;
    uint32_t *rows = sol_positions_new(scratch, count);
    uint32_t *heads = sol_positions_new(scratch, count);
    size_t repeats = 0;
    for (size_t row = first; row < first + count; row++) {
        uint32_t head = heads[repeats] = build->row_entries[row];
        rows[repeats] = (uint32_t)row;
        repeats += head != row && head != SOL_NO_MATCH;
    }
    if (!repeats)
        return;
    SolBatch own = sol_batch_take(scratch, &build->index->keys, rows, repeats);
    SolBatch of_heads = sol_batch_take(scratch, &build->index->keys, heads, repeats);
    uint8_t *differs = SOL_NEW_ARRAY(scratch, uint8_t, repeats);
    for (size_t i = 0; i < own.column_count; i++)
        sol_keys_flag_different(scratch, &own.columns[i], &of_heads.columns[i], repeats, differs);
    if (sol_select_mask(differs, repeats, rows))
        build->has_doubtful_heads = true;
}

/* Comparing each repeated key as it goes in would wait for one cache miss after another. So rows are chained by their
 * hashes alone, and checked afterwards in batches. Returns false if that did not prove the chains right. */
static bool fill_by_hashes(Build *build) {
    const SolJoinIndex *index = build->index;
    bool can_check = build->row_entries && !index->coding.is_packed;
    for (size_t i = 0; i < index->keys.column_count; i++)
        can_check &= !sol_type_is_nested(index->keys.columns[i].type);
    if (!can_check)
        return false;
    fill_buckets(build, false);
    if (!index->is_unique)
        sol_join_for_rows(build->builder, build->rows, check_heads, build);
    return !build->has_doubtful_heads;
}

static void build_hashed(Build *build) {
    SolJoinIndex *index = build->index;
    size_t bucket_count = build->rows / ROWS_PER_BUCKET + 1;
    index->method = SOL_INDEX_HASHED;
    index->entry_count = build->rows;
    index->buckets = (SolBuckets){
        .slots = SOL_JOIN_ARRAY(build->builder, uint32_t, bucket_count * SOL_BUCKET_SLOTS),
        .count = bucket_count,
        .row_mask = (uint32_t)((1ULL << sol_bit_width(build->rows)) - 1),
        .words = build->words,
    };
    if (!fill_by_hashes(build))
        fill_buckets(build, true);
}

/* Leaves the distinct words at the front of `words`. */
static void build_sorted(Build *build) {
    SolJoinIndex *index = build->index;
    const SolVector *keys = index->keys.columns;
    uint32_t *first_rows = SOL_JOIN_ARRAY(build->builder, uint32_t, build->rows);
    uint64_t *words = build->words;
    uint64_t previous = SOL_DEAD_WORD;
    size_t count = 0;
    size_t live = 0;
    for (size_t row = 0; row < build->rows; row++) {
        uint64_t word = words[row];
        if (word != SOL_DEAD_WORD) {
            bool is_new = word != previous;
            if (!index->coding.is_packed && !is_new)
                is_new = sol_keys_compare(keys, row, keys, first_rows[count - 1], index->keys.column_count);
            words[count] = previous = word;
            first_rows[count] = (uint32_t)row;
            count += is_new;
            live++;
        }
        if (build->row_entries)
            build->row_entries[row] = word == SOL_DEAD_WORD ? SOL_NO_MATCH : (uint32_t)count - 1;
    }
    memset(words + count, 0xFF, SORTED_PADDING * sizeof *words);
    index->method = SOL_INDEX_SORTED;
    index->entry_count = count;
    index->is_unique = count == live;
    index->sorted.words = words;
    index->sorted.rows = first_rows;
}

SolJoinIndex sol_join_index_build(const SolJoinBuilder *builder, const SolIndexRequest *request,
                                  uint32_t *row_entries) {
    SolJoinIndex index = {.keys = request->keys};
    index.coding = sol_key_coding_choose(builder, &request->keys, request->null_safe);
    Build build = {.builder = builder, .index = &index, .rows = request->keys.rows, .row_entries = row_entries};
    if (!request->is_sorted && index.coding.is_packed && sol_join_keys_are_dense(index.coding.limit, build.rows)) {
        build_dense(&build);
        return index;
    }
    build.words = SOL_JOIN_ARRAY(builder, uint64_t, build.rows + SORTED_PADDING);
    sol_join_for_rows(builder, build.rows, keep_words, &build);
    if (request->is_sorted)
        build_sorted(&build);
    else
        build_hashed(&build);
    return index;
}

static const SolVector *flat_keys(const SolJoinIndex *index, SolArena *scratch, const SolVector *keys, size_t rows) {
    SolVector *flat = SOL_BUFFER(scratch, SolVector, index->keys.column_count);
    for (size_t i = 0; i < index->keys.column_count; i++)
        flat[i] = sol_vector_flatten(scratch, &keys[i], rows);
    return flat;
}

/* Takes the first candidate of every key, checks them all a column at a time, and searches anew for the rare key
 * whose candidate was another. */
static void find_hashed(const SolJoinIndex *index, SolArena *scratch, const SolVector *keys, const uint64_t *words,
                        size_t rows, uint32_t *entries) {
    const SolJoinLoops *loops = sol_join_kernels();
    loops->find_candidates(entries, words, rows, &index->buckets);
    uint32_t *positions = sol_positions_new(scratch, rows);
    uint32_t *candidates = sol_positions_new(scratch, rows);
    size_t count = loops->select_matches(entries, rows, positions, candidates);
    uint8_t *differs = SOL_NEW_ARRAY(scratch, uint8_t, count);
    SolVector wanted_words = {.type = sol_type(SOL_BIGINT), .data = (void *)words};
    SolVector stored_words = {.type = wanted_words.type, .data = (void *)index->buckets.words};
    KeyPair pair = {&wanted_words, &(SolBatch){index->keys.rows, 1, &stored_words}};
    if (!index->coding.is_packed)
        pair = (KeyPair){flat_keys(index, scratch, keys, rows), &index->keys};
    SolBatch all_wanted = {rows, pair.stored->column_count, (SolVector *)pair.wanted};
    SolBatch wanted = sol_batch_compact(scratch, &all_wanted, positions, count);
    SolBatch stored = sol_batch_take(scratch, pair.stored, candidates, count);
    for (size_t i = 0; i < stored.column_count; i++)
        sol_keys_flag_different(scratch, &wanted.columns[i], &stored.columns[i], count, differs);
    uint32_t *retries = candidates;
    count = sol_select_mask(differs, count, retries);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = positions[retries[i]];
        entries[row] = loops->find_one(&index->buckets, words[row], judge_of(index, &pair), row);
    }
}

/* The first entry from `low` on whose key is not below that of `row`, by doubling steps and then halving ones. */
static size_t gallop(const SolJoinIndex *index, const SolVector *keys, size_t row, size_t low, bool *found) {
    size_t high = index->entry_count;
    for (size_t step = 1; low < high; step *= 2) {
        size_t probe = low + SOL_MIN(step - 1, (high - low) / 2);
        int order =
            sol_keys_compare(index->keys.columns, index->sorted.rows[probe], keys, row, index->keys.column_count);
        *found = order == 0;
        if (*found)
            return probe;
        if (order < 0)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

static void merge_unpacked(const SolJoinIndex *index, const SolVector *keys, size_t rows, uint32_t *entries) {
    size_t cursor = 0;
    for (size_t row = 0; row < rows; row++) {
        bool found = false;
        cursor = gallop(index, keys, row, cursor, &found);
        entries[row] = found ? (uint32_t)cursor : SOL_NO_MATCH;
    }
}

static void find_batch(const SolJoinIndex *index, SolArena *scratch, const SolVector *keys, size_t rows,
                       uint32_t *entries) {
    if (index->method == SOL_INDEX_SORTED && !index->coding.is_packed) {
        merge_unpacked(index, flat_keys(index, scratch, keys, rows), rows, entries);
        return;
    }
    uint64_t *words = SOL_BUFFER(scratch, uint64_t, rows);
    sol_key_words(&index->coding, scratch, keys, rows, words);
    if (index->method == SOL_INDEX_HASHED)
        find_hashed(index, scratch, keys, words, rows, entries);
    else if (index->method == SOL_INDEX_SORTED)
        sol_join_kernels()->find_sorted(entries, words, rows, index->sorted.words, index->entry_count);
    else
        find_dense(index, words, rows, entries);
}

void sol_join_index_find(const SolJoinIndex *index, SolArena *scratch, const SolVector *keys, size_t rows,
                         uint32_t *entries) {
    SolBatch all = {rows, index->keys.column_count, (SolVector *)keys};
    for (size_t first = 0; first < rows; first += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_batch_slice(scratch, &all, first, SOL_MIN(rows - first, SOL_BATCH_ROWS));
        find_batch(index, scratch, batch.columns, batch.rows, entries + first);
        sol_arena_rewind(scratch, mark);
    }
}

const char *sol_join_index_describe(const SolJoinIndex *index) {
    if (!index->keys.column_count)
        return "nested loop";
    switch (index->method) {
    case SOL_INDEX_DIRECT: return "array";
    case SOL_INDEX_RANKED: return "bitmap";
    case SOL_INDEX_HASHED: return index->coding.is_packed ? "hash table, packed keys" : "hash table";
    case SOL_INDEX_SORTED: return "merge";
    }
    SOL_UNREACHABLE();
}

/* Dictionary coding of a whole column chunk. It gives up as soon as the values prove too varied. */
#include "io/parquet/write/dictionary.h"

#include "kernels/hash.h"

enum {
    STEP = 1024,           /* values coded between looks at the dictionary's size */
    SAMPLE = 8 * STEP,     /* if nearly all of so many are distinct, the rest will be too */
    MAX_ENTRIES = 1 << 17, /* so that a reader's copy stays in cache */
    MAX_BYTES = 2 << 20,
    MAX_DIRECT_SPAN = 1 << 18,
    FIRST_SLOT_BITS = 13,
};

typedef struct Builder {
    SolArena *arena;
    SolChunkDictionary result;
    size_t limit, bytes;
    uint32_t *slots; /* a code plus one, or 0 */
    uint64_t *hashes;
    unsigned slot_bits;
} Builder;

static Builder new_builder(SolArena *arena, size_t count, size_t uses_to_pay, size_t width) {
    Builder builder = {.arena = arena, .limit = SOL_MIN(count / uses_to_pay, (size_t)MAX_ENTRIES)};
    builder.result.codes = SOL_BUFFER(arena, uint32_t, count);
    builder.result.entries = sol_arena_alloc(arena, (builder.limit + STEP) * width);
    builder.hashes = SOL_BUFFER(arena, uint64_t, builder.limit + STEP);
    return builder;
}

static bool still_pays(const Builder *builder, size_t done) {
    size_t entries = builder->result.count;
    return entries <= builder->limit && builder->bytes <= MAX_BYTES && (done != SAMPLE || entries < SAMPLE / 32 * 31);
}

/* Keeps the table at most a quarter full through the next step, since each collision is a mispredicted branch. */
static void make_room(Builder *builder) {
    if (builder->slots && 4 * (builder->result.count + STEP) <= (size_t)1 << builder->slot_bits)
        return;
    builder->slot_bits = builder->slots ? builder->slot_bits + 2 : FIRST_SLOT_BITS;
    size_t size = (size_t)1 << builder->slot_bits;
    builder->slots = SOL_NEW_ARRAY(builder->arena, uint32_t, size);
    for (uint32_t code = 0; code < builder->result.count; code++) {
        size_t slot = builder->hashes[code] >> (64 - builder->slot_bits);
        while (builder->slots[slot])
            slot = (slot + 1) & (size - 1);
        builder->slots[slot] = code + 1;
    }
}

static void code_directly(Builder *builder, const int64_t *words, size_t start, size_t end, int64_t min) {
    uint32_t *slots = builder->slots;
    uint32_t *codes = builder->result.codes;
    for (size_t i = start; i < end; i++) {
        uint32_t *slot = &slots[words[i] - min];
        if (SOL_UNLIKELY(!*slot)) {
            ((int64_t *)builder->result.entries)[builder->result.count++] = words[i];
            *slot = (uint32_t)builder->result.count;
        }
        codes[i] = *slot - 1;
    }
}

/* `values` are words or strings, by `width`; `hashes` starts at `start`. */
SOL_INLINE void code_by_hash(Builder *builder, const void *values, size_t width, const uint64_t *hashes, size_t start,
                             size_t end) {
    make_room(builder);
    const Builder table = *builder;
    size_t mask = ((size_t)1 << table.slot_bits) - 1;
    for (size_t i = start; i < end; i++) {
        const void *value = (const char *)values + i * width;
        uint64_t hash = hashes[i - start];
        size_t slot = hash >> (64 - table.slot_bits);
        uint32_t found;
        /* No two words share a hash. */
        while ((found = table.slots[slot]) &&
               (width == sizeof(int64_t)
                    ? table.hashes[found - 1] != hash
                    : !sol_string_equal((const SolString *)table.result.entries + found - 1, value)))
            slot = (slot + 1) & mask;
        if (SOL_UNLIKELY(!found)) {
            memcpy((char *)table.result.entries + builder->result.count * width, value, width);
            table.hashes[builder->result.count++] = hash;
            builder->bytes += width == sizeof(int64_t) ? width : ((const SolString *)value)->length;
            found = table.slots[slot] = (uint32_t)builder->result.count;
        }
        table.result.codes[i] = found - 1;
    }
}

static void code_words_by_hash(Builder *builder, const int64_t *words, size_t start, size_t end) {
    uint64_t hashes[STEP];
    SolVector vector = {.type = sol_type(SOL_BIGINT), .data = (void *)(words + start)};
    sol_hash_columns(builder->arena, &vector, 1, end - start, hashes);
    code_by_hash(builder, words, sizeof *words, hashes, start, end);
}

SolChunkDictionary sol_code_words(SolArena *arena, const int64_t *words, size_t count, const SolWordRange *range) {
    /* Integers have the delta encoding to fall back on, so their dictionary must do more to pay. */
    Builder builder = new_builder(arena, count, range ? 8 : 3, sizeof *words);
    uint64_t span = range ? (uint64_t)range->max - (uint64_t)range->min : UINT64_MAX;
    bool is_direct = span < SOL_MIN((size_t)MAX_DIRECT_SPAN, 8 * count);
    if (is_direct)
        builder.slots = SOL_NEW_ARRAY(arena, uint32_t, span + 1);
    for (size_t start = 0; start < count; start += STEP) {
        size_t end = SOL_MIN(start + STEP, count);
        if (is_direct)
            code_directly(&builder, words, start, end, range->min);
        else
            code_words_by_hash(&builder, words, start, end);
        if (!still_pays(&builder, end))
            return (SolChunkDictionary){0};
    }
    return builder.result;
}

SolChunkDictionary sol_code_strings(SolArena *arena, const SolString *strings, size_t count) {
    Builder builder = new_builder(arena, count, 2, sizeof *strings);
    uint64_t hashes[STEP];
    for (size_t start = 0; start < count; start += STEP) {
        size_t end = SOL_MIN(start + STEP, count);
        SolVector vector = {.type = sol_type(SOL_BINARY), .data = (void *)(strings + start)};
        sol_hash_columns(arena, &vector, 1, end - start, hashes);
        code_by_hash(&builder, strings, sizeof *strings, hashes, start, end);
        if (!still_pays(&builder, end))
            return (SolChunkDictionary){0};
    }
    return builder.result;
}

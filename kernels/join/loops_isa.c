/* The inner loops of joins. */
#include "kernels/join/loops.h"

#include "kernels/hash.h"
#include "kernels/simd/simd.h"

enum { PREFETCH_DISTANCE = 96, LAST_SLOT = SOL_BUCKET_SLOTS - 1 };

static SolKeyRange range_of(const SolVector *keys, size_t rows) {
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    const uint8_t *valid = keys->valid;
#define WIDEN_RANGE(Slot)                                                                                              \
    for (size_t i = 0; !valid && i < rows; i++) {                                                                      \
        min = SOL_MIN(min, (int64_t)SOL_SLOTS(Slot, keys)[i]);                                                         \
        max = SOL_MAX(max, (int64_t)SOL_SLOTS(Slot, keys)[i]);                                                         \
    }                                                                                                                  \
    for (size_t i = 0; valid && i < rows; i++) {                                                                       \
        int64_t present = -(int64_t)valid[i];                                                                          \
        int64_t low = (SOL_SLOTS(Slot, keys)[i] & present) | (INT64_MAX & ~present);                                   \
        int64_t high = (SOL_SLOTS(Slot, keys)[i] & present) | (INT64_MIN & ~present);                                  \
        min = SOL_MIN(min, low);                                                                                       \
        max = SOL_MAX(max, high);                                                                                      \
    }
    SOL_FOR_INTEGER_SLOT(keys->type->width, WIDEN_RANGE)
    return (SolKeyRange){min, max};
}

static bool descends(const SolVector *keys, size_t rows, uint8_t *restrict tied) {
    const void *restrict slots = keys->data;
    uint8_t found = 0;
#define COMPARE_NEIGHBOURS(Slot)                                                                                       \
    for (size_t i = 1; i < rows; i++) {                                                                                \
        found |= tied[i] & (((const Slot *)slots)[i] < ((const Slot *)slots)[i - 1]);                                  \
        tied[i] &= ((const Slot *)slots)[i] == ((const Slot *)slots)[i - 1];                                           \
    }
    SOL_FOR_INTEGER_SLOT(keys->type->width, COMPARE_NEIGHBOURS)
    return found;
}

static void flag_different(const void *restrict a, const void *restrict b, size_t width, size_t rows,
                           uint8_t *restrict flags) {
#define COMPARE_SLOTS(Slot)                                                                                            \
    for (size_t i = 0; i < rows; i++)                                                                                  \
    flags[i] |= ((const Slot *)a)[i] != ((const Slot *)b)[i]
    if (width <= sizeof(uint64_t)) {
        SOL_FOR_INTEGER_SLOT(width, COMPARE_SLOTS)
        return;
    }
    const uint64_t *a_halves = a;
    const uint64_t *b_halves = b;
    for (size_t i = 0; i < rows; i++)
        flags[i] |= ((a_halves[2 * i] ^ b_halves[2 * i]) | (a_halves[2 * i + 1] ^ b_halves[2 * i + 1])) != 0;
}

static void pack(uint64_t *restrict words, bool is_first, const SolVector *keys, size_t rows, SolKeyRange range,
                 uint64_t stride) {
    uint64_t span = sol_key_range_span(range);
    const void *restrict slots = keys->data;
#define PACK(Slot)                                                                                                     \
    for (size_t i = 0; is_first && i < rows; i++) {                                                                    \
        uint64_t offset = (uint64_t)((const Slot *)slots)[i] - (uint64_t)range.min;                                    \
        words[i] = offset * stride | -(uint64_t)(offset > span);                                                       \
    }                                                                                                                  \
    for (size_t i = 0; !is_first && i < rows; i++) {                                                                   \
        uint64_t offset = (uint64_t)((const Slot *)slots)[i] - (uint64_t)range.min;                                    \
        words[i] = (words[i] + offset * stride) | -(uint64_t)(offset > span) | -(uint64_t)(words[i] == SOL_DEAD_WORD); \
    }
    SOL_FOR_INTEGER_SLOT(keys->type->width, PACK)
}

static void kill_nulls(uint64_t *restrict words, const uint8_t *restrict valid, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        words[i] |= (uint64_t)valid[i] - 1;
}

static void combine_codes(uint32_t *restrict combined, const uint32_t *restrict major, const uint32_t *restrict minor,
                          uint32_t minor_count, size_t rows) {
    for (size_t i = 0; i < rows; i++)
        combined[i] = major[i] * minor_count + minor[i];
}

static size_t rank_blocks(SolRankBlock *blocks, size_t count) {
    uint32_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        blocks[i].rank = rank;
        rank += (uint32_t)__builtin_popcount(blocks[i].bits);
    }
    return rank;
}

static void number_live_words(uint32_t *restrict entries, const uint64_t *restrict words, size_t rows, uint32_t first) {
    for (uint32_t i = 0; i < (uint32_t)rows; i++)
        entries[i] = words[i] == SOL_DEAD_WORD ? SOL_NO_MATCH : first + i;
}

static void find_direct(uint32_t *restrict entries, const uint64_t *restrict words, size_t rows, uint64_t limit) {
    for (size_t i = 0; i < rows; i++)
        entries[i] = words[i] < limit ? (uint32_t)words[i] : SOL_NO_MATCH;
}

/* Spelled out, since it must vectorize where there is no instruction for it. */
SOL_INLINE uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 63;
}

static void find_ranked(uint32_t *restrict entries, const uint64_t *restrict words, size_t rows,
                        const SolRankBlock *blocks, uint64_t limit) {
    SolRankBlock found[SOL_BATCH_ROWS];
    uint32_t shifts[SOL_BATCH_ROWS];
    for (size_t i = 0; i < rows; i++) {
        uint64_t word = SOL_MIN(words[i], limit);
        entries[i] = (uint32_t)(word / SOL_RANK_BLOCK_BITS);
        shifts[i] = ~(uint32_t)word % SOL_RANK_BLOCK_BITS;
    }
    sol_gather(found, blocks, entries, rows, sizeof *found);
    for (size_t i = 0; i < rows; i++) {
        uint32_t up_to_word = found[i].bits << shifts[i];
        uint32_t absent = (up_to_word >> 31) - 1;
        entries[i] = (found[i].rank + count_bits(up_to_word) - 1) | absent;
    }
}

static size_t lower_bound(const uint64_t *sorted, size_t count, uint64_t word) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (sorted[middle] < word)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void find_sorted(uint32_t *entries, const uint64_t *words, size_t rows, const uint64_t *sorted, size_t count) {
    size_t cursor = SIZE_MAX;
    for (size_t i = 0; i < rows; i++) {
        entries[i] = SOL_NO_MATCH;
        if (words[i] == SOL_DEAD_WORD)
            continue;
        if (cursor == SIZE_MAX)
            cursor = lower_bound(sorted, count, words[i]);
        /* The cursor moves by whole vectors only, so that one row's search does not wait for the last one's. */
        while (sorted[cursor + SOL_LANES64 - 1] < words[i])
            cursor += SOL_LANES64;
        uint32_t equal = sol_bits64(SOL_LOAD(SolU64s, sorted + cursor) == words[i]);
        entries[i] = ((uint32_t)cursor + (uint32_t)__builtin_ctz(equal | 1U << SOL_LANES64)) | -(uint32_t)!equal;
    }
}

/* Where a word belongs: its bucket, and the hash bits that its own slot holds. */
typedef struct Home {
    uint32_t bucket;
    uint32_t tag;
} Home;

SOL_INLINE Home home_of(uint64_t word, uint32_t bucket_count, uint32_t row_mask) {
    SOL_HASH_MIX(word);
    return (Home){(uint32_t)((word >> 32) * bucket_count >> 32), (uint32_t)word & ~row_mask};
}

static void find_homes(const SolBuckets *buckets, const uint64_t *restrict words, size_t rows, uint32_t *restrict homes,
                       uint32_t *restrict tags) {
    uint32_t bucket_count = (uint32_t)buckets->count;
    uint32_t row_mask = buckets->row_mask;
    for (size_t i = 0; i < rows; i++) {
        Home home = home_of(words[i], bucket_count, row_mask);
        homes[i] = home.bucket;
        tags[i] = home.tag;
    }
}

SOL_INLINE uint32_t *bucket_at(const SolBuckets *buckets, size_t bucket) {
    return buckets->slots + bucket * SOL_BUCKET_SLOTS;
}

SOL_INLINE size_t next_bucket(const SolBuckets *buckets, size_t bucket) {
    return bucket + 1 == buckets->count ? 0 : bucket + 1;
}

/* A bit for each slot whose bits under `mask` are `wanted`. */
SOL_INLINE uint32_t slots_with(const uint32_t *slots, uint32_t mask, uint32_t wanted) {
    uint32_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < SOL_BUCKET_SLOTS; i += SOL_LANES32)
        bits |= sol_equal_bits32(SOL_LOAD(SolU32s, slots + i) & mask, SOL_SPLAT(SolU32s, wanted)) << i;
    return bits;
}

/* Starts the loads of the first buckets, and gives the look-ahead of the last ones something to read. */
static void start_prefetching(const SolBuckets *buckets, uint32_t *homes, size_t count) {
    memset(homes + count, 0, PREFETCH_DISTANCE * sizeof *homes);
    for (size_t i = 0; i < PREFETCH_DISTANCE; i++)
        __builtin_prefetch(bucket_at(buckets, homes[i]));
}

static void find_candidates(uint32_t *restrict entries, const uint64_t *words, size_t rows, const SolBuckets *table) {
    uint32_t homes[SOL_BATCH_ROWS + PREFETCH_DISTANCE];
    uint32_t tags[SOL_BATCH_ROWS];
    const SolBuckets buckets = *table;
    find_homes(&buckets, words, rows, homes, tags);
    start_prefetching(&buckets, homes, rows);
    for (size_t i = 0; i < rows; i++) {
        __builtin_prefetch(bucket_at(&buckets, homes[i + PREFETCH_DISTANCE]));
        for (size_t bucket = homes[i];; bucket = next_bucket(&buckets, bucket)) {
            const uint32_t *slots = bucket_at(&buckets, bucket);
            uint32_t tagged = slots_with(slots, ~buckets.row_mask, tags[i]);
            /* With no such slot this is the last, which is empty unless the bucket is full. */
            uint32_t slot = slots[__builtin_ctz(tagged | 1U << LAST_SLOT)];
            entries[i] = (slot & buckets.row_mask) - 1;
            if (SOL_LIKELY(tagged >= SOL_MIN(slot, 1U)))
                break;
        }
    }
}

/* The row, among the bucket's slots in `tagged`, that has the key. */
SOL_INLINE uint32_t find_in_bucket(const SolBuckets *buckets, const uint32_t *slots, uint32_t tagged, uint64_t word,
                                   SolKeyJudge judge, size_t index) {
    for (; tagged; tagged &= tagged - 1) {
        uint32_t row = (slots[__builtin_ctz(tagged)] & buckets->row_mask) - 1;
        if (row == SOL_NO_MATCH)
            break;
        if (buckets->words[row] == word && (!judge.equal || judge.equal(judge.state, index, row)))
            return row;
    }
    return SOL_NO_MATCH;
}

static uint32_t find_one(const SolBuckets *buckets, uint64_t word, SolKeyJudge judge, size_t index) {
    Home home = home_of(word, (uint32_t)buckets->count, buckets->row_mask);
    for (size_t bucket = home.bucket;; bucket = next_bucket(buckets, bucket)) {
        const uint32_t *slots = bucket_at(buckets, bucket);
        uint32_t row =
            find_in_bucket(buckets, slots, slots_with(slots, ~buckets->row_mask, home.tag), word, judge, index);
        if (row != SOL_NO_MATCH || !slots[LAST_SLOT])
            return row;
    }
}

/* Keeps the homes and tags that lie in the shard, and lists their rows. */
static size_t keep_shard(const SolBucketShard *shard, size_t first, size_t count, uint32_t *homes, uint32_t *tags,
                         uint32_t *rows) {
    size_t kept = 0;
    memset(homes + count, 0xFF, SOL_SIMD_BYTES);
    memset(tags + count, 0, SOL_SIMD_BYTES);
    for (size_t i = 0; i < count; i += SOL_LANES32) {
        SolU32s home = SOL_LOAD(SolU32s, homes + i);
        uint32_t inside = sol_bits32(home - (uint32_t)shard->first < (uint32_t)(shard->end - shard->first));
        sol_compress32(tags + kept, SOL_LOAD(SolU32s, tags + i), inside);
        sol_compress32(homes + kept, home, inside);
        kept += sol_compress32(rows + kept, sol_iota32() + (uint32_t)(first + i), inside);
    }
    return kept;
}

static size_t insert(const SolBuckets *table, SolBucketShard *shard, size_t first, size_t count, uint32_t *overflow) {
    uint32_t homes[SOL_BATCH_ROWS + PREFETCH_DISTANCE];
    uint32_t tags[SOL_BATCH_ROWS + SOL_LANES32];
    uint32_t rows[SOL_BATCH_ROWS + SOL_LANES32];
    const SolBuckets buckets = *table;
    size_t barrier = shard->end - shard->first == buckets.count ? SIZE_MAX : shard->end;
    size_t overflow_count = 0;
    find_homes(&buckets, buckets.words + first, count, homes, tags);
    count = keep_shard(shard, first, count, homes, tags, rows);
    start_prefetching(&buckets, homes, count);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(bucket_at(&buckets, homes[i + PREFETCH_DISTANCE]));
        uint32_t row = rows[i];
        uint64_t word = buckets.words[row];
        for (size_t bucket = homes[i]; word != SOL_DEAD_WORD; bucket = next_bucket(&buckets, bucket)) {
            uint32_t *slots = bucket_at(&buckets, bucket);
            uint32_t tagged = slots_with(slots, ~buckets.row_mask, tags[i]);
            uint32_t head = find_in_bucket(&buckets, slots, tagged, word, shard->judge, row);
            if (head != SOL_NO_MATCH) {
                if (shard->heads)
                    shard->heads[row] = head;
                shard->has_duplicates = true;
                break;
            }
            uint32_t empty = slots_with(slots, UINT32_MAX, 0);
            if (SOL_LIKELY(empty)) {
                slots[__builtin_ctz(empty)] = tags[i] | (row + 1);
                break;
            }
            if (bucket + 1 == barrier) {
                overflow[overflow_count++] = row;
                break;
            }
        }
    }
    return overflow_count;
}

/* The binary searches advance in step and without branches, so that their cache misses overlap. */
static void search(const int64_t *words, const int64_t *limits, bool at_most, uint32_t *stretches, size_t count) {
    uint32_t firsts[SOL_BATCH_ROWS];
    uint32_t lengths[SOL_BATCH_ROWS];
    uint32_t middles[SOL_BATCH_ROWS];
    int64_t found[SOL_BATCH_ROWS];
    uint32_t remaining = 0;
    for (size_t i = 0; i < count; i++) {
        firsts[i] = stretches[2 * i];
        lengths[i] = stretches[2 * i + 1] - firsts[i];
        middles[i] = firsts[i] + lengths[i] / 2;
        remaining |= lengths[i];
    }
    /* Complementing both sides reverses a comparison, and complementing its result makes it inclusive. */
    int64_t flip = -(int64_t)at_most;
    for (; remaining; remaining /= 2) {
        sol_gather(found, words, middles, count, sizeof *found);
        for (size_t i = 0; i < count; i++) {
            uint32_t lies_before = (uint32_t)(-(int64_t)((found[i] ^ flip) < (limits[i] ^ flip)) ^ flip);
            firsts[i] += (lengths[i] - lengths[i] / 2) & lies_before;
            lengths[i] /= 2;
            middles[i] = firsts[i] + lengths[i] / 2;
        }
    }
    for (size_t i = 0; i < count; i++)
        stretches[2 * i + at_most] = firsts[i];
}

static size_t select_matches(const uint32_t *entries, size_t rows, uint32_t *positions, uint32_t *matches) {
    size_t count = 0;
    size_t i = 0;
    for (; i + SOL_LANES32 <= rows; i += SOL_LANES32) {
        SolU32s entry = SOL_LOAD(SolU32s, entries + i);
        uint32_t found = sol_bits32((SolI32s)entry >= 0);
        sol_compress32(matches + count, entry, found);
        count += sol_compress32(positions + count, sol_iota32() + (uint32_t)i, found);
    }
    for (; i < rows; i++) {
        positions[count] = (uint32_t)i;
        matches[count] = entries[i];
        count += entries[i] != SOL_NO_MATCH;
    }
    return count;
}

static void flag_matches(const uint32_t *restrict entries, size_t rows, uint8_t *restrict flags) {
    for (size_t i = 0; i < rows; i++)
        flags[i] = entries[i] != SOL_NO_MATCH;
}

static void replace_misses(const uint32_t *restrict entries, size_t rows, uint32_t substitute,
                           uint32_t *restrict replaced) {
    for (size_t i = 0; i < rows; i++)
        replaced[i] = entries[i] == SOL_NO_MATCH ? substitute : entries[i];
}

static size_t expand(const uint32_t *positions, const uint32_t *entries, size_t count, const uint32_t *starts,
                     uint32_t *probe_rows, uint32_t *build_rows, size_t *pair_count, size_t capacity) {
    size_t pairs = *pair_count;
    size_t i = 0;
    for (; i < count; i++) {
        uint32_t start = starts[entries[i]];
        uint32_t length = starts[entries[i] + 1] - start;
        if (pairs + length > capacity)
            break;
        for (uint32_t done = 0; done < length; done += SOL_LANES32) {
            SOL_STORE(probe_rows + pairs + done, SOL_SPLAT(SolU32s, positions[i]));
            SOL_STORE(build_rows + pairs + done, sol_iota32() + (start + done));
        }
        pairs += length;
    }
    *pair_count = pairs;
    return i;
}

const SolJoinLoops SOL_KERNELS(join) = {
    .range = range_of,
    .descends = descends,
    .flag_different = flag_different,
    .pack = pack,
    .kill_nulls = kill_nulls,
    .combine_codes = combine_codes,
    .rank_blocks = rank_blocks,
    .number_live_words = number_live_words,
    .find_direct = find_direct,
    .find_ranked = find_ranked,
    .find_sorted = find_sorted,
    .find_candidates = find_candidates,
    .find_one = find_one,
    .insert = insert,
    .search = search,
    .select_matches = select_matches,
    .flag_matches = flag_matches,
    .replace_misses = replace_misses,
    .expand = expand,
};

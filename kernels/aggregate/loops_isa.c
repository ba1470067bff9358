/* The vector loops of aggregation, written for the compiler to vectorize. */
#include "kernels/aggregate/loops.h"

#include "core/vector.h"
#include "kernels/prefetch.h"
#include "kernels/simd/simd.h"

#define WIDEN(Slot)                                                                                                    \
    if (codes)                                                                                                         \
        for (size_t row = 0; row < rows; row++)                                                                        \
            words[row] = ((const Slot *)slots)[codes[row]];                                                            \
    else                                                                                                               \
        SOL_STREAM_ROWS(row, (const Slot *)slots, (const Slot *)slots, rows, words[row] = ((const Slot *)slots)[row]); \
    break

static void widen(const void *restrict slots, size_t width, const uint32_t *restrict codes, size_t rows,
                  int64_t *restrict words) {
    switch (width) {
    case 1: WIDEN(int8_t);
    case 2: WIDEN(int16_t);
    case 4: WIDEN(int32_t);
    default: WIDEN(int64_t);
    }
}

static bool narrow_wide(const SolInt128 *slots, const uint32_t *codes, const uint8_t *valid, size_t rows,
                        int64_t *restrict words) {
    const int64_t *halves = (const int64_t *)slots;
    int64_t excess = 0;
    if (!codes && !valid) {
        for (size_t row = 0; row < rows; row++) {
            words[row] = halves[2 * row];
            excess |= halves[2 * row + 1] ^ (halves[2 * row] >> 63);
        }
        return !excess;
    }
    for (size_t row = 0; row < rows; row++) {
        const int64_t *slot = halves + 2 * (size_t)(codes ? codes[row] : row);
        words[row] = slot[0];
        excess |= (slot[1] ^ (slot[0] >> 63)) & -(int64_t)(!valid || valid[row]);
    }
    return !excess;
}

#define RESIZE(Slot)                                                                                                   \
    for (size_t row = 0; row < rows; row++)                                                                            \
        ((Slot *)slots)[row] = (Slot)words[row];                                                                       \
    break

static void resize(const int64_t *restrict words, size_t rows, size_t width, void *restrict slots) {
    switch (width) {
    case 1: RESIZE(int8_t);
    case 2: RESIZE(int16_t);
    case 4: RESIZE(int32_t);
    case 8: RESIZE(int64_t);
    default: RESIZE(SolInt128);
    }
}

static SolWordRange range(const int64_t *words, const uint8_t *valid, size_t rows) {
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    for (size_t row = 0; row < rows; row++) {
        if (!valid || valid[row]) {
            min = SOL_MIN(min, words[row]);
            max = SOL_MAX(max, words[row]);
        }
    }
    return (SolWordRange){min, max};
}

/* Inlined with a constant `has_nulls` and `shifts`. */
SOL_INLINE bool pack_digits(const int64_t *restrict words, const uint8_t *restrict valid, size_t rows, SolDigit digit,
                            uint64_t *restrict packed, bool has_nulls, bool shifts) {
    unsigned shift = (unsigned)__builtin_ctzll(digit.multiplier);
    uint64_t outside = 0;
    SOL_STREAM_ROWS(row, words, words, rows, {
        uint64_t offset = (uint64_t)words[row] - (uint64_t)digit.base;
        if (has_nulls)
            offset &= -(uint64_t)valid[row];
        outside |= -(uint64_t)(offset > digit.size - 1);
        packed[row] += shifts ? offset << shift : (uint64_t)(uint32_t)offset * (uint32_t)digit.multiplier;
    });
    return !outside;
}

static bool is_power_of_two(uint64_t value) { return !(value & (value - 1)); }

static bool pack(const int64_t *words, const uint8_t *valid, size_t rows, SolDigit digit, uint64_t *packed) {
    if (is_power_of_two(digit.multiplier))
        return valid ? pack_digits(words, valid, rows, digit, packed, true, true)
                     : pack_digits(words, NULL, rows, digit, packed, false, true);
    return valid ? pack_digits(words, valid, rows, digit, packed, true, false)
                 : pack_digits(words, NULL, rows, digit, packed, false, false);
}

static void pack_nulls(const uint8_t *restrict valid, size_t rows, uint64_t multiplier, uint64_t *restrict packed) {
    for (size_t row = 0; row < rows; row++)
        packed[row] += multiplier & ((uint64_t)valid[row] - 1);
}

/* Exact below 2^31, because half a unit keeps the product away from whole numbers. */
SOL_INLINE int32_t divide(int32_t value, double reciprocal) { return (int32_t)((value + 0.5) * reciprocal); }

SOL_INLINE void unpack_digits(const uint64_t *restrict packed, size_t stride, size_t rows, SolDigit digit,
                              int64_t *restrict words) {
    if (is_power_of_two(digit.multiplier) && is_power_of_two(digit.size)) {
        unsigned shift = (unsigned)__builtin_ctzll(digit.multiplier);
        for (size_t row = 0; row < rows; row++)
            words[row] = (int64_t)((uint64_t)digit.base + (packed[row * stride] >> shift & (digit.size - 1)));
        return;
    }
    double per_multiplier = 1.0 / (double)digit.multiplier;
    double per_size = 1.0 / (double)digit.size;
    for (size_t row = 0; row < rows; row++) {
        int32_t quotient = divide((int32_t)packed[row * stride], per_multiplier);
        int32_t offset = quotient - divide(quotient, per_size) * (int32_t)digit.size;
        words[row] = (int64_t)((uint64_t)digit.base + (uint32_t)offset);
    }
}

static void unpack(const uint64_t *packed, size_t stride, size_t rows, SolDigit digit, int64_t *words) {
    if (stride == 1)
        unpack_digits(packed, 1, rows, digit, words);
    else if (stride == 2)
        unpack_digits(packed, 2, rows, digit, words);
    else
        unpack_digits(packed, stride, rows, digit, words);
}

static void index_rows(const uint64_t *restrict packed, size_t stride, size_t rows, unsigned shift, uint32_t mask,
                       uint32_t first, uint32_t *restrict indexes) {
    if (stride == 1)
        for (size_t row = 0; row < rows; row++)
            indexes[row] = ((uint32_t)packed[row] >> shift & mask) - first;
    else
        for (size_t row = 0; row < rows; row++)
            indexes[row] = ((uint32_t)packed[row * stride] >> shift & mask) - first;
}

SOL_INLINE uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
}

SOL_INLINE void hash_words(const uint64_t *restrict packed, size_t stride, size_t width, size_t rows, unsigned shift,
                           uint32_t mask, uint32_t *restrict bits) {
    for (size_t row = 0; row < rows; row++) {
        uint64_t hash = 0;
#pragma GCC unroll 3
        for (size_t word = 0; word < width; word++)
            hash = mix(hash + packed[row * stride + word]);
        bits[row] = (uint32_t)(hash >> shift) & mask;
    }
}

static void hash_bits(const uint64_t *packed, size_t stride, size_t width, size_t rows, unsigned shift, uint32_t mask,
                      uint32_t *bits) {
    if (stride == 1)
        hash_words(packed, 1, 1, rows, shift, mask, bits);
    else if (stride == 2 && width == 1)
        hash_words(packed, 2, 1, rows, shift, mask, bits);
    else if (stride == 2)
        hash_words(packed, 2, 2, rows, shift, mask, bits);
    else if (width == 1)
        hash_words(packed, stride, 1, rows, shift, mask, bits);
    else if (width == 2)
        hash_words(packed, stride, 2, rows, shift, mask, bits);
    else if (width == 3)
        hash_words(packed, stride, 3, rows, shift, mask, bits);
    else
        hash_words(packed, stride, width, rows, shift, mask, bits);
}

static void find_occupied(const uint64_t *restrict cells, size_t width, const uint8_t *restrict present, size_t count,
                          uint8_t *restrict occupied) {
    if (present)
        memcpy(occupied, present, count);
    else
        memset(occupied, 0, count);
    if (width == 1) {
        for (size_t cell = 0; cell < count; cell++)
            occupied[cell] |= cells[cell] != 0;
        return;
    }
    for (size_t word = 0; word < width; word++)
        for (size_t cell = 0; cell < count; cell++)
            occupied[cell] |= cells[cell * width + word] != 0;
}

static uint64_t group_set(const uint32_t *groups, size_t rows) {
    uint32_t low = 0;
    uint32_t high = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t upper = groups[row] >> 5;
        low |= (upper ^ 1) << (groups[row] & 31);
        high |= upper << (groups[row] & 31);
    }
    return (uint64_t)high << 32 | low;
}

static size_t count_group(const uint32_t *groups, size_t rows, uint32_t group) {
    uint32_t count = 0;
    for (size_t row = 0; row < rows; row++)
        count += groups[row] == group;
    return count;
}

static size_t count_set(const uint8_t *mask, size_t rows) {
    size_t count = 0;
    size_t row = 0;
    for (; row + 64 <= rows; row += 64)
        count += (size_t)__builtin_popcountll(sol_nonzero_bits(mask + row));
    for (; row < rows; row++)
        count += mask[row];
    return count;
}

/* Runs `statement` with `row` at each row of a column that is fetched ahead, and with `lane` at the one of LANES
 * accumulators that takes the row. The compiler keeps them in a register if they fill just one. */
#define REDUCE_ROWS(column, statement)                                                                                 \
    do {                                                                                                               \
        size_t first = 0;                                                                                              \
        for (; first + LANES <= rows; first += LANES) {                                                                \
            sol_prefetch_ahead((column) + first, LANES * sizeof *(column));                                            \
            for (size_t lane = 0, row = first; lane < LANES; lane++, row++) {                                          \
                statement;                                                                                             \
            }                                                                                                          \
        }                                                                                                              \
        for (size_t lane = 0, row = first; row < rows; row++) {                                                        \
            statement;                                                                                                 \
        }                                                                                                              \
    } while (0)

/* Sums values biased to be unsigned, and apart their upper halves, which tell how often each lane has wrapped. */
#define DEFINE_SUM(name, Word, bits)                                                                                   \
    static SolInt128 name(const Word *values, size_t rows) {                                                           \
        enum { LANES = SOL_SIMD_BYTES / sizeof(Word) };                                                                \
        const Word bias = (Word)1 << ((bits)-1);                                                                       \
        Word wrapped[LANES] = {0};                                                                                     \
        Word upper[LANES] = {0};                                                                                       \
        REDUCE_ROWS(values, wrapped[lane] += values[row] ^ bias; upper[lane] += (values[row] ^ bias) >> (bits) / 2);   \
        Word all_wrapped = 0;                                                                                          \
        Word all_upper = 0;                                                                                            \
        for (size_t lane = 0; lane < LANES; lane++) {                                                                  \
            all_wrapped += wrapped[lane];                                                                              \
            all_upper += upper[lane];                                                                                  \
        }                                                                                                              \
        Word all_lower = all_wrapped - (all_upper << (bits) / 2);                                                      \
        return ((SolInt128)all_upper << (bits) / 2) + all_lower - (SolInt128)rows * bias;                              \
    }

DEFINE_SUM(sum_32, uint32_t, 32)
DEFINE_SUM(sum_64, uint64_t, 64)

static SolInt128 sum(const void *slots, size_t width, size_t rows) {
    SOL_ASSERT(rows <= UINT16_MAX);
    return width == sizeof(int32_t) ? sum_32(slots, rows) : sum_64(slots, rows);
}

/* Every instruction set adds in the order of this many lanes, and so gives the same sum. */
enum { DOUBLE_LANES = 16 };

static double add_lanes(const double *lanes) {
    double total = 0;
    for (size_t lane = 0; lane < DOUBLE_LANES; lane++)
        total += lanes[lane];
    return total;
}

static double sum_doubles(const double *values, size_t rows) {
    SolF64s sums[DOUBLE_LANES / SOL_LANES64] = {{0}};
    size_t row = 0;
    for (; row + DOUBLE_LANES <= rows; row += DOUBLE_LANES) {
        sol_prefetch_ahead(values + row, sizeof sums);
#pragma GCC unroll 8
        for (size_t i = 0; i < SOL_COUNT_OF(sums); i++)
            sums[i] += SOL_LOAD(SolF64s, values + row + i * SOL_LANES64);
    }
    double lanes[DOUBLE_LANES];
    double total = add_lanes(memcpy(lanes, sums, sizeof lanes));
    for (; row < rows; row++)
        total += values[row];
    return total;
}

static bool sum_groups(const int64_t *values, const uint32_t *groups, size_t rows, const uint32_t *wanted,
                       int64_t *sums) {
    const uint64_t safe = (uint64_t)INT64_MAX / SOL_BATCH_ROWS + 1;
    uint64_t totals[SOL_GROUPS_PER_PASS] = {0};
    uint64_t magnitudes = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t value = (uint64_t)values[row];
        magnitudes |= value + safe;
#pragma GCC unroll 4
        for (size_t i = 0; i < SOL_GROUPS_PER_PASS; i++)
            totals[i] += value & -(uint64_t)(groups[row] == wanted[i]);
    }
    for (size_t i = 0; i < SOL_GROUPS_PER_PASS; i++)
        sums[i] = (int64_t)totals[i];
    return magnitudes < 2 * safe;
}

SOL_INLINE double value_if(double value, bool condition) {
    return sol_bits_double(sol_double_bits(value) & -(int64_t)condition);
}

static void sum_double_groups(const double *values, const uint32_t *groups, size_t rows, const uint32_t *wanted,
                              double *sums) {
    double lanes[SOL_GROUPS_PER_PASS][DOUBLE_LANES] = {{0}};
    size_t whole = rows - rows % DOUBLE_LANES;
    for (size_t row = 0; row < whole; row += DOUBLE_LANES)
#pragma GCC unroll 4
        for (size_t i = 0; i < SOL_GROUPS_PER_PASS; i++)
            for (size_t lane = 0; lane < DOUBLE_LANES; lane++)
                lanes[i][lane] += value_if(values[row + lane], groups[row + lane] == wanted[i]);
    for (size_t i = 0; i < SOL_GROUPS_PER_PASS; i++) {
        sums[i] = add_lanes(lanes[i]);
        for (size_t row = whole; row < rows; row++)
            sums[i] += value_if(values[row], groups[row] == wanted[i]);
    }
}

static uint64_t max_in_group(const int64_t *values, const uint32_t *groups, size_t rows, uint32_t group,
                             uint64_t flip) {
    uint64_t max = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t rank = ((uint64_t)values[row] ^ flip) & -(uint64_t)(groups[row] == group);
        max = SOL_MAX(max, rank);
    }
    return max;
}

SOL_INLINE int64_t order_double(double value) {
    const int64_t infinity = sol_double_bits(__builtin_inf());
    int64_t bits = sol_double_bits(value);
    return (bits & INT64_MAX) > infinity ? sol_double_bits(__builtin_nan("")) : sol_order_bits(bits);
}

static void order_floats(const int64_t *restrict words, size_t width, size_t rows, int64_t *restrict ordered) {
    if (width == sizeof(double)) {
        SOL_STREAM_ROWS(row, words, words, rows, ordered[row] = order_double(sol_bits_double(words[row])));
        return;
    }
    for (size_t row = 0; row < rows; row++)
        ordered[row] = order_double(*(const float *)&words[row]);
}

#define DEFINE_SLOT_RANGE(name, Slot, Rank, rank_of, least, most)                                                      \
    static SolWordRange name(const Slot *slots, size_t rows) {                                                         \
        enum { LANES = SOL_SIMD_BYTES / sizeof(Rank) };                                                                \
        Rank mins[LANES];                                                                                              \
        Rank maxes[LANES];                                                                                             \
        for (size_t lane = 0; lane < LANES; lane++) {                                                                  \
            mins[lane] = most;                                                                                         \
            maxes[lane] = least;                                                                                       \
        }                                                                                                              \
        REDUCE_ROWS(slots, Rank rank = rank_of(slots[row]); mins[lane] = SOL_MIN(mins[lane], rank);                    \
                    maxes[lane] = SOL_MAX(maxes[lane], rank));                                                         \
        SolWordRange all = {most, least};                                                                              \
        for (size_t lane = 0; lane < LANES; lane++)                                                                    \
            all = (SolWordRange){SOL_MIN(all.min, mins[lane]), SOL_MAX(all.max, maxes[lane])};                         \
        return all;                                                                                                    \
    }

DEFINE_SLOT_RANGE(range_i32, int32_t, int32_t, (int32_t), INT32_MIN, INT32_MAX)
DEFINE_SLOT_RANGE(range_i64, int64_t, int64_t, (int64_t), INT64_MIN, INT64_MAX)
DEFINE_SLOT_RANGE(range_f32, float, int64_t, order_double, INT64_MIN, INT64_MAX)
DEFINE_SLOT_RANGE(range_f64, double, int64_t, order_double, INT64_MIN, INT64_MAX)

/* The processor's own minimum and maximum are faster, but know neither NaN nor the sign of zero. An extreme of zero
 * means that no other value has one of the signs, so the sign bits tell which zeros there are. */
static SolWordRange range_doubles(const double *slots, size_t rows) {
    enum { LANES = SOL_LANES64 };
    double mins[LANES];
    double maxes[LANES];
    int64_t any_bits[LANES] = {0};
    int64_t lacking_bits[LANES] = {0};
    double zeros[LANES] = {0}; /* NaN after a NaN or an infinity */
    for (size_t lane = 0; lane < LANES; lane++)
        mins[lane] = maxes[lane] = slots[0];
    REDUCE_ROWS(slots, {
        mins[lane] = SOL_MIN(mins[lane], slots[row]);
        maxes[lane] = SOL_MAX(maxes[lane], slots[row]);
        any_bits[lane] |= ((const int64_t *)slots)[row];
        lacking_bits[lane] |= ~((const int64_t *)slots)[row];
        zeros[lane] += slots[row] * 0;
    });
    for (size_t lane = 1; lane < LANES; lane++) {
        mins[0] = SOL_MIN(mins[0], mins[lane]);
        maxes[0] = SOL_MAX(maxes[0], maxes[lane]);
        any_bits[0] |= any_bits[lane];
        lacking_bits[0] |= lacking_bits[lane];
        zeros[0] += zeros[lane];
    }
    if (zeros[0] != 0)
        return range_f64(slots, rows);
    return (SolWordRange){order_double(__builtin_copysign(mins[0], any_bits[0] < 0 ? -1 : 1)),
                          order_double(__builtin_copysign(maxes[0], lacking_bits[0] < 0 ? 1 : -1))};
}

static SolWordRange slot_range(const void *slots, SolLayout layout, size_t rows) {
    switch (layout) {
    case SOL_LAYOUT_I32: return range_i32(slots, rows);
    case SOL_LAYOUT_I64: return range_i64(slots, rows);
    case SOL_LAYOUT_F32: return range_f32(slots, rows);
    case SOL_LAYOUT_F64: return range_doubles(slots, rows);
    default: SOL_UNREACHABLE();
    }
}

static void mark_registers(const uint64_t *restrict hashes, size_t rows, unsigned index_bits,
                           uint32_t *restrict marks) {
    for (size_t row = 0; row < rows; row++)
        marks[row] = sol_register_mark(hashes[row], index_bits);
}

const SolAggregateLoops SOL_KERNELS(aggregate_loops) = {
    .widen = widen,
    .narrow_wide = narrow_wide,
    .resize = resize,
    .range = range,
    .pack = pack,
    .pack_nulls = pack_nulls,
    .unpack = unpack,
    .index = index_rows,
    .hash_bits = hash_bits,
    .find_occupied = find_occupied,
    .group_set = group_set,
    .count_group = count_group,
    .count_set = count_set,
    .sum = sum,
    .slot_range = slot_range,
    .sum_doubles = sum_doubles,
    .sum_groups = sum_groups,
    .sum_double_groups = sum_double_groups,
    .max_in_group = max_in_group,
    .order_floats = order_floats,
    .mark_registers = mark_registers,
};

/* Kernels that turn the buffers of Arrow's layouts into slots. */
#include "kernels/convert.h"
#include "kernels/prefetch.h"
#include "kernels/simd/simd.h"

static void unpack_bits(const uint8_t *bits, size_t size, uint8_t *bytes) {
    enum { STEP = SOL_LANES8 / 8 };
    size_t done = 0;
    for (; done + STEP <= size; done += STEP) {
        uint64_t word = 0;
        memcpy(&word, bits + done, STEP);
        SOL_STORE(bytes + 8 * done, sol_bits_to_bytes(word));
    }
    for (size_t bit = 8 * done; bit < 8 * size; bit++)
        bytes[bit] = bits[bit / 8] >> bit % 8 & 1;
}

static void low_halves(const SolInt128 *restrict wide, size_t rows, int64_t *restrict low) {
    SOL_STREAM_ROWS(row, wide, wide, rows, low[row] = ((const int64_t *)wide)[2 * row]);
}

/* The greatest of the first word of each `stride`, which divides the lanes of a vector. */
SOL_INLINE uint32_t greatest_word(const uint32_t *words, size_t stride, size_t count) {
    enum { BLOCK = SOL_LANES32 };
    uint32_t lanes[BLOCK] = {0};
    size_t done = 0;
    for (; done + BLOCK <= count * stride; done += BLOCK) {
        sol_prefetch_ahead(words + done, sizeof lanes);
        for (size_t lane = 0; lane < BLOCK; lane++)
            lanes[lane] = SOL_MAX(lanes[lane], words[done + lane]);
    }
    uint32_t greatest = 0;
    for (size_t lane = 0; lane < BLOCK; lane += stride)
        greatest = SOL_MAX(greatest, lanes[lane]);
    for (; done < count * stride; done += stride)
        greatest = SOL_MAX(greatest, words[done]);
    return greatest;
}

static uint32_t greatest_code(const uint32_t *codes, size_t rows) { return greatest_word(codes, 1, rows); }

SOL_INLINE uint32_t code_at(const void *source, size_t width, size_t row) {
    return width == 1   ? ((const uint8_t *)source)[row]
           : width == 2 ? ((const uint16_t *)source)[row]
                        : ((const uint32_t *)source)[row];
}

SOL_INLINE void copy_codes(const void *restrict source, size_t width, size_t rows, uint32_t *restrict codes) {
    for (size_t row = 0; row < rows; row++)
        codes[row] = code_at(source, width, row);
}

static uint64_t widen_codes(const void *source, size_t width, const uint8_t *restrict valid, size_t rows,
                            uint32_t null_code, uint32_t *restrict codes) {
    if (width == 1)
        copy_codes(source, 1, rows, codes);
    else if (width == 2)
        copy_codes(source, 2, rows, codes);
    else
        copy_codes(source, 4, rows, codes);
    if (!valid)
        return rows ? (uint64_t)greatest_code(codes, rows) + 1 : 0;
    uint32_t greatest = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t kept = -(uint32_t)valid[row];
        greatest = SOL_MAX(greatest, codes[row] & kept);
        codes[row] = (codes[row] & kept) | (null_code & ~kept);
    }
    return (uint64_t)greatest + (memchr(valid, 1, rows) != NULL);
}

static uint32_t longest_string(const SolString *strings, size_t rows) {
    return greatest_word((const uint32_t *)strings, sizeof *strings / sizeof(uint32_t), rows);
}

#define DEFINE_SURVEY(name, Offset)                                                                                    \
    static SolLengths name(const Offset *offsets, size_t rows) {                                                       \
        Offset any_bits = offsets[rows];                                                                               \
        Offset longest = 0;                                                                                            \
        for (size_t row = 0; row < rows; row++) {                                                                      \
            any_bits |= offsets[row];                                                                                  \
            longest = SOL_MAX(longest, (Offset)(offsets[row + 1] - offsets[row]));                                     \
        }                                                                                                              \
        if (any_bits >> (8 * sizeof(Offset) - 1) || longest > INT32_MAX)                                               \
            return SOL_DOUBTFUL;                                                                                       \
        return longest > SOL_STRING_INLINE ? SOL_SOME_LONG : SOL_ALL_SHORT;                                            \
    }

DEFINE_SURVEY(survey_32, uint32_t)
DEFINE_SURVEY(survey_64, uint64_t)

static SolLengths survey(SolOffsets offsets) {
    return offsets.width == sizeof(uint32_t) ? survey_32(offsets.items, offsets.rows)
                                             : survey_64(offsets.items, offsets.rows);
}

/* ---- Strings ---- */

typedef uint64_t SlotBits __attribute__((vector_size(sizeof(SolString))));

enum { SLOTS_PER_VECTOR = SOL_SIMD_BYTES / sizeof(SolString), BLOCK_ROWS = 4 };

#define BYTES_MASK(count) ((count) <= 0 ? 0 : (count) >= 8 ? UINT64_MAX : ((uint64_t)1 << (8 * ((count)&7))) - 1)
#define SHAPE(length)                                                                                                  \
    {                                                                                                                  \
        {BYTES_MASK(length) << 32, BYTES_MASK((length)-SOL_STRING_PREFIX)}, { length, 0 }                              \
    }

/* A slot is made from the 16 bytes that start just before its string. For each length of a short string, this says
 * which of them to keep and what to add. */
static const struct {
    SlotBits keep, add;
} shapes[SOL_STRING_INLINE + 1] = {SHAPE(0), SHAPE(1), SHAPE(2), SHAPE(3),  SHAPE(4),  SHAPE(5), SHAPE(6),
                                   SHAPE(7), SHAPE(8), SHAPE(9), SHAPE(10), SHAPE(11), SHAPE(12)};

SOL_INLINE SlotBits short_slot(const char *bytes, uint64_t length) {
    SlotBits bits;
    memcpy(&bits, bytes - SOL_READ_BEFORE_STRING, sizeof bits);
    return (bits & shapes[length].keep) | shapes[length].add;
}

/* Without a branch, since lengths on both sides of the limit are often mixed. */
SOL_INLINE SlotBits any_slot(const char *bytes, uint64_t length) {
    size_t shape = SOL_MIN(length, SOL_STRING_INLINE);
    uint64_t is_long = -(uint64_t)(length > SOL_STRING_INLINE);
    uint64_t head = (sol_load64(bytes - SOL_READ_BEFORE_STRING) & shapes[shape].keep[0]) | length;
    uint64_t rest = sol_load64(bytes + SOL_STRING_PREFIX) & shapes[shape].keep[1];
    return (SlotBits){head, (rest & ~is_long) | ((uintptr_t)bytes & is_long)};
}

SOL_INLINE void write_slot(SolOffsets offsets, SolLengths lengths, const char *bytes, size_t row, SolString *slots) {
    int64_t begin = sol_offset_at(offsets, row);
    uint64_t length = (uint64_t)(sol_offset_at(offsets, row + 1) - begin);
    SlotBits bits = lengths == SOL_ALL_SHORT ? short_slot(bytes + begin, length) : any_slot(bytes + begin, length);
    memcpy(&slots[row], &bits, sizeof bits);
}

/* A vector's worth of short strings lie within one vector of bytes, so one permute places them all, and only the low
 * byte of each offset matters. Reads a vector of offsets from `row` on. */
SOL_INLINE SolU8s short_slots(SolOffsets offsets, const char *bytes, size_t row) {
    SolU8s lane = (SolU8s)(sol_iota32() * 0x04040404 + 0x03020100);
    SolU8s place = lane % sizeof(SolString) - sizeof(uint32_t);
    SolU8s own_offset = lane / sizeof(SolString) * (uint8_t)offsets.width;
    SolU8s window = SOL_LOAD(SolU8s, (const char *)offsets.items + row * offsets.width);
    int64_t first = sol_offset_at(offsets, row);
    SolU8s begins = sol_permute8(window, own_offset);
    SolU8s lengths = sol_permute8(window, own_offset + (uint8_t)offsets.width) - begins;
    SolU8s sources = (begins + place - sol_permute8(window, (SolU8s){0})) % SOL_LANES8;
    SolU8s text = sol_permute8(SOL_LOAD(SolU8s, bytes + first), sources);
    return (text & (SolU8s)(place < lengths)) | (lengths & (SolU8s)(lane % sizeof(SolString) == 0));
}

SOL_INLINE void fill_strings(SolOffsets offsets, SolLengths lengths, const char *bytes, SolString *slots) {
    bool permutes = (size_t)SLOTS_PER_VECTOR == BLOCK_ROWS && lengths == SOL_ALL_SHORT;
    size_t reach = permutes ? SOL_SIMD_BYTES / offsets.width : BLOCK_ROWS;
    size_t row = 0;
    for (; row + reach <= offsets.rows; row += BLOCK_ROWS) {
        sol_prefetch_ahead(bytes + sol_offset_at(offsets, row), 1);
        sol_prefetch_ahead((const char *)offsets.items + row * offsets.width, 1);
        if (permutes) {
            SOL_STORE(slots + row, short_slots(offsets, bytes, row));
            continue;
        }
#pragma GCC unroll 4
        for (size_t step = 0; step < BLOCK_ROWS; step++) {
            if (step && lengths != SOL_ALL_SHORT)
                sol_prefetch_ahead(bytes + sol_offset_at(offsets, row + step), 1);
            write_slot(offsets, lengths, bytes, row + step, slots);
        }
    }
    for (; row < offsets.rows; row++)
        write_slot(offsets, lengths, bytes, row, slots);
}

/* The same offsets, with a width that the compiler knows. */
SOL_INLINE SolOffsets of_width(SolOffsets offsets, size_t width) {
    return (SolOffsets){offsets.items, width, offsets.rows};
}

static void strings(SolOffsets offsets, SolLengths lengths, const char *bytes, SolString *slots) {
    if (offsets.width == sizeof(int32_t) && lengths == SOL_ALL_SHORT)
        fill_strings(of_width(offsets, sizeof(int32_t)), SOL_ALL_SHORT, bytes, slots);
    else if (offsets.width == sizeof(int32_t))
        fill_strings(of_width(offsets, sizeof(int32_t)), SOL_SOME_LONG, bytes, slots);
    else if (lengths == SOL_ALL_SHORT)
        fill_strings(of_width(offsets, sizeof(int64_t)), SOL_ALL_SHORT, bytes, slots);
    else
        fill_strings(of_width(offsets, sizeof(int64_t)), SOL_SOME_LONG, bytes, slots);
}

SOL_INLINE uint32_t rows_of_length(SolOffsets offsets, size_t row, uint32_t length) {
    const char *begins = (const char *)offsets.items + row * offsets.width;
    sol_prefetch_ahead(begins, SOL_LANES32 * offsets.width);
    if (offsets.width == sizeof(int32_t))
        return sol_equal_bits32(SOL_LOAD(SolU32s, begins) + length, SOL_LOAD(SolU32s, begins + offsets.width));
    uint32_t bits = 0;
    for (size_t half = 0; half < 2; half++, begins += SOL_SIMD_BYTES)
        bits |= sol_bits64(SOL_LOAD(SolU64s, begins) + length == SOL_LOAD(SolU64s, begins + offsets.width))
                << half * SOL_LANES64;
    return bits;
}

static size_t select_length(SolOffsets offsets, uint32_t length, uint32_t *positions) {
    size_t count = 0;
    size_t row = 0;
    for (; row + SOL_LANES32 <= offsets.rows; row += SOL_LANES32)
        count += sol_compress32(positions + count, sol_iota32() + (uint32_t)row, rows_of_length(offsets, row, length));
    for (; row < offsets.rows; row++) {
        positions[count] = (uint32_t)row;
        count += (uint64_t)sol_offset_at(offsets, row) + length == (uint64_t)sol_offset_at(offsets, row + 1);
    }
    return count;
}

/* ---- Lists ---- */

SOL_INLINE void fill_lists(SolOffsets offsets, const SolVector *fields, uint64_t *restrict words) {
    uint32_t first = (uint32_t)sol_offset_at(offsets, 0);
    for (size_t row = 0; row < offsets.rows; row++) {
        uint32_t begin = (uint32_t)sol_offset_at(offsets, row);
        uint32_t length = (uint32_t)sol_offset_at(offsets, row + 1) - begin;
        words[2 * row] = (uintptr_t)fields;
        words[2 * row + 1] = (uint64_t)length << 32 | (begin - first);
    }
}

static void lists(SolOffsets offsets, const SolVector *fields, SolNested *slots) {
    if (offsets.width == sizeof(int32_t))
        fill_lists(of_width(offsets, sizeof(int32_t)), fields, (uint64_t *)slots);
    else
        fill_lists(of_width(offsets, sizeof(int64_t)), fields, (uint64_t *)slots);
}

const SolConvertKernels SOL_KERNELS(convert) = {unpack_bits, low_halves, greatest_code, widen_codes,  longest_string,
                                                survey,      strings,    lists,         select_length};

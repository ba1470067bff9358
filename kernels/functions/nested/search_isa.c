/* Searching many arrays, a vector of elements at a time. */
#include "kernels/functions/nested/search.h"
#include "kernels/prefetch.h"
#include "kernels/simd/simd.h"

/* Comparing a fixed number of slots spares most arrays a branch on their length. */
enum { STEP_SLOTS = 16 };

/* A bit for each 32-bit lane that starts a slot equal to `value`. A long string counts by its length and prefix. */
SOL_INLINE uint32_t matching_lanes(SolU8s slots, const char *value, size_t width) {
    if (width == sizeof(uint32_t))
        return sol_equal_bits32((SolU32s)slots, SOL_SPLAT(SolU32s, sol_load32(value)));
    SolU32s wanted =
        width == sizeof(uint64_t) ? (SolU32s)SOL_SPLAT(SolU64s, sol_load64(value)) : (SolU32s)sol_repeat_block(value);
    uint32_t bits = sol_equal_bits32((SolU32s)slots, wanted);
    bits &= bits >> 1;
    if (width == sizeof(uint64_t))
        return bits & 0x5555;
    return bits & (sol_load32(value) > SOL_STRING_INLINE ? bits : bits >> 2) & 0x1111;
}

/* The same for `lanes` lanes from `slots` on, of which only `readable` bytes may exist. */
SOL_INLINE uint64_t match_step(const char *slots, size_t readable, const char *value, size_t width, size_t lanes) {
    uint64_t bits = 0;
    sol_prefetch_ahead(slots, lanes * sizeof(uint32_t) / 2);
    if (SOL_LIKELY(readable >= lanes * sizeof(uint32_t))) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < lanes; lane += SOL_LANES32)
            bits |= (uint64_t)matching_lanes(SOL_LOAD(SolU8s, slots + lane * sizeof(uint32_t)), value, width) << lane;
        return bits;
    }
    for (size_t byte = 0; byte < readable; byte += SOL_SIMD_BYTES) {
        SolU8s vector = sol_load_partial(slots + byte, SOL_MIN(readable - byte, (size_t)SOL_SIMD_BYTES));
        bits |= (uint64_t)matching_lanes(vector, value, width) << byte / sizeof(uint32_t);
    }
    return bits;
}

SOL_INLINE bool is_match(const SolVector *elements, size_t index, const char *value, size_t width) {
    return sol_vector_is_valid(elements, index) &&
           (width < sizeof(SolString) ||
            sol_string_equal(&SOL_SLOTS(SolString, elements)[index], (const SolString *)value));
}

/* The array's fields are known to have `known_end` rows. */
SOL_INLINE int64_t find_in(SolNested array, size_t known_end, const char *value, size_t width) {
    const size_t slot_lanes = width / sizeof(uint32_t);
    const size_t step = SOL_SIMD_BYTES >= 32 ? STEP_SLOTS : STEP_SLOTS / slot_lanes;
    bool needs_check = array.fields->valid || (width == sizeof(SolString) && sol_load32(value) > SOL_STRING_INLINE);
    for (size_t done = 0;; done += step) {
        size_t first = array.offset + done;
        uint64_t bits = match_step((const char *)array.fields->data + first * width, (known_end - first) * width, value,
                                   width, step * slot_lanes);
        bits &= sol_first_bits((array.length - done) * slot_lanes);
        while (needs_check && bits &&
               !is_match(array.fields, first + (size_t)__builtin_ctzll(bits) / slot_lanes, value, width))
            bits &= bits - 1;
        size_t place = done + 1 + (size_t)__builtin_ctzll(bits | UINT64_C(1) << 63) / slot_lanes;
        if (SOL_LIKELY((done + step >= array.length) | (bits != 0)))
            return (int64_t)(place & -(size_t)(bits != 0));
    }
}

SOL_INLINE void find_all(const SolVector *arrays, const SolVector *values, size_t rows, int64_t *places, size_t width) {
    size_t array_step = arrays->form != SOL_CONSTANT;
    size_t value_step = values->form == SOL_CONSTANT ? 0 : width;
    const SolNested *array = arrays->data;
    const char *value = values->data;
    const SolNested last = array[(rows - 1) * array_step];
    for (size_t row = 0; row < rows; row++, array += array_step, value += value_step) {
        size_t known_end = last.length && array->fields == last.fields ? (size_t)last.offset + last.length : 0;
        known_end = SOL_MAX(known_end, (size_t)array->offset + array->length);
        places[row] = array->length ? find_in(*array, known_end, value, width) : 0;
    }
}

static void find(const SolVector *arrays, const SolVector *values, size_t rows, int64_t *places) {
    if (values->type->width == sizeof(uint32_t))
        find_all(arrays, values, rows, places, sizeof(uint32_t));
    else if (values->type->width == sizeof(uint64_t))
        find_all(arrays, values, rows, places, sizeof(uint64_t));
    else
        find_all(arrays, values, rows, places, sizeof(SolString));
}

const SolSearchKernels SOL_KERNELS(search) = {find};

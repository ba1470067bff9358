/* Text kernels. A string's last, partial vector is loaded without touching what follows it. */
#include "kernels/functions/text.h"
#include "kernels/simd/simd.h"

SOL_INLINE SolI8s load_up_to(const char *bytes, size_t left) {
    return left >= SOL_LANES8 ? SOL_LOAD(SolI8s, bytes) : (SolI8s)sol_load_partial(bytes, left);
}

SOL_INLINE bool same_bytes(const char *a, const char *b, size_t length) {
    if (length > 16)
        return !memcmp(a, b, length);
    if (length >= 8)
        return sol_load64(a) == sol_load64(b) && sol_load64(a + length - 8) == sol_load64(b + length - 8);
    if (length >= 4)
        return sol_load32(a) == sol_load32(b) && sol_load32(a + length - 4) == sol_load32(b + length - 4);
    return true; /* the search has compared all three bytes */
}

/* Of the places that `bits` marks from `base` on, the first that has the needle. */
SOL_INLINE size_t first_match(SolSpan text, SolSpan needle, size_t base, uint64_t bits) {
    for (; bits; bits &= bits - 1)
        if (same_bytes(text.data + base + __builtin_ctzll(bits), needle.data, needle.length))
            return base + (size_t)__builtin_ctzll(bits);
    return SOL_NOT_FOUND;
}

/* Looks for the needle's first, middle and last bytes at a whole vector of places at once. */
SOL_INLINE size_t search(SolSpan text, SolSpan needle) {
    if (text.length < needle.length)
        return SOL_NOT_FOUND;
    size_t middle = needle.length / 2;
    size_t last = needle.length - 1;
    size_t places = text.length - last;
    int8_t wanted[] = {needle.data[0], needle.data[middle], needle.data[last]};
    if (text.length <= SOL_LANES8) {
        SolI8s bytes = (SolI8s)sol_load_partial(text.data, text.length);
        uint64_t bits = sol_bits8(bytes == wanted[0]) & sol_bits8(bytes == wanted[1]) >> middle &
                        sol_bits8(bytes == wanted[2]) >> last;
        return first_match(text, needle, 0, bits & sol_first_bits(places));
    }
    for (size_t base = 0; base < places; base += SOL_LANES8) {
        if (places - base < SOL_LANES8 && base)
            base = places - SOL_LANES8;
        const char *at = text.data + base;
        size_t left = text.length - base;
        uint64_t bits =
            sol_bits8((SOL_LOAD(SolI8s, at) == wanted[0]) & (load_up_to(at + middle, left - middle) == wanted[1]) &
                      (load_up_to(at + last, left - last) == wanted[2]));
        size_t offset = first_match(text, needle, base, bits & sol_first_bits(places - base));
        if (offset != SOL_NOT_FOUND)
            return offset;
    }
    return SOL_NOT_FOUND;
}

static size_t find(SolSpan text, SolSpan needle) { return search(text, needle); }

/* Whether the needle's first, middle and last bytes lie as they should in a text of at most one vector. */
SOL_INLINE bool may_contain(SolSpan text, SolSpan needle) {
    SolI8s bytes = (SolI8s)sol_load_partial(text.data, text.length);
    return sol_bits8(bytes == (int8_t)needle.data[0]) &
           sol_bits8(bytes == (int8_t)needle.data[needle.length / 2]) >> needle.length / 2 &
           sol_bits8(bytes == (int8_t)needle.data[needle.length - 1]) >> (needle.length - 1);
}

/* A first pass without branches finds the candidates, so that the second can predict its own. */
static void contains(const SolString *strings, size_t rows, SolSpan needle, uint8_t *restrict mask) {
    bool can_sift = SOL_LANES8 == 64 && needle.length <= SOL_LANES8; /* few strings fit a narrower vector */
    for (size_t base = 0; base < rows; base += 64) {
        size_t count = SOL_MIN(rows - base, (size_t)64);
        uint64_t candidates = can_sift ? 0 : sol_first_bits(count);
        for (size_t i = 0; i < count && can_sift; i++) {
            const SolString *string = &strings[base + i];
            SolSpan start = {sol_string_data(string), SOL_MIN(string->length, (uint32_t)SOL_LANES8)};
            candidates |= (uint64_t)(may_contain(start, needle) | (string->length > SOL_LANES8)) << i;
        }
        memset(mask + base, 0, count);
        for (; candidates; candidates &= candidates - 1) {
            size_t row = base + (size_t)__builtin_ctzll(candidates);
            mask[row] = search((SolSpan){sol_string_data(&strings[row]), strings[row].length}, needle) != SOL_NOT_FOUND;
        }
    }
}

/* In well-formed text, the characters are the bytes that continue none. */
static size_t count_beyond_ascii(SolSpan text) {
    size_t continuations = 0;
    SolUint128 expected = 0;
    for (size_t base = 0; base < text.length; base += SOL_LANES8) {
        SolU8s bytes = (SolU8s)load_up_to(text.data + base, text.length - base);
        uint64_t starts = sol_bits8((bytes >= 0xC2) & (bytes <= 0xF4));
        uint64_t found = sol_bits8((SolI8s)bytes < (int8_t)0xC0);
        expected |= (SolUint128)starts << 1 | (SolUint128)(starts & sol_bits8(bytes >= 0xE0)) << 2 |
                    (SolUint128)(starts & sol_bits8(bytes >= 0xF0)) << 3;
        if (found != ((uint64_t)expected & sol_first_bits(SOL_LANES8)))
            return sol_char_count(text);
        expected >>= SOL_LANES8;
        continuations += (size_t)__builtin_popcountll(found);
    }
    return text.length - continuations;
}

static void count_characters(const SolString *strings, size_t rows, int32_t *restrict counts) {
    for (size_t row = 0; row < rows; row++) {
        SolSpan text = {sol_string_data(&strings[row]), strings[row].length};
        SolI8s bits = {0};
        for (size_t base = 0; base < text.length; base += SOL_LANES8)
            bits |= load_up_to(text.data + base, text.length - base);
        counts[row] = (int32_t)(sol_bits8(bits < 0) ? count_beyond_ascii(text) : text.length);
    }
}

static bool change_case(const SolString *strings, size_t rows, bool to_upper, SolString *results, char *bytes,
                        uint8_t *mask) {
    int8_t first = to_upper ? 'a' : 'A';
    uint8_t any_beyond_ascii = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t length = strings[row].length;
        const char *source = sol_string_data(&strings[row]);
        SolI8s bits = {0};
        for (size_t base = 0; base < length || !base; base += SOL_LANES8) {
            SolI8s letters = load_up_to(source + base, length - base);
            bits |= letters;
            SOL_STORE(bytes + base, letters ^ ((letters >= first) & (letters < (int8_t)(first + 26)) & 0x20));
        }
        bool is_long = length > SOL_STRING_INLINE;
        uint64_t words[] = {length | (uint64_t)sol_load32(bytes) << 32,
                            is_long ? (uintptr_t)bytes : sol_load64(bytes + 4)};
        memcpy(&results[row], words, sizeof words);
        bytes += is_long ? length : 0;
        any_beyond_ascii |= mask[row] = sol_bits8(bits < 0) != 0;
    }
    return any_beyond_ascii;
}

SOL_INLINE uint64_t separator_bits(SolSpan text, size_t base, char separator) {
    return sol_bits8(load_up_to(text.data + base, text.length - base) == (int8_t)separator) &
           sol_first_bits(text.length - base);
}

/* sol_string without a branch. */
SOL_INLINE void set_part(SolString *part, const char *bytes, size_t length) {
    uint8_t start[SOL_SIMD_BYTES];
    SOL_STORE(start, sol_load_partial(bytes, SOL_MIN(length, (size_t)SOL_STRING_INLINE)));
    *part = sol_padded_string((const char *)start, length);
    part->pointer = length > SOL_STRING_INLINE ? bytes : part->pointer;
}

static void split(SolArena *arena, const SolString *strings, size_t rows, char separator, SolVector *elements,
                  SolNested *arrays) {
    size_t total = 0;
    for (size_t row = 0; row < rows; row++) {
        SolSpan text = {sol_string_data(&strings[row]), strings[row].length};
        uint32_t count = 1;
        for (size_t base = 0; base < text.length; base += SOL_LANES8)
            count += (uint32_t)__builtin_popcountll(separator_bits(text, base, separator));
        arrays[row] = (SolNested){elements, (uint32_t)total, count};
        total += count;
    }
    if (total > UINT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "Splitting one batch of strings gives %zu parts.", total);
    SolString *part = elements->data = SOL_BUFFER(arena, SolString, total);
    for (size_t row = 0; row < rows; row++) {
        SolSpan text = {sol_string_data(&strings[row]), strings[row].length};
        size_t begin = 0;
        for (size_t base = 0; base < text.length; base += SOL_LANES8) {
            for (uint64_t bits = separator_bits(text, base, separator); bits; bits &= bits - 1) {
                size_t end = base + (size_t)__builtin_ctzll(bits);
                set_part(part++, text.data + begin, end - begin);
                begin = end + 1;
            }
        }
        set_part(part++, text.data + begin, text.length - begin);
    }
}

const SolTextKernels SOL_KERNELS(text) = {find, contains, count_characters, change_case, split};

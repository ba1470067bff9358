/* String views over page bytes, and UTF-8 validation. */
#include "kernels/decode/decode.h"
#include "kernels/simd/simd.h"

/* sol_string without branches, which lengths on both sides of the inline limit would mispredict. It overreads. */
SOL_INLINE void store_view(SolString *string, const uint8_t *bytes, uint32_t length) {
    static const uint8_t masks[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = masks + SOL_STRING_INLINE - SOL_MIN(length, SOL_STRING_INLINE);
    uint64_t is_long = 0 - (uint64_t)(length > SOL_STRING_INLINE);
    uint64_t head = length | (uint64_t)(sol_load32(bytes) & sol_load32(mask)) << 32;
    uint64_t tail = sol_load64(bytes + SOL_STRING_PREFIX) & sol_load64(mask + SOL_STRING_PREFIX);
    tail ^= (tail ^ (uintptr_t)bytes) & is_long;
    memcpy(string, &head, sizeof head);
    memcpy(&string->pointer, &tail, sizeof tail);
}

static bool plain_strings(SolBytes *bytes, size_t count, const uint32_t *positions, size_t selected,
                          SolString *strings) {
    const uint8_t *start = bytes->cursor;
    size_t size = sol_bytes_left(bytes);
    size_t offset = 0;
    if (!positions) {
        for (size_t i = 0; i < count && offset <= size; i++) {
            uint32_t length = sol_load32(start + offset);
            store_view(&strings[i], start + offset + 4, length);
            offset += 4 + (size_t)length;
        }
    } else {
        /* The walk is bound by the latency of its loads, so noting every offset costs nothing. */
        size_t found = 0;
        for (size_t i = 0; i < count && offset <= size; i++) {
            strings[found].pointer = (const char *)start + offset;
            found += found < selected && positions[found] == i;
            offset += 4 + (size_t)sol_load32(start + offset);
        }
        for (size_t i = 0; i < found; i++)
            store_view(&strings[i], (const uint8_t *)strings[i].pointer + 4, sol_load32(strings[i].pointer));
    }
    bytes->cursor += SOL_MIN(offset, size);
    return offset <= size;
}

static bool adjacent_strings(SolBytes *bytes, const uint32_t *lengths, size_t count, SolString *strings) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += lengths[i];
    if (total > sol_bytes_left(bytes))
        return false;
    const uint8_t *cursor = bytes->cursor;
    for (size_t i = 0; i < count; i++) {
        store_view(&strings[i], cursor, lengths[i]);
        cursor += lengths[i];
    }
    bytes->cursor = cursor;
    return true;
}

/* The vector at `offset` of a value whose first `prefix` bytes are those of `before`. */
SOL_INLINE SolU8s splice(SolU8s before, const uint8_t *suffix, size_t prefix, size_t offset) {
    const SolI8s lanes = (SolI8s)(sol_iota32() * 0x04040404 + 0x03020100);
    size_t kept = SOL_MIN(prefix - SOL_MIN(prefix, offset), (size_t)SOL_LANES8);
    const uint8_t *added = suffix + (offset - SOL_MIN(prefix, offset)) - kept;
    return SOL_SELECT(lanes < (int8_t)kept, before, SOL_LOAD(SolU8s, added));
}

/* The start of the last value stays in a register, since a load of what was just stored in pieces would stall. */
static void join_prefixes(uint8_t *target, const uint8_t *previous, const uint8_t *suffixes, const uint32_t *prefixes,
                          uint32_t *lengths, size_t count) {
    SolU8s head = SOL_LOAD(SolU8s, previous);
    for (size_t i = 0; i < count; i++) {
        size_t prefix = prefixes[i];
        size_t length = prefix + lengths[i];
        head = splice(head, suffixes, prefix, 0);
        for (size_t offset = SOL_LANES8; offset < length; offset += SOL_LANES8)
            SOL_STORE(target + offset,
                      splice(SOL_LOAD(SolU8s, previous + SOL_MIN(offset, prefix)), suffixes, prefix, offset));
        SOL_STORE(target, head);
        suffixes += lengths[i];
        lengths[i] = (uint32_t)length;
        previous = target;
        target += length;
    }
}

static bool is_ascii(const uint8_t *bytes, size_t size) {
    enum { STRIDE = 1024 };
    size_t i = 0;
    while (i + SOL_LANES8 <= size) {
        SolI8s seen = {0};
        for (size_t stop = SOL_MIN(i + STRIDE, size); i + SOL_LANES8 <= stop; i += SOL_LANES8)
            seen |= SOL_LOAD(SolI8s, bytes + i);
        if (sol_bits8(seen < 0))
            return false;
    }
    return !(sol_bits8(SOL_LOAD(SolI8s, bytes + i) < 0) & sol_first_bits(size - i));
}

/* Judges each byte of a vector by the three before it, after table 3-7 of the Unicode standard. */
SOL_INLINE uint64_t malformed_bytes(const uint8_t *bytes) {
    SolU8s byte = SOL_LOAD(SolU8s, bytes);
    SolU8s before = SOL_LOAD(SolU8s, bytes - 1);
    uint64_t must_continue = sol_bits8(before >= 0xC0) | sol_bits8(SOL_LOAD(SolU8s, bytes - 2) >= 0xE0) |
                             sol_bits8(SOL_LOAD(SolU8s, bytes - 3) >= 0xF0);
    uint64_t continues = sol_bits8((SolI8s)byte < -64);
    uint64_t never_valid = sol_bits8((byte & 0xFE) == 0xC0) | sol_bits8(byte >= 0xF5);
    uint64_t below_a0 = sol_bits8(byte < 0xA0);
    uint64_t below_90 = sol_bits8(byte < 0x90);
    uint64_t overlong = (sol_bits8(before == 0xE0) & below_a0) | (sol_bits8(before == 0xF0) & below_90);
    uint64_t out_of_range = (sol_bits8(before == 0xED) & ~below_a0) | (sol_bits8(before == 0xF4) & ~below_90);
    return (must_continue ^ continues) | never_valid | overlong | out_of_range;
}

enum { STAGE_SIZE = 4096, HISTORY = 3 };

/* Strings are validated from a copy in which a zero follows each, so that short ones fill whole vectors and no
 * character can span two. */
typedef struct Stage {
    size_t used;
    uint64_t malformed;
    uint8_t bytes[HISTORY + STAGE_SIZE + 2 * SOL_LANES8];
} Stage;

static void validate_stage(Stage *stage) {
    for (size_t i = 0; i < stage->used; i += SOL_LANES8)
        stage->malformed |= malformed_bytes(stage->bytes + HISTORY + i) & sol_first_bits(stage->used - i);
    memmove(stage->bytes, stage->bytes + stage->used, HISTORY);
    stage->used = 0;
}

static bool are_utf8(const SolString *strings, size_t count) {
    Stage stage = {0};
    for (const SolString *string = strings; string < strings + count; string++) {
        const char *bytes = sol_string_data(string);
        for (size_t done = 0; done < string->length; done += SOL_LANES8) {
            if (stage.used >= STAGE_SIZE)
                validate_stage(&stage);
            SOL_STORE(stage.bytes + HISTORY + stage.used, SOL_LOAD(SolU8s, bytes + done));
            stage.used += SOL_MIN(SOL_LANES8, string->length - done);
        }
        stage.bytes[HISTORY + stage.used] = 0;
        stage.used += string->length > 0;
    }
    validate_stage(&stage);
    return !stage.malformed;
}

const SolTextKernels SOL_KERNELS(page_text) = {plain_strings, adjacent_strings, join_prefixes, is_ascii, are_utf8};

/* A Snappy stream is a chain of elements, literals and copies, in which each one's tag says where the next starts.
 * Here every byte of a window is decoded at once as if it were a tag, and the chain is then followed by permutes. */
#include "kernels/decode/snappy.h"
#include "kernels/simd/simd.h"

#if SOL_SIMD_BYTES < 64

/* A narrower window holds too few elements to pay for itself. */
const SolSnappyKernels SOL_KERNELS(snappy) = {NULL};

#else

enum { LITERAL, COPY_1, COPY_2, COPY_4 };
enum { MAX_SHORT_LITERAL = 60, MAX_COPY = 64 };

typedef struct Decoder {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *out;
    uint8_t *out_start;
    uint8_t *out_end;
} Decoder;

SOL_INLINE void copy_block(uint8_t *target, const uint8_t *source, size_t size) {
    uint8_t block[MAX_COPY];
    memcpy(block, source, size);
    memcpy(target, block, size);
}

/* A copy whose source may run into its target, and so repeats. It writes up to 16 bytes too many. */
SOL_INLINE void copy_repeating(uint8_t *target, size_t distance, size_t length) {
    const uint8_t *source = target - distance;
    uint8_t *end = target + length;
    for (; target - source < 16 && target < end; target += target - source)
        copy_block(target, source, 16);
    for (; target < end; target += 16, source += 16)
        copy_block(target, source, 16);
}

/* Any one element, with every check. */
static bool decode_element(Decoder *decoder) {
    static const uint8_t distance_bytes[] = {0, 1, 2, 4};
    unsigned tag = *decoder->in++;
    unsigned kind = tag & 3;
    size_t length = (tag >> 2) + 1;
    size_t extra = kind == LITERAL && length > MAX_SHORT_LITERAL ? length - MAX_SHORT_LITERAL : distance_bytes[kind];
    if (extra > (size_t)(decoder->in_end - decoder->in))
        return false;
    size_t number = sol_load32(decoder->in) & sol_first_bits(8 * extra);
    decoder->in += extra;
    if (kind == COPY_1) {
        length = (tag >> 2 & 7) + 4;
        number |= tag >> 5 << 8;
    } else if (kind == LITERAL && extra) {
        length = number + 1;
    }
    if (length > (size_t)(decoder->out_end - decoder->out))
        return false;
    if (kind == LITERAL) {
        if (length > (size_t)(decoder->in_end - decoder->in))
            return false;
        memcpy(decoder->out, decoder->in, length);
        decoder->in += length;
    } else {
        if (number - 1 >= (size_t)(decoder->out - decoder->out_start))
            return false;
        copy_repeating(decoder->out, number, length);
    }
    decoder->out += length;
    return true;
}

enum {
    WINDOW = SOL_LANES8,
    MAX_WINDOW_ELEMENTS = WINDOW / 2,
    QUEUE_LENGTH = 512,
    QUEUE_ROOM = QUEUE_LENGTH + 2 * WINDOW
};
enum { SHORT_MOVE = 16 };

#define AWKWARD ((uint32_t)1 << 31)

/* Elements on their way from parsing to moving. */
typedef struct Queue {
    size_t count;
    const uint8_t *in_next;
    /* An element's tag and the two bytes after it; for a literal, those are the tag's place in the input. */
    _Alignas(WINDOW) uint8_t tags[QUEUE_ROOM];
    uint8_t low_bytes[QUEUE_ROOM];
    uint8_t high_bytes[QUEUE_ROOM];
    /* Its address, and its place in the output, marked AWKWARD unless one short move does for it. */
    const uint8_t *sources[QUEUE_ROOM];
    uint32_t targets[QUEUE_ROOM];
} Queue;

/* Queues elements, and returns false if it stopped near the end of the input, or at a rare element: a long literal
 * or a distance of four bytes. */
SOL_INLINE bool parse_elements(const Decoder *decoder, Queue *queue) {
    const SolU8s lanes = (SolU8s)(sol_iota32() * 0x04040404 + 0x03020100);
    SolU8s entry = {0}; /* in every lane, where the window's first element starts */
    const uint8_t *in = decoder->in;
    size_t count = 0;
    size_t offset = 0;
    bool is_rare = false;
    for (size_t size = (size_t)(decoder->in_end - in); offset + 2 * WINDOW <= size && count < QUEUE_LENGTH;
         offset += WINDOW) {
        SolU8s tags = SOL_LOAD(SolU8s, in + offset);
        SolI8s is_literal = (tags & 3) == LITERAL;
        SolU8s next = lanes + SOL_SELECT(is_literal, (tags >> 2) + 2, (tags & 3) + 1);
        SolI8s rare = ((tags & 3) == COPY_4) | (is_literal & (tags >= MAX_SHORT_LITERAL << 2));
        /* The chain ends at an element that is rare or leaves the window, which leads to itself. */
        SolU8s jump = SOL_SELECT((next >= WINDOW) | rare, lanes, next);
        SolU8s starts = entry;
#pragma GCC unroll 5
        for (uint8_t hops = 1; hops < MAX_WINDOW_ELEMENTS; hops *= 2) {
            starts = SOL_SELECT((lanes & hops) != 0, sol_permute8(jump, starts), starts);
            jump = sol_permute8(jump, jump);
        }
        SolU8s last = sol_permute8(jump, entry);
        SolU8s low = SOL_SELECT(is_literal, lanes + (uint8_t)offset, SOL_LOAD(SolU8s, in + offset + 1));
        SolU8s high = SOL_SELECT(is_literal, SOL_SPLAT(SolU8s, offset >> 8), SOL_LOAD(SolU8s, in + offset + 2));
        SolU8s fields[] = {sol_permute8(tags, starts), sol_permute8(low, starts), sol_permute8(high, starts)};
        memcpy(queue->tags + count, &fields[0], MAX_WINDOW_ELEMENTS);
        memcpy(queue->low_bytes + count, &fields[1], MAX_WINDOW_ELEMENTS);
        memcpy(queue->high_bytes + count, &fields[2], MAX_WINDOW_ELEMENTS);
        count += (size_t)__builtin_ctzll(sol_bits8(starts == last));
        is_rare = sol_bits8(rare) >> last[0] & 1;
        if (is_rare) {
            entry = last;
            break;
        }
        count++;
        entry = sol_permute8(next, last) - WINDOW;
    }
    queue->count = count;
    queue->in_next = in + offset + entry[0];
    return !is_rare && count >= QUEUE_LENGTH;
}

/* Sorted numbers compress to a literal and a copy each, and each copy reads what the one before wrote, so it would
 * wait for that store. This points such a copy at what the one before read. */
SOL_INLINE SolU32s bypass_recent_copies(SolU32s distances, SolU32s targets, SolU32s lengths, SolI32s is_copy) {
    SolU32s within = targets - distances - sol_slide_up32(targets, 2);
    SolU32s room = sol_slide_up32(lengths & (SolU32s)is_copy, 2);
    SolU32s chained = (SolU32s)(is_copy & (within < room) & (within + lengths <= room));
#pragma GCC unroll 3
    for (uint32_t step = 2; step < SOL_LANES32; step *= 2) {
        distances += sol_slide_up32(distances, step) & chained;
        chained &= sol_slide_up32(chained, step);
    }
    return distances;
}

/* Works out where each element comes from and goes to. Returns false if one lies outside the output. */
SOL_INLINE bool place_elements(const Decoder *decoder, Queue *queue) {
    const Decoder place = *decoder;
    size_t count = queue->count;
    SolU32s total = {0};
    uint32_t too_distant = 0;
    for (size_t i = 0; i < count; i += SOL_LANES32) {
        SolU32s tags = sol_widen_u8_to32(queue->tags + i);
        SolI32s is_live = sol_iota32() < (uint32_t)(count - i);
        SolI32s is_copy = (tags & 3) != LITERAL;
        SolI32s is_short_copy = (tags & 3) == COPY_1;
        SolU32s lengths = SOL_SELECT(is_short_copy, (tags >> 2 & 7) + 4, (tags >> 2) + 1) & (SolU32s)is_live;
        SolU32s numbers = sol_widen_u8_to32(queue->low_bytes + i) |
                          SOL_SELECT(is_short_copy, tags >> 5, sol_widen_u8_to32(queue->high_bytes + i)) << 8;
        SolU32s ends = sol_prefix_sum32(lengths);
        SolU32s targets = total + ends - lengths;
        total += sol_permute32(ends, SOL_SPLAT(SolU32s, SOL_LANES32 - 1));
        too_distant |= sol_bits32(is_live) & sol_bits32(is_copy) &
                       sol_bits32(numbers - 1 >= targets + (uint32_t)(place.out - place.out_start));
        if (__builtin_popcount(sol_bits32(is_copy) & sol_bits32(numbers <= 16)) > SOL_LANES32 / 4)
            numbers = bypass_recent_copies(numbers, targets, lengths, is_copy);

        SolU32s is_awkward = (SolU32s)((lengths > SHORT_MOVE) | (is_copy & (numbers < lengths)));
        SOL_STORE(queue->targets + i, targets | (is_awkward & AWKWARD));
        /* The low bit picks the base: the output or the input. */
        SolU32s sources = SOL_SELECT(is_copy, (targets - numbers) << 1, numbers << 1 | 1);
        for (uint32_t half = 0; half < SOL_LANES32; half += SOL_LANES64) {
            SolI64s wide = sol_widen_i32_to64((const int32_t *)&sources + half);
            SolI64s bases = SOL_SELECT((wide & 1) != 0, SOL_SPLAT(SolI64s, (intptr_t)place.in + 1),
                                       SOL_SPLAT(SolI64s, (intptr_t)place.out));
            SOL_STORE(queue->sources + i + half, bases + (wide >> 1));
        }
    }
    queue->targets[count] = total[0];
    return !too_distant && total[0] <= (size_t)(place.out_end - place.out);
}

SOL_INLINE void move_elements(uint8_t *out, const Queue *queue) {
    size_t count = queue->count;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint8_t *source = queue->sources[i];
        uint32_t place = queue->targets[i];
        if (SOL_LIKELY(!(place & AWKWARD))) {
            copy_block(out + place, source, SHORT_MOVE);
            continue;
        }
        uint8_t *target = out + (place & ~AWKWARD);
        size_t length = (queue->targets[i + 1] - place) & ~AWKWARD;
        size_t distance = (uintptr_t)target - (uintptr_t)source;
        if (distance >= length)
            copy_block(target, source, MAX_COPY);
        else
            copy_repeating(target, distance, length);
    }
}

static bool decode_common_elements(Decoder *decoder) {
    Queue queue;
    for (bool has_more = true; has_more;) {
        has_more = parse_elements(decoder, &queue);
        if (!place_elements(decoder, &queue))
            return false;
        move_elements(decoder->out, &queue);
        decoder->in = queue.in_next;
        decoder->out += queue.targets[queue.count];
    }
    return true;
}

static bool decompress(SolBytes source, uint8_t *target, size_t size) {
    uint64_t declared_size;
    if (!sol_bytes_varint(&source, &declared_size) || declared_size != size)
        return false;
    Decoder decoder = {source.cursor, source.end, target, target, target + size};
    while (decoder.in < decoder.in_end) {
        if (!decode_common_elements(&decoder) || !decode_element(&decoder))
            return false;
    }
    return decoder.out == decoder.out_end;
}

const SolSnappyKernels SOL_KERNELS(snappy) = {decompress};

#endif

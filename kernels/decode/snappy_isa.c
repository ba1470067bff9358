/* A Snappy stream is a chain of elements, literals and copies, in which each one's tag says where the next starts.
 * Here every byte of a window is decoded at once as if it were a tag, and the chain is then followed by shuffles. */
#include "kernels/decode/copies.h"
#include "kernels/decode/snappy.h"
#include "kernels/simd/simd.h"

#if SOL_SIMD_BYTES < 32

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
        sol_copy_repeating(decoder->out, decoder->out - number, length);
    }
    decoder->out += length;
    return true;
}

/* The queue is short enough for its output to be counted in 15 bits. */
enum { WINDOW = SOL_LANES8, QUEUE_LENGTH = 448, QUEUE_ROOM = QUEUE_LENGTH + 2 * SOL_LANES16 };
enum { SHORT_MOVE = 16, IS_LITERAL = 0x80, AWKWARD = 0x8000 };
/* Shuffles work within blocks. A position is relative to one, unless it is AT_RARE plus a place in the window. */
enum { BLOCK = 16, BLOCKS = WINDOW / BLOCK, AT_RARE = 0x80, POSITIONS = AT_RARE + WINDOW };
/* 16-bit lanes become addresses without a permute, by taking each fourth. */
enum { QUARTERS = 4 };

/* Elements on their way from parsing to moving. */
typedef struct Queue {
    size_t count;
    const uint8_t *in_next;
    _Alignas(WINDOW) uint16_t lengths[QUEUE_ROOM]; /* perhaps marked IS_LITERAL */
    uint16_t numbers[QUEUE_ROOM];                  /* a copy's distance, or a literal's place in the input */
    uint16_t targets[QUEUE_ROOM];                  /* marked AWKWARD unless one short move does for the element */
    const uint8_t *sources[QUARTERS][QUEUE_ROOM / QUARTERS];
} Queue;

/* For each block of a window, by the position at which its first element starts. Past the block, they never change. */
typedef struct Crossings {
    _Alignas(BLOCK) uint8_t exits[BLOCKS][POSITIONS]; /* the position for the next block */
    uint8_t counts[BLOCKS][POSITIONS];                /* of its elements */
} Crossings;

static void begin_crossings(Crossings *crossings) {
    memset(crossings->counts, 0, sizeof crossings->counts);
    for (size_t block = 0; block < BLOCKS; block++)
        for (size_t position = 0; position < POSITIONS; position++)
            crossings->exits[block][position] = (uint8_t)(position < AT_RARE ? position - BLOCK : position);
}

/* What each byte of a window would mean if an element started there. `low` and `high` spell its number. */
typedef struct Fields {
    SolU8s next;
    SolU8s length;
    SolU8s low;
    SolU8s high;
    SolI8s is_rare;
} Fields;

/* A look-up, since on AVX-512 a comparison goes by way of a mask register. */
SOL_INLINE SolI8s has_kind(SolU8s kinds, unsigned kind) {
    return (SolI8s)sol_shuffle8((SolU8s)SOL_SPLAT(SolU32s, 0xFFU << 8 * kind), kinds);
}

SOL_INLINE Fields decode_as_tags(const uint8_t *window, size_t offset, SolU8s lanes) {
    SolU8s tags = SOL_LOAD(SolU8s, window);
    SolU8s kinds = tags & 3;
    SolU8s upper = tags >> 2;
    SolI8s is_literal = has_kind(kinds, LITERAL);
    SolI8s is_short_copy = has_kind(kinds, COPY_1);
    SolU8s high = SOL_SELECT(is_short_copy, tags >> 5, SOL_LOAD(SolU8s, window + 2));
    return (Fields){
        .next = lanes % BLOCK + 1 + SOL_SELECT(is_literal, upper + 1, kinds),
        .length = SOL_SELECT(is_short_copy, (upper & 7) + 4, upper + 1) | ((SolU8s)is_literal & IS_LITERAL),
        .low = SOL_SELECT(is_literal, lanes + (uint8_t)offset, SOL_LOAD(SolU8s, window + 1)),
        .high = SOL_SELECT(is_literal, SOL_SPLAT(SolU8s, offset >> 8), high),
        .is_rare = has_kind(kinds, COPY_4) | (is_literal & ((SolI8s)upper >= MAX_SHORT_LITERAL)),
    };
}

/* Where 1, 2 and 4 elements lead from each byte. A chain ends at an element that is rare or leaves the block, which
 * leads to itself. */
typedef struct Jumps {
    SolU8s by[3];
} Jumps;

SOL_INLINE void store_block(void *target, SolU8s vector, size_t block) {
    memcpy(target, (const uint8_t *)&vector + block * BLOCK, BLOCK);
}

SOL_INLINE Jumps follow_chains(const Fields *fields, SolU8s lanes, Crossings *crossings) {
    SolI8s ends = ((SolI8s)fields->next >= BLOCK) | fields->is_rare;
    SolU8s jump = SOL_SELECT(ends, lanes % BLOCK, fields->next);
    SolU8s counts = (SolU8s)ends + 1;
    Jumps jumps;
#pragma GCC unroll 3
    for (size_t i = 0; i < SOL_COUNT_OF(jumps.by); i++) {
        jumps.by[i] = jump;
        counts += sol_shuffle8(counts, jump);
        jump = sol_shuffle8(jump, jump);
    }
    SolU8s exits = sol_shuffle8(SOL_SELECT(fields->is_rare, lanes | AT_RARE, fields->next - BLOCK), jump);
    counts += sol_shuffle8(SOL_SPLAT(SolU8s, 1), exits & AT_RARE); /* for the last, unless it is rare */
#pragma GCC unroll 4
    for (size_t block = 0; block < BLOCKS; block++) {
        store_block(crossings->exits[block], exits, block);
        store_block(crossings->counts[block], counts, block);
    }
    return jumps;
}

/* Queues a window's elements, from the one at `*position`. An element takes two bytes or more, so those of a block fit
 * in its 16-bit lanes. */
SOL_INLINE size_t parse_window(const uint8_t *window, size_t offset, Crossings *crossings, Queue *queue, size_t count,
                               size_t *position) {
    const SolU8s lanes = (SolU8s)(sol_iota32() * 0x04040404 + 0x03020100);
    Fields fields = decode_as_tags(window, offset, lanes);
    Jumps jumps = follow_chains(&fields, lanes, crossings);
    uint32_t entries = 0;
    size_t firsts[BLOCKS];
#pragma GCC unroll 4
    for (size_t block = 0; block < BLOCKS; block++) {
        entries |= (uint32_t)*position << 8 * block;
        firsts[block] = count;
        count += crossings->counts[block][*position];
        *position = crossings->exits[block][*position];
    }
    SolU8s starts = sol_shuffle8((SolU8s)SOL_SPLAT(SolU32s, entries & 0x0F0F0F0F), lanes / BLOCK);
#pragma GCC unroll 3
    for (size_t i = 0; i < SOL_COUNT_OF(jumps.by); i++)
        starts = SOL_SELECT((lanes & (uint8_t)(2 << i)) != 0, sol_shuffle8(jumps.by[i], starts), starts);
    SolU8s evens = starts | (SolU8s)SOL_SPLAT(SolU16s, 0x8000);
    SolU8s odds = starts | (SolU8s)SOL_SPLAT(SolU16s, 0x0080);
    SolU8s lengths = sol_shuffle8(fields.length, evens);
    SolU8s numbers = sol_shuffle8(fields.low, evens) | sol_shuffle8(fields.high, odds);
#pragma GCC unroll 4
    for (size_t block = 0; block < BLOCKS; block++) {
        store_block(queue->lengths + firsts[block], lengths, block);
        store_block(queue->numbers + firsts[block], numbers, block);
    }
    return count;
}

/* Queues elements, and returns false if it stopped near the end of the input, or at a rare element: a long literal
 * or a distance of four bytes. */
SOL_INLINE bool parse_elements(const Decoder *decoder, Crossings *crossings, Queue *queue) {
    const uint8_t *const start = decoder->in;
    const size_t size = (size_t)(decoder->in_end - start);
    size_t offset = 0;
    size_t position = 0;
    size_t count = 0;
    for (; offset + WINDOW + MAX_SHORT_LITERAL < size && count < QUEUE_LENGTH && position < AT_RARE; offset += WINDOW)
        count = parse_window(start + offset, offset, crossings, queue, count, &position);
    bool is_rare = position >= AT_RARE;
    /* Empty literals fill the last vector. */
    SOL_STORE(queue->lengths + count, SOL_SPLAT(SolU16s, IS_LITERAL));
    SOL_STORE(queue->numbers + count, SOL_SPLAT(SolU16s, 0));
    queue->count = count;
    queue->in_next = start + offset + position - (is_rare ? AT_RARE + WINDOW : 0);
    return !is_rare && count >= QUEUE_LENGTH;
}

SOL_INLINE SolU16s slide_up_pairs(SolU16s vector, uint32_t pairs) {
    return (SolU16s)sol_slide_up32((SolU32s)vector, pairs);
}

/* Sorted numbers compress to a literal and a copy each, and each copy reads what the one before wrote, so it would
 * wait for that store. This points such a copy at what the one before read. */
SOL_INLINE SolU16s bypass_recent_copies(SolU16s distances, SolU16s targets, SolU16s lengths, SolI16s is_near_copy) {
    SolU16s within = targets - distances - slide_up_pairs(targets, 1);
    SolU16s room = slide_up_pairs(lengths & (SolU16s)is_near_copy, 1);
    SolU16s chained = (SolU16s)(is_near_copy & (within < room) & (within + lengths <= room));
#pragma GCC unroll 4
    for (uint32_t pairs = 1; pairs < SOL_LANES32; pairs *= 2) {
        distances += slide_up_pairs(distances, pairs) & chained;
        chained &= slide_up_pairs(chained, pairs);
    }
    return distances;
}

/* Fills each four lanes with one of them. */
SOL_INLINE SolU64s repeat_quarter(SolU16s vector, unsigned quarter) {
    SolU16s bytes = (SolU16s)(sol_iota64() % 2 * 0x0808080808080808U) + (uint16_t)(quarter * 0x0202 + 0x0100);
    return (SolU64s)sol_shuffle8((SolU8s)vector, (SolU8s)bytes);
}

/* Lane i is the sum of lanes 0 to i: first within each four, and then across them. */
SOL_INLINE SolU16s prefix_sum16(SolU16s lengths) {
    SolU64s within = (SolU64s)lengths + ((SolU64s)lengths << 16);
    within += within << 32;
    SolU64s totals = repeat_quarter((SolU16s)within, QUARTERS - 1);
    return (SolU16s)(within - totals + sol_prefix_sum64(totals));
}

/* Works out where each element comes from and goes to. Returns the size of their output, or SIZE_MAX if a copy reads
 * from before the start. */
SOL_INLINE size_t place_elements(const Decoder *decoder, Queue *queue) {
    const SolU64s literals = SOL_SPLAT(SolU64s, (uintptr_t)decoder->in + 1);
    const SolU64s copies = SOL_SPLAT(SolU64s, (uintptr_t)decoder->out - UINT16_MAX);
    const uint16_t history = (uint16_t)SOL_MIN(decoder->out - decoder->out_start, UINT16_MAX);
    SolU16s total = {0};
    SolI16s too_distant = {0};
    for (size_t i = 0, count = queue->count; i < count; i += SOL_LANES16) {
        SolU16s lengths = SOL_LOAD(SolU16s, queue->lengths + i);
        SolU16s numbers = SOL_LOAD(SolU16s, queue->numbers + i);
        SolI16s is_copy = ((SolI16s)lengths - IS_LITERAL) >> 15;
        lengths &= IS_LITERAL - 1;
        SolU16s ends = prefix_sum16(lengths);
        SolU16s targets = total + ends - lengths;
        total += (SolU16s)sol_permute8((SolU8s)ends, (SolU8s)SOL_SPLAT(SolU16s, (WINDOW - 1) << 8 | (WINDOW - 2)));
        too_distant |= is_copy & ((numbers == 0) | ((numbers > targets) & (numbers - targets > history)));
        SolI16s is_near_copy = is_copy & (numbers <= SHORT_MOVE);
        if (__builtin_popcount(sol_bits16(is_near_copy)) > SOL_LANES16 / 4)
            numbers = bypass_recent_copies(numbers, targets, lengths, is_near_copy);

        SolI16s is_awkward = ((SolI16s)lengths > SHORT_MOVE) | (is_copy & (numbers < lengths));
        SOL_STORE(queue->targets + i, targets | ((SolU16s)is_awkward & AWKWARD));
        /* A source is a base plus two offsets, of which a literal's second is zero. */
        SolU64s first = (SolU64s)(numbers ^ (SolU16s)is_copy);
        SolU64s second = (SolU64s)(targets & (SolU16s)is_copy);
#pragma GCC unroll 4
        for (unsigned quarter = 0; quarter < QUARTERS; quarter++) {
            SolU64s bases = literals + ((copies - literals) & repeat_quarter((SolU16s)is_copy, quarter));
            SOL_STORE(queue->sources[quarter] + i / QUARTERS,
                      bases + (first >> 16 * quarter & UINT16_MAX) + (second >> 16 * quarter & UINT16_MAX));
        }
    }
    return SOL_ANY(too_distant) ? SIZE_MAX : total[0];
}

SOL_INLINE void move_element(uint8_t *out, const Queue *queue, size_t index, const uint8_t *source) {
    ptrdiff_t place = (int16_t)queue->targets[index];
    if (SOL_LIKELY(place >= 0)) {
        sol_copy_block(out + place, source, SHORT_MOVE);
        return;
    }
    uint8_t *target = out + (place + AWKWARD);
    size_t length = queue->lengths[index] & (IS_LITERAL - 1);
    size_t distance = (uintptr_t)target - (uintptr_t)source;
    if (distance >= length)
        sol_copy_block(target, source, MAX_COPY);
    else
        sol_copy_repeating(target, source, length);
}

SOL_INLINE void move_elements(uint8_t *out, const Queue *queue) {
    for (size_t four = 0, fours = sol_ceil_div(queue->count, QUARTERS); four < fours; four++) {
#pragma GCC unroll 4
        for (size_t quarter = 0; quarter < QUARTERS; quarter++)
            move_element(out, queue, four * QUARTERS + quarter, queue->sources[quarter][four]);
    }
}

static bool decode_common_elements(Decoder *decoder, Crossings *crossings) {
    Queue queue;
    for (bool has_more = true; has_more;) {
        has_more = parse_elements(decoder, crossings, &queue);
        size_t size = place_elements(decoder, &queue);
        if (size > (size_t)(decoder->out_end - decoder->out))
            return false;
        move_elements(decoder->out, &queue);
        decoder->in = queue.in_next;
        decoder->out += size;
    }
    return true;
}

static bool decompress(SolBytes source, uint8_t *target, size_t size) {
    uint64_t declared_size;
    if (!sol_bytes_varint(&source, &declared_size) || declared_size != size)
        return false;
    Decoder decoder = {source.cursor, source.end, target, target, target + size};
    Crossings crossings;
    begin_crossings(&crossings);
    while (decoder.in < decoder.in_end) {
        if (!decode_common_elements(&decoder, &crossings) || !decode_element(&decoder))
            return false;
    }
    return decoder.out == decoder.out_end;
}

const SolSnappyKernels SOL_KERNELS(snappy) = {decompress};

#endif

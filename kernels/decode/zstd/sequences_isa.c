/* Sequences go through three steps, a batch at a time. Parsing follows the states, and does nothing else, since each
 * waits for the one before. Placing works out lengths, offsets and positions in vectors. Moving copies the bytes, in
 * the same loop that parses the next batch, where it fills the time spent waiting. */
#include "kernels/decode/copies.h"
#include "kernels/decode/zstd/sequences.h"
#include "kernels/simd/simd.h"

#if SOL_SIMD_BYTES < 32

/* Placing does not pay for itself in so few lanes. */
const SolSequenceKernels SOL_KERNELS(sequence) = {NULL};

#else

#include "kernels/decode/zstd/placing.h"

/* With this many extra bits or more, a sequence may not fit in one peek. */
enum { LONG_EXTRA_BITS = 32 };

typedef struct Parser {
    SolBackBits bits;
    uint64_t literals, offset, match; /* the states */
} Parser;

/* Keeps the compiler from regrouping a sum, which would put this part off until a later one is known. */
#define KNOWN_EARLY(variable) __asm__("" : "+r"(variable))

SOL_INLINE uint8_t state_bits(uint64_t state) { return (uint8_t)(state >> SOL_ZSTD_STATE_BITS_AT); }

/* The state after `state`, by the lowest of `bits`. */
SOL_INLINE uint64_t next_state(const SolZstdSequences *sequences, uint64_t state, uint64_t bits) {
    const uint64_t *choices = (const uint64_t *)((const char *)sequences->states + (state >> SOL_ZSTD_BASE_AT));
    KNOWN_EARLY(choices);
    return choices[sol_low_bits(bits, state >> SOL_ZSTD_STATE_BITS_AT)];
}

SOL_INLINE void advance_states(const SolZstdSequences *sequences, Parser *parser, uint64_t bits) {
    uint64_t match_bits = bits >> (state_bits(parser->offset) & 63);
    uint64_t literals_bits = match_bits >> (state_bits(parser->match) & 63);
    parser->offset = next_state(sequences, parser->offset, bits);
    parser->match = next_state(sequences, parser->match, match_bits);
    parser->literals = next_state(sequences, parser->literals, literals_bits);
}

SOL_INLINE uint32_t read_length(SolBackBits *bits, uint64_t state, unsigned bits_at, unsigned prefix_at) {
    unsigned count = state >> bits_at & 31;
    return (uint32_t)state >> prefix_at << count | sol_back_bits_read(bits, count);
}

/* For a sequence with many extra bits, and for the last, after which the states do not advance. */
static void parse_slowly(const SolZstdSequences *sequences, Parser *parser, Batch *batch, size_t index, bool is_last) {
    SolBackBits *bits = &parser->bits;
    batch->fields[index] = (uint32_t)parser->offset;
    batch->extra_bits[index] = (uint32_t)(sol_back_bits_peek(*bits) >> 32);
    bits->next -= (int64_t)(parser->offset >> SOL_ZSTD_OFFSET_BITS_AT & 31);
    Lengths *lengths = &batch->long_lengths[batch->long_count++];
    lengths->index = (uint32_t)index;
    lengths->match =
        read_length(bits, parser->match, SOL_ZSTD_MATCH_BITS_AT, SOL_ZSTD_MATCH_PREFIX_AT) + SOL_ZSTD_MIN_MATCH;
    lengths->literals = read_length(bits, parser->literals, SOL_ZSTD_LITERALS_BITS_AT, SOL_ZSTD_LITERALS_PREFIX_AT);
    if (!is_last)
        advance_states(sequences, parser,
                       sol_back_bits_read(bits, state_bits(parser->offset + parser->match + parser->literals)));
}

/* Returns false, having done nothing, if the sequence is one for parse_slowly. */
SOL_INLINE bool parse_quickly(const SolZstdSequences *sequences, Parser *parser, Batch *batch, size_t index) {
    uint64_t sum = parser->offset + parser->match + parser->literals;
    if (SOL_UNLIKELY(sum & (uint64_t)LONG_EXTRA_BITS << SOL_ZSTD_EXTRA_BITS_AT))
        return false;
    uint64_t window = sol_back_bits_peek(parser->bits);
    batch->fields[index] = (uint32_t)sum;
    batch->extra_bits[index] = (uint32_t)(window >> 32);
    parser->bits.next -= SOL_ZSTD_SPARE_BITS;
    KNOWN_EARLY(parser->bits.next);
    parser->bits.next += (uint8_t)sum;
    advance_states(sequences, parser, window >> (sum & 63));
    return true;
}

SOL_INLINE void move(const Batch *batch, size_t index, const uint8_t *literals, uint8_t *out) {
    uint32_t target = batch->literal_targets[index];
    if (SOL_LIKELY(!(target & AWKWARD))) {
        sol_copy_block(out + target, literals + batch->literal_sources[index], SHORT_LITERALS);
        sol_copy_block(out + batch->match_targets[index], out + batch->match_sources[index], SHORT_MATCH);
        return;
    }
    size_t start = target & ~AWKWARD;
    size_t middle = batch->match_targets[index];
    size_t end = batch->literal_targets[index + 1] & ~AWKWARD;
    sol_copy_loosely(out + start, literals + batch->literal_sources[index], middle - start);
    sol_copy_repeating(out + middle, out + batch->match_sources[index], end - middle);
}

/* Parses from `index` on, and moves the earlier batch alongside if there is one. Returns where it stopped, which is
 * before a damaged stream could lead it out of the frame. */
SOL_INLINE size_t parse_run(const SolZstdSequences *sequences, Parser *state, Batch *batch, size_t index, size_t end,
                            const uint8_t *literals, uint8_t *out, bool moves) {
    Parser parser = *state;
    int64_t readable_bits = 8 * (parser.bits.anchor - sequences->frame) + parser.bits.next;
    end = SOL_MIN(end, index + (size_t)SOL_MAX(readable_bits, 0) / SOL_PEEKED_BITS);
    for (; index < end && parse_quickly(sequences, &parser, batch, index); index++)
        if (moves)
            move(batch, index, literals, out);
    *state = parser;
    return index;
}

static SOL_NOINLINE size_t parse_and_move_run(const SolZstdSequences *sequences, Parser *parser, Batch *batch,
                                              size_t index, size_t end, const uint8_t *literals, uint8_t *out) {
    return parse_run(sequences, parser, batch, index, end, literals, out, true);
}

static SOL_NOINLINE void move_run(const Batch *batch, size_t index, size_t end, const uint8_t *literals, uint8_t *out) {
    for (; index < end; index++)
        move(batch, index, literals, out);
}

static uint64_t read_first_state(const SolZstdSequences *sequences, SolZstdNumber number, SolBackBits *bits) {
    return sequences->states[number][sol_back_bits_read(bits, (unsigned)sequences->logs[number])];
}

/* Parses the next of `left` sequences, a batch's worth at most, and moves the `placed` ones that the batch holds. */
SOL_INLINE bool parse_batch(const SolZstdSequences *sequences, Parser *parser, Batch *batch, size_t left, size_t placed,
                            const uint8_t *literals, uint8_t *out) {
    size_t count = SOL_MIN(left, BATCH);
    size_t quick_end = SOL_MIN(left - 1, BATCH);
    for (size_t i = 0; i < count; i++) {
        i = placed ? parse_and_move_run(sequences, parser, batch, i, quick_end, literals, out)
                   : parse_run(sequences, parser, batch, i, quick_end, NULL, NULL, false);
        if (sol_back_bits_left(parser->bits) < 0)
            return false;
        if (i < count) {
            parse_slowly(sequences, parser, batch, i, i == quick_end);
            move_run(batch, i, SOL_MIN(i + 1, placed), literals, out);
        }
    }
    move_run(batch, count, placed, literals, out);
    return true;
}

static bool run(SolZstdSequences *sequences, SolBackBits bits, size_t count, SolBytes *literals,
                SolZstdOutput *output) {
    Parser parser = {.bits = bits};
    parser.literals = read_first_state(sequences, SOL_ZSTD_LITERALS, &parser.bits);
    parser.offset = read_first_state(sequences, SOL_ZSTD_OFFSET, &parser.bits);
    parser.match = read_first_state(sequences, SOL_ZSTD_MATCH, &parser.bits);
    Batch batch;
    memset(&batch, 0, offsetof(Batch, literal_lengths));
    batch.long_count = 0;
    uint32_t literals_done = 0;
    size_t placed = 0;
    for (size_t left = count; left; left -= placed) {
        if (!parse_batch(sequences, &parser, &batch, left, placed, literals->cursor, output->start))
            return false;
        placed = SOL_MIN(left, BATCH);
        if (!place_batch(&batch, placed, sequences->recent_offsets, &literals_done, &output->done) ||
            output->done > output->size || literals_done > sol_bytes_left(literals))
            return false;
    }
    move_run(&batch, 0, placed, literals->cursor, output->start);
    literals->cursor += literals_done;
    return !sol_back_bits_left(parser.bits);
}

const SolSequenceKernels SOL_KERNELS(sequence) = {run};

#endif

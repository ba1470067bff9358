/* Sequences sections: their headers and tables. */
#include "kernels/decode/zstd/sequences.h"

enum { PREDEFINED, ONE_CODE, DESCRIBED, AS_BEFORE };

/* A number's codes stand for adjacent ranges, each as wide as its extra bits allow. */
typedef struct Alphabet {
    unsigned max_log;
    unsigned code_count;
    uint8_t extra_bits[SOL_FSE_MAX_SYMBOLS];
    unsigned bits_at, prefix_at; /* where its fields lie; an offset has no field for its prefix */
    unsigned spare_bits;         /* its part of SOL_ZSTD_SPARE_BITS */
    SolFseDistribution predefined;
} Alphabet;

static const Alphabet alphabets[SOL_ZSTD_NUMBERS] = {
    [SOL_ZSTD_LITERALS] =
        {
            .max_log = 9,
            .code_count = 36,
            .extra_bits = {[16] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
            .bits_at = SOL_ZSTD_LITERALS_BITS_AT,
            .prefix_at = SOL_ZSTD_LITERALS_PREFIX_AT,
            .spare_bits = SOL_ZSTD_SPARE_BITS / 4,
            .predefined = {6, 36, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
                                   2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
        },
    [SOL_ZSTD_OFFSET] =
        {
            .max_log = 8,
            .code_count = 32,
            .extra_bits = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                           16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
            .bits_at = SOL_ZSTD_OFFSET_BITS_AT,
            .spare_bits = SOL_ZSTD_SPARE_BITS / 2,
            .predefined = {5, 29, {1, 1, 1, 1, 1, 1, 2, 2, 2, 1,  1,  1,  1,  1, 1,
                                   1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
        },
    [SOL_ZSTD_MATCH] =
        {
            .max_log = 9,
            .code_count = 53,
            .extra_bits = {[32] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
            .bits_at = SOL_ZSTD_MATCH_BITS_AT,
            .prefix_at = SOL_ZSTD_MATCH_PREFIX_AT,
            .spare_bits = SOL_ZSTD_SPARE_BITS / 4,
            .predefined = {6, 53, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                                   1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                                   1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
        },
};

void sol_zstd_begin_sequences(SolZstdSequences *sequences, const uint8_t *frame) {
    static const uint32_t first_offsets[SOL_ZSTD_RECENT_OFFSETS] = {1, 4, 8};
    memcpy(sequences->recent_offsets, first_offsets, sizeof first_offsets);
    sequences->frame = frame;
    for (size_t number = 0; number < SOL_ZSTD_NUMBERS; number++)
        sequences->logs[number] = -1;
}

/* For each code, the fields that all its states share. */
static void describe_codes(const Alphabet *alphabet, size_t code_count, uint64_t *fields) {
    for (uint64_t code = 0, least = 0; code < code_count; least += (uint64_t)1 << alphabet->extra_bits[code++]) {
        uint64_t bits = alphabet->extra_bits[code];
        fields[code] = (alphabet->spare_bits - bits) << SOL_ZSTD_SPARE_BITS_AT | bits << alphabet->bits_at |
                       (alphabet->prefix_at ? least >> bits << alphabet->prefix_at : 0) |
                       bits << SOL_ZSTD_EXTRA_BITS_AT;
    }
}

static void build_states(SolZstdNumber number, const SolFseDistribution *distribution, uint64_t *words) {
    uint64_t fields[SOL_FSE_MAX_SYMBOLS];
    SolFseState states[SOL_FSE_MAX_STATES];
    describe_codes(&alphabets[number], distribution->symbol_count, fields);
    sol_fse_build(distribution, states);
    for (size_t i = 0; i < (size_t)1 << distribution->log; i++) {
        uint64_t bits = states[i].bit_count;
        words[i] = fields[states[i].symbol] + (bits << SOL_ZSTD_STATE_BITS_AT) - (bits << SOL_ZSTD_SPARE_BITS_AT) +
                   ((number * SOL_FSE_MAX_STATES + states[i].base) * sizeof *words << SOL_ZSTD_BASE_AT);
    }
}

static bool read_one_code(SolBytes *section, const Alphabet *alphabet, SolFseDistribution *distribution) {
    SolBytes code;
    if (!sol_bytes_take(section, 1, &code) || *code.cursor >= alphabet->code_count)
        return false;
    *distribution = (SolFseDistribution){.symbol_count = *code.cursor + 1U};
    distribution->shares[*code.cursor] = 1;
    return true;
}

static bool read_table(SolZstdSequences *sequences, SolZstdNumber number, unsigned mode, SolBytes *section) {
    if (mode == AS_BEFORE)
        return sequences->logs[number] >= 0;
    const Alphabet *alphabet = &alphabets[number];
    SolFseDistribution distribution = alphabet->predefined;
    if ((mode == ONE_CODE && !read_one_code(section, alphabet, &distribution)) ||
        (mode == DESCRIBED && !sol_fse_read(section, alphabet->max_log, alphabet->code_count, &distribution)))
        return false;
    build_states(number, &distribution, sequences->states[number]);
    sequences->logs[number] = (int)distribution.log;
    return true;
}

static bool read_count(SolBytes *section, size_t *count) {
    const uint8_t *bytes = section->cursor;
    size_t size = bytes[0] < 128 ? 1 : bytes[0] < 255 ? 2 : 3;
    *count = size == 1   ? bytes[0]
             : size == 2 ? (bytes[0] - 128U) << 8 | bytes[1]
                         : 0x7F00U + bytes[1] + 256U * bytes[2];
    return sol_bytes_take(section, size, &(SolBytes){0});
}

bool sol_zstd_run_sequences(SolZstdSequences *sequences, SolBytes section, SolBytes *literals, SolZstdOutput *output) {
    size_t count;
    if (!read_count(&section, &count))
        return false;
    if (!count)
        return !sol_bytes_left(&section);
    SolBytes modes;
    if (!sol_bytes_take(&section, 1, &modes) || *modes.cursor & 3)
        return false;
    for (SolZstdNumber number = 0; number < SOL_ZSTD_NUMBERS; number++)
        if (!read_table(sequences, number, *modes.cursor >> (6 - 2 * number) & 3, &section))
            return false;
    SolBackBits bits;
    return sol_back_bits_open(&bits, section) && sol_sequence_kernels()->run(sequences, bits, count, literals, output);
}

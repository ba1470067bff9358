/* Table descriptions, and the spreading of symbols over states. */
#include "kernels/decode/zstd/fse.h"

typedef struct ForwardBits {
    const uint8_t *start;
    size_t used;
} ForwardBits;

static unsigned read_bits(ForwardBits *bits, unsigned count) {
    unsigned value = sol_load32(bits->start + bits->used / 8) >> bits->used % 8 & ((1U << count) - 1);
    bits->used += count;
    return value;
}

/* A number up to `largest`, where the small ones take a bit less. */
static unsigned read_truncated(ForwardBits *bits, unsigned largest) {
    unsigned width = sol_bit_width(largest) - 1;
    unsigned long_count = largest + 1 - (1U << width);
    unsigned value = read_bits(bits, width);
    return value < (1U << width) - long_count ? value : value + read_bits(bits, 1) * long_count;
}

/* The limit on symbols keeps the reading within the slack, so the end is checked only once. */
bool sol_fse_read(SolBytes *bytes, unsigned max_log, unsigned max_symbols, SolFseDistribution *distribution) {
    enum { MIN_LOG = 5, MORE_ZEROS = 3 };
    ForwardBits bits = {bytes->cursor, 0};
    *distribution = (SolFseDistribution){.log = read_bits(&bits, 4) + MIN_LOG};
    if (distribution->log > max_log)
        return false;
    unsigned symbol = 0;
    for (unsigned unclaimed = 1U << distribution->log; unclaimed;) {
        if (symbol >= max_symbols)
            return false;
        int share = (int)read_truncated(&bits, unclaimed + 1) - 1;
        distribution->shares[symbol++] = (int16_t)share;
        unclaimed -= share < 0 ? 1 : (unsigned)share;
        for (unsigned zeros = MORE_ZEROS; !share && zeros == MORE_ZEROS && symbol < max_symbols; symbol += zeros)
            zeros = read_bits(&bits, 2);
    }
    distribution->symbol_count = symbol;
    return sol_bytes_take(bytes, sol_ceil_div(bits.used, 8), &(SolBytes){0});
}

void sol_fse_build(const SolFseDistribution *distribution, SolFseState *states) {
    const unsigned log = distribution->log;
    const unsigned size = 1U << log;
    uint32_t next_rank[SOL_FSE_MAX_SYMBOLS];
    uint8_t in_order[SOL_FSE_MAX_STATES];
    unsigned spread_count = 0;
    for (unsigned symbol = 0, last = size; symbol < distribution->symbol_count; symbol++) {
        int share = distribution->shares[symbol];
        next_rank[symbol] = (uint32_t)(share < 0 ? 1 : share);
        if (share < 0) {
            in_order[--last] = (uint8_t)symbol;
        } else if (share) {
            memset(in_order + spread_count, (int)symbol, (size_t)share);
            spread_count += (unsigned)share;
        }
    }
    const unsigned step = size / 2 + size / 8 + 3;
    uint8_t symbols[SOL_FSE_MAX_STATES];
    for (unsigned i = 0, placed = 0; i < size; i++) {
        unsigned position = i * step & (size - 1);
        bool is_spread = position < spread_count;
        symbols[position] = in_order[is_spread ? placed : position];
        placed += is_spread;
    }
    for (unsigned i = 0; i < size; i++) {
        unsigned rank = next_rank[symbols[i]]++;
        unsigned bit_count = log + 1 - sol_bit_width(rank | 1);
        states[i] = (SolFseState){symbols[i], (uint8_t)bit_count, (uint16_t)((rank << bit_count) - size)};
    }
}

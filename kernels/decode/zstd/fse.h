/* Finite State Entropy: from the distribution of some symbols to the states that decode them. */
#pragma once

#include "kernels/decode/bytes.h"

enum { SOL_FSE_MAX_SYMBOLS = 53, SOL_FSE_MAX_LOG = 9, SOL_FSE_MAX_STATES = 1 << SOL_FSE_MAX_LOG };

/* How many of the 2^log states each symbol has. -1 stands for one state that is less likely than the rest. */
typedef struct SolFseDistribution {
    unsigned log;
    unsigned symbol_count;
    int16_t shares[SOL_FSE_MAX_SYMBOLS];
} SolFseDistribution;

/* The state after this one is `base` plus the next `bit_count` bits. */
typedef struct SolFseState {
    uint8_t symbol;
    uint8_t bit_count;
    uint16_t base;
} SolFseState;

/* Moves past a table description. Returns false if it is damaged, or goes over either limit. */
bool sol_fse_read(SolBytes *bytes, unsigned max_log, unsigned max_symbols, SolFseDistribution *distribution);

void sol_fse_build(const SolFseDistribution *distribution, SolFseState *states);

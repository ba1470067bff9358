/* Bytes that compress, in the ways that decoders have paths for. */
#pragma once

#include "tests/unit/support.h"

/* Random bytes mixed with repeats of up to `longest` bytes from up to `farthest` back. */
static inline void fill_with_repeats(uint8_t *bytes, size_t size, uint64_t *seed, size_t longest, size_t farthest) {
    for (size_t done = 0; done < size;) {
        size_t distance = 1 + test_random(seed) % farthest;
        bool repeats = distance <= done && test_random(seed) % 3;
        for (size_t left = 1 + test_random(seed) % longest; left && done < size; left--, done++)
            bytes[done] = repeats ? bytes[done - distance] : (uint8_t)test_random(seed);
    }
}

static inline void fill_with_ascending_numbers(uint8_t *bytes, size_t size, uint64_t *seed) {
    uint64_t number = test_random(seed) >> 20;
    uint64_t step = (uint64_t)1 << test_random(seed) % 12;
    for (size_t done = 0; done < size; done += sizeof number, number += 1 + test_random(seed) % step)
        memcpy(bytes + done, &number, SOL_MIN(sizeof number, size - done));
}

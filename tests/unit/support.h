/* What unit tests share: a context for each test, seeded random numbers, and a loop over instruction sets. */
#pragma once

#include "core/context.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static inline int test_setup(void **state) {
    SolSettings settings;
    sol_settings_init(&settings);
    SolMemory *root = sol_memory_create_root((size_t)settings.memory_limit);
    SolContext *context = sol_context_create(root, &settings);
    *state = context;
    return 0;
}

static inline int test_teardown(void **state) {
    sol_memory_destroy(sol_memory_root(((SolContext *)*state)->memory));
    return 0;
}

/* A test whose `*state` is a fresh SolContext. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, test_setup, test_teardown)

/* SplitMix64. */
static inline uint64_t test_random(uint64_t *seed) {
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* Runs the next statement with each supported instruction set in use, plain C first. */
#define FOR_EACH_ISA(isa)                                                                                              \
    for (SolIsa isa = SOL_ISA_SCALAR; isa > SOL_ISA_AUTO; isa--)                                                       \
        if (sol_isa_supported(isa) && (sol_isa_use(isa), true))

static inline void assert_raises(const char *error_class, void (*body)(void *), void *argument) {
    SolError error;
    assert_false(sol_try(body, argument, &error));
    assert_string_equal(error.error_class, error_class);
}

/* Whether to run whole matrices, as under `./dev test --full`. */
static inline bool test_is_full(void) { return getenv("SOLITON_FULL") && !strcmp(getenv("SOLITON_FULL"), "1"); }

static inline int test_remove_entry(const char *path, SOL_UNUSED const struct stat *status, SOL_UNUSED int kind,
                                    SOL_UNUSED struct FTW *walk) {
    return remove(path);
}

static inline int test_remove_tree(const char *folder) {
    return nftw(folder, test_remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

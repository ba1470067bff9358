/* Runs each microbenchmark on each instruction set, in and out of cache. */
#include "perf/micro/micro.h"
#include "perf/micro/shim.h"

#include <stdio.h>

enum { MOST_VARIANTS = 2048 };

typedef struct Variant {
    void (*body)(MicroRun *run);
    SolIsa isa;
    size_t rows;
} Variant;

static uint64_t random_state;

uint64_t micro_random(void) {
    uint64_t bits = random_state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

bool micro_keep_running(MicroRun *run) { return shim_keep_running(run->timer); }

static void run_variant(void *timer, void *argument) {
    const Variant *variant = argument;
    SolSettings settings;
    sol_settings_init(&settings);
    settings.isa = variant->isa;
    SolMemory *root = sol_memory_create_root((size_t)settings.memory_limit);
    random_state = 0;
    variant->body(&(MicroRun){sol_context_create(root, &settings), variant->rows, timer});
    sol_memory_destroy(root);
}

void micro_register(const char *name, void (*body)(MicroRun *run)) {
    static const struct {
        const char *name;
        size_t rows;
    } sizes[] = {{"in_cache", 1 << 13}, {"out_of_cache", 1 << 24}};
    static Variant variants[MOST_VARIANTS];
    static size_t count;

    for (size_t size = 0; size < SOL_COUNT_OF(sizes); size++) {
        for (SolIsa isa = SOL_ISA_AVX512; isa < SOL_ISA_COUNT; isa++) {
            if (!sol_isa_supported(isa))
                continue;
            SOL_ASSERT(count < MOST_VARIANTS);
            char label[128];
            snprintf(label, sizeof label, "%s/%s/%s", name, sizes[size].name, sol_isa_names[isa]);
            variants[count] = (Variant){body, isa, sizes[size].rows};
            shim_register(label, sizes[size].rows, run_variant, &variants[count++]);
        }
    }
}

int main(int argc, char **argv) { return shim_main(argc, argv); }

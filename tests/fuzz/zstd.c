/* The input is a Zstandard frame that states its size. What both our decoder and the library take must decode alike. */
#include "kernels/decode/zstd/zstd.h"

#include "kernels/decode/decode.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <zstd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t full_size = ZSTD_getFrameContentSize(data, size);
    if (full_size > SOL_MIB)
        return 0;
    SolMemory *memory = sol_memory_create_root(SOL_GIB);
    SolZstd *zstd = sol_zstd_create(memory);
    uint8_t *source = memcpy(sol_alloc_zero(memory, size + SOL_DECODE_SLACK), data, size);
    uint8_t *expected = sol_alloc(memory, full_size);
    uint8_t *actual = sol_alloc(memory, full_size + SOL_DECODE_SLACK);
    bool library_decodes = ZSTD_decompress(expected, full_size, data, size) == full_size;
    for (SolIsa isa = SOL_ISA_SCALAR; isa > SOL_ISA_AUTO; isa--) {
        if (!sol_isa_supported(isa))
            continue;
        sol_isa_use(isa);
        if (sol_zstd_decompress(zstd, (SolBytes){source, source + size}, actual, full_size) && library_decodes &&
            memcmp(actual, expected, full_size))
            abort();
    }
    sol_memory_destroy(memory);
    return 0;
}

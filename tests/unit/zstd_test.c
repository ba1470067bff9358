/* The Zstandard kernels against the library, on sound and on damaged frames. */
#include "kernels/decode/decode.h"
#include "kernels/decode/zstd/zstd.h"
#include "tests/unit/compressible.h"

#include <zstd.h>

enum { MAX_SIZE = 700000, ROUNDS = 1000 };

/* Bytes with few repeats, whose codes are shorter the larger `skew` is. */
static void fill_with_skewed_bytes(uint8_t *bytes, size_t size, uint64_t *seed, unsigned skew) {
    for (size_t i = 0; i < size; i++) {
        uint64_t bits = test_random(seed);
        bytes[i] = (uint8_t)(bits % (256 >> skew) * (bits >> 8 & 0xFF) >> 8);
    }
}

/* Repeats at a few distances that drift down, which is what recent offsets are for. */
static void fill_with_recent_repeats(uint8_t *bytes, size_t size, uint64_t *seed) {
    size_t distances[] = {90, 300, 1000};
    for (size_t done = 0; done < size;) {
        size_t *distance = &distances[test_random(seed) % SOL_COUNT_OF(distances)];
        *distance = *distance < 20 ? 1000 : *distance - (test_random(seed) % 4 == 0);
        bool repeats = *distance <= done && test_random(seed) % 4;
        for (size_t left = 1 + test_random(seed) % 12; left && done < size; left--, done++)
            bytes[done] = repeats ? bytes[done - *distance] : (uint8_t)test_random(seed);
    }
}

static void fill(uint8_t *bytes, size_t size, uint64_t *seed) {
    uint64_t choice = test_random(seed);
    switch (choice % 7) {
    case 0: fill_with_ascending_numbers(bytes, size, seed); break;
    case 1: fill_with_skewed_bytes(bytes, size, seed, choice / 7 % 7); break;
    case 2: fill_with_recent_repeats(bytes, size, seed); break;
    case 3: memset(bytes, (int)choice, size); break;
    default: fill_with_repeats(bytes, size, seed, (size_t)4 << choice / 7 % 15, (size_t)1 << choice / 105 % 20);
    }
}

static bool has_kernels(SolIsa isa) { return isa == SOL_ISA_AVX512 || isa == SOL_ISA_AVX2; }

/* The two need not agree on which damaged frames to refuse, but what both take must decode alike. */
static void expect_agreement(SolMemory *memory, const uint8_t *frame, size_t frame_size, size_t size, bool is_sound) {
    SolMemory *scope = sol_memory_create(memory);
    SolZstd *zstd = sol_zstd_create(scope);
    uint8_t *source = memcpy(sol_alloc_zero(scope, frame_size + SOL_DECODE_SLACK), frame, frame_size);
    uint8_t *expected = sol_alloc(scope, size);
    uint8_t *actual = sol_alloc(scope, size + SOL_DECODE_SLACK);
    bool library_decodes = ZSTD_decompress(expected, size, frame, frame_size) == size;
    assert_true(library_decodes || !is_sound);
    FOR_EACH_ISA (isa) {
        memset(actual, 0, size);
        bool decodes = sol_zstd_decompress(zstd, (SolBytes){source, source + frame_size}, actual, size);
        assert_true(!is_sound || decodes == has_kernels(isa));
        assert_true(!decodes || !library_decodes || !memcmp(actual, expected, size));
    }
    sol_memory_destroy(scope);
}

static size_t compress(uint8_t *frame, const uint8_t *bytes, size_t size, int level, ZSTD_cParameter flag, int value) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, flag, value);
    size_t frame_size = ZSTD_compress2(context, frame, ZSTD_compressBound(size), bytes, size);
    ZSTD_freeCCtx(context);
    assert_false(ZSTD_isError(frame_size));
    return frame_size;
}

static void frames_decode_as_in_the_library(void **state) {
    static const int levels[] = {1, 3, -3, 7, 1, 16, 3};
    SolContext *context = *state;
    uint64_t seed = 1;
    uint8_t *bytes = sol_alloc(context->memory, MAX_SIZE);
    uint8_t *frame = sol_alloc(context->memory, ZSTD_compressBound(MAX_SIZE));
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t size = round < 100 ? round : test_random(&seed) % (round % 10 ? 20000 : MAX_SIZE);
        size_t split = round % 3 || !size ? size : test_random(&seed) % size;
        fill(bytes, split, &seed);
        fill(bytes + split, size - split, &seed);
        size_t frame_size =
            compress(frame, bytes, size, levels[round % SOL_COUNT_OF(levels)], ZSTD_c_contentSizeFlag, round % 4 != 0);
        expect_agreement(context->memory, frame, frame_size, size, true);
        expect_agreement(context->memory, frame, frame_size, size / 2, size == 0);
        expect_agreement(context->memory, frame, test_random(&seed) % frame_size, size, false);
        for (int damage = 0; damage < 8; damage++) {
            size_t place = test_random(&seed) % (damage % 2 ? frame_size : SOL_MIN(frame_size, 60));
            uint8_t original = frame[place];
            frame[place] = (uint8_t)test_random(&seed);
            expect_agreement(context->memory, frame, frame_size, size, false);
            frame[place] = original;
        }
    }
}

static void checksums_and_further_frames_are_left_to_the_library(void **state) {
    enum { SIZE = 1000, ROOM = 4 * SIZE };
    SolContext *context = *state;
    SolZstd *zstd = sol_zstd_create(context->memory);
    uint8_t bytes[ROOM] = {0};
    uint8_t frame[ROOM] = {0};
    size_t frame_size = compress(frame, bytes, SIZE, 1, ZSTD_c_checksumFlag, 1);
    assert_false(sol_zstd_decompress(zstd, (SolBytes){frame, frame + frame_size}, bytes, SIZE));
    frame_size = compress(frame, bytes, SIZE, 1, ZSTD_c_contentSizeFlag, 0);
    frame_size += compress(frame + frame_size, bytes, 0, 1, ZSTD_c_contentSizeFlag, 0);
    assert_false(sol_zstd_decompress(zstd, (SolBytes){frame, frame + frame_size}, bytes, SIZE));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(frames_decode_as_in_the_library),
                                       TEST(checksums_and_further_frames_are_left_to_the_library)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

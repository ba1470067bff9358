/* The Snappy kernel against the library, on sound and on damaged streams. */
#include "kernels/decode/snappy.h"
#include "tests/unit/compressible.h"

#include <snappy-c.h>

static void expect_agreement(SolMemory *memory, const char *stream, size_t stream_size, size_t size) {
    uint8_t *source = memcpy(sol_alloc_zero(memory, stream_size + SOL_DECODE_SLACK), stream, stream_size);
    char *expected = sol_alloc(memory, size);
    uint8_t *actual = sol_alloc(memory, size + SOL_DECODE_SLACK);
    size_t produced = size;
    bool is_sound = snappy_uncompress(stream, stream_size, expected, &produced) == SNAPPY_OK && produced == size;
    FOR_EACH_ISA (isa) {
        if (!sol_snappy_kernels()->decompress)
            continue;
        memset(actual, 0, size);
        assert_int_equal(sol_snappy_kernels()->decompress((SolBytes){source, source + stream_size}, actual, size),
                         is_sound);
        assert_true(!is_sound || !memcmp(actual, expected, size));
    }
    sol_free(source);
    sol_free(expected);
    sol_free(actual);
}

static void streams_decode_as_in_the_library(void **state) {
    enum { MAX_SIZE = 150000 };
    SolContext *context = *state;
    uint64_t seed = 1;
    uint8_t *bytes = sol_alloc(context->memory, MAX_SIZE);
    char *stream = sol_alloc(context->memory, snappy_max_compressed_length(MAX_SIZE));
    for (size_t round = 0; round < 1000; round++) {
        size_t size = round < 200 ? round : test_random(&seed) % (round % 20 ? 6000 : MAX_SIZE);
        if (round % 5 == 1)
            fill_with_ascending_numbers(bytes, size, &seed);
        else
            fill_with_repeats(bytes, size, &seed, (size_t)4 << round % 7, (size_t)1 << round % 17);
        size_t stream_size = snappy_max_compressed_length(size);
        assert_int_equal(snappy_compress((char *)bytes, size, stream, &stream_size), SNAPPY_OK);
        expect_agreement(context->memory, stream, stream_size, size);
        expect_agreement(context->memory, stream, test_random(&seed) % stream_size, size);
        for (int damage = 0; damage < 6; damage++) {
            size_t place = test_random(&seed) % stream_size;
            char original = stream[place];
            stream[place] = (char)test_random(&seed);
            expect_agreement(context->memory, stream, stream_size, size);
            stream[place] = original;
        }
    }
}

/* The library never writes these: copies of under four bytes, and distances in four bytes. */
static void unusual_elements_decode_as_in_the_library(void **state) {
    SolContext *context = *state;
    uint64_t seed = 2;
    SolText stream = {.arena = context->arena};
    enum { SIZE = 16000 };
    sol_text_append(&stream, (uint8_t[]){(SIZE & 127) | 128, SIZE >> 7, 0, 'a'}, 4);
    for (size_t done = 1, length; done < SIZE; done += length) {
        length = 1 + test_random(&seed) % SOL_MIN(9, SIZE - done);
        uint64_t choice = test_random(&seed) % 40;
        unsigned kind = choice < 15 ? 0 : choice < 39 ? 2 : 3;
        uint64_t payload[] = {kind ? 1 + test_random(&seed) % SOL_MIN(done, 20) : test_random(&seed), 7};
        sol_text_putc(&stream, (char)((length - 1) << 2 | kind));
        sol_text_append(&stream, payload, kind ? 2 * kind - 2 : length);
    }
    assert_int_equal(snappy_validate_compressed_buffer(stream.data, stream.length), SNAPPY_OK);
    expect_agreement(context->memory, stream.data, stream.length, SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(streams_decode_as_in_the_library),
                                       TEST(unusual_elements_decode_as_in_the_library)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

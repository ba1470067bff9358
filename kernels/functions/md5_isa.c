/* RFC 1321 on vectors. */
#include "kernels/functions/md5.h"
#include "kernels/simd/simd.h"

enum { BLOCK_BYTES = 64, BLOCK_WORDS = 16, LENGTH_BYTES = 8 };

/* The whole part of 2^32 times |sin(step + 1)|. */
static const uint32_t sines[64] = {
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391};

static void mix_block(SolU32s state[4], const SolU32s words[BLOCK_WORDS], SolU32s is_active) {
    static const int rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    SolU32s a = state[0];
    SolU32s b = state[1];
    SolU32s c = state[2];
    SolU32s d = state[3];
#pragma GCC unroll 64
    for (size_t step = 0; step < 64; step++) {
        size_t round = step / 16;
        SolU32s mixed = round == 0   ? (b & c) | (~b & d)
                        : round == 1 ? (d & b) | (~d & c)
                        : round == 2 ? b ^ c ^ d
                                     : c ^ (b | ~d);
        size_t word = round == 0 ? step : round == 1 ? 5 * step + 1 : round == 2 ? 3 * step + 5 : 7 * step;
        SolU32s sum = a + words[word % BLOCK_WORDS] + sines[step] + mixed;
        int rotation = rotations[round][step % 4];
        a = d;
        d = c;
        c = b;
        b += sum << rotation | sum >> (32 - rotation);
    }
    state[0] += a & is_active;
    state[1] += b & is_active;
    state[2] += c & is_active;
    state[3] += d & is_active;
}

SOL_INLINE uint32_t block_count(const SolString *string) { return (string->length + LENGTH_BYTES) / BLOCK_BYTES + 1; }

/* A block of the padded message: its bytes, a 1 bit, zeros, and at the very end its length in bits. */
SOL_INLINE void fill_block(const SolString *string, size_t block, uint8_t *target) {
    size_t start = block * BLOCK_BYTES;
    for (size_t offset = 0; offset < BLOCK_BYTES; offset += SOL_LANES8) {
        size_t from = SOL_MIN(start + offset, string->length);
        SOL_STORE(target + offset,
                  sol_load_partial(sol_string_data(string) + from, SOL_MIN(string->length - from, (size_t)SOL_LANES8)));
    }
    if (string->length - start < BLOCK_BYTES)
        target[string->length - start] = 0x80;
    if (block + 1 == block_count(string))
        memcpy(target + BLOCK_BYTES - LENGTH_BYTES, &(uint64_t){8 * (uint64_t)string->length}, LENGTH_BYTES);
}

static void digest_lanes(const SolString *strings, size_t count, char *digests) {
    SolU32s state[] = {SOL_SPLAT(SolU32s, 0x67452301), SOL_SPLAT(SolU32s, 0xEFCDAB89), SOL_SPLAT(SolU32s, 0x98BADCFE),
                       SOL_SPLAT(SolU32s, 0x10325476)};
    SolU32s blocks = {0};
    for (size_t lane = 0; lane < count; lane++)
        blocks[lane] = block_count(&strings[lane]);
    for (uint32_t block = 0, most = sol_reduce_max_u32(blocks); block < most; block++) {
        uint8_t bytes[SOL_LANES32 * BLOCK_BYTES];
        for (size_t lane = 0; lane < SOL_LANES32; lane++)
            fill_block(&strings[SOL_MIN(lane, count - 1)], block, bytes + lane * BLOCK_BYTES);
        SolU32s words[BLOCK_WORDS];
        for (uint32_t word = 0; word < BLOCK_WORDS; word++)
            words[word] = sol_gather32(bytes, sol_iota32() * BLOCK_WORDS + word);
        mix_block(state, words, (SolU32s)(blocks > block));
    }
    for (size_t lane = 0; lane < count; lane++)
        memcpy(digests + lane * SOL_MD5_BYTES,
               (uint32_t[]){state[0][lane], state[1][lane], state[2][lane], state[3][lane]}, SOL_MD5_BYTES);
}

static void digest(const SolString *strings, size_t rows, char *digests) {
    for (size_t row = 0; row < rows; row += SOL_LANES32)
        digest_lanes(strings + row, SOL_MIN(rows - row, (size_t)SOL_LANES32), digests + row * SOL_MD5_BYTES);
}

const SolMd5Kernels SOL_KERNELS(md5) = {digest};

/* Deletion vectors. CRoaring decodes each 32-bit bitmap but trusts its contents, so the result is checked here. */
#include "io/tables/deletion_vector.h"

#include "io/tables/filesystem.h"

#include <libdeflate.h>
#include <roaring/roaring.h>

enum { MAGIC = 1681511377, HEADER_SIZE = 12, KEY_SIZE = 4, MAX_ROWS_PER_BYTE = 1 << 14 };

typedef struct Positions {
    uint64_t *items;
    size_t count, capacity;
} Positions;

static bool add_position(uint64_t position, void *state) {
    Positions *positions = state;
    if (positions->count == positions->capacity ||
        (positions->count && position <= positions->items[positions->count - 1]))
        return false;
    positions->items[positions->count++] = position;
    return true;
}

/* Returns the bytes that the bitmap and its key took, or 0 if they are damaged. */
static size_t add_bitmap(Positions *positions, const char *bytes, size_t size) {
    size_t used = size > KEY_SIZE ? roaring_bitmap_portable_deserialize_size(bytes + KEY_SIZE, size - KEY_SIZE) : 0;
    roaring_bitmap_t *bitmap = used ? roaring_bitmap_portable_deserialize_safe(bytes + KEY_SIZE, used) : NULL;
    if (!bitmap)
        return 0;
    bool complete = roaring_iterate64(bitmap, add_position, (uint64_t)sol_load32(bytes) << 32, positions);
    roaring_bitmap_free(bitmap);
    return complete ? KEY_SIZE + used : 0;
}

SolDeletedRows sol_deletion_vector_decode(SolArena *arena, const char *source, const char *bytes, size_t size,
                                          int64_t cardinality, int64_t rows) {
    if (size < HEADER_SIZE || sol_load32(bytes) != MAGIC)
        sol_raise_damaged(source, "a deletion vector is not in the portable Roaring format");
    if ((uint64_t)cardinality > size * MAX_ROWS_PER_BYTE || (rows >= 0 && cardinality > rows))
        sol_raise_damaged(source, "a deletion vector cannot hold %lld rows", (long long)cardinality);
    Positions positions = {SOL_BUFFER(arena, uint64_t, cardinality), 0, (size_t)cardinality};
    size_t offset = HEADER_SIZE;
    for (uint64_t left = sol_load64(bytes + sizeof(uint32_t)); left; left--) {
        size_t used = add_bitmap(&positions, bytes + offset, size - offset);
        if (!used)
            sol_raise_damaged(source, "a deletion vector's bitmap is corrupt");
        offset += used;
    }
    if (positions.count != positions.capacity)
        sol_raise_damaged(source, "a deletion vector holds %zu rows, not %zu", positions.count, positions.capacity);
    return (SolDeletedRows){positions.items, positions.count};
}

SolDeletedRows sol_deletion_vector_read(SolArena *arena, const char *path, int64_t offset, int64_t size,
                                        int64_t cardinality, int64_t rows) {
    SolText framed = sol_file_read_range(arena, path, offset, size);
    size_t length = framed.length - SOL_DELETION_VECTOR_FRAME;
    if (size < SOL_DELETION_VECTOR_FRAME || __builtin_bswap32(sol_load32(framed.data)) != length)
        sol_raise_damaged(path, "the deletion vector at offset %lld has the wrong length", (long long)offset);
    const char *bytes = framed.data + sizeof(uint32_t);
    if (libdeflate_crc32(0, bytes, length) != __builtin_bswap32(sol_load32(bytes + length)))
        sol_raise_damaged(path, "the deletion vector at offset %lld fails its checksum", (long long)offset);
    return sol_deletion_vector_decode(arena, path, bytes, length, cardinality, rows);
}

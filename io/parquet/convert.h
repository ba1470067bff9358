/* From stored values to SQL values. Pages, dictionaries and statistics all take this one way. */
#pragma once

#include "core/vector.h"
#include "io/parquet/footer.h"
#include "kernels/functions/zone.h"

typedef struct SolConversion SolConversion;

struct SolConversion {
    const SolParquetLeaf *leaf;
    const SolType *type;
    /* Fills in `result`, and returns NULL or what is wrong with the values. */
    const char *(*run)(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                       SolVector *result);
    /* For numbers: each is multiplied, or divided exactly, and must then lie in a range. */
    SolInt128 multiplier;
    int64_t divisor;
    SolInt128 min;
    SolInt128 max;
    bool is_legacy_calendar;
    const SolZone *writer_zone;
};

/* Returns false unless the leaf's values can be read as `type` without loss. */
bool sol_conversion_plan(const SolContext *context, const SolFooter *footer, const SolParquetLeaf *leaf,
                         const SolType *type, SolConversion *conversion);

/* `stored` holds SolStrings for BYTE_ARRAY, a byte each for BOOLEAN, and otherwise values as PLAIN spells them, at
 * any alignment; SOL_DECODE_SLACK bytes after them can be read. The result is flat or narrow, has no NULLs, and may
 * borrow from `stored`. Returns NULL, or what is wrong with the values. */
SOL_INLINE const char *sol_convert(const SolConversion *conversion, SolArena *arena, const void *stored, size_t count,
                                   SolVector *result) {
    *result = (SolVector){.type = conversion->type};
    return conversion->run(conversion, arena, stored, count, result);
}

/* Whether a page's bytes become text as they are, and so must be checked. */
SOL_INLINE bool sol_conversion_reads_text(const SolConversion *conversion) {
    return conversion->type->id == SOL_STRING && conversion->leaf->logical != SOL_LOGICAL_UUID;
}

/* The bytes of a stored value. */
SOL_INLINE size_t sol_stored_size(const SolParquetLeaf *leaf) {
    return leaf->physical == SOL_PHYSICAL_BYTE_ARRAY ? sizeof(SolString) : (size_t)leaf->width;
}

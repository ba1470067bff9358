/* Between SQL types and Arrow schemas. */
#pragma once

#include "api/include/soliton.h"
#include "core/type.h"

#define SOL_INVALID_ARROW "INVALID_ARROW_DATA"

typedef enum SolArrowKind {
    SOL_ARROW_UNREADABLE, /* raises if it is read */
    SOL_ARROW_NULL,
    SOL_ARROW_BITS,
    SOL_ARROW_FLOAT,
    SOL_ARROW_INTEGER, /* also dates, times and decimals */
    SOL_ARROW_DAYS_MILLIS,
    SOL_ARROW_MONTHS_DAYS_NANOS,
    SOL_ARROW_BYTES,
    SOL_ARROW_BYTES_VIEW,
    SOL_ARROW_FIXED_BYTES,
    SOL_ARROW_LIST,
    SOL_ARROW_LIST_VIEW,
    SOL_ARROW_FIXED_LIST,
    SOL_ARROW_MAP,
    SOL_ARROW_STRUCT,
    SOL_ARROW_DICTIONARY, /* the one child holds the entries */
    SOL_ARROW_RUNS,       /* the children are the ends of runs, and their values */
} SolArrowKind;

/* How a column of the host's is laid out, and the type that it is read as. */
typedef struct SolArrowLayout {
    SolArrowKind kind;
    const SolType *type;
    const char *name;
    const char *format;
    size_t width; /* bytes in a value, offset or code; or elements in a fixed list */
    bool is_unsigned;
    int64_t scaling; /* into the type's unit: a factor if positive, a divisor if negative, or 0 */
    size_t child_count;
    struct SolArrowLayout *children;
} SolArrowLayout;

/* Borrows nothing from `schema`. */
SolArrowLayout sol_arrow_layout(SolArena *arena, const struct ArrowSchema *schema);
/* Likewise, but raises unless it is that of record batches. */
SolArrowLayout sol_arrow_batch_layout(SolArena *arena, const struct ArrowSchema *schema);

/* The layout in which values of `type` are exported, but for its children. */
SolArrowLayout sol_arrow_export_layout(SolArena *arena, const SolType *type);
/* Fills `schema` for the host to release. It is left alone if this raises. */
void sol_arrow_export_schema(const SolType *type, struct ArrowSchema *schema);

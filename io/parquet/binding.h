/* Which of a file's fields, read how, make up a column of a table. */
#pragma once

#include "io/file_table.h"
#include "io/parquet/convert.h"

/* It mirrors its type. */
typedef struct SolBinding {
    const SolType *type;
    const char *name;             /* dotted, for messages */
    const SolParquetField *field; /* NULL if every row holds `constant` */
    SolValue constant;
    SolConversion conversion;          /* of a leaf */
    bool is_shredded;                  /* a VARIANT; `type` is then the struct that the file holds */
    const struct SolBinding *children; /* one for each field of a nested type */
} SolBinding;

typedef struct SolBindingFile {
    const SolContext *context;
    const char *path;
    const SolFooter *footer;
} SolBindingFile;

/* Binds the table's top-level `field`, which is number `index` of its schema, as `type`, which may lack some of its
 * struct fields. `mapping` may be NULL. Raises if the file holds something else under that name. */
SolBinding sol_bind_column(const SolBindingFile *file, SolArena *arena, const SolField *field, size_t index,
                           const SolFieldMapping *mapping, const SolType *type);

SOL_INLINE bool sol_binding_is_leaf(const SolBinding *binding) {
    return binding->field && binding->field->nesting == SOL_VOID;
}

/* Numbers for the members of a file table's structs, so that a scan can read a member as a column of its own.
 * A struct's own fields come first, and then, field by field, all that lies inside each. So the numbers of a schema's
 * fields are their indexes. */
#pragma once

#include "io/file_table.h"

/* How many numbers the type takes. */
size_t sol_member_count(const SolType *type);

/* The number of the member that `names` lead to from a field of the schema, or -1 if it cannot be read alone. */
long sol_member_number(const SolFileTable *table, size_t field, SolNameList names);

typedef struct SolMemberPath {
    size_t field;        /* of the schema, in which the member lies */
    const SolType *type; /* to bind that field as: structs of one field each, down to the member */
} SolMemberPath;

/* For a member, or a field of the schema, that is read as `type`. */
SolMemberPath sol_member_path(SolArena *arena, const SolType *schema, size_t number, const SolType *type);

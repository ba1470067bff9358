/* Numbers for the members of structs. */
#include "io/scan/members.h"

/* The number of the first member inside a field. */
static size_t first_inside(const SolType *type, size_t field) {
    size_t number = type->field_count;
    for (size_t i = 0; i < field; i++)
        number += sol_member_count(type->fields[i].type);
    return number;
}

size_t sol_member_count(const SolType *type) {
    return type->id == SOL_STRUCT ? first_inside(type, type->field_count) : 0;
}

long sol_member_number(const SolFileTable *table, size_t field, SolNameList names) {
    const SolType *parent = table->table.schema;
    const SolFieldMapping *mappings = table->mappings;
    size_t first = 0;
    SOL_EACH (name, names) {
        first += first_inside(parent, field);
        parent = parent->fields[field].type;
        long place = sol_type_find_field(parent, *name);
        if (place < 0 || parent->is_variant || (mappings && mappings[field].missing_value))
            return -1;
        mappings = mappings ? mappings[field].children : NULL;
        field = (size_t)place;
    }
    /* A default stands in for a missing member only where the struct around it is not NULL. */
    return mappings && mappings[field].missing_value ? -1 : (long)(first + field);
}

SolMemberPath sol_member_path(SolArena *arena, const SolType *schema, size_t number, const SolType *type) {
    if (number < schema->field_count)
        return (SolMemberPath){number, type};
    number -= schema->field_count;
    size_t field = 0;
    for (size_t inside; number >= (inside = sol_member_count(schema->fields[field].type)); field++)
        number -= inside;
    const SolType *parent = schema->fields[field].type;
    SolMemberPath inner = sol_member_path(arena, parent, number, type);
    SolField only = {parent->fields[inner.field].name, inner.type};
    return (SolMemberPath){field, sol_type_struct(arena, &only, 1)};
}

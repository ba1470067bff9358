/* Binding by field id or by name, file by file. */
#include "io/parquet/binding.h"

#include "io/parquet/schema.h"

/* A field of the table's schema, and the part of it that the query wants. */
typedef struct Wanted {
    const char *name;
    const SolType *full_type;
    const SolType *type;
    const SolFieldMapping *mapping;
} Wanted;

/* The search starts at `hint`, the field's place in the table, which is where most files have it. */
static const SolParquetField *find_by_name(const SolBindingFile *file, const SolParquetField *parent, const char *name,
                                           size_t hint) {
    const SolParquetField *in_other_case = NULL;
    bool is_ambiguous = false;
    for (size_t i = 0; i < parent->child_count; i++) {
        const SolParquetField *member = &parent->children[(hint + i) % parent->child_count];
        if (!strcmp(member->name, name))
            return member;
        if (sol_name_equal(member->name, name)) {
            is_ambiguous |= in_other_case != NULL;
            in_other_case = member;
        }
    }
    if (is_ambiguous)
        sol_raise(SOL_BAD_FILE, "File %s has several fields named `%s`, which differ only in case.", file->path, name);
    return in_other_case;
}

static const SolParquetField *find_by_id(const SolParquetField *parent, int32_t id, size_t hint) {
    for (size_t i = 0; i < parent->child_count; i++) {
        const SolParquetField *member = &parent->children[(hint + i) % parent->child_count];
        if (member->id == id)
            return member;
    }
    return NULL;
}

static const SolParquetField *find_member(const SolBindingFile *file, const SolParquetField *parent, const char *name,
                                          const SolFieldMapping *mapping, size_t hint) {
    if (mapping && mapping->field_id != SOL_NO_FIELD_ID && file->footer->has_field_ids)
        return find_by_id(parent, mapping->field_id, hint);
    if (!mapping || !mapping->stored_name)
        return find_by_name(file, parent, name, hint);
    const SolParquetField *member = find_by_name(file, parent, mapping->stored_name, hint);
    for (size_t i = 0; !member && i < mapping->later_names.count; i++)
        member = find_by_name(file, parent, mapping->later_names.items[i], hint);
    return member;
}

static _Noreturn void refuse_type(const SolBindingFile *file, SolArena *arena, const SolBinding *binding) {
    const SolParquetField *field = binding->field;
    const char *stored = field->nesting == SOL_VOID ? sol_leaf_describe(arena, &field->leaf)
                                                    : sol_type_name(arena, sol_parquet_field_type(arena, field));
    if (field->nesting == SOL_VOID && !sol_leaf_type(&field->leaf))
        sol_raise(SOL_UNSUPPORTED, "Column `%s` of %s has the Parquet type %s, which cannot be read.", binding->name,
                  file->path, stored);
    sol_raise(SOL_TYPE_MISMATCH, "Column `%s` of %s is stored as %s, which cannot be read as %s.", binding->name,
              file->path, stored, sol_type_name(arena, binding->type));
}

static bool has_values(const SolParquetField *field) {
    if (field->nesting == SOL_VOID)
        return true;
    for (size_t i = 0; i < field->child_count; i++)
        if (has_values(&field->children[i]))
            return true;
    return false;
}

static SolBinding bind_field(const SolBindingFile *file, SolArena *arena, const SolParquetField *field, Wanted wanted);

static const SolBinding *bind_children(const SolBindingFile *file, SolArena *arena, const SolParquetField *parent,
                                       Wanted wanted) {
    bool is_struct = parent->nesting == SOL_STRUCT;
    SolBinding *children = SOL_NEW_ARRAY(arena, SolBinding, wanted.type->field_count);
    for (size_t i = 0; i < wanted.type->field_count; i++) {
        const SolField *member = &wanted.type->fields[i];
        bool is_pruned = wanted.type->field_count != wanted.full_type->field_count;
        long place = is_pruned ? sol_type_find_field(wanted.full_type, member->name) : (long)i;
        SOL_ASSERT(place >= 0);
        Wanted child = {is_struct ? sol_sprintf(arena, "%s.%s", wanted.name, member->name) : wanted.name,
                        wanted.full_type->fields[place].type, member->type,
                        wanted.mapping && wanted.mapping->children ? &wanted.mapping->children[place] : NULL};
        const SolParquetField *stored =
            is_struct ? find_member(file, parent, member->name, child.mapping, (size_t)place) : &parent->children[i];
        children[i] = bind_field(file, arena, stored, child);
    }
    return children;
}

static SolBinding bind_field(const SolBindingFile *file, SolArena *arena, const SolParquetField *field, Wanted wanted) {
    SolBinding binding = {.type = wanted.type, .name = wanted.name, .constant = SOL_NULL_VALUE};
    if (!field && wanted.mapping && wanted.mapping->missing_value)
        binding.constant = *wanted.mapping->missing_value;
    if (!field || field->leaf.logical == SOL_LOGICAL_NULL || !has_values(field))
        return binding;

    binding.field = field;
    if (field->nesting == SOL_VOID) {
        if (!sol_leaf_type(&field->leaf) ||
            !sol_conversion_plan(file->context, file->footer, &field->leaf, wanted.type, &binding.conversion))
            refuse_type(file, arena, &binding);
    } else {
        if (field->nesting != wanted.type->id)
            refuse_type(file, arena, &binding);
        binding.is_shredded = wanted.type->is_variant && find_by_name(file, field, "typed_value", 0);
        if (binding.is_shredded) {
            binding.type = sol_parquet_members_type(arena, field);
            wanted = (Wanted){wanted.name, binding.type, binding.type, NULL};
        }
        binding.children = bind_children(file, arena, field, wanted);
    }
    return binding;
}

SolBinding sol_bind_column(const SolBindingFile *file, SolArena *arena, const SolField *field, size_t index,
                           const SolFieldMapping *mapping, const SolType *type) {
    const SolParquetField *stored = find_member(file, &file->footer->root, field->name, mapping, index);
    return bind_field(file, arena, stored, (Wanted){field->name, field->type, type, mapping});
}

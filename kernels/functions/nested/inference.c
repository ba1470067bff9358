/* Merges and prints inferred types. */
#include "kernels/functions/nested/inference.h"

#include "kernels/functions/nested/nested.h"
#include "kernels/functions/scanner.h"

#include <stdlib.h>

static int compare_fields(const void *a, const void *b) {
    return strcmp(((const SolField *)a)->name, ((const SolField *)b)->name);
}

const SolType *sol_inferred_struct(SolArena *arena, SolFieldList fields, const SolType *otherwise) {
    if (fields.count)
        qsort(fields.items, fields.count, sizeof *fields.items, compare_fields);
    size_t kept = 0;
    SOL_EACH (field, fields) {
        SolField *last = kept ? &fields.items[kept - 1] : NULL;
        if (last && !strcmp(last->name, field->name))
            last->type = sol_merge_inferred(arena, last->type, field->type, otherwise);
        else
            fields.items[kept++] = *field;
    }
    return sol_type_struct(arena, fields.items, kept);
}

static const SolType *merge_numbers(const SolType *a, const SolType *b) {
    if (a->id != SOL_DECIMAL && b->id != SOL_DECIMAL)
        return a->id > b->id ? a : b;
    if (sol_type_is_floating(a) || sol_type_is_floating(b))
        return sol_type(SOL_DOUBLE);
    a = sol_decimal_for_type(a);
    b = sol_decimal_for_type(b);
    int scale = SOL_MAX(a->scale, b->scale);
    int precision = SOL_MAX(a->precision - a->scale, b->precision - b->scale) + scale;
    return precision > SOL_MAX_PRECISION ? sol_type(SOL_DOUBLE) : sol_type_decimal(precision, scale);
}

const SolType *sol_merge_inferred(SolArena *arena, const SolType *a, const SolType *b, const SolType *otherwise) {
    if (a->id == SOL_VOID || b->id == SOL_VOID)
        return a->id == SOL_VOID ? b : a;
    if (sol_type_is_numeric(a) && sol_type_is_numeric(b))
        return merge_numbers(a, b);
    if (sol_type_is_datetime(a) && sol_type_is_datetime(b) && a != b)
        return sol_type(sol_type_is_instant(a) || sol_type_is_instant(b) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    if (a->id != b->id || a->is_variant || b->is_variant)
        return otherwise;
    sol_check_stack();
    if (a->id == SOL_ARRAY)
        return sol_type_array(arena, sol_merge_inferred(arena, sol_element_type(a), sol_element_type(b), otherwise));
    SolFieldList fields = {0};
    for (size_t i = 0; i < a->field_count + b->field_count; i++)
        SOL_PUSH(arena, &fields, i < a->field_count ? a->fields[i] : b->fields[i - a->field_count]);
    return a->id == SOL_STRUCT ? sol_inferred_struct(arena, fields, otherwise) : a;
}

static void print_field_name(SolText *text, const char *name) {
    bool is_plain = *name && !sol_is_digit(*name);
    for (const char *at = name; *at; at++)
        is_plain &= sol_digit_value(*at) < 36 || *at == '_';
    sol_text_puts(text, is_plain ? "" : "`");
    for (const char *at = name; *at; at++)
        sol_text_append(text, *at == '`' ? "``" : at, *at == '`' ? 2 : 1);
    sol_text_puts(text, is_plain ? ": " : "`: ");
}

void sol_print_inferred(SolText *text, const SolType *type, const char *struct_word) {
    if (!sol_type_is_nested(type) || type->is_variant) {
        sol_text_puts(text, sol_type_label(text->arena, type));
        return;
    }
    sol_check_stack();
    sol_text_printf(text, "%s<", type->id == SOL_ARRAY ? "ARRAY" : struct_word);
    for (size_t i = 0; i < type->field_count; i++) {
        sol_text_puts(text, i ? ", " : "");
        if (type->id == SOL_STRUCT)
            print_field_name(text, type->fields[i].name);
        sol_print_inferred(text, type->fields[i].type, struct_word);
    }
    sol_text_putc(text, '>');
}

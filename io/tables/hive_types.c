/* Spark's rules for the types that a plain folder leaves unsaid. */
#include "io/tables/hive_types.h"

#include "kernels/functions/spelling.h"

/* Whether `text` starts as `shape`, in which 9 stands for any digit. */
static bool has_shape(const char *text, const char *shape) {
    for (; *shape; shape++, text++)
        if (*shape == '9' ? *text < '0' || *text > '9' : *text != *shape)
            return false;
    return true;
}

static bool parses_as(SolContext *context, const char *text, SolTypeId id) {
    SolValue value;
    return sol_value_parse(context, context->arena, sol_type(id), text, strlen(text), &value);
}

const SolType *sol_hive_value_type(SolContext *context, const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    size_t digit_count = strspn(digits, "0123456789");
    if (digit_count && !digits[digit_count]) {
        size_t precision = digit_count - strspn(digits, "0");
        if (parses_as(context, text, SOL_INT))
            return sol_type(SOL_INT);
        if (parses_as(context, text, SOL_BIGINT))
            return sol_type(SOL_BIGINT);
        if (precision <= SOL_MAX_PRECISION)
            return sol_type_decimal((int)precision, 0);
    }
    bool is_number = digit_count || *digits == '.' || !strcmp(digits, "NaN") || !strcmp(digits, "Infinity");
    if (is_number && parses_as(context, text, SOL_DOUBLE))
        return sol_type(SOL_DOUBLE);
    if (has_shape(text, "9999-99-99") && !text[10] && parses_as(context, text, SOL_DATE))
        return sol_type(SOL_DATE);
    if (has_shape(text, "9999-99-99 99:99:99") && (!text[19] || (has_shape(text + 19, ".9") && !text[21])) &&
        parses_as(context, text, SOL_TIMESTAMP))
        return sol_type(SOL_TIMESTAMP);
    return sol_type(SOL_STRING);
}

const SolType *sol_hive_wider_type(const SolType *a, const SolType *b) {
    if (a->id > b->id || (a->id == b->id && a->precision > b->precision))
        SOL_SWAP(a, b);
    if (a->id == SOL_VOID || a->id == b->id || (a->id == SOL_INT && sol_type_is_numeric(b)) ||
        (a->id == SOL_DATE && b->id == SOL_TIMESTAMP))
        return b;
    if (a->id == SOL_BIGINT && b->id == SOL_DECIMAL)
        return sol_type_decimal(SOL_MAX(b->precision, 20), 0);
    return sol_type(SOL_STRING);
}

bool sol_type_holds_void(const SolType *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (sol_type_holds_void(type->fields[i].type))
            return true;
    return type->id == SOL_VOID;
}

const SolType *sol_type_fill_voids(SolArena *arena, const SolType *type, const SolType *other) {
    if (type->id == SOL_VOID)
        return other;
    if (type->id != other->id || !sol_type_holds_void(type))
        return type;
    SolField *fields = sol_arena_copy(arena, type->fields, type->field_count * sizeof *fields);
    for (size_t i = 0; i < type->field_count; i++) {
        long place = type->id == SOL_STRUCT ? sol_type_find_field(other, fields[i].name) : (long)i;
        if (place >= 0)
            fields[i].type = sol_type_fill_voids(arena, fields[i].type, other->fields[place].type);
    }
    SolType *filled = sol_arena_copy(arena, type, sizeof *type);
    filled->fields = fields;
    return filled;
}

/* Spark's ANSI rules for which types convert to which. */
#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/nested/nested.h"

const char *sol_type_label(SolArena *arena, const SolType *type) {
    char *label = sol_strdup(arena, sol_type_name(arena, type));
    for (char *letter = label; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter -= 'a' - 'A';
    return label;
}

const SolType *sol_decimal_for_type(const SolType *type) {
    static const int precisions[] = {[SOL_TINYINT] = 3, [SOL_SMALLINT] = 5, [SOL_INT] = 10, [SOL_BIGINT] = 20};
    return sol_type_is_integer(type) ? sol_type_decimal(precisions[type->id], 0) : type;
}

const SolType *sol_type_beside_decimal(const SolExpr *operand) {
    const SolType *type = operand->type;
    if (!operand->is_literal || !sol_type_is_integer(type) || type->id == SOL_TINYINT || operand->constant.is_null)
        return sol_decimal_for_type(type);
    return sol_type_decimal(sol_decimal_digits(sol_value_to_integer(type, &operand->constant)), 0);
}

static const SolType *common_numeric(const SolType *a, const SolType *b) {
    if (sol_type_is_floating(a) || sol_type_is_floating(b))
        return sol_type(SOL_DOUBLE);
    if (sol_type_is_integer(a) && sol_type_is_integer(b))
        return a->id > b->id ? a : b;
    a = sol_decimal_for_type(a);
    b = sol_decimal_for_type(b);
    int whole = SOL_MAX(a->precision - a->scale, b->precision - b->scale);
    int scale = SOL_MIN(SOL_MAX(a->scale, b->scale), SOL_MAX_PRECISION - whole);
    return sol_type_decimal(whole + scale, scale);
}

static const SolType *common_with_string(const SolType *other) {
    if (sol_type_is_numeric(other))
        return sol_type(sol_type_is_integer(other) ? SOL_BIGINT : SOL_DOUBLE);
    return sol_type_is_interval(other) || (sol_type_is_nested(other) && !other->is_variant) ? NULL : other;
}

static const SolType *common_type(SolContext *context, const SolType *a, const SolType *b, bool names_count);

static const SolType *common_nested(SolContext *context, const SolType *a, const SolType *b, bool names_count) {
    if (a->field_count != b->field_count)
        return NULL;
    sol_check_stack();
    SolField *fields = SOL_NEW_ARRAY(context->arena, SolField, a->field_count);
    for (size_t i = 0; i < a->field_count; i++) {
        fields[i] =
            (SolField){a->fields[i].name, common_type(context, a->fields[i].type, b->fields[i].type, names_count)};
        if (!fields[i].type ||
            (a->id == SOL_STRUCT && names_count && !sol_name_equal(fields[i].name, b->fields[i].name)))
            return NULL;
    }
    SolType *type = sol_arena_copy(context->arena, a, sizeof *a);
    type->fields = fields;
    return type;
}

static const SolType *common_type(SolContext *context, const SolType *a, const SolType *b, bool names_count) {
    if (b->id == SOL_VOID || sol_type_equal(a, b))
        return a;
    if (a->id == SOL_VOID)
        return b;
    if (a->id == SOL_STRING || b->id == SOL_STRING)
        return common_with_string(a->id == SOL_STRING ? b : a);
    if (sol_type_is_numeric(a) && sol_type_is_numeric(b))
        return common_numeric(a, b);
    if (sol_type_is_datetime(a) && sol_type_is_datetime(b))
        return sol_type(sol_type_is_instant(a) || sol_type_is_instant(b) ? SOL_TIMESTAMP : SOL_TIMESTAMP_NTZ);
    if (a->id != b->id || a->is_variant || b->is_variant)
        return NULL;
    if (a->id == SOL_TIME)
        return a->precision > b->precision ? a : b;
    if (sol_type_is_interval(a))
        return sol_type_interval(SOL_MIN(a->first_unit, b->first_unit), SOL_MAX(a->last_unit, b->last_unit));
    return common_nested(context, a, b, names_count);
}

const SolType *sol_common_type(SolContext *context, const SolType *a, const SolType *b) {
    return common_type(context, a, b, true);
}

const SolType *sol_comparison_type(SolContext *context, const SolType *a, const SolType *b) {
    return common_type(context, a, b, false);
}

const SolType *sol_expr_unify(SolContext *context, const char *name, SolExprList items, size_t first, size_t step) {
    const SolType *type = sol_type(SOL_VOID);
    for (size_t i = first; i < items.count; i += step) {
        const SolType *common = sol_common_type(context, type, items.items[i]->type);
        if (!common)
            sol_raise("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                      "Input to `%s` should all be the same type, but it has \"%s\" and \"%s\".", name,
                      sol_type_label(context->arena, type), sol_type_label(context->arena, items.items[i]->type));
        type = common;
    }
    for (size_t i = first; i < items.count; i += step)
        items.items[i] = sol_expr_coerce(context, items.items[i], type);
    return type;
}

static bool are_spelled_alike(const SolType *a, const SolType *b) {
    for (size_t i = 0; a != b && i < a->field_count; i++)
        if ((a->id == SOL_STRUCT && strcmp(a->fields[i].name, b->fields[i].name) != 0) ||
            !are_spelled_alike(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

bool sol_type_identical(const SolType *a, const SolType *b) { return sol_type_equal(a, b) && are_spelled_alike(a, b); }

bool sol_type_is_orderable(const SolType *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (!sol_type_is_orderable(type->fields[i].type))
            return false;
    return type->id != SOL_MAP && type->id != SOL_INTERVAL_CALENDAR && !type->is_variant;
}

static bool all_fields(const SolType *from, const SolType *to, bool (*holds)(const SolType *, const SolType *)) {
    if (from->id != to->id || from->is_variant != to->is_variant || from->field_count != to->field_count)
        return false;
    for (size_t i = 0; i < from->field_count; i++)
        if (!holds(from->fields[i].type, to->fields[i].type))
            return false;
    return true;
}

static bool is_ansi_interval(const SolType *type) {
    return type->id == SOL_INTERVAL_MONTHS || type->id == SOL_INTERVAL_MICROS;
}

/* Structs and maps need to_variant_object. */
static bool can_cast_to_variant(const SolType *from) {
    if (from->id == SOL_ARRAY)
        return can_cast_to_variant(sol_element_type(from));
    return from->is_variant || (!sol_type_is_nested(from) && sol_variant_can_hold(from));
}

bool sol_can_cast(const SolType *from, const SolType *to) {
    if (from->id == SOL_VOID || to->id == SOL_STRING)
        return true;
    if (from->is_variant || to->is_variant)
        return from->is_variant ? sol_variant_can_hold(to) : can_cast_to_variant(from);
    if (sol_type_is_nested(from) || sol_type_is_nested(to))
        return all_fields(from, to, sol_can_cast);
    if (from->id == to->id || (from->id == SOL_STRING && to->id != SOL_VOID))
        return true;
    if (sol_type_is_numeric(to))
        return sol_type_is_numeric(from) || from->id == SOL_BOOLEAN || sol_type_is_instant(from) ||
               (sol_type_is_exact(to) && (is_ansi_interval(from) || from->id == SOL_TIME));
    if (sol_type_is_numeric(from))
        return to->id == SOL_BOOLEAN || to->id == SOL_TIMESTAMP || (sol_type_is_exact(from) && is_ansi_interval(to));
    return sol_type_is_datetime(from) && sol_type_is_datetime(to);
}

bool sol_can_cast_implicitly(const SolType *from, const SolType *to) {
    if (from->id == SOL_VOID || (from->is_variant && to->id == SOL_STRING))
        return true;
    if (sol_type_is_nested(from) || sol_type_is_nested(to))
        return all_fields(from, to, sol_can_cast_implicitly);
    return from->id == to->id || to->id == SOL_STRING || (from->id == SOL_STRING && to->id != SOL_VOID) ||
           (sol_type_is_numeric(from) && sol_type_is_numeric(to)) ||
           (sol_type_is_datetime(from) && sol_type_is_datetime(to));
}

static int whole_digits(const SolType *type) {
    return type->id == SOL_BIGINT ? 19 : sol_decimal_for_type(type)->precision - sol_decimal_for_type(type)->scale;
}

bool sol_cast_is_lossless(const SolType *from, const SolType *to) {
    if (from->id == SOL_VOID || sol_type_equal(from, to))
        return true;
    if (sol_type_is_nested(from))
        return all_fields(from, to, sol_cast_is_lossless);
    if (sol_type_is_integer(from) && sol_type_is_integer(to))
        return from->id < to->id;
    if (sol_type_is_exact(from) && to->id == SOL_DECIMAL)
        return whole_digits(from) <= whole_digits(to) && sol_decimal_for_type(from)->scale <= to->scale;
    if (sol_type_is_exact(from) && sol_type_is_floating(to))
        return sol_decimal_for_type(from)->precision <= (to->id == SOL_DOUBLE ? 15 : 6);
    if (from->id == to->id && (from->id == SOL_TIME || is_ansi_interval(from)))
        return from->precision <= to->precision && from->last_unit <= to->last_unit;
    return (from->id == SOL_FLOAT && to->id == SOL_DOUBLE) || (from->id == SOL_STRING && to->id == SOL_BINARY);
}

static bool cast_never_fails(const SolType *from, const SolType *to) { return !sol_cast_can_fail(from, to); }

bool sol_cast_can_fail(const SolType *from, const SolType *to) {
    if (to->id == SOL_STRING || to->is_variant || sol_cast_is_lossless(from, to))
        return false;
    if (sol_type_is_nested(from))
        return !all_fields(from, to, cast_never_fails);
    if (from->id == SOL_STRING)
        return true;
    if (to->id == SOL_DECIMAL) /* rounding may carry into one more digit */
        return from->id == SOL_BOOLEAN ? whole_digits(to) == 0
                                       : from->id != SOL_DECIMAL || whole_digits(from) >= whole_digits(to);
    if (sol_type_is_integer(to))
        return from->id == SOL_DECIMAL
                   ? whole_digits(from) >= whole_digits(to)
                   : from->id != SOL_BOOLEAN && !(sol_type_is_instant(from) && to->id == SOL_BIGINT);
    if (sol_type_is_timestamp(to))
        return to->id >= SOL_TIMESTAMP_NANOS || !(sol_type_is_timestamp(from) || sol_type_is_integer(from));
    return is_ansi_interval(to) && from->id != to->id;
}

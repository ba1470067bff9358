/* Constructors of expressions, other than calls. */
#include "kernels/expr/build.h"
#include "kernels/expr/mask.h"
#include "kernels/expr/value_set.h"
#include "kernels/functions/spelling.h"

/* Every walk over an expression takes time in proportion to its size. */
enum { MOST_NODES = 1 << 22 };

SolColumn sol_column_new(SolContext *context, const char *name, const SolType *type) {
    return (SolColumn){++context->last_column_id, type, name};
}

long sol_column_find(const SolColumnList *columns, SolColumnId id) {
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].id == id)
            return (long)i;
    return -1;
}

SolExprList sol_expr_list(SolContext *context, const SolExpr *const *items, size_t count) {
    if (!count)
        return (SolExprList){0};
    return (SolExprList){sol_arena_copy(context->arena, items, count * sizeof *items), count, count};
}

static SolExprList copy_list(SolContext *context, SolExprList list) {
    return sol_expr_list(context, list.items, list.count);
}

SolExpr *sol_expr_new(SolContext *context, SolExprKind kind, const SolType *type, SolExprList args) {
    SolExpr *expr = SOL_NEW(context->arena, SolExpr);
    expr->kind = kind;
    expr->type = type;
    expr->args = args;
    expr->size = 1;
    expr->is_foldable = kind != SOL_EXPR_COLUMN && kind != SOL_EXPR_LAMBDA && kind != SOL_EXPR_SUBQUERY;
    SOL_EACH (arg, args) {
        expr->can_raise |= (*arg)->can_raise;
        expr->is_volatile |= (*arg)->is_volatile;
        expr->is_foldable &= (*arg)->is_foldable;
        expr->size += (*arg)->size;
        if (expr->size > MOST_NODES)
            sol_raise(SOL_LIMIT_EXCEEDED,
                      "An expression has over %d parts when written out. Functions that use an argument twice, such as "
                      "`nullif` and BETWEEN, may be nested too deeply.",
                      MOST_NODES);
    }
    return expr;
}

static SolExpr *new_constant(SolContext *context, const SolType *type, SolValue value) {
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_CONSTANT, type, (SolExprList){0});
    expr->constant.is_null = value.is_null;
    if (!value.is_null)
        memcpy(&expr->constant, &value, type->width);
    return expr;
}

const SolExpr *sol_expr_computed(SolContext *context, const SolType *type, SolValue value) {
    return new_constant(context, type, value);
}

const SolExpr *sol_expr_constant(SolContext *context, const SolType *type, SolValue value) {
    SolExpr *expr = new_constant(context, type, value);
    expr->is_literal = true;
    return expr;
}

const SolExpr *sol_expr_integer(SolContext *context, const SolType *type, int64_t value) {
    return sol_expr_constant(context, type, sol_value_from_integer(type, value));
}

const SolExpr *sol_expr_boolean(SolContext *context, bool value) {
    return sol_expr_constant(context, sol_type(SOL_BOOLEAN), (SolValue){.boolean = value});
}

const SolExpr *sol_expr_string(SolContext *context, const char *text) {
    SolValue value = {.string = sol_string_copy(context->arena, text, strlen(text))};
    return sol_expr_constant(context, sol_type(SOL_STRING), value);
}

const SolExpr *sol_expr_null(SolContext *context, const SolType *type) {
    return sol_expr_constant(context, type, SOL_NULL_VALUE);
}

const SolExpr *sol_expr_column(SolContext *context, SolColumn column) {
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_COLUMN, column.type, (SolExprList){0});
    expr->column = column;
    return expr;
}

_Noreturn static void raise_no_cast(SolArena *arena, const SolType *from, const SolType *to) {
    bool has_function =
        (from->id == SOL_DATE && sol_type_is_numeric(to)) || (to->id == SOL_DATE && sol_type_is_numeric(from));
    bool is_legacy =
        (sol_type_is_integer(from) && to->id == SOL_BINARY) || (sol_type_is_datetime(from) && to->id == SOL_BOOLEAN);
    const char *suggestion = has_function ? "WITH_FUNC" : is_legacy ? "WITH_CONF" : "WITHOUT";
    sol_raise(sol_sprintf(arena, "DATATYPE_MISMATCH.CAST_%s_SUGGESTION", suggestion), "Cannot cast \"%s\" to \"%s\".%s",
              sol_type_label(arena, from), sol_type_label(arena, to),
              has_function ? " Use `unix_date` or `date_from_unix_date` instead." : "");
}

static const SolExpr *new_cast(SolContext *context, const SolExpr *value, const SolType *type, bool is_try) {
    if (sol_type_identical(value->type, type)) {
        bool is_integer_literal = value->is_literal && sol_type_is_integer(type);
        return is_integer_literal ? sol_expr_computed(context, type, value->constant) : value;
    }
    if (!sol_can_cast(value->type, type))
        raise_no_cast(context->arena, value->type, type);
    if (value->kind == SOL_EXPR_CONSTANT && value->constant.is_null)
        return sol_expr_computed(context, type, SOL_NULL_VALUE);
    SolValue special;
    if (value->kind == SOL_EXPR_CONSTANT && value->type->id == SOL_STRING &&
        sol_parse_special_datetime(context, type, sol_string_data(&value->constant.string),
                                   value->constant.string.length, &special))
        return sol_expr_computed(context, type, special);
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_CAST, type, SOL_EXPRS(context, value));
    expr->cast.is_try = is_try;
    expr->can_raise |= !is_try && sol_cast_can_fail(value->type, type);
    return expr;
}

const SolExpr *sol_expr_cast(SolContext *context, const SolExpr *value, const SolType *type) {
    return new_cast(context, value, type, false);
}

const SolExpr *sol_expr_try_cast(SolContext *context, const SolExpr *value, const SolType *type) {
    return new_cast(context, value, type, true);
}

const SolExpr *sol_expr_coerce(SolContext *context, const SolExpr *value, const SolType *type) {
    if (!sol_type_equal(value->type, type))
        value = sol_expr_cast(context, value, type);
    return value->is_foldable ? sol_expr_fold(context, value) : value;
}

/* What a cast widens, if it keeps values distinct and in order; else NULL. */
static const SolExpr *widened(const SolExpr *cast) {
    if (cast->kind != SOL_EXPR_CAST)
        return NULL;
    const SolExpr *inner = cast->args.items[0];
    bool widens = (sol_type_is_numeric(inner->type) && sol_cast_is_lossless(inner->type, cast->type)) ||
                  (inner->type->id == SOL_DATE && sol_type_is_timestamp(cast->type));
    return widens ? inner : NULL;
}

/* The value of a narrower type that lies next to a constant, with `*order` saying on which side; or NULL. */
static const SolExpr *narrowed(SolContext *context, const SolExpr *constant, const SolType *type, int *order) {
    if (constant->kind != SOL_EXPR_CONSTANT)
        return NULL;
    const SolExpr *narrow = sol_expr_fold(context, sol_expr_try_cast(context, constant, type));
    const SolExpr *back = sol_expr_fold(context, sol_expr_try_cast(context, narrow, constant->type));
    *order = sol_value_compare(constant->type, &back->constant, &constant->constant);
    return back->constant.is_null == constant->constant.is_null ? narrow : NULL;
}

/* Moves a widening cast from `*value` to the constant that it is compared with, so that a column is compared as it is
 * stored. Returns the comparison to use: for an INT, `x < 2.5` is `x <= 2`. */
static SolComparison unwrap_comparison(SolContext *context, SolComparison comparison, const SolExpr **value,
                                       const SolExpr **constant) {
    const SolExpr *inner = widened(*value);
    int order = 0;
    const SolExpr *narrow = inner ? narrowed(context, *constant, inner->type, &order) : NULL;
    bool is_below = comparison == SOL_LT || comparison == SOL_LE;
    if (!narrow || (order && !is_below && comparison != SOL_GT && comparison != SOL_GE))
        return comparison;
    *value = inner;
    *constant = narrow;
    if (!order)
        return comparison;
    return order < 0 ? (is_below ? SOL_LE : SOL_GT) : (is_below ? SOL_LT : SOL_GE);
}

/* The same for the arguments of an IN, if all its items have the narrower type's values. */
static SolExprList unwrap_list(SolContext *context, SolExprList args) {
    const SolExpr *inner = widened(args.items[0]);
    if (!inner)
        return args;
    SolExprList result = SOL_EXPRS(context, inner);
    for (size_t i = 1; i < args.count; i++) {
        int order = 0;
        const SolExpr *narrow = narrowed(context, args.items[i], inner->type, &order);
        if (!narrow || order)
            return args;
        SOL_PUSH(context->arena, &result, narrow);
    }
    return result;
}

static void require_comparable(SolContext *context, const SolType *type, bool needs_order) {
    if (!sol_type_is_orderable(type) && (needs_order || type->id != SOL_INTERVAL_CALENDAR))
        sol_raise("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of type \"%s\" cannot be compared.",
                  sol_type_label(context->arena, type));
}

static const SolType *operand_type(const SolExpr *operand, const SolExpr *other) {
    return other->type->id == SOL_DECIMAL ? sol_type_beside_decimal(operand) : operand->type;
}

const SolExpr *sol_expr_compare(SolContext *context, SolComparison comparison, const SolExpr *left,
                                const SolExpr *right) {
    const SolType *type = sol_comparison_type(context, operand_type(left, right), operand_type(right, left));
    if (!type)
        sol_raise("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "Cannot compare \"%s\" with \"%s\".",
                  sol_type_label(context->arena, left->type), sol_type_label(context->arena, right->type));
    require_comparable(context, type, comparison >= SOL_LT && comparison <= SOL_GE);
    SolExprList args = SOL_EXPRS(context, sol_expr_coerce(context, left, type), sol_expr_coerce(context, right, type));
    comparison = unwrap_comparison(context, comparison, &args.items[0], &args.items[1]);
    comparison = unwrap_comparison(context, sol_comparison_mirrored(comparison), &args.items[1], &args.items[0]);
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_COMPARE, sol_type(SOL_BOOLEAN), args);
    expr->comparison = sol_comparison_mirrored(comparison);
    return expr;
}

static const SolExpr *to_boolean(SolContext *context, const SolExpr *value, const char *error_class, const char *user) {
    if (!sol_can_cast_implicitly(value->type, sol_type(SOL_BOOLEAN)))
        sol_raise(error_class, "%s requires the \"BOOLEAN\" type, not \"%s\".", user,
                  sol_type_label(context->arena, value->type));
    return sol_expr_coerce(context, value, sol_type(SOL_BOOLEAN));
}

static const SolExpr *new_junction(SolContext *context, SolExprKind kind, SolExprList terms) {
    SolExprList flat = {0};
    SOL_EACH (term, terms) {
        if ((*term)->kind == kind) {
            SOL_EACH (inner, (*term)->args)
                SOL_PUSH(context->arena, &flat, *inner);
            continue;
        }
        bool types_differ = !sol_type_equal(terms.items[0]->type, terms.items[terms.count - 1]->type);
        const char *error_class =
            types_differ ? "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES" : "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE";
        SOL_PUSH(context->arena, &flat, to_boolean(context, *term, error_class, kind == SOL_EXPR_AND ? "AND" : "OR"));
    }
    if (flat.count <= 1)
        return flat.count ? flat.items[0] : sol_expr_boolean(context, kind == SOL_EXPR_AND);
    return sol_expr_new(context, kind, sol_type(SOL_BOOLEAN), flat);
}

const SolExpr *sol_expr_and(SolContext *context, SolExprList terms) {
    return new_junction(context, SOL_EXPR_AND, terms);
}
const SolExpr *sol_expr_or(SolContext *context, SolExprList terms) { return new_junction(context, SOL_EXPR_OR, terms); }

const SolExpr *sol_expr_not(SolContext *context, const SolExpr *value) {
    value = to_boolean(context, value, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "NOT");
    return sol_expr_new(context, SOL_EXPR_NOT, value->type, SOL_EXPRS(context, value));
}

const SolExpr *sol_expr_is_null(SolContext *context, const SolExpr *value) {
    return sol_expr_new(context, SOL_EXPR_IS_NULL, sol_type(SOL_BOOLEAN), SOL_EXPRS(context, value));
}

const SolExpr *sol_expr_in(SolContext *context, SolExprList value_and_items) {
    SolExprList args = copy_list(context, value_and_items);
    const SolType *type = args.items[0]->type;
    SOL_EACH (arg, args) {
        const SolType *common = sol_comparison_type(context, type, (*arg)->type);
        if (!common)
            sol_raise("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                      "Input to `in` should all be the same type, but it has \"%s\" and \"%s\".",
                      sol_type_label(context->arena, type), sol_type_label(context->arena, (*arg)->type));
        type = common;
    }
    require_comparable(context, type, false);
    SOL_EACH (arg, args)
        *arg = sol_expr_coerce(context, *arg, type);
    args = unwrap_list(context, args);
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_IN, sol_type(SOL_BOOLEAN), args);
    expr->set = sol_value_set_create(context, args);
    return expr;
}

const SolExpr *sol_expr_case(SolContext *context, SolExprList branches) {
    SolExprList args = copy_list(context, branches);
    if (args.count % 2 == 0)
        SOL_PUSH(context->arena, &args, sol_expr_null(context, sol_type(SOL_VOID)));
    SolExprList results = {0};
    for (size_t i = 1; i < args.count; i += 2)
        SOL_PUSH(context->arena, &results, args.items[i]);
    SOL_PUSH(context->arena, &results, args.items[args.count - 1]);
    const SolType *type = sol_expr_unify(context, "casewhen", results, 0, 1);
    for (size_t i = 0; i < args.count; i++) {
        bool is_condition = i % 2 == 0 && i + 1 < args.count;
        args.items[i] = is_condition
                            ? to_boolean(context, args.items[i], "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "WHEN")
                            : results.items[i / 2];
    }
    return args.count == 1 ? args.items[0] : sol_expr_new(context, SOL_EXPR_CASE, type, args);
}

const SolExpr *sol_expr_coalesce(SolContext *context, SolExprList args) {
    args = copy_list(context, args);
    const SolType *type = sol_expr_unify(context, "coalesce", args, 0, 1);
    return args.count == 1 ? args.items[0] : sol_expr_new(context, SOL_EXPR_COALESCE, type, args);
}

const SolExpr *sol_expr_field(SolContext *context, const SolExpr *value, size_t field) {
    SOL_ASSERT(value->type->id == SOL_STRUCT && field < value->type->field_count);
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_FIELD, value->type->fields[field].type, SOL_EXPRS(context, value));
    expr->field = field;
    return expr;
}

const SolExpr *sol_expr_lambda(SolContext *context, SolColumnList parameters, const SolExpr *body) {
    SolExpr *expr = sol_expr_new(context, SOL_EXPR_LAMBDA, body->type, SOL_EXPRS(context, body));
    expr->parameters = parameters;
    return expr;
}

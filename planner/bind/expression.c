/* Binds expressions other than calls. */
#include "kernels/expr/build.h"
#include "kernels/functions/spelling.h"
#include "planner/bind/binder.h"
#include "planner/sql/parser.h"

static bool is_special(SolBinder *binder, const SolSyntax *literal, SolValue *value) {
    return sol_type_is_datetime(literal->type) &&
           sol_parse_special_datetime(binder->context, literal->type, literal->name, strlen(literal->name), value);
}

static const SolExpr *bind_literal(SolBinder *binder, const SolSyntax *literal) {
    SolValue value = literal->value;
    if (literal->name && !is_special(binder, literal, &value) &&
        !sol_value_parse(binder->context, binder->arena, literal->type, literal->name, strlen(literal->name), &value))
        SOL_FAIL(literal,
                 literal->type->id >= SOL_INTERVAL_MONTHS ? "INVALID_INTERVAL_FORMAT" : "INVALID_TYPED_LITERAL",
                 "'%.200s' is not a valid %s literal.", literal->name, sol_type_name(binder->arena, literal->type));
    if (literal->name && sol_type_is_floating(literal->type) &&
        __builtin_isinf(literal->type->id == SOL_FLOAT ? value.f32 : value.f64))
        SOL_FAIL(literal, "INVALID_NUMERIC_LITERAL_RANGE", "Numeric literal %.200s is outside the range of %s.",
                 literal->name, sol_type_name(binder->arena, literal->type));
    return sol_expr_constant(binder->context, literal->type, value);
}

static const SolExpr *bind_parameter(SolBinder *binder, const SolSyntax *syntax) {
    int position = 0;
    for (size_t i = 0; i < binder->names->parameter_count; i++) {
        const SolParameter *parameter = &binder->names->parameters[i];
        if (syntax->name ? parameter->name && !strcmp(parameter->name, syntax->name)
                         : !parameter->name && position++ == syntax->variant)
            return sol_expr_constant(binder->context, parameter->type, parameter->value);
    }
    if (syntax->name)
        SOL_FAIL(syntax, "UNBOUND_SQL_PARAMETER", "No value was given for the parameter :%s.", syntax->name);
    SOL_FAIL(syntax, "UNBOUND_SQL_PARAMETER", "No value was given for parameter %d.", syntax->variant + 1);
}

static size_t find_field(SolBinder *binder, const SolType *type, const char *name) {
    SolNameList names = {0};
    long found = sol_type_find_field(type, name);
    for (size_t i = 0; i < type->field_count; i++) {
        if (found >= 0 && i != (size_t)found && sol_name_equal(type->fields[i].name, name))
            sol_raise("AMBIGUOUS_REFERENCE_TO_FIELDS", "The struct has several fields named `%s`.", name);
        if (found < 0)
            SOL_PUSH(binder->arena, &names, type->fields[i].name);
    }
    if (found < 0)
        sol_raise("FIELD_NOT_FOUND", "No such struct field `%s`.%s", name, sol_suggest(binder->arena, name, names));
    return (size_t)found;
}

const SolExpr *sol_extract_field(SolBinder *binder, const SolExpr *value, const char *name) {
    SolContext *context = binder->context;
    const SolType *type = value->type;
    if (sol_type_is_struct(type))
        return sol_expr_field(context, value, find_field(binder, type, name));
    if (type->id == SOL_MAP)
        return sol_expr_call(context, "element_at", SOL_EXPRS(context, value, sol_expr_string(context, name)));
    if (type->id != SOL_ARRAY || !sol_type_is_struct(type->fields[0].type))
        sol_raise(type->id == SOL_ARRAY ? "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE" : "INVALID_EXTRACT_BASE_FIELD_TYPE",
                  "Cannot extract `%s` from a value of type %s.", name, sol_type_name(binder->arena, type));
    size_t field = find_field(binder, type->fields[0].type, name);
    SolColumn element = sol_column_new(context, "element", type->fields[0].type);
    return sol_transform(context, value, element, sol_expr_field(context, sol_expr_column(context, element), field));
}

const char *sol_constant_text(SolBinder *binder, const SolExpr *value) {
    if (!value || value->kind != SOL_EXPR_CONSTANT || value->type->id != SOL_STRING || value->constant.is_null)
        return NULL;
    return sol_strndup(binder->arena, sol_string_data(&value->constant.string), value->constant.string.length);
}

static const SolExpr *bind_subscript(SolBinder *binder, const SolSyntax *syntax, SolExprList args) {
    sol_note_operands(binder, syntax, args);
    const SolType *type = args.items[0]->type;
    const char *name = sol_constant_text(binder, args.items[1]);
    if (type->id == SOL_MAP)
        return sol_expr_call(binder->context, "element_at", args);
    if (type->id == SOL_ARRAY && !(name && sol_type_is_struct(type->fields[0].type)))
        return sol_expr_call(binder->context, "[]", args);
    if (!name && sol_type_is_struct(type))
        sol_raise("INVALID_EXTRACT_FIELD_TYPE", "A struct's field must be named by a string literal.");
    return sol_extract_field(binder, args.items[0], name ? name : "[]");
}

static SolExprList bind_operands(SolBinder *binder, const SolSyntax *syntax, size_t first) {
    SolExprList operands = {0};
    for (size_t i = first; i < syntax->args.count; i++)
        SOL_PUSH(binder->arena, &operands, sol_bind_expression(binder, syntax->args.items[i]));
    binder->position = syntax->position;
    return operands;
}

static const SolExpr *bind_field(SolBinder *binder, const SolSyntax *syntax, SolExprList args) {
    sol_note_operands(binder, syntax, args);
    return sol_extract_field(binder, args.items[0], syntax->name);
}

static void check_in_subquery(SolBinder *binder, const SolSyntax *syntax, SolDeferred *in) {
    SolColumnList columns = in->subquery->output;
    if (in->args.count > 1 && columns.count == 1 && sol_type_is_struct(columns.items[0].type)) {
        SolNamedList fields = {0};
        SOL_EACH (value, in->args)
            SOL_PUSH(binder->arena, &fields, (SolNamed){.name = "value", .value = *value});
        in->args = SOL_EXPRS(binder->context, sol_make_struct(binder, fields));
    }
    if (in->args.count != columns.count)
        SOL_FAIL(syntax, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
                 "IN compares %zu values with a subquery of %zu columns.", in->args.count, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        if (!sol_common_type(binder->context, in->args.items[i]->type, columns.items[i].type))
            SOL_FAIL(syntax, "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "IN cannot compare %s with %s.",
                     sol_type_name(binder->arena, in->args.items[i]->type),
                     sol_type_name(binder->arena, columns.items[i].type));
}

static const SolExpr *bind_subquery(SolBinder *binder, const SolSyntax *syntax, SolDeferredKind kind) {
    if (binder->block->lambda_parameters.count)
        SOL_FAIL(syntax, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
                 "A lambda cannot hold a subquery.");
    SolDeferred deferred = {.kind = kind, .column.type = sol_type(SOL_BOOLEAN), .position = syntax->position};
    deferred.is_negated = binder->block->is_negated;
    binder->block->is_negated = false;
    deferred.subquery = sol_bind_query(binder, syntax->args.items[0]);
    deferred.text = sol_plan_is_volatile(deferred.subquery) ? NULL : syntax->text;
    deferred.function = binder->function;
    deferred.args = bind_operands(binder, syntax, 1);
    if (kind == SOL_DEFERRED_IN)
        check_in_subquery(binder, syntax, &deferred);
    if (kind == SOL_DEFERRED_SCALAR) {
        if (deferred.subquery->output.count != 1)
            SOL_FAIL(syntax, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                     "A scalar subquery must give one column, not %zu.", deferred.subquery->output.count);
        deferred.column.type = deferred.subquery->output.items[0].type;
    }
    sol_note_subquery(binder, syntax, deferred.subquery);
    return sol_defer(binder, deferred);
}

static const SolExpr *bind_by_kind(SolBinder *binder, const SolSyntax *syntax) {
    switch (syntax->kind) {
    case SOL_SYNTAX_LITERAL: return bind_literal(binder, syntax);
    case SOL_SYNTAX_PARAMETER: return bind_parameter(binder, syntax);
    case SOL_SYNTAX_NAME: return sol_bind_name(binder, syntax);
    case SOL_SYNTAX_FIELD: return bind_field(binder, syntax, bind_operands(binder, syntax, 0));
    case SOL_SYNTAX_SUBSCRIPT: return bind_subscript(binder, syntax, bind_operands(binder, syntax, 0));
    case SOL_SYNTAX_CALL: return sol_bind_call(binder, syntax);
    case SOL_SYNTAX_CAST:
        return (syntax->flags & SOL_FLAG_TRY ? sol_expr_try_cast : sol_expr_cast)(
            binder->context, bind_operands(binder, syntax, 0).items[0], syntax->type);
    case SOL_SYNTAX_CASE: return sol_expr_case(binder->context, bind_operands(binder, syntax, 0));
    case SOL_SYNTAX_SUBQUERY: return bind_subquery(binder, syntax, SOL_DEFERRED_SCALAR);
    case SOL_SYNTAX_EXISTS: return bind_subquery(binder, syntax, SOL_DEFERRED_EXISTS);
    case SOL_SYNTAX_IN_SUBQUERY: return bind_subquery(binder, syntax, SOL_DEFERRED_IN);
    case SOL_SYNTAX_ALIAS: return sol_bind_expression(binder, syntax->args.items[0]);
    case SOL_SYNTAX_STAR: SOL_FAIL(syntax, "INVALID_USAGE_OF_STAR_OR_REGEX", "A * cannot stand here.");
    case SOL_SYNTAX_LAMBDA:
        SOL_FAIL(syntax, "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
                 "A lambda can only be the argument of a function that takes one.");
    default: SOL_FAIL(syntax, "PARSE_SYNTAX_ERROR", "An expression is needed here.");
    }
}

/* Spark makes `x = false` a NOT. */
static bool negates(const SolSyntax *syntax) {
    bool compares_with_false = false;
    SOL_EACH (arg, syntax->args)
        compares_with_false |= (*arg)->kind == SOL_SYNTAX_LITERAL && (*arg)->type->id == SOL_BOOLEAN &&
                               !(*arg)->value.boolean && sol_syntax_is_call(syntax, "=");
    return compares_with_false || sol_syntax_is_call(syntax, "not");
}

const SolExpr *sol_bind_expression(SolBinder *binder, const SolSyntax *syntax) {
    SolBlock *block = binder->block;
    bool was_negated = block->is_negated;
    sol_check_stack();
    binder->position = syntax->position;
    if (negates(syntax))
        block->is_negated = !was_negated;
    else if (syntax->kind != SOL_SYNTAX_IN_SUBQUERY && !sol_syntax_is_call(syntax, "and") &&
             !sol_syntax_is_call(syntax, "or"))
        block->is_negated = false;
    bool may_be_key =
        block->clause == SOL_IN_HAVING && !block->in_aggregate && !block->lambda_parameters.count && syntax->args.count;
    const SolExpr *value = may_be_key ? sol_find_written_key(binder, syntax) : NULL;
    value = value ? value : bind_by_kind(binder, syntax);
    block->is_negated = was_negated;
    return value;
}

SolExprList sol_bind_expressions(SolBinder *binder, SolSyntaxList list) {
    SolExprList exprs = {0};
    SOL_EACH (syntax, list) {
        SolNamedList expanded = {0};
        if ((*syntax)->kind == SOL_SYNTAX_STAR)
            sol_expand_star(binder, *syntax, &expanded);
        else
            SOL_PUSH(binder->arena, &exprs, sol_bind_expression(binder, *syntax));
        SOL_EACH (column, expanded)
            SOL_PUSH(binder->arena, &exprs, column->value);
    }
    return exprs;
}

const SolExpr *sol_bind_condition(SolBinder *binder, const SolSyntax *syntax, const char *error_class) {
    const SolExpr *condition = sol_bind_expression(binder, syntax);
    if (condition->type->id != SOL_BOOLEAN)
        SOL_FAIL(syntax, error_class, "A condition must be BOOLEAN, not %s.",
                 sol_type_name(binder->arena, condition->type));
    return condition;
}

const SolExpr *sol_bind_foldable(SolBinder *binder, const SolSyntax *syntax) {
    SolBlock block;
    sol_enter_block(binder, &block, (SolSource){0}, SOL_IN_FROM);
    const SolExpr *value = sol_bind_expression(binder, syntax);
    sol_leave_block(binder);
    if (!value->is_foldable)
        return NULL;
    return sol_expr_constant(binder->context, value->type, sol_expr_value(binder->context, value));
}

int64_t sol_bind_integer(SolBinder *binder, const SolSyntax *syntax, const char *what) {
    const SolExpr *value = sol_bind_foldable(binder, syntax);
    if (!value)
        SOL_FAIL(syntax, "DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "%s must be a constant.", what);
    if (!sol_type_is_integer(value->type) || value->constant.is_null)
        SOL_FAIL(syntax, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "%s must be an integer.", what);
    return (int64_t)sol_value_to_integer(value->type, &value->constant);
}

const SolSyntax *sol_bind_identifier(SolBinder *binder, const SolSyntax *text) {
    const char *spelled = sol_constant_text(binder, sol_bind_foldable(binder, text));
    if (!spelled)
        SOL_FAIL(text, "NOT_A_CONSTANT_STRING", "IDENTIFIER needs a constant string.");
    return sol_parse_spelled_name(binder->arena, spelled, text->position);
}

SolSortKey sol_sort_key(SolBinder *binder, const SolSyntax *key, const SolExpr *value) {
    if (!sol_type_is_orderable(value->type))
        SOL_FAIL(key, "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of type %s cannot be ordered.",
                 sol_type_name(binder->arena, value->type));
    return (SolSortKey){value, key->flags & SOL_FLAG_DESCENDING, key->flags & SOL_FLAG_NULLS_FIRST};
}

SolSortKeyList sol_bind_sort_keys(SolBinder *binder, const SolSyntax *order_by) {
    SolSortKeyList keys = {0};
    if (order_by)
        SOL_EACH (key, order_by->args)
            SOL_PUSH(binder->arena, &keys,
                     sol_sort_key(binder, *key,
                                  sol_bind_expression(binder, sol_apply_collation(binder, *key)->args.items[0])));
    return keys;
}

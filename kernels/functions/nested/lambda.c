/* The types of each higher-order function's lambda parameters. */
#include "kernels/functions/nested/lambda.h"

/* A letter for each parameter: an `e`lement of the first argument or of the `s`econd, an `i`ndex, a map's `k`ey or
 * `v`alue, the second map's value `w`, or the `a`ccumulator. */
typedef struct Shape {
    const char *function;
    size_t position;
    const char *parameters;
} Shape;

static const Shape shapes[] = {
    {"transform", 1, "e"},       {"transform", 1, "ei"},
    {"filter", 1, "e"},          {"filter", 1, "ei"},
    {"exists", 1, "e"},          {"forall", 1, "e"},
    {"array_sort", 1, "ee"},     {"zip_with", 2, "es"},
    {"aggregate", 2, "ae"},      {"aggregate", 3, "a"},
    {"reduce", 2, "ae"},         {"reduce", 3, "a"},
    {"transform_keys", 1, "kv"}, {"transform_values", 1, "kv"},
    {"map_filter", 1, "kv"},     {"map_zip_with", 2, "kvw"},
};

const SolExpr *sol_transform(SolContext *context, const SolExpr *array, SolColumn element, const SolExpr *body) {
    SolColumnList parameters = {0};
    SOL_PUSH(context->arena, &parameters, element);
    return sol_expr_call(context, "transform", SOL_EXPRS(context, array, sol_expr_lambda(context, parameters, body)));
}

bool sol_takes_lambda(const char *function) {
    for (size_t i = 0; i < SOL_COUNT_OF(shapes); i++)
        if (!strcmp(shapes[i].function, function))
            return true;
    return false;
}

static const SolType *part_of(SolContext *context, const char *function, const SolExpr *arg, SolTypeId id,
                              size_t field) {
    if (arg->type->id == SOL_VOID)
        return arg->type;
    if (arg->type->id != id)
        sol_raise("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "`%s` takes %s, not %s.", function,
                  id == SOL_MAP ? "a map" : "an array", sol_type_name(context->arena, arg->type));
    return arg->type->fields[field].type;
}

static const SolType *key_type(SolContext *context, const char *function, SolExprList maps) {
    const SolType *first = part_of(context, function, maps.items[0], SOL_MAP, 0);
    const SolType *type =
        sol_common_type(context, first, part_of(context, function, maps.items[maps.count - 1], SOL_MAP, 0));
    if (!type)
        sol_raise("DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES", "The keys of the two maps have no common type.");
    return type;
}

static const SolType *parameter_type(SolContext *context, const char *function, SolExprList args, char letter) {
    switch (letter) {
    case 'i': return sol_type(SOL_INT);
    case 'a': return args.items[1]->type;
    case 'k': return key_type(context, function, args);
    case 'v':
    case 'w': return part_of(context, function, args.items[letter == 'w'], SOL_MAP, 1);
    default: return part_of(context, function, args.items[letter == 's'], SOL_ARRAY, 0);
    }
}

SolTypeList sol_lambda_parameter_types(SolContext *context, const char *function, SolExprList earlier_args,
                                       size_t count) {
    for (const Shape *shape = shapes; shape < shapes + SOL_COUNT_OF(shapes); shape++) {
        if (strcmp(shape->function, function) || shape->position != earlier_args.count ||
            strlen(shape->parameters) != count)
            continue;
        SolTypeList types = {0};
        for (size_t i = 0; i < count; i++)
            SOL_PUSH(context->arena, &types, parameter_type(context, function, earlier_args, shape->parameters[i]));
        return types;
    }
    sol_raise("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
              "`%s` takes no lambda of %zu parameters as argument %zu.", function, count, earlier_args.count + 1);
}

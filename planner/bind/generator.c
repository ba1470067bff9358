/* explode and its kin. Each becomes one GENERATE node over an array or a map. */
#include "planner/bind/binder.h"

typedef struct Generator {
    const char *name;
    bool outer, positions, inlines;
} Generator;

static const Generator *find_generator(const char *name) {
    static const Generator generators[] = {
        {"explode", false, false, false},        {"explode_outer", true, false, false},
        {"posexplode", false, true, false},      {"posexplode_outer", true, true, false},
        {"inline", false, false, true},          {"inline_outer", true, false, true},
        {"stack", false, false, true},           {"json_tuple", false, false, true},
        {"variant_explode", false, false, true}, {"variant_explode_outer", true, false, true},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(generators); i++)
        if (!strcmp(generators[i].name, name))
            return &generators[i];
    return NULL;
}

bool sol_is_generator(const char *name) { return find_generator(name); }

/* The values of stack(n, ...), as an array of n structs. */
static const SolExpr *stack_rows(SolBinder *binder, const SolSyntax *call, SolExprList args) {
    enum { MOST_ROWS = 100000 };
    int64_t rows = sol_bind_integer(binder, call->args.items[0], "The number of rows");
    if (rows < 1 || rows > MOST_ROWS)
        SOL_FAIL(call, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "stack makes from 1 to %d rows.", MOST_ROWS);
    size_t width = sol_ceil_div(args.count - 1, (size_t)rows);
    SolExprList structs = {0};
    const SolType **types = SOL_NEW_ARRAY(binder->arena, const SolType *, width);
    for (size_t row = 0; row < (size_t)rows; row++) {
        SolNamedList fields = {0};
        for (size_t column = 0; column < width; column++) {
            size_t index = 1 + row * width + column;
            const SolExpr *value =
                index < args.count ? args.items[index] : sol_expr_null(binder->context, sol_type(SOL_VOID));
            if (value->type->id != SOL_VOID && types[column] && !sol_type_equal(types[column], value->type))
                SOL_FAIL(call, "DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES", "Column %zu of stack mixes types.", column);
            types[column] = value->type->id == SOL_VOID ? types[column] : value->type;
            SOL_PUSH(binder->arena, &fields,
                     (SolNamed){.name = sol_sprintf(binder->arena, "col%zu", column), .value = value});
        }
        SOL_PUSH(binder->arena, &structs, sol_make_struct(binder, fields));
    }
    return sol_expr_call(binder->context, "array", structs);
}

static const SolExpr *bind_collection(SolBinder *binder, const SolSyntax *call, const Generator *generator) {
    SolExprList args = sol_bind_expressions(binder, call->args);
    bool is_stack = !strcmp(call->name, "stack");
    bool is_tuple = !strcmp(call->name, "json_tuple");
    binder->position = call->position;
    if (is_stack || is_tuple ? args.count < 2 : args.count != 1)
        SOL_FAIL(call, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` cannot take %zu arguments.", call->name, args.count);
    if (is_stack || is_tuple)
        return is_stack ? stack_rows(binder, call, args) : sol_expr_call(binder->context, call->name, args);
    if (strstr(call->name, "variant"))
        return sol_expr_call(binder->context, "variant_explode", args);
    const SolType *type = args.items[0]->type;
    if (generator->inlines ? type->id != SOL_ARRAY || !sol_type_is_struct(type->fields[0].type)
                           : type->id != SOL_ARRAY && type->id != SOL_MAP)
        SOL_FAIL(call, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "`%s` takes %s, not %s.", call->name,
                 generator->inlines ? "an array of structs" : "an array or a map", sol_type_name(binder->arena, type));
    return args.items[0];
}

SolNamedList sol_bind_generator(SolBinder *binder, const SolSyntax *call, bool outer) {
    SolContext *context = binder->context;
    const Generator *generator = find_generator(call->name);
    call = sol_plain_call(binder, call);
    SolGeneratePlan node = {.collection = bind_collection(binder, call, generator), .outer = outer || generator->outer};
    const SolType *type = node.collection->type;
    SolNamedList columns = {0};
    if (generator->positions) {
        node.position = sol_column_new(context, "pos", sol_type(SOL_INT));
        SOL_PUSH(binder->arena, &columns, (SolNamed){.name = "pos", .value = sol_expr_column(context, node.position)});
    }
    for (size_t i = 0; i < type->field_count; i++) {
        SolColumn entry = sol_column_new(context,
                                         type->id == SOL_ARRAY ? "col"
                                         : i                   ? "value"
                                                               : "key",
                                         type->fields[i].type);
        const SolExpr *value = sol_expr_column(context, entry);
        SOL_PUSH(binder->arena, &node.entries, entry);
        if (!generator->inlines)
            SOL_PUSH(binder->arena, &columns, (SolNamed){.name = entry.name, .value = value});
        for (size_t field = 0; generator->inlines && field < entry.type->field_count; field++)
            SOL_PUSH(
                binder->arena, &columns,
                (SolNamed){.name = entry.type->fields[field].name, .value = sol_expr_field(context, value, field)});
    }
    SOL_PUSH(binder->arena, &binder->block->generators, node);
    return columns;
}

void sol_place_generators(SolBinder *binder) {
    SolBlock *block = binder->block;
    SOL_EACH (generator, block->generators) {
        generator->collection = sol_place(binder, generator->collection);
        SolPlan *plan = sol_passing_node(binder->context, SOL_PLAN_GENERATE, block->plan);
        plan->generate = *generator;
        if (generator->position.id)
            SOL_PUSH(binder->arena, &plan->output, generator->position);
        SOL_EACH (entry, generator->entries)
            SOL_PUSH(binder->arena, &plan->output, *entry);
        block->plan = plan;
    }
    block->generators.count = 0;
}

bool sol_generators_read_window(SolBinder *binder) {
    SOL_EACH (generator, binder->block->generators)
        if (sol_reads_window(binder, generator->collection))
            return true;
    return false;
}

/* Plans made by the host. They are syntax trees like the parser's, so the same binder resolves them. */
#include "api/script.h"
#include "api/value.h"
#include "planner/sql/parser.h"

struct soliton_plan {
    atomic_size_t references; /* the host's, and one for each script */
    SolArena *arena;
    bool failed;
    SolError error;
};

/* The arguments of any constructor. */
typedef struct Parts {
    const void *first, *second, *third; /* nodes */
    const char *name, *qualifier;
    const void *items, *more_items;
    size_t count, more_count;
    int number, second_number;
    soliton_value value;
} Parts;

typedef SolSyntax *Constructor(SolArena *arena, const Parts *parts);

typedef struct Construction {
    Constructor *construct;
    SolArena *arena;
    const Parts *parts;
    const SolSyntax *node;
} Construction;

static void run_constructor(void *argument) {
    Construction *construction = argument;
    construction->node = construction->construct(construction->arena, construction->parts);
}

static const void *build(soliton_plan *plan, Constructor *construct, Parts parts) {
    if (!plan || plan->failed)
        return NULL;
    Construction construction = {construct, plan->arena, &parts, NULL};
    plan->failed = !sol_try(run_constructor, &construction, &plan->error);
    return construction.node;
}

static void *allocate_plan(SolArena *arena, SOL_UNUSED const void *argument) {
    soliton_plan *plan = SOL_NEW(arena, soliton_plan);
    plan->references = 1;
    plan->arena = arena;
    return plan;
}

static void create_plan(void *plan) { *(soliton_plan **)plan = sol_free_arena_build(allocate_plan, NULL); }

soliton_plan *soliton_plan_create(void) {
    soliton_plan *plan = NULL;
    sol_call(create_plan, &plan, NULL);
    return plan;
}

void soliton_plan_free(soliton_plan *plan) {
    if (plan && atomic_fetch_sub(&plan->references, 1) == 1)
        sol_free_arena_destroy(plan->arena);
}

static const SolSyntax *given(const void *node) {
    sol_require(node, "input or operand");
    return node;
}

static char *copy_name(SolArena *arena, const char *name) {
    sol_require(name, "name");
    return sol_strdup(arena, name);
}

static SolSyntax *new_node(SolArena *arena, SolSyntaxKind kind, const SolSyntax *first) {
    return sol_syntax_new(arena, kind, SOL_NO_POSITION, first, NULL);
}

static const SolSyntax *item(const void *items, size_t index) {
    sol_require(items, "list");
    return given(((const soliton_expr *const *)items)[index]);
}

static SolSyntax *with_items(SolArena *arena, SolSyntax *node, const void *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        sol_syntax_add(arena, node, item(items, i));
    return node;
}

static SolSyntax *with_clause(SolArena *arena, SolSyntax *node, SolSyntaxKind kind, const SolSyntax *content) {
    sol_syntax_add_clause(arena, node, new_node(arena, kind, content));
    return node;
}

/* ---- Expressions ---- */

static SolSyntax *make_column(SolArena *arena, const Parts *parts) {
    SolSyntax *column = new_node(arena, SOL_SYNTAX_NAME, NULL);
    column->flags = SOL_FLAG_QUOTED;
    if (parts->qualifier)
        SOL_PUSH(arena, &column->names, copy_name(arena, parts->qualifier));
    SOL_PUSH(arena, &column->names, copy_name(arena, parts->name));
    return column;
}

const soliton_expr *soliton_expr_column(soliton_plan *plan, const char *qualifier, const char *name) {
    return build(plan, make_column, (Parts){.qualifier = qualifier, .name = name});
}

static SolSyntax *make_literal(SolArena *arena, const Parts *parts) {
    SolParameter value = sol_import_value(arena, &parts->value);
    return sol_syntax_literal(arena, SOL_NO_POSITION, value.type, value.value);
}

const soliton_expr *soliton_expr_literal(soliton_plan *plan, soliton_value value) {
    return build(plan, make_literal, (Parts){.value = value});
}

static SolSyntax *make_call(SolArena *arena, const Parts *parts) {
    char *name = copy_name(arena, parts->name);
    for (char *letter = name; *letter; letter++)
        *letter = *letter >= 'A' && *letter <= 'Z' ? (char)(*letter - 'A' + 'a') : *letter;
    return with_items(arena, sol_syntax_call(arena, SOL_NO_POSITION, name, NULL, NULL), parts->items, parts->count);
}

const soliton_expr *soliton_expr_call(soliton_plan *plan, const char *function, const soliton_expr *const *arguments,
                                      size_t count) {
    return build(plan, make_call, (Parts){.name = function, .items = arguments, .count = count});
}

static SolSyntax *make_distinct(SolArena *arena, const Parts *parts) {
    SolSyntax *call = sol_arena_copy(arena, given(parts->first), sizeof *call);
    if (call->kind != SOL_SYNTAX_CALL)
        sol_raise(SOL_INVALID_ARGUMENT, "Only the call of an aggregate function can be made distinct.");
    call->flags |= SOL_FLAG_DISTINCT;
    return call;
}

const soliton_expr *soliton_expr_distinct(soliton_plan *plan, const soliton_expr *call) {
    return build(plan, make_distinct, (Parts){.first = call});
}

static SolSyntax *make_case(SolArena *arena, const Parts *parts) {
    if (parts->count < 2)
        sol_raise(SOL_INVALID_ARGUMENT, "A CASE needs a condition and a result.");
    return with_items(arena, new_node(arena, SOL_SYNTAX_CASE, NULL), parts->items, parts->count);
}

const soliton_expr *soliton_expr_case(soliton_plan *plan, const soliton_expr *const *branches, size_t count) {
    return build(plan, make_case, (Parts){.items = branches, .count = count});
}

static SolSyntax *make_cast(SolArena *arena, const Parts *parts) {
    SolSyntax *cast = new_node(arena, SOL_SYNTAX_CAST, given(parts->first));
    cast->type = sol_parse_schema(arena, copy_name(arena, parts->name));
    return cast;
}

const soliton_expr *soliton_expr_cast(soliton_plan *plan, const soliton_expr *value, const char *type) {
    return build(plan, make_cast, (Parts){.first = value, .name = type});
}

/* A node of the kind `number` that has one operand and a name. */
static SolSyntax *make_named(SolArena *arena, const Parts *parts) {
    SolSyntax *node = new_node(arena, (SolSyntaxKind)parts->number, given(parts->first));
    node->name = copy_name(arena, parts->name);
    return node;
}

const soliton_expr *soliton_expr_field(soliton_plan *plan, const soliton_expr *value, const char *name) {
    return build(plan, make_named, (Parts){.number = SOL_SYNTAX_FIELD, .first = value, .name = name});
}

static SolSyntax *make_alias(SolArena *arena, const Parts *parts) {
    return sol_syntax_alias(arena, given(parts->first), copy_name(arena, parts->name));
}

const soliton_expr *soliton_expr_alias(soliton_plan *plan, const soliton_expr *value, const char *name) {
    return build(plan, make_alias, (Parts){.first = value, .name = name});
}

/* ---- Relations ---- */

static SolSyntax *make_scan(SolArena *arena, const Parts *parts) {
    SolSyntax *table = new_node(arena, SOL_SYNTAX_TABLE, NULL);
    SOL_PUSH(arena, &table->names, copy_name(arena, parts->name));
    return table;
}

const soliton_relation *soliton_plan_scan(soliton_plan *plan, const char *table) {
    return build(plan, make_scan, (Parts){.name = table});
}

const soliton_relation *soliton_plan_alias(soliton_plan *plan, const soliton_relation *input, const char *name) {
    return build(plan, make_named, (Parts){.number = SOL_SYNTAX_RENAME, .first = input, .name = name});
}

static SolSyntax *make_filter(SolArena *arena, const Parts *parts) {
    return with_clause(arena, sol_syntax_select_all(arena, given(parts->first)), SOL_SYNTAX_WHERE,
                       given(parts->second));
}

const soliton_relation *soliton_plan_filter(soliton_plan *plan, const soliton_relation *input,
                                            const soliton_expr *condition) {
    return build(plan, make_filter, (Parts){.first = input, .second = condition});
}

static SolSyntax *make_project(SolArena *arena, const Parts *parts) {
    if (!parts->count && !parts->more_count)
        sol_raise(SOL_INVALID_ARGUMENT, "A projection or an aggregate needs a column.");
    return with_items(arena, sol_syntax_select(arena, given(parts->first)), parts->items, parts->count);
}

const soliton_relation *soliton_plan_project(soliton_plan *plan, const soliton_relation *input,
                                             const soliton_expr *const *columns, size_t count) {
    return build(plan, make_project, (Parts){.first = input, .items = columns, .count = count});
}

static SolSyntax *make_join(SolArena *arena, const Parts *parts) {
    static const SolSyntaxJoin kinds[] = {
        [SOLITON_JOIN_INNER] = SOL_SYNTAX_INNER, [SOLITON_JOIN_LEFT] = SOL_SYNTAX_LEFT,
        [SOLITON_JOIN_RIGHT] = SOL_SYNTAX_RIGHT, [SOLITON_JOIN_FULL] = SOL_SYNTAX_FULL,
        [SOLITON_JOIN_SEMI] = SOL_SYNTAX_SEMI,   [SOLITON_JOIN_ANTI] = SOL_SYNTAX_ANTI,
    };
    if ((size_t)parts->number >= SOL_COUNT_OF(kinds))
        sol_raise(SOL_INVALID_ARGUMENT, "%d is not a soliton_join_kind.", parts->number);
    SolSyntax *join =
        sol_syntax_new(arena, SOL_SYNTAX_JOIN, SOL_NO_POSITION, given(parts->first), given(parts->second));
    join->variant = (int)kinds[parts->number];
    return parts->third ? with_clause(arena, join, SOL_SYNTAX_WHERE, parts->third) : join;
}

const soliton_relation *soliton_plan_join(soliton_plan *plan, soliton_join_kind kind, const soliton_relation *left,
                                          const soliton_relation *right, const soliton_expr *condition) {
    return build(plan, make_join, (Parts){.number = (int)kind, .first = left, .second = right, .third = condition});
}

static SolSyntax *integer_literal(SolArena *arena, int32_t number) {
    return sol_syntax_literal(arena, SOL_NO_POSITION, sol_type(SOL_INT), (SolValue){.i32 = number});
}

/* Groups by position, so that a key means the same even if it is a constant or has an alias. */
static SolSyntax *make_aggregate(SolArena *arena, const Parts *parts) {
    SolSyntax *select = with_items(arena, make_project(arena, parts), parts->more_items, parts->more_count);
    SolSyntax *group_by = new_node(arena, SOL_SYNTAX_GROUP_BY, NULL);
    for (size_t i = 0; i < parts->count; i++)
        sol_syntax_add(arena, group_by, integer_literal(arena, (int32_t)i + 1));
    sol_syntax_add_clause(arena, select, parts->count ? group_by : NULL);
    return select;
}

const soliton_relation *soliton_plan_aggregate(soliton_plan *plan, const soliton_relation *input,
                                               const soliton_expr *const *keys, size_t key_count,
                                               const soliton_expr *const *aggregates, size_t aggregate_count) {
    return build(plan, make_aggregate,
                 (Parts){.first = input,
                         .items = keys,
                         .count = key_count,
                         .more_items = aggregates,
                         .more_count = aggregate_count});
}

static SolSyntax *make_sort(SolArena *arena, const Parts *parts) {
    const soliton_sort_key *keys = parts->items;
    sol_require(keys, "keys");
    SolSyntax *order_by = new_node(arena, SOL_SYNTAX_ORDER_BY, NULL);
    for (size_t i = 0; i < parts->count; i++) {
        SolSyntax *key = new_node(arena, SOL_SYNTAX_SORT_KEY, given(keys[i].expr));
        key->flags = (keys[i].descending ? SOL_FLAG_DESCENDING : 0) | (keys[i].nulls_first ? SOL_FLAG_NULLS_FIRST : 0);
        /* A constant orders nothing, and the binder would take a number for a position. */
        if (key->args.items[0]->kind != SOL_SYNTAX_LITERAL)
            sol_syntax_add(arena, order_by, key);
    }
    SolSyntax *select = sol_syntax_select_all(arena, given(parts->first));
    sol_syntax_add_clause(arena, select, order_by->args.count ? order_by : NULL);
    return select;
}

const soliton_relation *soliton_plan_sort(soliton_plan *plan, const soliton_relation *input,
                                          const soliton_sort_key *keys, size_t count) {
    return build(plan, make_sort, (Parts){.first = input, .items = keys, .count = count});
}

static SolSyntax *make_limit(SolArena *arena, const Parts *parts) {
    SolSyntax *limit = new_node(arena, SOL_SYNTAX_LIMIT, given(parts->first));
    with_clause(arena, limit, SOL_SYNTAX_COUNT, integer_literal(arena, parts->number));
    return with_clause(arena, limit, SOL_SYNTAX_OFFSET, integer_literal(arena, parts->second_number));
}

const soliton_relation *soliton_plan_limit(soliton_plan *plan, const soliton_relation *input, int32_t count,
                                           int32_t offset) {
    return build(plan, make_limit, (Parts){.first = input, .number = count, .second_number = offset});
}

static SolSyntax *make_union(SolArena *arena, const Parts *parts) {
    SolSyntax *both =
        sol_syntax_new(arena, SOL_SYNTAX_SET_OPERATION, SOL_NO_POSITION, given(parts->first), given(parts->second));
    both->variant = SOL_UNION;
    both->flags = SOL_FLAG_ALL;
    return both;
}

const soliton_relation *soliton_plan_union_all(soliton_plan *plan, const soliton_relation *first,
                                               const soliton_relation *second) {
    return build(plan, make_union, (Parts){.first = first, .second = second});
}

/* ---- Running ---- */

typedef struct Submission {
    soliton_plan *plan;
    const soliton_relation *root;
    soliton_script *script;
} Submission;

static void release_plan(void *plan) { soliton_plan_free(plan); }

static void submit(void *argument) {
    const Submission *submission = argument;
    soliton_plan *plan = submission->plan;
    soliton_script *script = submission->script;
    sol_require(plan, "plan");
    if (plan->failed)
        sol_rethrow(&plan->error);
    SolSyntax *root = sol_arena_copy(script->arena, given(submission->root), sizeof *root);
    root->text = "(a plan built by the host)";
    atomic_fetch_add(&plan->references, 1);
    sol_memory_defer(sol_arena_memory(script->arena), release_plan, plan);
    script->ahead[script->ahead_count++] = root;
}

soliton_status soliton_script_from_plan(soliton_connection *connection, soliton_plan *plan,
                                        const soliton_relation *root, soliton_script **script, soliton_error *error) {
    soliton_status status = soliton_script_create(connection, "", script, error);
    return status == SOLITON_OK ? sol_script_prepare(script, submit, &(Submission){plan, root, *script}, error)
                                : status;
}

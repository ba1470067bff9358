/* What a table's name may stand for: a CTE, a view, a table or a path. */
#include "planner/bind/binder.h"
#include "planner/sql/lexer.h"

const char *sol_local_name(const char *name) {
    static const char *const prefixes[] = {"spark_catalog.default.", "default."};
    for (size_t i = 0; i < SOL_COUNT_OF(prefixes); i++) {
        size_t matched = 0;
        while (prefixes[i][matched] && name[matched] && (name[matched] | 0x20) == (prefixes[i][matched] | 0x20))
            matched++;
        if (!prefixes[i][matched])
            return name + matched;
    }
    return name;
}

void sol_raise_no_table(SolBinder *binder, long position, const char *name) {
    SolNameList known = binder->names->list(binder->names->state, binder->context);
    for (const SolDefinition *cte = binder->ctes; cte; cte = cte->previous)
        SOL_PUSH(binder->arena, &known, cte->name);
    sol_raise_at(position, "TABLE_OR_VIEW_NOT_FOUND", "The table or view `%.200s` cannot be found.%s", name,
                 sol_suggest(binder->arena, name, known));
}

static SolDefinition *find_definition(SolDefinition *definition, const char *name) {
    while (definition && !sol_name_equal(definition->name, name))
        definition = definition->previous;
    return definition;
}

static SolDefinition *new_definition(SolBinder *binder, const char *name, SolDefinition *previous) {
    SolDefinition *definition = SOL_NEW(binder->arena, SolDefinition);
    *definition = (SolDefinition){.previous = previous, .name = name, .shared.name = name};
    return definition;
}

SolPlan *sol_bind_renamed(SolBinder *binder, const SolSyntax *query, SolNameList names) {
    SolSyntax rename = {.position = query->position, .names = names};
    return sol_source_plan(binder, sol_rename(binder, sol_bind_relation(binder, query), &rename));
}

static SolPlan *read_recursion(SolBinder *binder, SolDefinition *cte) {
    SolPlan *read = sol_plan_shared_read(binder->context, &cte->shared);
    read->kind = SOL_PLAN_RECURSION_READ;
    read->read.shared = NULL;
    read->read.recursion_id = cte->recursion_id;
    return read;
}

static SolPlan *read_definition(SolBinder *binder, const SolSyntax *table, SolDefinition *definition) {
    if (!definition->shared.plan)
        SOL_FAIL(table, find_definition(binder->ctes, definition->name) ? "INVALID_RECURSIVE_CTE" : "RECURSIVE_VIEW",
                 "`%s` reads itself. Only the last query of a recursive CTE's UNION ALL may do that.",
                 definition->name);
    if (definition->recursion_id)
        return read_recursion(binder, definition);
    binder->deepest = SOL_MAX(binder->deepest, binder->depth + definition->depth);
    return definition->is_inlined ? sol_plan_clone(binder->context, definition->shared.plan)
                                  : sol_plan_shared_read(binder->context, &definition->shared);
}

void sol_bind_kept(const SolSyntax *reader, const char *kind, const char *name, void (*bind)(void *), void *state) {
    SolError error;
    if (!sol_try(bind, state, &error))
        SOL_FAIL(reader, error.error_class, "%s (in the %s `%.300s`)", error.message, kind, name);
}

/* A view sees none of the names around its reader. Its errors point at the reader. */
static SolDefinition *define_view(SolBinder *binder, const SolSyntax *table, const char *name, SolRelation relation) {
    SolDefinition *definition = find_definition(binder->views, name);
    if (definition)
        return definition;
    definition = new_definition(binder, name, binder->views);
    SolBinder inner = {binder->context,     binder->arena,          binder->names,
                       .views = definition, .depth = binder->depth, .function = binder->function};
    definition->shared.plan = sol_bind_view(&inner, table, name, relation);
    definition->depth = inner.deepest - binder->depth;
    binder->views = inner.views;
    return definition;
}

static SolAsOf bind_as_of(SolBinder *binder, const SolSyntax *clause) {
    if (!clause)
        return (SolAsOf){0};
    const SolExpr *value = sol_bind_foldable(binder, clause->args.items[0]);
    if (!value || value->constant.is_null)
        SOL_FAIL(clause, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.UNEVALUABLE", "AS OF needs a constant other than NULL.");
    bool by_time = clause->flags & SOL_FLAG_TIMESTAMP;
    SolAsOf as_of = {.kind = by_time ? SOL_AS_OF_TIMESTAMP : SOL_AS_OF_VERSION};
    bool fits = value->type->id == SOL_STRING || sol_type_is_integer(value->type) != by_time;
    const SolType *type = sol_type(by_time ? SOL_TIMESTAMP : SOL_BIGINT);
    SolValue number =
        fits ? sol_expr_value(binder->context, sol_expr_try_cast(binder->context, value, type)) : SOL_NULL_VALUE;
    if (number.is_null && !by_time && value->type->id == SOL_STRING)
        as_of.reference =
            sol_strndup(binder->arena, sol_string_data(&value->constant.string), value->constant.string.length);
    else if (number.is_null)
        SOL_FAIL(clause, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT", "This is not a %s.",
                 by_time ? "timestamp" : "version");
    as_of.value = number.i64;
    return as_of;
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && !sol_name_equal(name, *names))
        names++;
    return *names;
}

/* parquet.`path` and its kin; NULL for any other name. */
static SolTable *open_path(SolBinder *binder, const SolSyntax *table, SolNameList parts, SolAsOf as_of) {
    static const char *const formats[] = {"parquet", "delta", "iceberg", "hudi", NULL};
    static const char *const other_formats[] = {"csv", "json", "orc", "avro", "text", "binaryfile", NULL};
    if (parts.count == 2 && is_among(parts.items[0], other_formats))
        SOL_FAIL(table, SOL_UNSUPPORTED, "Reading %s files is not supported.", parts.items[0]);
    if (parts.count != 2 || !is_among(parts.items[0], formats))
        return NULL;
    return binder->names->open_path(binder->names->state, binder->context,
                                    sol_lower_name(binder->arena, parts.items[0]), parts.items[1], as_of);
}

static SolSource read_name(SolBinder *binder, const SolSyntax *table, SolNameList parts) {
    SolAsOf as_of = bind_as_of(binder, sol_syntax_clause(table, SOL_SYNTAX_AS_OF));
    const char *name = sol_local_name(sol_names_join(binder->arena, parts));
    SolDefinition *definition = parts.count == 1 ? find_definition(binder->ctes, parts.items[0]) : NULL;
    binder->position = table->position;
    if (!definition) {
        SolRelation relation = {.table = open_path(binder, table, parts, as_of)};
        if (!relation.table)
            relation = binder->names->find(binder->names->state, binder->context, name, as_of);
        if (relation.table && binder->reads_file_columns)
            return sol_scan_with_file_columns(binder, relation.table);
        if (relation.table)
            return sol_source_of(binder, sol_plan_scan(binder->context, relation.table));
        if (!relation.view_sql)
            sol_raise_no_table(binder, table->position, name);
        definition = define_view(binder, table, name, relation);
    }
    if (as_of.kind != SOL_AS_OF_NOW)
        SOL_FAIL(table, "UNSUPPORTED_FEATURE.TIME_TRAVEL", "`%s` is not a table, so it has no earlier versions.", name);
    return sol_source_of(binder, read_definition(binder, table, definition));
}

SolSource sol_bind_table(SolBinder *binder, const SolSyntax *table) {
    SolNameList parts = (table->args.count ? sol_bind_identifier(binder, table->args.items[0]) : table)->names;
    SolSource source = read_name(binder, table, parts);
    const SolPlan *definition = source.plan->kind == SOL_PLAN_SHARED_READ ? source.plan->read.shared->plan : NULL;
    if (definition && definition->kind == SOL_PLAN_PROJECT)
        sol_merge_twins(source.columns, definition->project);
    SolNameList qualifier = {0};
    if (parts.count == 1 || sol_name_equal(parts.items[0], "default"))
        SOL_PUSH(binder->arena, &qualifier, "spark_catalog");
    if (parts.count == 1)
        SOL_PUSH(binder->arena, &qualifier, "default");
    SOL_EACH (part, parts)
        SOL_PUSH(binder->arena, &qualifier, *part);
    SOL_EACH (column, source.columns)
        column->qualifier = qualifier;
    return source;
}

static bool mentions_table(const SolSyntax *syntax, const char *name) {
    if (syntax->kind == SOL_SYNTAX_TABLE)
        return syntax->names.count == 1 && sol_name_equal(syntax->names.items[0], name);
    SOL_EACH (clause, syntax->clauses) {
        if (mentions_table(*clause, name))
            return true;
        if ((*clause)->kind == SOL_SYNTAX_CTE && sol_name_equal((*clause)->name, name))
            return false;
    }
    SOL_EACH (arg, syntax->args)
        if (mentions_table(*arg, name))
            return true;
    return false;
}

static void check_step(SolBinder *binder, const SolSyntax *syntax, const SolPlan *anchor, const SolPlan *step) {
    if (anchor->output.count != step->output.count)
        SOL_FAIL(syntax, "NUM_COLUMNS_MISMATCH", "The first query has %zu columns, but the recursive one has %zu.",
                 anchor->output.count, step->output.count);
    for (size_t i = 0; i < anchor->output.count; i++) {
        const SolType *wanted = anchor->output.items[i].type;
        const SolType *common = sol_common_type(binder->context, wanted, step->output.items[i].type);
        if (!common || !sol_type_equal(common, wanted))
            SOL_FAIL(syntax, "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                     "Column %zu is %s in the first query, but %s in the recursive one.", i + 1,
                     sol_type_name(binder->arena, wanted), sol_type_name(binder->arena, step->output.items[i].type));
    }
}

/* Refuses a step in which more rows from the last round could take rows away. */
static void check_reads(const SolSyntax *syntax, const SolPlan *plan, uint32_t id, bool is_allowed) {
    if (plan->kind == SOL_PLAN_RECURSION_READ && plan->read.recursion_id == id && !is_allowed)
        SOL_FAIL(syntax, "INVALID_RECURSIVE_REFERENCE.PLACE",
                 "A recursive CTE cannot read itself under an aggregate, or on the optional side of a join.");
    for (size_t side = 0; side < plan->inputs.count; side++) {
        bool is_optional = plan->kind == SOL_PLAN_JOIN &&
                           (sol_join_pads(plan->join.kind, side) || (side && plan->join.kind == SOL_JOIN_ANTI));
        bool aggregates = plan->kind == SOL_PLAN_AGGREGATE && plan->aggregate.calls.count;
        check_reads(syntax, plan->inputs.items[side], id, is_allowed && !is_optional && !aggregates);
    }
}

static void define_ctes(SolBinder *binder, const SolSyntax *with);

/* The last query of the UNION ALL is the step, and all before it are the anchor. */
static SolPlan *bind_recursion(SolBinder *binder, const SolSyntax *cte, SolDefinition *definition) {
    const SolSyntax *body = cte->args.items[0];
    binder->ctes = definition;
    for (; body->kind == SOL_SYNTAX_WITH; body = body->args.items[0])
        define_ctes(binder, body);
    if (body->kind != SOL_SYNTAX_SET_OPERATION || body->variant != SOL_UNION)
        SOL_FAIL(cte, "INVALID_RECURSIVE_CTE", "A recursive CTE must be a UNION ALL of a first query and a step.");
    if (!(body->flags & SOL_FLAG_ALL))
        SOL_FAIL(body, "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "A recursive CTE needs UNION ALL, not UNION.");
    SolSyntax anchor_syntax = *body;
    const SolSyntax *step_syntax = body->args.items[--anchor_syntax.args.count];
    SolPlan *anchor =
        sol_bind_renamed(binder, anchor_syntax.args.count > 1 ? &anchor_syntax : body->args.items[0], cte->names);
    definition->shared.plan = anchor;
    definition->recursion_id = ++binder->context->last_column_id;
    SolPlan *step = sol_bind_query(binder, step_syntax);
    check_step(binder, step_syntax, anchor, step);
    check_reads(step_syntax, step, definition->recursion_id, true);
    SolPlan *plan =
        sol_plan_new(binder->context, SOL_PLAN_RECURSION, anchor, sol_cast_columns(binder, step, anchor->output));
    const SolSyntax *level = sol_syntax_clause(cte, SOL_SYNTAX_COUNT);
    plan->recursion = (SolRecursionPlan){definition->recursion_id,
                                         level ? level->variant : binder->context->settings.recursion_limit};
    plan->output = sol_fresh_columns(binder->context, anchor->output);
    definition->recursion_id = 0;
    return plan;
}

static void define_ctes(SolBinder *binder, const SolSyntax *with) {
    SolDefinition *enclosing = binder->ctes;
    SOL_EACH (clause, with->clauses) {
        const SolSyntax *cte = *clause;
        if (find_definition(binder->ctes, cte->name) != find_definition(enclosing, cte->name))
            SOL_FAIL(cte, "DUPLICATED_CTE_NAMES", "The CTE `%s` is defined twice.", cte->name);
        SolDefinition *definition = new_definition(binder, cte->name, binder->ctes);
        int deepest = binder->deepest;
        binder->deepest = binder->depth;
        bool recurs = with->flags & SOL_FLAG_RECURSIVE && mentions_table(cte->args.items[0], cte->name);
        definition->shared.plan =
            recurs ? bind_recursion(binder, cte, definition) : sol_bind_renamed(binder, cte->args.items[0], cte->names);
        definition->is_inlined = !sol_plan_is_closed(binder->context, definition->shared.plan);
        definition->depth = binder->deepest - binder->depth;
        binder->deepest = SOL_MAX(deepest, binder->deepest);
        binder->ctes = definition;
    }
}

SolSource sol_bind_with(SolBinder *binder, const SolSyntax *with) {
    SolDefinition *enclosing = binder->ctes;
    define_ctes(binder, with);
    SolSource source = sol_bind_relation(binder, with->args.items[0]);
    binder->ctes = enclosing;
    return source;
}

/* Joins: ON, USING, NATURAL and LATERAL. */
#include "planner/bind/binder.h"
#include "planner/bind/correlation.h"

typedef struct Join {
    const SolSyntax *syntax;
    SolJoinKind kind;
    SolSource left, right;
    SolExprList conditions;
    SolNamedList columns;
} Join;

static void append_columns(SolBinder *binder, SolNamedList *list, SolNamedList columns) {
    SOL_EACH (column, columns)
        SOL_PUSH(binder->arena, list, *column);
}

static SolNamed *using_column(SolBinder *binder, const Join *join, SolNamedList side, const char *name) {
    size_t used;
    SolNamed *column =
        sol_find_named(binder, side, sol_syntax_name(binder->arena, join->syntax->position, name), &used);
    if (!column || column->hidden)
        SOL_FAIL(join->syntax, "UNRESOLVED_USING_COLUMN_FOR_JOIN", "The USING column `%s` is not on the %s side.", name,
                 side.items == join->left.columns.items ? "left" : "right");
    return column;
}

static SolNameList common_names(SolBinder *binder, const Join *join) {
    SolNameList names = {0};
    SOL_EACH (left, join->left.columns)
        SOL_EACH (right, join->right.columns)
            if (!left->hidden && !right->hidden && sol_name_equal(left->name, right->name) &&
                sol_names_find(names, left->name) < 0)
                SOL_PUSH(binder->arena, &names, left->name);
    return names;
}

/* The joined columns come first. The one that shows keeps its qualifier; the other side's copy is hidden. */
static void bind_using(SolBinder *binder, Join *join, SolNameList names) {
    SolContext *context = binder->context;
    binder->position = join->syntax->position;
    SOL_EACH (name, names) {
        SolNamed *left = using_column(binder, join, join->left.columns, *name);
        SolNamed *right = using_column(binder, join, join->right.columns, *name);
        SolNamed *shown = join->kind == SOL_JOIN_RIGHT ? right : left;
        SolNamed merged = *shown;
        SOL_PUSH(binder->arena, &join->conditions, sol_expr_compare(context, SOL_EQ, left->value, right->value));
        left->hidden = right->hidden = true;
        if (join->kind == SOL_JOIN_FULL)
            merged =
                (SolNamed){.name = left->name,
                           .value = sol_expr_call(context, "coalesce", SOL_EXPRS(context, left->value, right->value))};
        else
            shown->qualifier = (SolNameList){0};
        SOL_PUSH(binder->arena, &join->columns, merged);
    }
}

static bool reads_any(SolBinder *binder, const SolDeferred *subquery, const SolPlan *side) {
    SolColumnList columns = sol_free_columns(binder->context, subquery->subquery);
    SOL_EACH (arg, subquery->args)
        sol_expr_collect_columns(binder->arena, *arg, &columns);
    return sol_columns_among(binder->context, columns, side->output).count > 0;
}

/* Each subquery in the condition of an outer, semi or anti join is joined to the one side that it reads. */
static const SolExpr *place_on_sides(SolBinder *binder, Join *join, const SolExpr *condition) {
    SolBlock *block = binder->block;
    SOL_EACH (deferred, block->deferred) {
        bool reads_right = reads_any(binder, deferred, join->right.plan);
        if (reads_right && reads_any(binder, deferred, join->left.plan))
            sol_raise_at(deferred->position,
                         "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
                         "A subquery in the condition of this join may read only one of its sides.");
        SolPlan **side = reads_right ? &join->right.plan : &join->left.plan;
        block->plan = *side;
        sol_place(binder, sol_expr_column(binder->context, deferred->column));
        *side = block->plan;
    }
    return sol_place(binder, condition);
}

static SolPlan *join_lateral(SolBinder *binder, Join *join) {
    SolContext *context = binder->context;
    SolPlan *right = join->right.plan;
    SolSingleRow row;
    if (join->kind != SOL_JOIN_INNER && join->kind != SOL_JOIN_LEFT)
        SOL_FAIL(join->syntax, "INVALID_LATERAL_JOIN_TYPE", "LATERAL needs an inner, left or cross join.");
    if (join->kind == SOL_JOIN_INNER && sol_join_single_row(context, join->left.plan, right, &row)) {
        SolPlan *plan = sol_plan_filter(context, row.plan, row.conditions);
        for (size_t i = 0; i < right->output.count; i++)
            if (sol_column_find(&plan->output, right->output.items[i].id) < 0)
                plan = sol_extend(context, plan, right->output.items[i], row.values.items[i]);
        return sol_plan_filter(context, plan, join->conditions);
    }
    SolUnnested unnested = sol_unnest(context, join->left.plan, right);
    SOL_EACH (condition, join->conditions)
        SOL_PUSH(binder->arena, &unnested.conditions, *condition);
    return sol_plan_join(context, join->kind, unnested.outer, unnested.inner, unnested.conditions);
}

/* The generator that is the right side, if it can simply extend each left row. */
static const SolSyntax *plain_generator(const SolSyntax *syntax) {
    const SolSyntax *right = syntax->args.items[1];
    const SolSyntax *on = sol_syntax_clause_arg(syntax, SOL_SYNTAX_WHERE);
    bool always = !on || (on->kind == SOL_SYNTAX_LITERAL && on->type->id == SOL_BOOLEAN && on->value.boolean);
    if (right->kind == SOL_SYNTAX_RENAME)
        right = right->args.items[0];
    if (right->kind != SOL_SYNTAX_TABLE_FUNCTION || syntax->variant > SOL_SYNTAX_LEFT || !always ||
        syntax->names.count || syntax->flags & SOL_FLAG_NATURAL)
        return NULL;
    return sol_is_generator(right->name) ? right : NULL;
}

static SolSource join_generator(SolBinder *binder, const Join *join, const SolSyntax *generator) {
    const SolSyntax *rename = join->syntax->args.items[1];
    SolBlock block;
    sol_enter_block(binder, &block, join->left, SOL_IN_FROM);
    bool outer = generator->flags & SOL_FLAG_OUTER || join->kind == SOL_JOIN_LEFT;
    SolSource right = {.columns = sol_bind_generator(binder, generator, outer)};
    sol_place_generators(binder);
    sol_leave_block(binder);
    SolSource result = {.plan = block.plan};
    append_columns(binder, &result.columns, join->left.columns);
    append_columns(binder, &result.columns, (rename == generator ? right : sol_rename(binder, right, rename)).columns);
    return result;
}

/* Unnesting keeps a plan's columns, so each name must be one of them. */
static SolSource with_plain_columns(SolBinder *binder, SolSource source) {
    SOL_EACH (named, source.columns)
        if (named->value->kind != SOL_EXPR_COLUMN) {
            SolColumn column = sol_column_new(binder->context, named->name, named->value->type);
            source.plan = sol_extend(binder->context, source.plan, column, named->value);
            named->value = sol_expr_column(binder->context, column);
        }
    return source;
}

static SolSource bind_right(SolBinder *binder, const Join *join) {
    const SolSyntax *syntax = join->syntax->args.items[1];
    if (!(join->syntax->flags & SOL_FLAG_LATERAL))
        return sol_bind_relation(binder, syntax);
    SolBlock block;
    sol_enter_block(binder, &block, join->left, SOL_IN_FROM);
    SolSource right = sol_bind_relation(binder, syntax);
    sol_leave_block(binder);
    return with_plain_columns(binder, right);
}

SolSource sol_bind_join(SolBinder *binder, const SolSyntax *syntax) {
    static const SolJoinKind kinds[] = {SOL_JOIN_INNER, SOL_JOIN_LEFT, SOL_JOIN_RIGHT,
                                        SOL_JOIN_FULL,  SOL_JOIN_SEMI, SOL_JOIN_ANTI};
    Join join = {
        .syntax = syntax, .kind = kinds[syntax->variant], .left = sol_bind_relation(binder, syntax->args.items[0])};
    const SolSyntax *generator = plain_generator(syntax);
    if (generator)
        return join_generator(binder, &join, generator);
    join.right = bind_right(binder, &join);
    bind_using(binder, &join, syntax->flags & SOL_FLAG_NATURAL ? common_names(binder, &join) : syntax->names);
    append_columns(binder, &join.columns, join.left.columns);
    size_t left_count = join.columns.count;
    append_columns(binder, &join.columns, join.right.columns);

    SolBlock block;
    sol_enter_block(binder, &block, (SolSource){.columns = join.columns}, SOL_IN_FROM);
    const SolSyntax *on = sol_syntax_clause_arg(syntax, SOL_SYNTAX_WHERE);
    const SolExpr *condition = on ? sol_bind_condition(binder, on, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE") : NULL;
    bool filters_after = join.kind == SOL_JOIN_INNER && block.deferred.count;
    if (condition && !filters_after)
        sol_expr_collect_conjuncts(binder->arena, place_on_sides(binder, &join, condition), &join.conditions);
    block.plan = syntax->flags & SOL_FLAG_LATERAL
                     ? join_lateral(binder, &join)
                     : sol_plan_join(binder->context, join.kind, join.left.plan, join.right.plan, join.conditions);
    if (filters_after)
        sol_place_filter(binder, condition);
    sol_leave_block(binder);
    if (join.kind == SOL_JOIN_SEMI || join.kind == SOL_JOIN_ANTI)
        join.columns.count = left_count;
    return (SolSource){block.plan, join.columns};
}

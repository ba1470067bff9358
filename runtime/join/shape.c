/* Works a join's shape out from its plan. */
#include "runtime/join/shape.h"

#include "planner/plan_tools.h"

typedef enum Trait {
    EMITS_PAIRS = 1,
    KEEPS_UNMATCHED_PROBE = 2,
    KEEPS_UNMATCHED_BUILD = 4,
    TRACKS_BUILD = 8,
} Trait;

static const uint8_t kind_traits[] = {
    [SOL_JOIN_INNER] = EMITS_PAIRS,
    [SOL_JOIN_LEFT] = EMITS_PAIRS | KEEPS_UNMATCHED_PROBE,
    [SOL_JOIN_RIGHT] = EMITS_PAIRS | KEEPS_UNMATCHED_BUILD | TRACKS_BUILD,
    [SOL_JOIN_FULL] = EMITS_PAIRS | KEEPS_UNMATCHED_PROBE | KEEPS_UNMATCHED_BUILD | TRACKS_BUILD,
    [SOL_JOIN_SEMI] = 0,
    [SOL_JOIN_ANTI] = KEEPS_UNMATCHED_PROBE,
    [SOL_JOIN_RIGHT_SEMI] = TRACKS_BUILD,
    [SOL_JOIN_RIGHT_ANTI] = KEEPS_UNMATCHED_BUILD | TRACKS_BUILD,
    [SOL_JOIN_MARK] = KEEPS_UNMATCHED_PROBE,
    [SOL_JOIN_SINGLE] = EMITS_PAIRS | KEEPS_UNMATCHED_PROBE,
};

typedef struct Shaper {
    SolArena *arena;
    const SolPlan *plan;
    SolJoinShape *shape;
    size_t left_role;
} Shaper;

static size_t add_expr(SolArena *arena, SolJoinSide *side, const SolExpr *expr) {
    SOL_PUSH(arena, &side->exprs, expr);
    SOL_PUSH(arena, &side->types, expr->type);
    return side->exprs.count - 1;
}

/* Other kinds treat a row that only might match like one that does not. */
static bool is_null_aware(const SolJoinPlan *join, const SolJoinKey *key) {
    return key->equality == SOL_KEY_NULL_AWARE && (join->kind == SOL_JOIN_MARK || join->kind == SOL_JOIN_ANTI);
}

static void add_keys(const Shaper *shaper, bool null_aware) {
    SolJoinShape *shape = shaper->shape;
    SOL_EACH (key, shaper->plan->join.keys) {
        if (is_null_aware(&shaper->plan->join, key) != null_aware)
            continue;
        add_expr(shaper->arena, &shape->sides[shaper->left_role], key->left);
        add_expr(shaper->arena, &shape->sides[!shaper->left_role], key->right);
        shape->null_safe[shape->key_count++] = key->equality == SOL_KEY_NULL_SAFE;
    }
}

static SolJoinSource source_of(const Shaper *shaper, SolColumn column) {
    if (shaper->shape->kind == SOL_JOIN_MARK && column.id == shaper->plan->join.mark.id)
        return (SolJoinSource){SOL_MARK, 0};
    bool is_left = sol_column_find(&shaper->plan->inputs.items[0]->output, column.id) >= 0;
    SolJoinRole role = is_left ? shaper->left_role : !shaper->left_role;
    SolJoinSide *side = &shaper->shape->sides[role];
    for (size_t i = 0; i < side->exprs.count; i++)
        if (sol_expr_is_column(side->exprs.items[i], column.id))
            return (SolJoinSource){role, i};
    /* Not by sol_expr_column: a join may start on a worker, which must leave the context's arena alone. */
    SolExpr *read = SOL_NEW(shaper->arena, SolExpr);
    *read = (SolExpr){.kind = SOL_EXPR_COLUMN, .type = column.type, .column = column};
    return (SolJoinSource){role, add_expr(shaper->arena, side, read)};
}

static SolJoinColumns resolve(const Shaper *shaper, SolColumnList columns) {
    SolJoinColumns resolved = {columns, SOL_NEW_ARRAY(shaper->arena, SolJoinSource, columns.count)};
    for (size_t i = 0; i < columns.count; i++)
        resolved.sources[i] = source_of(shaper, columns.items[i]);
    return resolved;
}

/* In an inner join, a build key is read from the probe side, unless equal values of its type can be told apart. */
static void choose_payload(SolJoinShape *shape, const SolJoinColumns *wanted) {
    for (size_t i = 0; i < wanted->columns.count; i++) {
        SolJoinSource *source = &wanted->sources[i];
        const SolType *type = wanted->columns.items[i].type;
        if (source->role != SOL_BUILD)
            continue;
        if (shape->kind == SOL_JOIN_INNER && source->column < shape->key_count && sol_equal_means_identical(type))
            source->role = SOL_PROBE;
        else
            shape->is_payload[source->column] = true;
    }
}

static const SolJoinShape *make_shape(SolArena *arena, const SolPlan *plan, SolJoinKind kind, SolJoinRole left_role) {
    SolJoinShape *shape = SOL_NEW(arena, SolJoinShape);
    unsigned traits = kind_traits[kind];
    *shape = (SolJoinShape){
        .kind = kind,
        .null_safe = SOL_NEW_ARRAY(arena, bool, plan->join.keys.count),
        .conditions = plan->join.conditions,
        .emits_pairs = traits & EMITS_PAIRS,
        .keeps_unmatched_probe = traits & KEEPS_UNMATCHED_PROBE,
        .keeps_unmatched_build = traits & KEEPS_UNMATCHED_BUILD,
        .tracks_build = traits & TRACKS_BUILD,
    };
    Shaper shaper = {arena, plan, shape, left_role};
    add_keys(&shaper, false);
    shape->plain_key_count = shape->key_count;
    add_keys(&shaper, true);

    SolColumnList condition_columns = {0};
    SOL_EACH (condition, shape->conditions)
        sol_expr_collect_columns(arena, *condition, &condition_columns);
    shape->output = resolve(&shaper, plan->output);
    shape->condition_input = resolve(&shaper, condition_columns);
    shape->is_payload = SOL_NEW_ARRAY(arena, bool, shape->sides[SOL_BUILD].types.count);
    choose_payload(shape, &shape->output);
    choose_payload(shape, &shape->condition_input);
    for (size_t key = shape->plain_key_count; key < shape->key_count; key++)
        shape->is_payload[key] = true;
    return shape;
}

const SolJoinShape *sol_join_shape(SolArena *arena, const SolPlan *plan) {
    return make_shape(arena, plan, plan->join.kind, SOL_PROBE);
}

const SolJoinShape *sol_join_shape_mirrored(SolArena *arena, const SolPlan *plan) {
    SolJoinKind kind = plan->join.kind;
    SOL_EACH (key, plan->join.keys)
        if (is_null_aware(&plan->join, key))
            return NULL;
    return sol_join_can_swap(kind) ? make_shape(arena, plan, sol_join_swapped_kind(kind), SOL_BUILD) : NULL;
}

void sol_join_raise_second_match(void) {
    sol_raise("SCALAR_SUBQUERY_TOO_MANY_ROWS", "More than one row returned by a subquery used as an expression.");
}

/* Plans as text, drawn as Spark draws them. */
#include "planner/explain.h"

#include "core/error.h"
#include "planner/physical/partitioning.h"
#include "planner/plan_tools.h"

#include <inttypes.h>

enum { MAX_ROWS_SHOWN = 4 };

static const char *join_title(const SolJoinPlan *join) {
    if (join->partition_local)
        return "PartitionJoin";
    if (join->method == SOL_JOIN_AUTO)
        return "Join";
    if (join->method == SOL_JOIN_MERGE)
        return "SortMergeJoin";
    return join->keys.count ? "HashJoin" : "NestedLoopJoin";
}

const char *sol_plan_title(const SolPlan *plan) {
    static const char *const titles[SOL_PLAN_KIND_COUNT] = {
        [SOL_PLAN_SCAN] = "Scan",
        [SOL_PLAN_VALUES] = "Values",
        [SOL_PLAN_RANGE] = "Range",
        [SOL_PLAN_FILTER] = "Filter",
        [SOL_PLAN_PROJECT] = "Project",
        [SOL_PLAN_AGGREGATE] = "HashAggregate",
        [SOL_PLAN_EXPAND] = "Expand",
        [SOL_PLAN_SORT] = "Sort",
        [SOL_PLAN_LIMIT] = "Limit",
        [SOL_PLAN_UNION] = "Union",
        [SOL_PLAN_WINDOW] = "Window",
        [SOL_PLAN_GENERATE] = "Generate",
        [SOL_PLAN_SHARED_READ] = "SharedRead",
        [SOL_PLAN_RECURSION] = "Recursion",
        [SOL_PLAN_RECURSION_READ] = "RecursionRead",
        [SOL_PLAN_EXCHANGE] = "Exchange",
        [SOL_PLAN_PARTITIONED] = "Partitioned",
    };
    if (plan->kind == SOL_PLAN_JOIN)
        return join_title(&plan->join);
    if (plan->kind == SOL_PLAN_EXCHANGE && plan->exchange.kind == SOL_EXCHANGE_BROADCAST)
        return "BroadcastExchange";
    return titles[plan->kind];
}

static void separate(SolText *text, size_t index) { sol_text_puts(text, index ? ", " : ""); }

static void print_exprs(SolText *text, const char *label, SolExprList exprs) {
    sol_text_printf(text, "%s[", label);
    for (size_t i = 0; i < exprs.count; i++) {
        separate(text, i);
        sol_expr_print(text, exprs.items[i]);
    }
    sol_text_putc(text, ']');
}

static void print_column(SolText *text, SolColumn column) {
    sol_expr_print(text, &(SolExpr){.kind = SOL_EXPR_COLUMN, .type = column.type, .column = column});
}

static void print_columns(SolText *text, const char *label, SolColumnList columns) {
    sol_text_printf(text, "%s[", label);
    for (size_t i = 0; i < columns.count; i++) {
        separate(text, i);
        print_column(text, columns.items[i]);
    }
    sol_text_putc(text, ']');
}

/* Names the column that the text just printed makes, unless that text is its name. */
static void print_alias(SolText *text, size_t start, SolColumn column) {
    size_t end = text->length;
    sol_text_puts(text, " AS ");
    size_t name = text->length;
    print_column(text, column);
    if (text->length - name == end - start && !memcmp(text->data + start, text->data + name, end - start))
        text->length = end;
}

static void print_named_exprs(SolText *text, const char *label, SolExprList exprs, const SolColumn *columns) {
    sol_text_printf(text, "%s[", label);
    for (size_t i = 0; i < exprs.count; i++) {
        separate(text, i);
        size_t start = text->length;
        sol_expr_print(text, exprs.items[i]);
        print_alias(text, start, columns[i]);
    }
    sol_text_putc(text, ']');
}

static void print_sort_keys(SolText *text, const char *label, SolSortKeyList keys) {
    sol_text_printf(text, "%s[", label);
    for (size_t i = 0; i < keys.count; i++) {
        const SolSortKey *key = &keys.items[i];
        separate(text, i);
        sol_expr_print(text, key->expr);
        sol_text_puts(text, key->descending ? " DESC" : " ASC");
        if (key->nulls_first == key->descending)
            sol_text_puts(text, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
    sol_text_putc(text, ']');
}

static void print_limit(SolText *text, const char *label, SolLimit limit) {
    if (limit.count != SOL_NO_LIMIT)
        sol_text_printf(text, "%s%" PRIu64, label, limit.count);
    if (limit.offset)
        sol_text_printf(text, " offset=%" PRIu64, limit.offset);
}

static void print_rows(SolText *text, const SolPlan *plan, SolExprRows rows) {
    print_columns(text, "", plan->output);
    for (size_t i = 0; i < SOL_MIN(rows.count, MAX_ROWS_SHOWN); i++)
        print_exprs(text, i ? ", " : " from ", rows.items[i]);
    if (rows.count > MAX_ROWS_SHOWN)
        sol_text_printf(text, " and %zu more", rows.count - MAX_ROWS_SHOWN);
    if (!rows.count)
        sol_text_puts(text, " empty");
}

static void describe_scan(SolText *text, const SolPlan *plan) {
    sol_text_printf(text, "%s %s", plan->scan.table->format, plan->scan.table->name);
    print_columns(text, " ", plan->output);
    if (plan->scan.request.filters.count)
        print_exprs(text, " filters=", plan->scan.request.filters);
}

static void describe_aggregate(SolText *text, const SolPlan *plan) {
    const SolAggregatePlan *aggregate = &plan->aggregate;
    if (aggregate->phase != SOL_AGGREGATE_WHOLE)
        sol_text_puts(text, aggregate->phase == SOL_AGGREGATE_PARTIAL ? "partial " : "final ");
    print_named_exprs(text, "keys=", aggregate->keys, plan->output.items);
    sol_text_puts(text, " functions=[");
    for (size_t i = 0; i < aggregate->calls.count; i++) {
        separate(text, i);
        size_t start = text->length;
        sol_aggregate_print(text, &aggregate->calls.items[i]);
        print_alias(text, start, plan->output.items[aggregate->keys.count + i]);
    }
    sol_text_putc(text, ']');
}

static void describe_join(SolText *text, const SolJoinPlan *join) {
    static const char *const kinds[] = {
        [SOL_JOIN_INNER] = "Inner",          [SOL_JOIN_LEFT] = "LeftOuter",       [SOL_JOIN_RIGHT] = "RightOuter",
        [SOL_JOIN_FULL] = "FullOuter",       [SOL_JOIN_SEMI] = "LeftSemi",        [SOL_JOIN_ANTI] = "LeftAnti",
        [SOL_JOIN_RIGHT_SEMI] = "RightSemi", [SOL_JOIN_RIGHT_ANTI] = "RightAnti", [SOL_JOIN_MARK] = "Mark",
        [SOL_JOIN_SINGLE] = "Single",
    };
    static const char *const operators[] = {
        [SOL_KEY_EQUAL] = " = ", [SOL_KEY_NULL_SAFE] = " <=> ", [SOL_KEY_NULL_AWARE] = " IN "};
    if (join->partition_local)
        sol_text_puts(text, join->method == SOL_JOIN_MERGE ? "SortMergeJoin " : "HashJoin ");
    bool is_cross = join->kind == SOL_JOIN_INNER && !join->keys.count && !join->conditions.count;
    sol_text_puts(text, is_cross ? "Cross" : kinds[join->kind]);
    for (size_t i = 0; i < join->keys.count; i++) {
        const SolJoinKey *key = &join->keys.items[i];
        sol_text_puts(text, i ? ", " : " keys=[");
        sol_expr_print(text, key->left);
        sol_text_puts(text, operators[key->equality]);
        sol_expr_print(text, key->right);
    }
    if (join->keys.count)
        sol_text_putc(text, ']');
    if (join->conditions.count)
        print_exprs(text, " conditions=", join->conditions);
    if (join->kind == SOL_JOIN_MARK) {
        sol_text_puts(text, " mark=");
        print_column(text, join->mark);
    }
}

static void print_window_call(SolText *text, const SolWindowCall *call) {
    static const char *const names[] = {
        [SOL_WINDOW_ROW_NUMBER] = "row_number",
        [SOL_WINDOW_RANK] = "rank",
        [SOL_WINDOW_DENSE_RANK] = "dense_rank",
        [SOL_WINDOW_PERCENT_RANK] = "percent_rank",
        [SOL_WINDOW_CUME_DIST] = "cume_dist",
        [SOL_WINDOW_NTILE] = "ntile",
        [SOL_WINDOW_LEAD] = "lead",
        [SOL_WINDOW_NTH_VALUE] = "nth_value",
    };
    if (call->function == SOL_WINDOW_AGGREGATE) {
        sol_aggregate_print(text, &call->aggregate);
        return;
    }
    bool is_lag = call->function == SOL_WINDOW_LEAD && call->parameter < 0;
    sol_text_printf(text, "%s(", is_lag ? "lag" : names[call->function]);
    if (call->args.count)
        sol_expr_print(text, call->args.items[0]);
    if (call->parameter) {
        separate(text, call->args.count);
        sol_text_printf(text, "%" PRId64, is_lag ? -call->parameter : call->parameter);
    }
    sol_text_putc(text, ')');
}

static void describe_window(SolText *text, const SolWindowPlan *window) {
    sol_text_putc(text, '[');
    for (size_t i = 0; i < window->calls.count; i++) {
        separate(text, i);
        size_t start = text->length;
        print_window_call(text, &window->calls.items[i]);
        print_alias(text, start, window->calls.items[i].column);
    }
    print_exprs(text, "] partition=", window->partition_keys);
    print_sort_keys(text, " order=", window->order_keys);
    if (window->rank_limit)
        sol_text_printf(text, " rank_limit=%" PRIu64, window->rank_limit);
}

static void describe_operation(SolText *text, const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_SCAN: describe_scan(text, plan); break;
    case SOL_PLAN_VALUES: print_rows(text, plan, plan->values); break;
    case SOL_PLAN_EXPAND: print_rows(text, plan, plan->expand); break;
    case SOL_PLAN_RANGE:
        sol_text_printf(text, "(%" PRId64 ", %" PRId64 ", step=%" PRId64 ")", plan->range.start, plan->range.end,
                        plan->range.step);
        break;
    case SOL_PLAN_FILTER: print_exprs(text, "", plan->filter); break;
    case SOL_PLAN_PROJECT: print_named_exprs(text, "", plan->project, plan->output.items); break;
    case SOL_PLAN_AGGREGATE: describe_aggregate(text, plan); break;
    case SOL_PLAN_JOIN: describe_join(text, &plan->join); break;
    case SOL_PLAN_SORT:
        print_sort_keys(text, "", plan->sort.keys);
        print_limit(text, " limit=", plan->sort.limit);
        break;
    case SOL_PLAN_LIMIT: print_limit(text, "", plan->limit); break;
    case SOL_PLAN_WINDOW: describe_window(text, &plan->window); break;
    case SOL_PLAN_GENERATE:
        sol_expr_print(text, plan->generate.collection);
        print_columns(text, plan->generate.outer ? " outer AS " : " AS ", plan->generate.entries);
        break;
    case SOL_PLAN_SHARED_READ:
        sol_text_puts(text, plan->read.shared->name);
        print_columns(text, " ", plan->output);
        break;
    case SOL_PLAN_EXCHANGE:
        if (plan->exchange.kind == SOL_EXCHANGE_HASH)
            print_exprs(text, "hashpartitioning", plan->exchange.keys);
        else
            sol_text_puts(text, plan->exchange.kind == SOL_EXCHANGE_SINGLE ? "SinglePartition" : "to all threads");
        break;
    case SOL_PLAN_PARTITIONED: sol_partition_groups_describe(text, plan->partitioned); break;
    default: print_columns(text, "", plan->output); break;
    }
}

void sol_plan_describe(SolText *text, const SolPlan *plan) {
    describe_operation(text, plan);
    if (plan->note)
        sol_text_printf(text, " (%s)", plan->note);
}

typedef struct Drawing {
    SolText *text;
    SolText margin;
    SolPlanAnnotator *annotate;
    void *state;
} Drawing;

static void draw_node(Drawing *drawing, const SolPlan *plan);

static void draw_branch(Drawing *drawing, const SolPlan *plan, bool is_last) {
    size_t margin = drawing->margin.length;
    sol_text_printf(drawing->text, "%s%s", sol_text_string(&drawing->margin), is_last ? "+- " : ":- ");
    sol_text_puts(&drawing->margin, is_last ? "   " : ":  ");
    draw_node(drawing, plan);
    drawing->margin.length = margin;
}

static void draw_node(Drawing *drawing, const SolPlan *plan) {
    sol_check_stack();
    SolText *text = drawing->text;
    sol_text_printf(text, "%s ", sol_plan_title(plan));
    sol_plan_describe(text, plan);
    if (plan->estimated_rows > 0 && plan->kind != SOL_PLAN_EXCHANGE)
        sol_text_printf(text, " ~%.0f rows", plan->estimated_rows);
    if (drawing->annotate)
        drawing->annotate(drawing->state, text, plan);
    sol_text_putc(text, '\n');
    for (size_t i = 0; i < plan->inputs.count; i++)
        draw_branch(drawing, plan->inputs.items[i], i + 1 == plan->inputs.count);
}

void sol_explain(SolText *text, const SolPlan *plan, SolPlanAnnotator *annotate, void *state) {
    Drawing drawing = {text, {.arena = text->arena}, annotate, state};
    draw_node(&drawing, plan);
    SolPlan *root = (SolPlan *)plan;
    SolSharedUseList uses = sol_shared_uses(text->arena, (SolPlanList){&root, 1, 1});
    for (size_t i = uses.count; i-- > 0;) {
        const SolShared *shared = uses.items[i]->shared;
        sol_text_printf(text, "Shared %s\n", shared->name);
        draw_branch(&drawing, shared->plan, true);
    }
}

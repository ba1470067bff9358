/* Finding what a name stands for. */
#include "kernels/expr/build.h"
#include "kernels/functions/scanner.h"
#include "planner/bind/binder.h"

#include <utf8proc.h>

enum { SUGGESTIONS = 3, LONGEST_COMPARED = 64, LARGEST_COPIED_ALIAS = 200 };

void sol_enter_block(SolBinder *binder, SolBlock *block, SolSource input, SolClause clause) {
    *block = (SolBlock){.outer = binder->block, .plan = input.plan, .columns = input.columns, .clause = clause};
    binder->block = block;
}

void sol_leave_block(SolBinder *binder) { binder->block = binder->block->outer; }

SolSource sol_source_of(SolBinder *binder, SolPlan *plan) {
    SolSource source = {.plan = plan};
    SOL_EACH (column, plan->output)
        SOL_PUSH(binder->arena, &source.columns,
                 (SolNamed){.name = column->name, .value = sol_expr_column(binder->context, *column)});
    return source;
}

SolSource sol_source_of_nothing(SolBinder *binder) {
    SolPlan *plan = sol_plan_new(binder->context, SOL_PLAN_VALUES, NULL, NULL);
    SOL_PUSH(binder->arena, &plan->values, (SolExprList){0});
    return (SolSource){.plan = plan};
}

void sol_merge_twins(SolNamedList columns, SolExprList values) {
    for (size_t i = 1; i < columns.count; i++)
        for (size_t j = 0; j < i && values.items[i]->kind == SOL_EXPR_COLUMN; j++)
            if (sol_expr_is_column(values.items[j], values.items[i]->column.id) &&
                sol_name_equal(columns.items[i].name, columns.items[j].name))
                columns.items[i].value = columns.items[j].value;
}

SolPlan *sol_project_named(SolBinder *binder, SolPlan *input, SolNamedList values) {
    SolExprList exprs = {0};
    SolColumnList output = {0};
    SOL_EACH (named, values) {
        if (named->hidden)
            continue;
        SOL_PUSH(binder->arena, &exprs, named->value);
        SOL_PUSH(binder->arena, &output, sol_column_new(binder->context, named->name, named->value->type));
    }
    return sol_plan_project(binder->context, input, exprs, output);
}

SolPlan *sol_source_plan(SolBinder *binder, SolSource source) {
    bool same = source.columns.count == source.plan->output.count;
    for (size_t i = 0; same && i < source.columns.count; i++) {
        const SolNamed *named = &source.columns.items[i];
        const SolColumn *column = &source.plan->output.items[i];
        same = !named->hidden && named->value->kind == SOL_EXPR_COLUMN && named->value->column.id == column->id &&
               !strcmp(named->name, column->name);
    }
    return same ? source.plan : sol_project_named(binder, source.plan, source.columns);
}

/* Levenshtein's distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t b_length = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + ((a[i] | 0x20) != (b[j - 1] | 0x20));
            diagonal = row[j];
            row[j] = SOL_MIN(replaced, SOL_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

const char *sol_suggest(SolArena *arena, const char *name, SolNameList candidates) {
    SolText text = {.arena = arena};
    SolNameList chosen = {0};
    size_t nearest = SIZE_MAX;
    while (chosen.count < SUGGESTIONS) {
        const char *best = NULL;
        size_t best_distance = chosen.count ? nearest + 2 : SIZE_MAX;
        SOL_EACH (candidate, candidates) {
            size_t distance = edit_distance(name, *candidate);
            if (distance < best_distance && sol_names_find(chosen, *candidate) < 0) {
                best = *candidate;
                best_distance = distance;
            }
        }
        if (!best)
            break;
        nearest = SOL_MIN(nearest, best_distance);
        sol_text_printf(&text, "%s`%s`", chosen.count ? " or " : " Did you mean ", best);
        SOL_PUSH(arena, &chosen, best);
    }
    sol_text_puts(&text, chosen.count ? "?" : "");
    return sol_text_string(&text);
}

/* Equality that ignores the case of any letter. */
static bool same_name(const char *a, const char *b) {
    while (*a && *b) {
        int32_t first = (uint8_t)*a;
        int32_t second = (uint8_t)*b;
        if ((first | second) < 0x80) {
            if (sol_ascii_lower(*a++) != sol_ascii_lower(*b++))
                return false;
            continue;
        }
        utf8proc_ssize_t first_size = utf8proc_iterate((const uint8_t *)a, -1, &first);
        utf8proc_ssize_t second_size = utf8proc_iterate((const uint8_t *)b, -1, &second);
        if (first_size <= 0 || second_size <= 0 || utf8proc_tolower(first) != utf8proc_tolower(second))
            return false;
        a += first_size;
        b += second_size;
    }
    return *a == *b;
}

bool sol_has_qualifier(const SolNamed *named, SolNameList parts) {
    if (parts.count > named->qualifier.count)
        return false;
    for (size_t i = 0; i < parts.count; i++)
        if (!same_name(parts.items[i], named->qualifier.items[named->qualifier.count - parts.count + i]))
            return false;
    return true;
}

/* Whether the first `count` parts name the column: its name, after a tail of its qualifier. */
static bool is_named_by(const SolNamed *named, SolNameList parts, size_t count) {
    return same_name(named->name, parts.items[count - 1]) &&
           sol_has_qualifier(named, (SolNameList){parts.items, count - 1, 0});
}

static const char *qualified_name(SolArena *arena, const SolNamed *named) {
    if (!named->qualifier.count)
        return named->name;
    return sol_sprintf(arena, "%s.%s", named->qualifier.items[named->qualifier.count - 1], named->name);
}

static SolNamed *find_among(SolBinder *binder, SolNamedList candidates, const SolSyntax *name, size_t count,
                            bool hidden) {
    const SolBlock *block = binder->block;
    bool are_aliases = block && block->clause == SOL_IN_SELECT && candidates.items == block->items.items;
    SolNamed *found = NULL;
    SOL_EACH (named, candidates) {
        if (named->hidden != hidden || !is_named_by(named, name->names, count))
            continue;
        if (found && !sol_expr_equal(found->value, named->value))
            SOL_FAIL(name, are_aliases ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE",
                     "Reference `%s` is ambiguous: it could be `%s` or `%s`.",
                     sol_names_join(binder->arena, name->names), qualified_name(binder->arena, found),
                     qualified_name(binder->arena, named));
        found = found ? found : named;
    }
    return found;
}

SolNamed *sol_find_named(SolBinder *binder, SolNamedList candidates, const SolSyntax *name, size_t *used) {
    for (int hidden = 0; hidden < 2; hidden++)
        for (*used = name->names.count; *used > 0; --*used) {
            SolNamed *found = find_among(binder, candidates, name, *used, hidden);
            if (found)
                return found;
        }
    return NULL;
}

/* A reference to a select item copies its expression, unless that would change its value or make trees explode.
 * It is no literal, so beside a decimal it counts with all the digits of its type. */
static const SolExpr *read_item(SolBinder *binder, SolNamed *item) {
    if (binder->block->clause == SOL_IN_SELECT &&
        (item->value->is_volatile || item->value->size > LARGEST_COPIED_ALIAS))
        item->value = sol_defer_alias(binder, item->value);
    const SolExpr *value = item->value;
    return value->is_literal ? sol_expr_computed(binder->context, value->type, value->constant) : value;
}

static SolNamedList grouped_columns(SolBinder *binder) {
    SolNamedList grouped = {0};
    SOL_EACH (column, binder->block->columns)
        if (sol_exprs_find(&binder->block->grouping.keys, column->value) >= 0)
            SOL_PUSH(binder->arena, &grouped, *column);
    return grouped;
}

static const SolExpr *outer_value(SolBinder *binder, const SolSyntax *name, size_t *used) {
    for (SolBlock *outer = binder->block->outer; outer; outer = outer->outer) {
        const SolNamed *column = sol_find_named(binder, outer->columns, name, used);
        if (column)
            return column->value;
    }
    return NULL;
}

/* Outside aggregates, ORDER BY prefers the select list to the input, and HAVING to the input that is not grouped. */
static const SolNamed *find_preferred(SolBinder *binder, const SolSyntax *name, size_t *used) {
    SolBlock *block = binder->block;
    if (block->in_aggregate || (block->clause != SOL_IN_ORDER_BY && block->clause != SOL_IN_HAVING))
        return NULL;
    const SolNamed *key =
        block->clause == SOL_IN_HAVING ? sol_find_named(binder, grouped_columns(binder), name, used) : NULL;
    if (key)
        return key;
    const SolNamed *item = sol_find_named(binder, block->items, name, used);
    return item && (*used == name->names.count || sol_type_is_nested(item->value->type)) ? item : NULL;
}

static const SolExpr *lookup_in_block(SolBinder *binder, const SolSyntax *name, size_t *used) {
    SolBlock *block = binder->block;
    const SolNamed *found = find_preferred(binder, name, used);
    found = found ? found : sol_find_named(binder, block->columns, name, used);
    if (found)
        return found->value;
    if (block->in_aggregate && outer_value(binder, name, used))
        return NULL;
    SolNamed *item = sol_find_named(binder, block->items, name, used);
    if (item && block->clause == SOL_IN_SELECT && block->in_aggregate)
        SOL_FAIL(name, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
                 "An aggregate cannot read the alias `%s`.", item->name);
    return item ? read_item(binder, item) : NULL;
}

const SolExpr *sol_lookup_name(SolBinder *binder, const SolSyntax *name, size_t *used) {
    SolNamedList parameters = binder->block->lambda_parameters;
    *used = 1;
    for (size_t i = parameters.count; i-- > 0;)
        if (sol_name_equal(parameters.items[i].name, name->names.items[0]))
            return parameters.items[i].value;
    const SolExpr *value = lookup_in_block(binder, name, used);
    return value ? value : outer_value(binder, name, used);
}

void sol_raise_unresolved(SolBinder *binder, const SolSyntax *name) {
    SolNameList candidates = {0};
    for (SolBlock *block = binder->block; block; block = block->outer)
        SOL_EACH (column, block->columns)
            SOL_PUSH(binder->arena, &candidates,
                     name->names.count > 1 ? qualified_name(binder->arena, column) : column->name);
    if (binder->block->clause != SOL_IN_SELECT)
        SOL_EACH (item, binder->block->items)
            SOL_PUSH(binder->arena, &candidates, item->name);
    const char *text = sol_names_join(binder->arena, name->names);
    SOL_FAIL(name, candidates.count ? "UNRESOLVED_COLUMN.WITH_SUGGESTION" : "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
             "A column with the name `%.200s` cannot be resolved.%s", text,
             sol_suggest(binder->arena, text, candidates));
}

/* The functions that may be called without parentheses, and DEFAULT among the VALUES of an INSERT. */
static const SolExpr *bind_bare_function(SolBinder *binder, const SolSyntax *name) {
    static const char *const functions[] = {
        "current_date", "current_timestamp", "current_time", "current_user", "session_user", "user", "grouping__id"};
    for (size_t i = 0; i < SOL_COUNT_OF(functions) && name->names.count == 1; i++)
        if (sol_name_equal(name->names.items[0], functions[i])) {
            const char *function = functions[i][0] == 'g' ? "grouping_id" : functions[i];
            return sol_bind_call(binder, sol_syntax_call(binder->arena, name->position, function, NULL, NULL));
        }
    if (binder->is_inserting && !binder->block->plan && name->names.count == 1 &&
        sol_name_equal(name->names.items[0], "default"))
        return sol_expr_null(binder->context, sol_type(SOL_VOID));
    sol_raise_unresolved(binder, name);
}

const SolExpr *sol_bind_name(SolBinder *binder, const SolSyntax *name) {
    size_t used;
    const SolExpr *value = sol_lookup_name(binder, name, &used);
    value = value ? value : sol_find_variable(binder, name, &used);
    if (!value)
        return bind_bare_function(binder, name);
    binder->position = name->position;
    for (; used < name->names.count; used++)
        value = sol_extract_field(binder, value, name->names.items[used]);
    return value;
}

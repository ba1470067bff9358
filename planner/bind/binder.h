/* What the parts of the binder share. README.md in this folder gives the design. */
#pragma once

#include "kernels/functions/nested/lambda.h"
#include "planner/bind/plan_edits.h"
#include "planner/sql/syntax.h"
#include "planner/statement.h"

/* A name that expressions may use. */
typedef struct SolNamed {
    const char *name;
    SolNameList qualifier;
    const SolExpr *value;
    bool hidden; /* a side's own copy of a USING column: `*` leaves it out, and any other match wins */
} SolNamed;

typedef SOL_LIST(SolNamed) SolNamedList;

/* A bound relation. The plan may give more columns than the names reach. */
typedef struct SolSource {
    SolPlan *plan;
    SolNamedList columns;
} SolSource;

typedef enum SolClause {
    SOL_IN_SELECT,
    SOL_IN_HAVING,
    SOL_IN_QUALIFY,
    SOL_IN_ORDER_BY,
    /* These allow no aggregate or window. */
    SOL_IN_GROUP_BY,
    SOL_IN_WHERE,
    SOL_IN_FROM,
} SolClause;

/* A call of a SQL function, whose body is being bound. */
typedef struct SolActiveFunction {
    const struct SolActiveFunction *caller;
    const char *name;
    SolExprList args;
} SolActiveFunction;

typedef enum SolDeferredKind {
    SOL_DEFERRED_SCALAR,
    SOL_DEFERRED_EXISTS,
    SOL_DEFERRED_IN,       /* `args` are the values sought */
    SOL_DEFERRED_ALIAS,    /* args[0], which must be computed only once */
    SOL_DEFERRED_GROUPING, /* grouping_id(args) */
} SolDeferredKind;

/* A value that needs a plan node. Expressions read a stand-in column until sol_place replaces it. */
typedef struct SolDeferred {
    SolDeferredKind kind;
    SolColumn column;
    long position;
    SolPlan *subquery;
    const char *text;                  /* of the subquery; NULL if equal text need not mean equal rows */
    const SolActiveFunction *function; /* the call in whose body it is written, or NULL */
    SolExprList args;
    bool is_negated;
    const SolExpr *placed; /* what stands for it in the block's plan, once it is there */
} SolDeferred;

typedef struct SolBoundAggregate {
    SolColumn column;
    SolAggregateCall call;
} SolBoundAggregate;

typedef struct SolBoundWindow {
    SolExprList partition_keys;
    SolSortKeyList order_keys;
    SolWindowCall call;
} SolBoundWindow;

typedef SOL_LIST(SolIndexList) SolGroupingSets;

typedef struct SolGrouping {
    SolExprList keys;

    SolGroupingSets sets; /* of indexes into `keys`; empty for a plain GROUP BY */
    /* Set once the aggregate is in the plan. */
    bool is_placed;
    SolColumnList input;
    SolColumnList key_columns; /* with sets, followed by the index of the row's set */
} SolGrouping;

/* A SELECT, or another place with expressions over one input, while it is being bound. */
typedef struct SolBlock {
    struct SolBlock *outer;
    const SolSyntax *select; /* may be NULL */
    SolPlan *plan;
    SolNamedList columns;
    SolNamedList items;        /* the select list so far */
    SolSyntaxList item_syntax; /* one for each item */
    SolNamedList lambda_parameters;
    SolClause clause;
    bool in_aggregate;
    bool is_negated; /* under an odd number of NOTs, with only AND and OR between */
    const SolExpr *time_window;
    const SolExpr *pivot_filter; /* added to each aggregate */
    SolGrouping grouping;
    SOL_LIST(SolBoundAggregate) aggregates;
    SOL_LIST(SolBoundWindow) windows;
    SOL_LIST(SolGeneratePlan) generators;
    SOL_LIST(SolDeferred) deferred;
} SolBlock;

/* A CTE or a view. */
typedef struct SolDefinition {
    struct SolDefinition *previous;
    const char *name;
    SolShared shared;      /* its plan is NULL until it is bound */
    bool is_inlined;       /* it reads outside itself, so each reader takes a copy */
    uint32_t recursion_id; /* set while the step of a recursive CTE is bound */

    int depth;
} SolDefinition;

/* A pattern for column_name.c, where the name depends on what binding found. */
typedef struct SolSpelling {
    const SolSyntax *syntax;
    const char *pattern;
} SolSpelling;

typedef struct SolBinder {
    SolContext *context;
    SolArena *arena;
    const SolNamespace *names;
    SolBlock *block; /* the innermost; NULL outside any */
    SolDefinition *ctes, *views;
    SolSyntaxList hints;
    SOL_LIST(SolSpelling) spellings;
    long position; /* given to an error that has none */
    int depth, deepest;
    bool is_inserting;
    bool reads_file_columns; /* the innermost SELECT asks which file a row is from */
    const SolActiveFunction *function;
} SolBinder;

#define SOL_FAIL(syntax, ...) sol_raise_at((syntax)->position, __VA_ARGS__)

/* scope.c */
void sol_enter_block(SolBinder *binder, SolBlock *block, SolSource input, SolClause clause);
void sol_leave_block(SolBinder *binder);
/* The plan's own columns, under their names. */
SolSource sol_source_of(SolBinder *binder, SolPlan *plan);
/* One row and no columns. */
SolSource sol_source_of_nothing(SolBinder *binder);
/* A plan that gives exactly the visible columns, under their names. */
SolPlan *sol_source_plan(SolBinder *binder, SolSource source);
/* Makes columns of one name that copy the same column stand for the first of them, so that the name is not ambiguous.
 */
void sol_merge_twins(SolNamedList columns, SolExprList values);
/* Computes the values under new ids. */
SolPlan *sol_project_named(SolBinder *binder, SolPlan *input, SolNamedList values);
/* Whether the column's qualifier ends in these parts. */
bool sol_has_qualifier(const SolNamed *named, SolNameList parts);
/* The column that the name starts with, or NULL. `*used` is how many of its parts that took. */
SolNamed *sol_find_named(SolBinder *binder, SolNamedList candidates, const SolSyntax *name, size_t *used);
/* The same over all that is in scope. */
const SolExpr *sol_lookup_name(SolBinder *binder, const SolSyntax *name, size_t *used);
const SolExpr *sol_bind_name(SolBinder *binder, const SolSyntax *name);
_Noreturn void sol_raise_unresolved(SolBinder *binder, const SolSyntax *name);
/* " Did you mean ...?" with the candidates nearest to `name`, or "" if there are none. */
const char *sol_suggest(SolArena *arena, const char *name, SolNameList candidates);

/* star.c */
void sol_expand_star(SolBinder *binder, const SolSyntax *star, SolNamedList *values);
SolNamedList sol_fields_of(SolBinder *binder, const SolExpr *value);
const SolExpr *sol_make_struct(SolBinder *binder, SolNamedList fields);

/* expression.c */
const SolExpr *sol_bind_expression(SolBinder *binder, const SolSyntax *syntax);
/* Expands stars. */
SolExprList sol_bind_expressions(SolBinder *binder, SolSyntaxList list);
const SolExpr *sol_bind_condition(SolBinder *binder, const SolSyntax *syntax, const char *error_class);
/* The folded expression, or NULL if it is not a constant. */
const SolExpr *sol_bind_foldable(SolBinder *binder, const SolSyntax *syntax);
/* Raises unless it is a constant integer. `what` names it for the message. */
int64_t sol_bind_integer(SolBinder *binder, const SolSyntax *syntax, const char *what);
const SolExpr *sol_extract_field(SolBinder *binder, const SolExpr *value, const char *name);
/* The text of a constant STRING other than NULL; else NULL. `value` may be NULL. */
const char *sol_constant_text(SolBinder *binder, const SolExpr *value);
/* The NAME that IDENTIFIER(text) spells. */
const SolSyntax *sol_bind_identifier(SolBinder *binder, const SolSyntax *text);
SolSortKey sol_sort_key(SolBinder *binder, const SolSyntax *key, const SolExpr *value);
SolSortKeyList sol_bind_sort_keys(SolBinder *binder, const SolSyntax *order_by);

/* grouping_keys.c */
/* Whether the two differ at most in the order of operands that commute. */
bool sol_same_meaning(const SolExpr *a, const SolExpr *b);
/* If `expr` is a chain of AND, OR or || with `key` as a part of it, the chain with `column` for that part; else NULL.
 */
const SolExpr *sol_replace_in_chain(SolContext *context, const SolExpr *expr, const SolExpr *key, SolColumn column);
/* The grouping key that `syntax` is when read over the input, or NULL. In HAVING it wins over an alias that hides one
 * of its columns. */
const SolExpr *sol_find_written_key(SolBinder *binder, const SolSyntax *syntax);
/* Maps with the same entries are one key, so each map inside a key is first sorted. */
const SolExpr *sol_with_sorted_maps(SolBinder *binder, const SolExpr *value);

/* call.c */
const SolExpr *sol_bind_call(SolBinder *binder, const SolSyntax *call);
void sol_check_arg_count(const SolSyntax *call, size_t count, size_t least, size_t most);
bool sol_is_built_in(const char *function);

/* arguments.c */
/* The call with its name spelled out, if IDENTIFIER gave it, and with named arguments in their places. */
const SolSyntax *sol_plain_call(SolBinder *binder, const SolSyntax *call);

/* collation.c */
/* If a comparison or sort key has an operand in UTF8_LCASE, the same on operands in lower case; else `syntax`. */
const SolSyntax *sol_apply_collation(SolBinder *binder, const SolSyntax *syntax);
const SolExpr *sol_bind_collate(SolBinder *binder, const SolSyntax *call);

/* sql_function.c */
/* The CREATE FUNCTION of that name, or NULL. */
const SolSyntax *sol_find_sql_function(SolBinder *binder, const char *name);
const SolExpr *sol_bind_sql_function(SolBinder *binder, const SolSyntax *call, const SolSyntax *definition);
SolSource sol_bind_sql_table_function(SolBinder *binder, const SolSyntax *call, const SolSyntax *definition);
void sol_check_sql_function(SolBinder *binder, const SolSyntax *definition);

/* variable.c */
/* The value of the variable that the name starts with, or NULL. `*used` is how many of its parts that took. */
const SolExpr *sol_find_variable(SolBinder *binder, const SolSyntax *name, size_t *used);
/* The name without `system.session` or `session` before it. */
const char *sol_variable_name(const SolSyntax *statement, const char *name);
void sol_bind_declare(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement);
void sol_bind_set_variables(SolBinder *binder, const SolSyntax *syntax, SolStatement *statement);
SolStatement sol_bind_execute(SolBinder *binder, const SolSyntax *execute);
/* SET and RESET of a name that is the user's own, such as `etl.day`, and a statement that may use it as ${etl.day}. */
bool sol_is_user_setting(const char *name);
SolStatement sol_bind_user_setting(SolBinder *binder, const SolSyntax *syntax);
SolStatement sol_bind_template(SolBinder *binder, const SolSyntax *syntax);

/* statement.c */
SolStatement sol_bind_any(SolBinder *binder, const SolSyntax *syntax);

/* file_columns.c: `_metadata` and input_file_name(). */
bool sol_mentions_file_columns(const SolSyntax *select);
/* A scan of the table, with a hidden column `_metadata` if it is made of files. */
SolSource sol_scan_with_file_columns(SolBinder *binder, SolTable *table);
bool sol_is_file_column(const SolNamed *column);
const SolExpr *sol_bind_input_file_name(SolBinder *binder, const SolSyntax *call);

/* column_name.c: Spark's name for an expression with no alias. */
const char *sol_column_name(SolBinder *binder, const SolSyntax *syntax);
/* Remembers what the name will need of a bound operator, subscript or subquery. */
void sol_note_operands(SolBinder *binder, const SolSyntax *syntax, SolExprList operands);
void sol_note_subquery(SolBinder *binder, const SolSyntax *syntax, SolPlan *subquery);
/* The name that a struct's field takes from its expression, or NULL. */
const char *sol_field_name(const SolSyntax *syntax);

/* place.c */
const SolExpr *sol_defer(SolBinder *binder, SolDeferred deferred);
/* A column that holds the value, which is then computed only once. */
const SolExpr *sol_defer_alias(SolBinder *binder, const SolExpr *value);
SolDeferred *sol_find_deferred(SolBlock *block, const SolExpr *expr);
/* Makes `expr` fit the block's plan: adds the joins for its subqueries, and after grouping reads the keys. */
const SolExpr *sol_place(SolBinder *binder, const SolExpr *expr);
SolExprList sol_place_all(SolBinder *binder, SolExprList exprs);
void sol_place_filter(SolBinder *binder, const SolExpr *condition);

/* aggregate.c */
SolAggregateCall sol_bind_aggregate_call(SolBinder *binder, const SolSyntax *call);
const SolExpr *sol_bind_aggregate(SolBinder *binder, const SolSyntax *call);
const SolExpr *sol_add_aggregate(SolBinder *binder, SolBlock *block, SolAggregateCall call, const char *name);
/* Whether the expression reads the result of one of the block's aggregates, or of one of its windows. */
bool sol_reads_aggregate(SolBinder *binder, const SolExpr *expr);
bool sol_reads_window(SolBinder *binder, const SolExpr *expr);
void sol_bind_group_by(SolBinder *binder, const SolSyntax *group_by);
void sol_place_aggregate(SolBinder *binder);
const SolExpr *sol_place_grouping_id(SolBinder *binder, const SolDeferred *call);

/* window.c */
bool sol_is_window_function(const char *name);
const SolExpr *sol_bind_window(SolBinder *binder, const SolSyntax *call);
/* The call's window, with a name replaced by its definition. */
const SolSyntax *sol_window_of(SolBinder *binder, const SolSyntax *call);
void sol_place_windows(SolBinder *binder);

/* time_window.c */
/* If the SELECT calls window(time, ...) or session_window(time, gap), gives each row its windows, which the function's
 * name then stands for. */
void sol_bind_time_window(SolBinder *binder);

/* generator.c */
bool sol_is_generator(const char *name);
/* Adds a generator to the block, and returns its columns. */
SolNamedList sol_bind_generator(SolBinder *binder, const SolSyntax *call, bool outer);
void sol_place_generators(SolBinder *binder);
bool sol_generators_read_window(SolBinder *binder);

/* select.c */
SolSource sol_bind_select(SolBinder *binder, const SolSyntax *syntax);
/* The select item that a position such as GROUP BY 2 stands for, or NULL if `syntax` is no position. */
const SolExpr *sol_bind_ordinal(SolBinder *binder, const SolSyntax *syntax, const char *error_class);
/* Whether `syntax` is the word ALL, and no column has that name. */
bool sol_is_all(SolBinder *binder, const SolSyntax *syntax);

/* relation.c */
SolSource sol_bind_relation(SolBinder *binder, const SolSyntax *syntax);
SolPlan *sol_bind_query(SolBinder *binder, const SolSyntax *syntax);
SolSource sol_rename(SolBinder *binder, SolSource source, const SolSyntax *rename);
SolPlan *sol_limit(SolContext *context, SolPlan *input, SolLimit limit);

/* view.c */
/* `binder` is the view's own. Errors point at `reader`. */
SolPlan *sol_bind_view(SolBinder *binder, const SolSyntax *reader, const char *name, SolRelation relation);

/* table.c */
/* The query, with the column names given for it if there are any. */
SolPlan *sol_bind_renamed(SolBinder *binder, const SolSyntax *query, SolNameList names);
SolSource sol_bind_table(SolBinder *binder, const SolSyntax *table);
SolSource sol_bind_with(SolBinder *binder, const SolSyntax *with);
/* Runs `bind` on text that was kept from an earlier statement, and makes its errors point at `reader`. */
void sol_bind_kept(const SolSyntax *reader, const char *kind, const char *name, void (*bind)(void *), void *state);
/* The name without the default catalog and schema. */
const char *sol_local_name(const char *name);
_Noreturn void sol_raise_no_table(SolBinder *binder, long position, const char *name);

/* join.c */
SolSource sol_bind_join(SolBinder *binder, const SolSyntax *syntax);

/* set_operation.c */
SolSource sol_bind_set_operation(SolBinder *binder, const SolSyntax *operation);
SolPlan *sol_distinct(SolBinder *binder, SolPlan *input);
/* Casts each column to the type of its counterpart. */
SolPlan *sol_cast_columns(SolBinder *binder, SolPlan *input, SolColumnList wanted);

/* pivot.c */
SolSource sol_bind_pivot(SolBinder *binder, const SolSyntax *pivot);
SolSource sol_bind_unpivot(SolBinder *binder, const SolSyntax *unpivot);

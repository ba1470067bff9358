/* From SQL text to bound statements. */
#pragma once

#include "io/catalog.h"
#include "planner/plan.h"

typedef struct SolSyntax SolSyntax;

/* Parses the statement that starts at `*offset` in `text`, and moves the offset past it and its semicolon.
 * Returns NULL if only white space, comments and semicolons are left. Error positions count from `text`. */
const SolSyntax *sol_parse_statement(SolArena *arena, const char *text, size_t length, size_t *offset);
/* The statement's own text, without the semicolon. */
const char *sol_syntax_text(const SolSyntax *syntax);
/* Whether it is a plain query, which may be planned together with its neighbours. */
bool sol_syntax_is_query(const SolSyntax *syntax);
/* The tree, for EXPLAIN EXTENDED. */
void sol_syntax_print(SolText *text, const SolSyntax *syntax);

/* What a name stands for: a table, a view, or with both NULL nothing. */
typedef struct SolRelation {
    SolTable *table;
    const char *view_sql;
    const char *view_zone;    /* the time zone that the view was made in */
    SolNameList view_columns; /* may be empty */
} SolRelation;

typedef struct SolParameter {
    const char *name; /* NULL for `?`, which are taken in order */
    const SolType *type;
    SolValue value;
} SolParameter;

typedef struct SolVariable {
    const SolType *type;
    SolValue value;
    const char *default_sql;
} SolVariable;

/* What the binder asks of the connection. Within one context, the same name or path must give the same table. */
typedef struct SolNamespace {
    void *state;
    /* `name` has its parts joined by dots, as in `system.query.history`. */
    SolRelation (*find)(void *state, SolContext *context, const char *name, SolAsOf as_of);
    SolTable *(*open_path)(void *state, SolContext *context, const char *format, const char *path, SolAsOf as_of);
    SolNameList (*list)(void *state, SolContext *context);
    /* These three return NULL for an unknown name, and may themselves be NULL. */
    const SolVariable *(*find_variable)(void *state, SolContext *context, const char *name);
    /* The CREATE FUNCTION statement. */
    const char *(*find_function_sql)(void *state, SolContext *context, const char *name);
    /* Binds a call of a function that the host supplied. */
    const SolExpr *(*call_host)(void *state, SolContext *context, const char *name, SolExprList args);
    const SolParameter *parameters;
    size_t parameter_count;
} SolNamespace;

typedef enum SolStatementKind {
    SOL_STATEMENT_QUERY,
    SOL_STATEMENT_EXPLAIN,
    SOL_STATEMENT_DESCRIBE,    /* of a table or a query: the columns of `query` */
    SOL_STATEMENT_SHOW_TABLES, /* these two may have a pattern in `value` */
    SOL_STATEMENT_SHOW_VIEWS,
    SOL_STATEMENT_SHOW_COLUMNS,
    SOL_STATEMENT_NOTHING,       /* such as CACHE TABLE, once its names are checked */
    SOL_STATEMENT_DECLARE,       /* `query` gives the first value of all the `variables`, and `value` is its text */
    SOL_STATEMENT_SET_VARIABLES, /* `query` has a column for each of the `variables` */
    SOL_STATEMENT_DROP_VARIABLE,
    SOL_STATEMENT_CREATE_FUNCTION, /* `value` is the statement's text */
    SOL_STATEMENT_DROP_FUNCTION,
    SOL_STATEMENT_SET,   /* no `value` shows the setting; no `name` shows all */
    SOL_STATEMENT_RESET, /* no `name` resets all */
    SOL_STATEMENT_CREATE_VIEW,
    SOL_STATEMENT_CREATE_TABLE, /* with only a list of columns, `query` gives no rows */
    SOL_STATEMENT_INSERT,       /* `query` is already cast to the table's columns */
    SOL_STATEMENT_INSERT_DIRECTORY,
    SOL_STATEMENT_DROP_TABLE,
    SOL_STATEMENT_DROP_VIEW,
} SolStatementKind;

typedef enum SolExplainMode { SOL_EXPLAIN_PHYSICAL, SOL_EXPLAIN_EXTENDED, SOL_EXPLAIN_ANALYZE } SolExplainMode;

typedef struct SolStatement {
    SolStatementKind kind;
    SolPlan *query;    /* the names in its `output` are Spark's column names */
    const char *name;  /* of the table, view or setting, or the directory's path */
    const char *value; /* of the setting, or the view's query text */
    SolNameList view_columns;
    SolNameList partition_by;
    SolNameList variables;
    SolExplainMode explain_mode;
    bool temporary, or_replace, if_exists, if_not_exists, overwrite;
} SolStatement;

/* Resolves names and types. The plan holds no subquery: each has become a join. Join conditions are all in
 * `conditions`, except null-aware keys; the optimizer finds the other keys. */
SolStatement sol_bind_statement(SolContext *context, const SolNamespace *names, const SolSyntax *syntax);

/* The syntax tree. Every node has the same shape, so that the parser and a host's plan builder make trees alike:
 * `args` are its operands, in order, and `clauses` its optional parts, each found by its kind. */
#pragma once

#include "core/value.h"

/* The most levels that a tree may have. A chain of AND, OR or one set operator is one level. */
enum { SOL_MAX_NESTING = 1000, SOL_MAX_SYNTAX_SIZE = 50000000 };

typedef enum SolSyntaxKind {
    /* Expressions. */
    SOL_SYNTAX_LITERAL,   /* `type` and `value`; or, if `name` is set, that text read as `type` */
    SOL_SYNTAX_PARAMETER, /* `name`, or the index of a `?` in `variant` */
    SOL_SYNTAX_NAME,      /* `names`: qualifiers, a column, then struct fields */
    SOL_SYNTAX_STAR,  /* `names` qualify it; args: NAMEs to leave out; `variant`: if not 0, the one position to keep */
    SOL_SYNTAX_FIELD, /* args[0].name */
    SOL_SYNTAX_SUBSCRIPT, /* args[0][args[1]] */
    /* `name` in lower case. Operators are calls too: "+", "=", "<=>", "and", "not", "in", "between", "isnull".
     * Flags: DISTINCT, IGNORE_NULLS. Clauses: WHERE for FILTER, ORDER_BY for WITHIN GROUP, WINDOW for OVER, and
     * TABLE for a name given by IDENTIFIER. The call ":" has its path as a string, and the last key in `names`. */
    SOL_SYNTAX_CALL,
    SOL_SYNTAX_CAST,        /* args[0] to `type`; flag TRY */
    SOL_SYNTAX_CASE,        /* args: condition, result, ..., and perhaps the ELSE */
    SOL_SYNTAX_LAMBDA,      /* `names` -> args[0] */
    SOL_SYNTAX_SUBQUERY,    /* args[0] is a query */
    SOL_SYNTAX_EXISTS,      /* likewise */
    SOL_SYNTAX_IN_SUBQUERY, /* args: the query, then the values sought */
    SOL_SYNTAX_ALIAS, /* args[0] AS `names`, of which only a generator has several; or, with BY_NAME, names => args[0]
                       */
    SOL_SYNTAX_SORT_KEY, /* args[0]; flags DESCENDING, NULLS_FIRST */
    SOL_SYNTAX_LIST,     /* a row of VALUES, a grouping set, or any other group of args */

    /* Relations. Each can stand as a query, and as the input of another. */
    SOL_SYNTAX_TABLE,          /* `names`; clause AS_OF */
    SOL_SYNTAX_TABLE_FUNCTION, /* name(args); flag OUTER */
    SOL_SYNTAX_VALUES,         /* args: LISTs */
    SOL_SYNTAX_RENAME,         /* args[0] AS name(names); flag LATERAL for a LATERAL VIEW */
    /* args: two relations; `variant` is a SolSyntaxJoin; `names` for USING; clause WHERE for ON.
     * Flags: NATURAL, LATERAL. */
    SOL_SYNTAX_JOIN,
    /* args: the items; flag DISTINCT. Clauses: HINT, FROM, WHERE, GROUP_BY, HAVING, WINDOW, QUALIFY, ORDER_BY. */
    SOL_SYNTAX_SELECT,
    SOL_SYNTAX_SET_OPERATION, /* args: two or more queries; `variant` is a SolSetOperator; flag ALL */
    SOL_SYNTAX_LIMIT,         /* args[0]; clauses COUNT, OFFSET */
    SOL_SYNTAX_WITH,          /* args[0]; clauses: a CTE for each definition; flag RECURSIVE */
    SOL_SYNTAX_SAMPLE,        /* args: a relation, the fraction to keep, and perhaps a seed */
    SOL_SYNTAX_PIVOT,         /* args: a relation, and LISTs of aggregates, of columns and of values */
    /* args: a relation, then a LIST for each group of columns, with its label in `name`.
     * `name` is the label column and `names` the value columns; flag INCLUDE_NULLS. */
    SOL_SYNTAX_UNPIVOT,

    /* Clauses. Those with no comment hold one expression or relation. */
    SOL_SYNTAX_FROM,
    SOL_SYNTAX_WHERE,
    SOL_SYNTAX_GROUP_BY,      /* args: expressions and GROUPING_SETS */
    SOL_SYNTAX_GROUPING_SETS, /* args: LISTs, or more of its kind; `variant` is a SolGroupingForm */
    SOL_SYNTAX_HAVING,
    SOL_SYNTAX_QUALIFY,
    SOL_SYNTAX_ORDER_BY, /* args: SORT_KEYs */
    SOL_SYNTAX_COUNT,
    SOL_SYNTAX_OFFSET,
    /* args: the partition keys; clauses ORDER_BY, FRAME. `names` may hold the window that it stands for.
     * In a SELECT it defines `name`. */
    SOL_SYNTAX_WINDOW,
    SOL_SYNTAX_FRAME,       /* args: two FRAME_EDGEs; flag RANGE */
    SOL_SYNTAX_FRAME_EDGE,  /* `variant` is a SolEdgeDirection; args: the distance, or none for UNBOUNDED */
    SOL_SYNTAX_CTE,         /* name(names) AS args[0]; clause COUNT for MAX RECURSION LEVEL */
    SOL_SYNTAX_HINT,        /* name(names) */
    SOL_SYNTAX_AS_OF,       /* args[0]; flag TIMESTAMP, or else a version */
    SOL_SYNTAX_COLUMNS,     /* `type` is a struct of the columns declared */
    SOL_SYNTAX_PARTITION,   /* `names`; for INSERT, args: ALIASes of the fixed values */
    SOL_SYNTAX_DECLARATION, /* a function's parameter `name`, of `type`; args: the default, if any */
    SOL_SYNTAX_USING,       /* args: the values of parameters */

    /* `variant` is a SolStatementKind, and `name` its object; args: the query, if any; `names`: its column list.
     * A TABLE clause stands for a name given by IDENTIFIER. Any relation is a statement too.
     * DECLARE has `names`, perhaps a `type`, and perhaps the default as its arg. SET VARIABLE has ALIASes as args,
     * or else `names` and a query. CREATE FUNCTION has the body as its arg, perhaps a `type`, and
     * DECLARATIONs; flag TABLE_VALUED. */
    SOL_SYNTAX_STATEMENT,
    SOL_SYNTAX_EXECUTE,  /* EXECUTE IMMEDIATE args[0] INTO `names`; clause USING */
    SOL_SYNTAX_TEMPLATE, /* a statement whose `text` holds ${name}, and is parsed when it is bound */
    SOL_SYNTAX_KIND_COUNT
} SolSyntaxKind;

typedef enum SolSyntaxFlag {
    SOL_FLAG_DISTINCT = 1 << 0,
    SOL_FLAG_ALL = 1 << 1,
    SOL_FLAG_IGNORE_NULLS = 1 << 2,
    SOL_FLAG_TRY = 1 << 3,
    SOL_FLAG_DESCENDING = 1 << 4,
    SOL_FLAG_NULLS_FIRST = 1 << 5,
    SOL_FLAG_OUTER = 1 << 6,
    SOL_FLAG_NATURAL = 1 << 7,
    SOL_FLAG_LATERAL = 1 << 8,
    SOL_FLAG_RECURSIVE = 1 << 9,
    SOL_FLAG_INCLUDE_NULLS = 1 << 10,
    SOL_FLAG_RANGE = 1 << 11,
    SOL_FLAG_TIMESTAMP = 1 << 12,
    SOL_FLAG_PARENTHESIZED = 1 << 13, /* a query that later clauses may not reach into, or a row such as (a, b) */
    SOL_FLAG_QUOTED = 1 << 14,        /* a NAME in backticks */
    SOL_FLAG_TEMPORARY = 1 << 15,
    SOL_FLAG_OR_REPLACE = 1 << 16,
    SOL_FLAG_IF_EXISTS = 1 << 17,
    SOL_FLAG_IF_NOT_EXISTS = 1 << 18,
    SOL_FLAG_OVERWRITE = 1 << 19,
    SOL_FLAG_BY_NAME = 1 << 20,
    SOL_FLAG_EXTENDED = 1 << 21,
    SOL_FLAG_ANALYZE = 1 << 22,
    SOL_FLAG_TABLE_VALUED = 1 << 23,
    SOL_FLAG_GLOBAL = 1 << 24,
} SolSyntaxFlag;

typedef enum SolSyntaxJoin {
    SOL_SYNTAX_INNER,
    SOL_SYNTAX_LEFT,
    SOL_SYNTAX_RIGHT,
    SOL_SYNTAX_FULL,
    SOL_SYNTAX_SEMI,
    SOL_SYNTAX_ANTI,
} SolSyntaxJoin;

typedef enum SolSetOperator { SOL_UNION, SOL_INTERSECT, SOL_EXCEPT } SolSetOperator;
typedef enum SolGroupingForm { SOL_GROUPING_SETS, SOL_ROLLUP, SOL_CUBE } SolGroupingForm;
typedef enum SolEdgeDirection { SOL_PRECEDING = -1, SOL_CURRENT_ROW, SOL_FOLLOWING } SolEdgeDirection;

typedef struct SolSyntax SolSyntax;
typedef SOL_LIST(const SolSyntax *) SolSyntaxList;

struct SolSyntax {
    SolSyntaxKind kind;
    int variant;
    unsigned flags; /* SolSyntaxFlag */
    int height;     /* kept by sol_syntax_add and sol_syntax_add_clause, as is `size` */
    int size;       /* the nodes below, with a shared one counted for each use */
    long position;  /* in the SQL text, or SOL_NO_POSITION */
    const char *name;
    const char *text; /* as written: a statement, a query, a literal or an operator; may be NULL */
    SolNameList names;
    SolSyntaxList args;
    SolSyntaxList clauses;
    const SolType *type;
    SolValue value;
};

/* A node whose args are `first` and `second`, either of which may be NULL. */
SolSyntax *sol_syntax_new(SolArena *arena, SolSyntaxKind kind, long position, const SolSyntax *first,
                          const SolSyntax *second);
/* These raise LIMIT_EXCEEDED past either limit. A NULL child is skipped. */
void sol_syntax_add(SolArena *arena, SolSyntax *node, const SolSyntax *arg);
void sol_syntax_add_clause(SolArena *arena, SolSyntax *node, const SolSyntax *clause);
_Noreturn void sol_syntax_too_deep(long position);

SolSyntax *sol_syntax_call(SolArena *arena, long position, const char *name, const SolSyntax *first,
                           const SolSyntax *second);
SolSyntax *sol_syntax_literal(SolArena *arena, long position, const SolType *type, SolValue value);
SolSyntax *sol_syntax_string(SolArena *arena, long position, const char *text);
SolSyntax *sol_syntax_name(SolArena *arena, long position, const char *name);
SolSyntax *sol_syntax_alias(SolArena *arena, const SolSyntax *value, const char *name);
/* SELECT with no items yet, FROM `input`. */
SolSyntax *sol_syntax_select(SolArena *arena, const SolSyntax *input);
SolSyntax *sol_syntax_select_all(SolArena *arena, const SolSyntax *input);

/* The first clause of that kind, or NULL. */
const SolSyntax *sol_syntax_clause(const SolSyntax *node, SolSyntaxKind kind);
/* The first arg of that clause, or NULL. */
const SolSyntax *sol_syntax_clause_arg(const SolSyntax *node, SolSyntaxKind kind);
/* What an ALIAS stands for; any other node itself. */
const SolSyntax *sol_syntax_unaliased(const SolSyntax *node);
bool sol_syntax_is_call(const SolSyntax *node, const char *name);
/* `a.b.c`. */
const char *sol_names_join(SolArena *arena, SolNameList names);
/* The index of `name`, ignoring case, or -1. */
long sol_names_find(SolNameList names, const char *name);

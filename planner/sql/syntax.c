/* Making, searching and printing syntax trees. */
#include "planner/sql/syntax.h"

#include "planner/statement.h"

void sol_syntax_too_deep(long position) {
    sol_raise_at(position, SOL_LIMIT_EXCEEDED, "The statement is nested more than %d levels deep.", SOL_MAX_NESTING);
}

static void adopt(SolArena *arena, SolSyntax *node, SolSyntaxList *list, const SolSyntax *child) {
    if (!child)
        return;
    node->height = SOL_MAX(node->height, child->height + 1);
    if (node->height > SOL_MAX_NESTING)
        sol_syntax_too_deep(node->position);
    node->size += child->size + 1;
    if (node->size > SOL_MAX_SYNTAX_SIZE)
        sol_raise_at(node->position, SOL_LIMIT_EXCEEDED, "The statement has more than %d parts.", SOL_MAX_SYNTAX_SIZE);
    SOL_PUSH(arena, list, child);
}

void sol_syntax_add(SolArena *arena, SolSyntax *node, const SolSyntax *arg) { adopt(arena, node, &node->args, arg); }

void sol_syntax_add_clause(SolArena *arena, SolSyntax *node, const SolSyntax *clause) {
    adopt(arena, node, &node->clauses, clause);
}

SolSyntax *sol_syntax_new(SolArena *arena, SolSyntaxKind kind, long position, const SolSyntax *first,
                          const SolSyntax *second) {
    SolSyntax *node = SOL_NEW(arena, SolSyntax);
    node->kind = kind;
    node->position = position;
    sol_syntax_add(arena, node, first);
    sol_syntax_add(arena, node, second);
    return node;
}

SolSyntax *sol_syntax_call(SolArena *arena, long position, const char *name, const SolSyntax *first,
                           const SolSyntax *second) {
    SolSyntax *call = sol_syntax_new(arena, SOL_SYNTAX_CALL, position, first, second);
    call->name = name;
    return call;
}

SolSyntax *sol_syntax_literal(SolArena *arena, long position, const SolType *type, SolValue value) {
    SolSyntax *literal = sol_syntax_new(arena, SOL_SYNTAX_LITERAL, position, NULL, NULL);
    literal->type = type;
    literal->value = value;
    return literal;
}

SolSyntax *sol_syntax_string(SolArena *arena, long position, const char *text) {
    SolValue value = {.string = sol_string(text, strlen(text))};
    return sol_syntax_literal(arena, position, sol_type(SOL_STRING), value);
}

SolSyntax *sol_syntax_name(SolArena *arena, long position, const char *name) {
    SolSyntax *node = sol_syntax_new(arena, SOL_SYNTAX_NAME, position, NULL, NULL);
    SOL_PUSH(arena, &node->names, name);
    return node;
}

SolSyntax *sol_syntax_alias(SolArena *arena, const SolSyntax *value, const char *name) {
    SolSyntax *alias = sol_syntax_new(arena, SOL_SYNTAX_ALIAS, value->position, value, NULL);
    SOL_PUSH(arena, &alias->names, name);
    return alias;
}

SolSyntax *sol_syntax_select(SolArena *arena, const SolSyntax *input) {
    SolSyntax *select = sol_syntax_new(arena, SOL_SYNTAX_SELECT, input->position, NULL, NULL);
    sol_syntax_add_clause(arena, select, sol_syntax_new(arena, SOL_SYNTAX_FROM, input->position, input, NULL));
    return select;
}

SolSyntax *sol_syntax_select_all(SolArena *arena, const SolSyntax *input) {
    SolSyntax *select = sol_syntax_select(arena, input);
    sol_syntax_add(arena, select, sol_syntax_new(arena, SOL_SYNTAX_STAR, input->position, NULL, NULL));
    return select;
}

const SolSyntax *sol_syntax_clause(const SolSyntax *node, SolSyntaxKind kind) {
    SolSyntaxList clauses = node->clauses;
    SOL_EACH (clause, clauses)
        if ((*clause)->kind == kind)
            return *clause;
    return NULL;
}

const SolSyntax *sol_syntax_clause_arg(const SolSyntax *node, SolSyntaxKind kind) {
    const SolSyntax *clause = sol_syntax_clause(node, kind);
    return clause && clause->args.count ? clause->args.items[0] : NULL;
}

const SolSyntax *sol_syntax_unaliased(const SolSyntax *node) {
    return node->kind == SOL_SYNTAX_ALIAS ? node->args.items[0] : node;
}

bool sol_syntax_is_call(const SolSyntax *node, const char *name) {
    return node->kind == SOL_SYNTAX_CALL && !strcmp(node->name, name);
}

const char *sol_names_join(SolArena *arena, SolNameList names) {
    SolText text = {.arena = arena};
    for (size_t i = 0; i < names.count; i++)
        sol_text_printf(&text, "%s%s", i ? "." : "", names.items[i]);
    return sol_text_string(&text);
}

long sol_names_find(SolNameList names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (sol_name_equal(names.items[i], name))
            return (long)i;
    return -1;
}

const char *sol_syntax_text(const SolSyntax *syntax) { return syntax->text ? syntax->text : ""; }

bool sol_syntax_is_query(const SolSyntax *syntax) { return syntax->kind < SOL_SYNTAX_STATEMENT; }

static const char *const kind_names[SOL_SYNTAX_KIND_COUNT] = {
    "Literal", "Parameter",     "Name",     "Star",    "Field",      "Subscript",   "Call",         "Cast",
    "Case",    "Lambda",        "Subquery", "Exists",  "InSubquery", "Alias",       "SortKey",      "List",
    "Table",   "TableFunction", "Values",   "Rename",  "Join",       "Select",      "SetOperation", "Limit",
    "With",    "Sample",        "Pivot",    "Unpivot", "From",       "Where",       "GroupBy",      "GroupingSets",
    "Having",  "Qualify",       "OrderBy",  "Count",   "Offset",     "Window",      "Frame",        "FrameEdge",
    "Cte",     "Hint",          "AsOf",     "Columns", "Partition",  "Declaration", "Using",        "Statement",
    "Execute", "Template"};

static void print_heading(SolText *text, const SolSyntax *node) {
    static const char *const joins[] = {"inner", "left", "right", "full", "semi", "anti"};
    static const char *const set_operators[] = {"union", "intersect", "except"};
    sol_text_puts(text, kind_names[node->kind]);
    if (node->kind == SOL_SYNTAX_JOIN)
        sol_text_printf(text, " %s", joins[node->variant]);
    if (node->kind == SOL_SYNTAX_SET_OPERATION)
        sol_text_printf(text, " %s", set_operators[node->variant]);
    if (node->flags & (SOL_FLAG_DISTINCT | SOL_FLAG_ALL))
        sol_text_puts(text, node->flags & SOL_FLAG_ALL ? " all" : " distinct");
    if (node->flags & SOL_FLAG_DESCENDING)
        sol_text_puts(text, " descending");
    if (node->type)
        sol_text_printf(text, " %s", sol_type_name(text->arena, node->type));
    if (node->name)
        sol_text_printf(text, " %s", node->name);
    for (size_t i = 0; i < node->names.count; i++)
        sol_text_printf(text, "%s%s", i ? ", " : " ", node->names.items[i]);
}

static void print_node(SolText *text, const SolSyntax *node, int depth);

/* Expressions go on their parent's line; relations and clauses on lines of their own. */
static void print_children(SolText *text, SolSyntaxList children, int depth, bool is_inline) {
    bool opened = false;
    SOL_EACH (child, children) {
        if (!is_inline && (*child)->kind >= SOL_SYNTAX_TABLE) {
            sol_text_printf(text, "%s\n%*s", opened ? ")" : "", 2 * (depth + 1), "");
            opened = false;
        } else {
            sol_text_puts(text, opened ? ", " : "(");
            opened = true;
        }
        print_node(text, *child, is_inline || opened ? -1 : depth + 1);
    }
    if (opened)
        sol_text_putc(text, ')');
}

/* A negative depth keeps the node on one line. */
static void print_node(SolText *text, const SolSyntax *node, int depth) {
    sol_check_stack();
    if (node->kind == SOL_SYNTAX_NAME)
        sol_text_puts(text, sol_names_join(text->arena, node->names));
    else if (node->kind == SOL_SYNTAX_LITERAL && node->text)
        sol_text_puts(text, node->text);
    else if (node->kind == SOL_SYNTAX_CALL)
        sol_text_puts(text, node->name);
    else
        print_heading(text, node);
    print_children(text, node->args, depth, depth < 0);
    print_children(text, node->clauses, depth, depth < 0);
}

void sol_syntax_print(SolText *text, const SolSyntax *syntax) {
    print_node(text, syntax, 0);
    sol_text_putc(text, '\n');
}

/* COLLATE UTF8_LCASE, where it stands right on what is compared or sorted. No type carries a collation, so a collated
 * value can go nowhere else. */
#include "planner/bind/binder.h"

static bool ignores_case(SolBinder *binder, const SolSyntax *syntax) {
    if (!sol_syntax_is_call(syntax, "collate"))
        return false;
    sol_check_arg_count(syntax, syntax->args.count, 2, 2);
    const char *name = sol_constant_text(binder, sol_bind_foldable(binder, syntax->args.items[1]));
    if (!name)
        SOL_FAIL(syntax, "NON_FOLDABLE_ARGUMENT", "A collation's name must be a constant string.");
    if (!sol_name_equal(name, "utf8_lcase") && !sol_name_equal(name, "utf8_binary"))
        SOL_FAIL(syntax, SOL_UNSUPPORTED, "The collation %.80s is not supported; UTF8_BINARY and UTF8_LCASE are.",
                 name);
    return sol_name_equal(name, "utf8_lcase");
}

const SolExpr *sol_bind_collate(SolBinder *binder, const SolSyntax *call) {
    if (ignores_case(binder, call))
        SOL_FAIL(call, SOL_UNSUPPORTED,
                 "COLLATE UTF8_LCASE is supported only on a sort key, or on an operand of a comparison, IN, BETWEEN, "
                 "LIKE, contains, startswith or endswith.");
    const SolExpr *value = sol_bind_expression(binder, call->args.items[0]);
    if (value->type->id != SOL_STRING && value->type->id != SOL_VOID)
        SOL_FAIL(call, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "Only a STRING has a collation.");
    return sol_expr_cast(binder->context, value, sol_type(SOL_STRING));
}

static bool compares_text(const SolSyntax *syntax) {
    static const char *const functions[] = {"=",  "!=",      "<",    "<=",       ">",          ">=",      "<=>",
                                            "in", "between", "like", "contains", "startswith", "endswith"};
    for (size_t i = 0; i < SOL_COUNT_OF(functions); i++)
        if (sol_syntax_is_call(syntax, functions[i]))
            return true;
    return syntax->kind == SOL_SYNTAX_SORT_KEY;
}

/* The collation has one small sigma, where `lower` has another for the end of a word. The call of `collate` refuses
 * what is no string. */
static const SolSyntax *folded(SolArena *arena, const SolSyntax *text) {
    long position = text->position;
    text = sol_syntax_call(arena, position, "collate", text, sol_syntax_string(arena, position, "utf8_binary"));
    SolSyntax *replace =
        sol_syntax_call(arena, position, "replace", sol_syntax_call(arena, position, "lower", text, NULL),
                        sol_syntax_string(arena, position, "ς"));
    sol_syntax_add(arena, replace, sol_syntax_string(arena, position, "σ"));
    return replace;
}

const SolSyntax *sol_apply_collation(SolBinder *binder, const SolSyntax *syntax) {
    bool is_folded = false;
    bool is_binary = false;
    SOL_EACH (operand, syntax->args)
        if (sol_syntax_is_call(*operand, "collate"))
            *(ignores_case(binder, *operand) ? &is_folded : &is_binary) = true;
    if (!is_folded || !compares_text(syntax))
        return syntax;
    if (is_binary)
        SOL_FAIL(syntax, "COLLATION_MISMATCH.EXPLICIT", "The operands have different collations.");
    SolSyntax *applied = sol_arena_copy(binder->arena, syntax, sizeof *syntax);
    applied->args = (SolSyntaxList){0};
    SOL_EACH (operand, syntax->args) {
        const SolSyntax *text = sol_syntax_is_call(*operand, "collate") ? (*operand)->args.items[0] : *operand;
        bool is_escape = sol_syntax_is_call(syntax, "like") && applied->args.count == 2;
        sol_syntax_add(binder->arena, applied, is_escape ? text : folded(binder->arena, text));
    }
    return applied;
}

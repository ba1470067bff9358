/* Finding a function by name, and binding a call of it. */
#include "kernels/expr/build.h"
#include "kernels/functions/families.h"
#include "kernels/functions/signature.h"

#include <stdlib.h>

static const SolFamily *const families[] = {
    &sol_conditional_family, &sol_arithmetic_family, &sol_rounding_family, &sol_math_family,
    &sol_bit_family,         &sol_substring_family,  &sol_string_family,   &sol_unicode_family,
    &sol_like_family,        &sol_regex_family,      &sol_printf_family,   &sol_number_format_family,
    &sol_encoding_family,    &sol_url_family,        &sol_hash_family,     &sol_cipher_family,
    &sol_date_family,        &sol_timestamp_family,  &sol_interval_family, &sol_datetime_text_family,
    &sol_random_family,      &sol_session_family,
};

const SolFamily *sol_family(size_t index) {
    return index < SOL_COUNT_OF(families) ? families[index] : sol_nested_families[index - SOL_COUNT_OF(families)];
}

/* Steps through a list of names separated by spaces; returns the length of the next, or 0 at the end. */
static size_t next_alias(const char **aliases) {
    if (!*aliases)
        return 0;
    *aliases += strspn(*aliases, " ");
    return strcspn(*aliases, " ");
}

static bool is_called(const SolFunction *function, const char *name) {
    if (function->name[0] == name[0] && !strcmp(function->name, name))
        return true;
    const char *alias = function->aliases;
    if (!alias || !strstr(alias, name))
        return false;
    for (size_t length; (length = next_alias(&alias)); alias += length)
        if (!strncmp(alias, name, length) && !name[length])
            return true;
    return false;
}

/* The function of that name that fits the arguments best, or NULL. */
static const SolFunction *find(const char *name, SolExprList args) {
    const SolFunction *best = NULL;
    const SolFamily *family;
    for (size_t index = 0; (family = sol_family(index)); index++) {
        for (const SolFunction *function = family->functions; function < family->functions + family->count;
             function++) {
            if (is_called(function, name) && (!best || sol_signature_distance(function->signature, args) <
                                                           sol_signature_distance(best->signature, args)))
                best = function;
        }
    }
    return best;
}

bool sol_function_exists(const char *name) { return find(name, (SolExprList){0}); }

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

SolNameList sol_function_names(SolArena *arena) {
    SolNameList all = {0};
    const SolFamily *family;
    for (size_t index = 0; (family = sol_family(index)); index++) {
        for (size_t i = 0; i < family->count; i++) {
            SOL_PUSH(arena, &all, family->functions[i].name);
            const char *alias = family->functions[i].aliases;
            for (size_t length; (length = next_alias(&alias)); alias += length)
                SOL_PUSH(arena, &all, sol_strndup(arena, alias, length));
        }
    }
    qsort(all.items, all.count, sizeof *all.items, compare_names);
    SolNameList names = {0};
    SOL_EACH (name, all)
        if (!names.count || strcmp(names.items[names.count - 1], *name))
            SOL_PUSH(arena, &names, *name);
    return names;
}

static const SolFunction *renamed(SolArena *arena, const SolFunction *specialized, const SolFunction *called) {
    if (specialized == called)
        return called;
    SolFunction *function = sol_arena_copy(arena, specialized, sizeof *specialized);
    function->name = called->name;
    function->flags |= called->flags & SOL_TRY;
    return function;
}

static const SolExpr *bind_call(SolContext *context, const SolFunction *function, const char *name, SolExprList args) {
    SolBinding binding = {context, function, sol_expr_list(context, args.items, args.count), .data = function->data,
                          .can_raise = function->flags & SOL_RAISES};
    sol_signature_apply(&binding);
    if (function->bind)
        function->bind(&binding);
    if (binding.instead)
        return binding.instead->is_literal
                   ? sol_expr_computed(context, binding.instead->type, binding.instead->constant)
                   : binding.instead;
    SOL_ASSERT(binding.type);
    SolExpr call = {.kind = SOL_EXPR_CALL, .type = binding.type};
    call.call.function = renamed(context->arena, binding.function, function);
    call.call.data = binding.data;
    call.call.written_name = name;
    call.call.written_args = sol_expr_list(context, args.items, args.count);
    call.call.can_raise = binding.raises_despite_try || (binding.can_raise && !(function->flags & SOL_TRY));
    return sol_expr_with_args(context, &call, binding.args);
}

const SolExpr *sol_expr_apply(SolContext *context, const SolFunction *function, SolExprList args) {
    return bind_call(context, function, NULL, args);
}

const SolExpr *sol_expr_call(SolContext *context, const char *name, SolExprList args) {
    const SolFunction *function = find(name, args);
    if (!function)
        sol_raise("UNRESOLVED_ROUTINE", "Cannot resolve routine `%s`.", name);
    return bind_call(context, function, function->name, args);
}

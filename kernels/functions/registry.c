/* Finding a function by name, and binding a call of it. */
#include "kernels/expr/build.h"
#include "kernels/functions/families.h"
#include "kernels/functions/murmur.h"
#include "kernels/functions/signature.h"
#include "kernels/functions/text.h"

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

typedef struct Entry {
    SolSpan name;
    const SolFunction *function;
} Entry;

enum { INDEX_SIZE = 1024 }; /* about twice the number of names */

/* Every name and alias, by hash. It is filled once and then only read. */
static Entry entries[INDEX_SIZE];
static pthread_once_t entries_filled = PTHREAD_ONCE_INIT;

static size_t first_slot(SolSpan name) { return sol_murmur(name.data, name.length, 0) % INDEX_SIZE; }

static void add_entry(SolSpan name, const SolFunction *function) {
    size_t slot = first_slot(name);
    while (entries[slot].function)
        slot = (slot + 1) % INDEX_SIZE;
    entries[slot] = (Entry){name, function};
}

static void fill_entries(void) {
    const SolFamily *family;
    for (size_t index = 0; (family = sol_family(index)); index++) {
        for (const SolFunction *function = family->functions; function < family->functions + family->count;
             function++) {
            add_entry(sol_span_of(function->name), function);
            for (const char *alias = function->aliases; alias && *alias; alias += strspn(alias, " ")) {
                size_t length = strcspn(alias, " ");
                add_entry((SolSpan){alias, length}, function);
                alias += length;
            }
        }
    }
}

/* The function of that name that fits the arguments best, or NULL. Of equal fits, it is the first in the tables. */
static const SolFunction *find(SolSpan name, SolExprList args) {
    pthread_once(&entries_filled, fill_entries);
    const SolFunction *best = NULL;
    for (size_t slot = first_slot(name); entries[slot].function; slot = (slot + 1) % INDEX_SIZE) {
        const SolFunction *function = entries[slot].function;
        if (sol_span_equal(entries[slot].name, name) && (!best || sol_signature_distance(function->signature, args) <
                                                                      sol_signature_distance(best->signature, args)))
            best = function;
    }
    return best;
}

bool sol_function_exists(const char *name) { return find(sol_span_of(name), (SolExprList){0}); }

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

SolNameList sol_function_names(SolArena *arena) {
    SolNameList all = {0};
    pthread_once(&entries_filled, fill_entries);
    for (const Entry *entry = entries; entry < entries + INDEX_SIZE; entry++)
        if (entry->function)
            SOL_PUSH(arena, &all, sol_strndup(arena, entry->name.data, entry->name.length));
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
    const SolFunction *function = find(sol_span_of(name), args);
    if (!function)
        sol_raise("UNRESOLVED_ROUTINE", "Cannot resolve routine `%s`.", name);
    return bind_call(context, function, function->name, args);
}

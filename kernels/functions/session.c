/* Functions that describe the session or an expression, and are constant for a statement. */
#include "kernels/functions/families.h"

#include <pwd.h>
#include <unistd.h>

static void bind_type_of(SolBinding *binding) {
    binding->instead =
        sol_expr_string(binding->context, sol_type_name(binding->context->arena, sol_bind_type(binding, 0)));
}

static void bind_fixed_text(SolBinding *binding) {
    binding->instead = sol_expr_string(binding->context, binding->data);
}

/* The name of the process's user, or else its number. */
static void bind_user(SolBinding *binding) {
    char strings[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
    binding->instead = sol_expr_string(binding->context,
                                       found ? found->pw_name : sol_sprintf(binding->context->arena, "%u", geteuid()));
}

static const SolFunction functions[] = {
    {"typeof", "any -> string", .bind = bind_type_of},
    {"current_catalog", "-> string", .bind = bind_fixed_text, .data = "spark_catalog"},
    {"current_database", "-> string", .bind = bind_fixed_text, .aliases = "current_schema", .data = "default"},
    {"current_user", "-> string", .bind = bind_user, .aliases = "session_user user"},
    {"version", "-> string", .bind = bind_fixed_text, .data = "4.1.0 soliton"},
};

const SolFamily sol_session_family = SOL_FAMILY("The session", functions);

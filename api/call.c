/* The border of the library. */
#include "api/call.h"

#include <stdlib.h>

static soliton_status status_of(const char *error_class) {
    static const struct {
        const char *prefix;
        soliton_status status;
    } statuses[] = {
        {SOL_CANCELLED, SOLITON_CANCELLED},         {SOL_TIMED_OUT, SOLITON_TIMED_OUT},
        {SOL_OUT_OF_MEMORY, SOLITON_OUT_OF_MEMORY}, {SOL_IO_ERROR, SOLITON_IO_ERROR},
        {SOL_UNSUPPORTED, SOLITON_UNSUPPORTED},     {SOL_INTERNAL_ERROR, SOLITON_INTERNAL_ERROR},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(statuses); i++)
        if (!strncmp(error_class, statuses[i].prefix, strlen(statuses[i].prefix)))
            return statuses[i].status;
    return SOLITON_ERROR;
}

soliton_status sol_report(const SolError *raised, soliton_error *error) {
    _Static_assert(sizeof error->error_class == sizeof raised->error_class, "classes are copied whole");
    _Static_assert(sizeof error->message == sizeof raised->message, "messages are copied whole");
    if (error) {
        memcpy(error->error_class, raised->error_class, sizeof error->error_class);
        memcpy(error->message, raised->message, sizeof error->message);
        error->position = raised->position;
    }
    return status_of(raised->error_class);
}

soliton_status sol_call(void (*body)(void *argument), void *argument, soliton_error *error) {
    SolError raised;
    return sol_try(body, argument, &raised) ? SOLITON_OK : sol_report(&raised, error);
}

void sol_check_status(soliton_status status, const soliton_error *error) {
    if (status != SOLITON_OK)
        sol_raise_at((long)error->position, error->error_class, "%s", error->message);
}

void sol_require(const void *argument, const char *name) {
    if (!argument)
        sol_raise(SOL_INVALID_ARGUMENT, "The argument `%s` must not be NULL.", name);
}

char *sol_text_for_host(const char *text) {
    char *copy = strdup(text);
    if (!copy)
        sol_raise(SOL_OUT_OF_MEMORY, "No memory is left for %zu bytes of text.", strlen(text));
    return copy;
}

void soliton_text_free(char *text) { free(text); }

const char *soliton_version(void) { return SOLITON_VERSION; }

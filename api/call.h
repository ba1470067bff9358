/* The border of the library, where a raised error becomes a status. */
#pragma once

#include "api/arrow/owner.h"
#include "api/include/soliton.h"

#define SOL_INVALID_ARGUMENT "INVALID_ARGUMENT"

/* Runs `body`, and reports what it raises. */
soliton_status sol_call(void (*body)(void *argument), void *argument, soliton_error *error);
soliton_status sol_report(const SolError *raised, soliton_error *error);

/* The other way: raises what a public function reported. */
void sol_check_status(soliton_status status, const soliton_error *error);

/* Raises if the host passed NULL for the argument. */
void sol_require(const void *argument, const char *name);

/* A copy for the host to pass to soliton_text_free. */
char *sol_text_for_host(const char *text);

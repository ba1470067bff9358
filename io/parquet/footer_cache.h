/* The process's cache of parsed footers, keyed by file identity so that a changed file never meets its old footer. */
#pragma once

#include "core/context.h"
#include "io/parquet/footer.h"

/* The footer of the file as it is now. Thread-safe. The caller holds it until sol_footer_release. */
const SolFooter *sol_footer_acquire(const SolContext *context, const char *path);
/* Accepts NULL. */
void sol_footer_release(const SolFooter *footer);

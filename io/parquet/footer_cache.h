/* The process's cache of parsed footers, keyed by file identity so that a changed file never meets its old footer. */
#pragma once

#include "core/context.h"
#include "io/parquet/footer.h"

/* The footer of the file as it is now. Thread-safe. The caller holds it until sol_footer_release. */
const SolFooter *sol_footer_acquire(const SolContext *context, const char *path);
/* The memory that it takes, which is outside any connection's scope. */
size_t sol_footer_size(const SolFooter *footer);
/* Accepts NULL. */
void sol_footer_release(const SolFooter *footer);

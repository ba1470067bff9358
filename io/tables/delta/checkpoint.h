/* Writes Delta checkpoints, so that opening a table need not read every commit. */
#pragma once

#include "core/context.h"

/* Writes one if `version` is due for it. A checkpoint is optional, so a failure is not an error and leaves nothing. */
void sol_delta_checkpoint_if_due(SolContext *context, const char *root, int64_t version);

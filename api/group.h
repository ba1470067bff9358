/* Consecutive queries of a script that are planned together, so that what they have in common runs once.
 *
 * A group runs to its end before any of its rows are given out. If it fails, the script runs the same queries one
 * by one, so the host sees exactly the results and the error that it would have seen without groups. */
#pragma once

#include "api/script.h"

/* Fills the script's group from the first of the `count` queries ahead, and returns 0. If they share no work or one
 * fails, it returns how many are to run alone instead. The caller has the turn. */
size_t sol_group_run(soliton_script *script, size_t count);
/* The next result, for the caller to release. The group is empty again after its last. */
SolResult *sol_group_take(SolGroup *group);
void sol_group_clear(SolGroup *group);

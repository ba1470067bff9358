/* Profiles, for programs and for people. */
#pragma once

#include "api/connection.h"

typedef SOL_LIST(const SolRecord *) SolRecordList;

/* Appends the profile of the statements in the history from the scripts `first` to `last`. */
void sol_profile_write(SolText *text, soliton_connection *connection, uint64_t first, uint64_t last,
                       soliton_profile_format format);

/* In profile_page.c. */
void sol_profile_page(SolText *text, SolRecordList records);

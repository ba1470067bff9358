/* The states of all of an aggregate's calls, side by side in each group, and the ways rows reach them. */
#pragma once

#include "kernels/aggregate/group_table.h"

typedef struct SolFeedCall {
    size_t call;
    SolIndexList args; /* positions among the feed's columns */
    long filter;       /* likewise, or -1 */
} SolFeedCall;

/* Which calls a kind of input updates, and from which of its columns. */
typedef struct SolFeed {
    SolTypeList types;
    SOL_LIST(SolFeedCall) calls;
    enum {
        SOL_FEED_ARGUMENTS,
        SOL_FEED_SERIALIZED, /* each call's one argument is a serialized state */
        SOL_FEED_WORDS,      /* the columns are the words of all states, which link to no buffer */
    } kind;
} SolFeed;

typedef struct SolStateLayout {
    const SolAggregateCall *calls;
    size_t call_count;
    size_t *offsets;
    size_t size;
    bool is_ordered, keeps_rows; /* true of some call */
    SolFeed serialized, words;
} SolStateLayout;

const SolStateLayout *sol_state_layout(SolArena *arena, const SolAggregateCall *calls, size_t count);

/* Adds rows to the groups of their keys. */
void sol_states_update(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolWordRows keys,
                       const SolFeed *feed, SolOperand *const *columns);
/* Adds groups from elsewhere. */
void sol_states_merge(const SolStateLayout *layout, SolGroupTable *table, SolArena *scratch, SolGroups groups);
/* Merges each source into its target, whose group is already found. `arena` is for what the targets grow. */
void sol_states_combine(const SolStateLayout *layout, SolArena *arena, SolStates targets, SolStates sources,
                        size_t count);

/* States as the columns of a feed, which it returns: as words, which pack narrowly, unless one links to a buffer. */
const SolFeed *sol_states_as_columns(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                                     SolBatch *columns);
/* Each writes a vector for each call. Results may borrow from the states. */
void sol_states_serialize(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                          SolVector *vectors);
void sol_states_results(const SolStateLayout *layout, SolArena *arena, SolStates states, size_t count,
                        SolVector *vectors);

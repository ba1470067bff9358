/* What a join's plan means for its run: the columns that each side keeps, and where results come from. */
#pragma once

#include "planner/plan.h"

/* The first two are also the numbers of the inputs. */
typedef enum SolJoinRole { SOL_PROBE, SOL_BUILD, SOL_MARK } SolJoinRole;

/* An input's rows are first reduced to these columns: its keys, and then what results and conditions need. */
typedef struct SolJoinSide {
    SolExprList exprs;
    SolTypeList types;
} SolJoinSide;

typedef struct SolJoinSource {
    SolJoinRole role;
    size_t column;
} SolJoinSource;

typedef struct SolJoinColumns {
    SolColumnList columns;
    SolJoinSource *sources;
} SolJoinColumns;

typedef struct SolJoinShape {
    SolJoinKind kind;
    size_t key_count;
    size_t plain_key_count; /* the keys after these are null-aware */
    bool *null_safe;
    SolJoinSide sides[2];
    SolJoinColumns output;
    SolExprList conditions;
    SolJoinColumns condition_input;
    bool *is_payload; /* for each build column, whether it is read for the rows that match */

    bool emits_pairs;
    bool keeps_unmatched_probe;
    bool keeps_unmatched_build;
    bool tracks_build; /* some build rows are given once all probe rows have been seen */
} SolJoinShape;

/* What is known of a probe row: none, or some, of these bits. */
enum { SOL_ROW_MATCHED = 1, SOL_ROW_MAYBE_MATCHED = 2 };

const SolJoinShape *sol_join_shape(SolArena *arena, const SolPlan *plan);
/* The same join with the sides' roles exchanged, or NULL if no kind expresses it. */
const SolJoinShape *sol_join_shape_mirrored(SolArena *arena, const SolPlan *plan);

/* Whether sides of these sizes can give any row. */
SOL_INLINE bool sol_join_may_emit(const SolJoinShape *shape, uint64_t probe_rows, uint64_t build_rows) {
    return (probe_rows && (build_rows || shape->keeps_unmatched_probe)) || (build_rows && shape->keeps_unmatched_build);
}

/* Whether a probe row's first match settles all that the join wants to know of it. */
SOL_INLINE bool sol_join_stops_at_first_match(const SolJoinShape *shape) {
    return !shape->emits_pairs && !shape->tracks_build;
}

_Noreturn void sol_join_raise_second_match(void);

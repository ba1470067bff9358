/* The operators of both engines. */
#pragma once

#include "runtime/operator.h"

extern const SolOperatorClass sol_scan_class, sol_values_class, sol_range_class;
extern const SolOperatorClass sol_filter_class, sol_project_class, sol_expand_class, sol_generate_class;
extern const SolOperatorClass sol_aggregate_class, sol_hash_join_class, sol_merge_join_class;
extern const SolOperatorClass sol_sort_class, sol_top_class, sol_window_class, sol_limit_class, sol_union_class;
extern const SolOperatorClass sol_recursion_class, sol_exchange_class, sol_partitioned_class;

extern const SolOperatorClass sol_row_filter_class, sol_row_project_class, sol_row_aggregate_class, sol_row_join_class;

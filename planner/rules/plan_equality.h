/* Whether two subplans compute the same, whatever ids their columns have. */
#pragma once

#include "planner/plan_tools.h"

/* Of one node, without its inputs. Equal nodes have equal hashes. */
uint64_t sol_plan_node_hash(const SolPlan *plan);
uint64_t sol_plan_hash_combine(uint64_t hash, uint64_t value);
/* Their filters, their columns and the order of those all agree, and nothing in them is volatile. */
bool sol_plans_equal(SolContext *context, const SolPlan *a, const SolPlan *b);

/* The position of the table's field among the request's columns, or -1. */
long sol_scan_find_field(const SolScanRequest *request, size_t field);
/* Of two requests to one table. */
bool sol_scan_filters_equal(SolContext *context, const SolScanRequest *a, const SolScanRequest *b);

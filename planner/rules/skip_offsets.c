/* A part of `adaptive`. Footers say in which row group an OFFSET into an unfiltered table ends, so those before it
 * are not read. */
#include "io/scan/scan.h"
#include "planner/rules/rules.h"

/* Below this, the rows are read sooner than they are counted. */
enum { MIN_OFFSET = 4096 };

static SolPlan *skip_offset(SolRewriter *rewriter, SolPlan *plan) {
    if (plan->kind != SOL_PLAN_LIMIT || plan->limit.offset < MIN_OFFSET)
        return plan;
    SolPlan *scan = sol_plan_input(plan);
    SolFileTable *table = scan->kind == SOL_PLAN_SCAN ? sol_as_file_table(scan->scan.table) : NULL;
    if (!table || scan->scan.request.filters.count || scan->scan.request.files)
        return plan;
    uint64_t offset = plan->limit.offset;
    SolTable *slice = sol_file_table_slice(table, rewriter->context, &offset, sol_limit_end(&plan->limit));
    if (!slice)
        return plan;
    plan->limit.offset = offset;
    scan->scan.table = slice;
    scan->note = "from the offset's row group";
    sol_rule_fired(rewriter, "%s is read from the row group of the offset", slice->name);
    return plan;
}

void sol_skip_offsets(SolRewriter *rewriter) {
    if (rewriter->optimizer->run_early)
        sol_rewrite_nodes(rewriter, skip_offset);
}

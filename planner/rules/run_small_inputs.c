/* A part of `adaptive`. Files declare no keys, so it reads the small inputs of joins first. Their exact
 * sizes, ranges and uniqueness then order the joins, and let other rules drop keys, aggregates and whole joins. */
#include "core/error.h"
#include "planner/rules/plan_equality.h"
#include "planner/rules/rules.h"

/* Below this, the whole query is over before knowing more could pay. */
#define MIN_LARGEST_ROWS 10000.0
/* A small input reads, and keeps, at most these shares of the largest one's rows and at most so many. */
#define MAX_READ_SHARE 0.04
#define MAX_READ_ROWS 4e6
#define MAX_KEPT_SHARE 0.005
#define MAX_KEPT_ROWS 262144.0
/* This many can always be kept. */
#define FEW_ROWS 16384.0
#define MAX_MEMORY_SHARE 0.02

enum { MAX_EARLY_RUNS = 32 };

typedef struct Survey {
    SolPlanList joined_scans;
    double largest_rows;
} Survey;

static void survey_scans(SolRewriter *rewriter, SolPlan *plan, bool is_joined, Survey *survey) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_SCAN && is_joined) {
        SOL_PUSH(rewriter->arena, &survey->joined_scans, plan);
        survey->largest_rows = SOL_MAX(survey->largest_rows, sol_scan_rows_read(rewriter->estimator, plan));
    }
    SOL_EACH (input, plan->inputs)
        survey_scans(rewriter, *input, is_joined || plan->kind == SOL_PLAN_JOIN, survey);
}

static bool is_small(SolRewriter *rewriter, const SolPlan *scan, double largest_rows) {
    double read = sol_scan_rows_read(rewriter->estimator, scan);
    if (sol_is_memory_scan(scan) || !scan->output.count || read > SOL_MIN(MAX_READ_SHARE * largest_rows, MAX_READ_ROWS))
        return false;
    double kept = sol_estimate_rows(rewriter->estimator, scan);
    double room = MAX_MEMORY_SHARE * (double)rewriter->context->settings.memory_limit;
    return kept <= SOL_MIN(MAX_KEPT_ROWS, SOL_MAX(MAX_KEPT_SHARE * largest_rows, FEW_ROWS)) &&
           kept * sol_estimate_width(scan->output) <= room;
}

/* Makes `scan` read the rows of the early run, if that read the same rows and all the columns it needs. */
static bool reuse(SolRewriter *rewriter, SolPlan *scan, const SolEarlyRun *run) {
    const SolScanRequest *earlier = &run->scan.request;
    const SolScanRequest *request = &scan->scan.request;
    if (run->scan.table != scan->scan.table || !sol_scan_filters_equal(rewriter->context, earlier, request))
        return false;
    SolIndexList fields = {0};
    for (size_t i = 0; i < request->output_count; i++) {
        long position = sol_scan_find_field(earlier, request->fields.items[i]);
        if (position < 0 || (size_t)position >= earlier->output_count)
            return false;
        SOL_PUSH(rewriter->arena, &fields, (size_t)position);
    }
    SolScanRequest stored = {.columns = scan->output, .fields = fields, .output_count = fields.count};
    scan->scan = (SolScanPlan){run->rows, stored};
    scan->note = "read while planning";
    sol_rule_fired(rewriter, "read %s first: %.0f rows", run->scan.table->name,
                   run->rows->class->estimate_rows(run->rows, rewriter->context, &stored));
    return true;
}

static void run_first(SolRewriter *rewriter, SolPlan *scan) {
    SolEarlyRunList *runs = rewriter->early_runs;
    SOL_EACH (run, *runs) {
        if (reuse(rewriter, scan, run))
            return;
    }
    if (runs->count == MAX_EARLY_RUNS)
        return;
    SolTable *rows = sol_run_while_planning(rewriter, scan);
    if (!rows)
        return;
    SOL_PUSH(rewriter->arena, runs, (SolEarlyRun){scan->scan, rows});
    reuse(rewriter, scan, &runs->items[runs->count - 1]);
}

void sol_run_small_inputs(SolRewriter *rewriter) {
    /* With broadcasting off, a small table is meant to be joined where it lies. */
    if (!rewriter->optimizer->run_early || rewriter->context->settings.broadcast_threshold == -1)
        return;
    Survey survey = {0};
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        survey_scans(rewriter, **root, false, &survey);
    if (survey.largest_rows < MIN_LARGEST_ROWS)
        return;
    SOL_EACH (scan, survey.joined_scans) {
        if (is_small(rewriter, *scan, survey.largest_rows))
            run_first(rewriter, *scan);
    }
}

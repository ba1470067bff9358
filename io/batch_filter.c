/* Runs a request's filters, and then those of its key filters that drop enough rows. */
#include "io/batch_filter.h"

#include "kernels/expr/eval.h"
#include "kernels/filter.h"

/* A key filter that passes more than this share of its first rows costs more than it saves. */
enum { TRIAL_ROWS = 8 * SOL_BATCH_ROWS, MOST_PASSING_PERCENT = 70 };

typedef struct Trial {
    size_t column;
    size_t seen, passed;
} Trial;

struct SolBatchFilter {
    const SolScanRequest *request;
    SolEvaluator *evaluator;
    Trial *trials;
};

SolBatchFilter *sol_batch_filter_create(const SolContext *context, SolArena *arena, const SolScanRequest *request) {
    SolBatchFilter *filter = SOL_NEW(arena, SolBatchFilter);
    filter->request = request;
    if (request->filters.count)
        filter->evaluator = sol_evaluator_create(context, arena, request->filters, request->columns);
    filter->trials = SOL_NEW_ARRAY(arena, Trial, request->key_filters.count);
    for (size_t i = 0; i < request->key_filters.count; i++)
        filter->trials[i].column = (size_t)sol_column_find(&request->columns, request->key_filters.items[i].column);
    return filter;
}

SolBatch sol_batch_filter_apply(SolBatchFilter *filter, SolArena *scratch, const SolBatch *input) {
    const SolScanRequest *request = filter->request;
    SolBatch output = {input->rows, request->output_count, input->columns};
    uint32_t *positions = request->key_filters.count ? sol_positions_new(scratch, input->rows) : NULL;
    if (filter->evaluator)
        output = sol_evaluate_passing(filter->evaluator, scratch, input, &output);
    for (size_t i = 0; i < request->key_filters.count && output.rows; i++) {
        Trial *trial = &filter->trials[i];
        if (trial->seen >= TRIAL_ROWS && trial->passed * 100 > trial->seen * MOST_PASSING_PERCENT)
            continue;
        size_t count = sol_key_filter_select(request->key_filters.items[i].filter, scratch,
                                             &output.columns[trial->column], output.rows, positions);
        trial->seen += output.rows;
        trial->passed += count;
        output = sol_batch_compact(scratch, &output, positions, count);
    }
    return output;
}

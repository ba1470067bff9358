/* Counts and extremes from footers alone. */
#include "io/parquet/bounds.h"
#include "io/scan/survey.h"

static void add_extremes(SolArena *arena, const SolType *type, SolColumnSummary *summary, const SolBounds *bounds) {
    if (summary->min.is_null || sol_value_compare(type, &bounds->min, &summary->min) < 0)
        summary->min = sol_value_copy(arena, type, &bounds->min);
    if (summary->max.is_null || sol_value_compare(type, &bounds->max, &summary->max) > 0)
        summary->max = sol_value_copy(arena, type, &bounds->max);
}

static void add_row_group(SolArena *arena, SolColumnSummary *summary, const SolBinding *binding,
                          const SolRowGroup *group, const SolBounds *bounds) {
    const SolParquetStatistics *stored =
        sol_binding_is_leaf(binding) ? &group->chunks[binding->field->column].statistics : NULL;
    int64_t rows = (int64_t)group->rows;
    int64_t nulls = bounds->no_nulls ? 0 : bounds->only_nulls ? rows : stored ? stored->nulls : -1;
    summary->values = summary->values < 0 || nulls < 0 || nulls > rows ? -1 : summary->values + rows - nulls;
    if (bounds->only_nulls)
        return;
    /* Writers change the sign of a float's zero. */
    bool is_exact = stored ? stored->are_exact && !sol_type_is_floating(binding->type) : !binding->field;
    summary->has_extremes &= is_exact && bounds->has_min && bounds->has_max;
    if (summary->has_extremes)
        add_extremes(arena, binding->type, summary, bounds);
}

static int64_t summarize_groups(SolFileTable *table, SolContext *context, SolArena *scratch,
                                const SolFileRequest *request, SolLiveGroups groups, SolColumnSummary *summaries) {
    size_t column_count = request->scan.output_count;
    SolBinding *bindings = SOL_BUFFER(scratch, SolBinding, column_count);
    SolArenaMark mark = sol_arena_mark(scratch);
    int64_t rows = 0;
    SOL_EACH (live, groups) {
        if (live == groups.items || live->file != live[-1].file) {
            sol_check_interrupt(context);
            sol_arena_rewind(scratch, mark);
            for (size_t i = 0; i < column_count; i++)
                bindings[i] = sol_data_file_bind(table, context, scratch, live->file, request, i);
        }
        if (__builtin_add_overflow(rows, live->group->rows, &rows))
            return -1;
        for (size_t i = 0; i < column_count; i++) {
            SolBounds bounds = sol_row_group_bounds(scratch, &bindings[i], live->group);
            add_row_group(context->arena, &summaries[i], &bindings[i], live->group, &bounds);
        }
    }
    return rows;
}

int64_t sol_file_table_summarize(SolFileTable *table, SolContext *context, const SolScanRequest *request,
                                 SolColumnSummary *summaries) {
    SOL_ASSERT(!request->filters.count);
    SolIndexList files = sol_file_table_prune(table, context, request);
    SOL_EACH (file, files)
        if (table->files.items[*file].deletes || table->files.items[*file].share_count)
            return -1;
    for (size_t i = 0; i < request->output_count; i++)
        summaries[i] = (SolColumnSummary){.has_extremes = true, .min = SOL_NULL_VALUE, .max = SOL_NULL_VALUE};

    SolArena *scratch = sol_arena_create(context->memory);
    SolFileRequest surveyed = sol_file_request(scratch, table, request);
    SolLiveGroups groups =
        sol_survey_row_groups(table, context, scratch, (size_t)context->settings.threads, &surveyed, files);
    int64_t rows = summarize_groups(table, context, scratch, &surveyed, groups, summaries);
    sol_arena_destroy(scratch);
    return rows;
}

/* Pruning of files and row groups by bounds. */
#include "io/scan/survey.h"

#include "core/parallel.h"
#include "io/parquet/bounds.h"
#include "io/parquet/footer_cache.h"

/* Fewer files than this are surveyed sooner than a thread wakes. */
enum { FILES_PER_THREAD = 8 };

static void release_footers(void *resource) {
    SolFileTableState *state = resource;
    for (size_t i = 0; i < state->footer_count; i++)
        sol_footer_release(state->footers[i]);
}

const SolFooter *sol_file_table_footer(SolFileTable *table, const SolContext *context, size_t file) {
    SolFileTableState *state = table->state;
    sol_lock(&state->mutex);
    if (!state->footer_count) {
        state->footers = sol_alloc_zero(state->memory, table->files.count * sizeof *state->footers);
        sol_memory_defer(state->memory, release_footers, state);
        state->footer_count = table->files.count;
    }
    sol_unlock(&state->mutex);

    const SolFooter *footer = atomic_load(&state->footers[file]);
    if (footer)
        return footer;
    const SolFooter *acquired = sol_footer_acquire(context, table->files.items[file].path);
    if (!atomic_compare_exchange_strong(&state->footers[file], &footer, acquired)) {
        sol_footer_release(acquired);
        return footer;
    }
    size_t limit = sol_memory_limit(state->memory);
    state->footer_bytes += sol_footer_size(acquired);
    if (atomic_load(&state->footer_bytes) > limit)
        sol_raise(SOL_OUT_OF_MEMORY, "The footers of %s take more than memory_limit, which is %zu bytes.",
                  table->table.name, limit);
    return acquired;
}

SolBounds sol_data_file_bounds(const SolFileTable *table, const SolDataFile *file, size_t field) {
    const SolValue *value = sol_data_file_constant(file, field);
    if (value)
        return sol_constant_bounds(table->table.schema->fields[field].type, value);
    return file->bounds && field < table->table.schema->field_count ? file->bounds[field] : (SolBounds){0};
}

SolBinding sol_data_file_bind(SolFileTable *table, const SolContext *context, SolArena *arena, size_t file,
                              const SolFileRequest *request, size_t column) {
    const SolDataFile *data_file = &table->files.items[file];
    size_t field = request->paths[column].field;
    const SolType *type = request->scan.columns.items[column].type;
    const SolValue *value = sol_data_file_constant(data_file, field);
    if (value)
        return (SolBinding){.type = type, .constant = *value};
    SolBindingFile source = {context, data_file->path, sol_file_table_footer(table, context, file)};
    SolBinding binding = sol_bind_column(&source, arena, &table->table.schema->fields[field], field,
                                         table->mappings ? &table->mappings[field] : NULL, request->paths[column].type);
    if (binding.is_shredded && type->is_variant)
        return binding;
    while (binding.type != type && binding.children)
        binding = binding.children[0];
    binding.type = type;
    return binding;
}

SolIndexList sol_survey_files(const SolFileTable *table, const SolContext *context, SolArena *arena,
                              const SolScanRequest *request) {
    SolIndexList filter_columns = sol_request_filter_columns(arena, request);
    SolBounds *bounds = SOL_NEW_ARRAY(arena, SolBounds, request->columns.count);
    size_t candidates = request->files ? request->files->count : table->files.count;
    SolIndexList kept = {SOL_BUFFER(arena, size_t, candidates), 0, candidates};
    for (size_t i = 0; i < candidates; i++) {
        size_t index = request->files ? request->files->items[i] : i;
        const SolDataFile *file = &table->files.items[index];
        if (i % 256 == 0)
            sol_check_interrupt(context);
        SolArenaMark mark = sol_arena_mark(arena);
        SOL_EACH (column, filter_columns)
            bounds[*column] = sol_data_file_bounds(table, file, request->fields.items[*column]);
        if ((!(file->spec || file->bounds) || sol_request_may_match(context, arena, request, bounds)) &&
            (!table->may_match || table->may_match(table, context, arena, file, request)))
            kept.items[kept.count++] = index;
        sol_arena_rewind(arena, mark);
    }
    return kept;
}

typedef struct Survey {
    SolFileTable *table;
    const SolContext *context;
    const SolFileRequest *request;
    SolIndexList files;
    SolArena **arenas;     /* one for each thread */
    SolLiveGroups *groups; /* one list for each file */
} Survey;

static bool is_in_share(const SolDataFile *file, const SolFooter *footer, const SolRowGroup *group) {
    return (size_t)(group - footer->row_groups) * file->share_count / footer->row_group_count == file->share;
}

static void survey_file(void *state, size_t index, size_t thread) {
    Survey *survey = state;
    const SolFileRequest *request = survey->request;
    SolArena *arena = survey->arenas[thread];
    size_t file = survey->files.items[index];
    const SolFooter *footer = sol_file_table_footer(survey->table, survey->context, file);
    SolLiveGroups *live = &survey->groups[index];
    live->items = SOL_BUFFER(arena, SolLiveGroup, footer->row_group_count);

    SolArenaMark file_mark = sol_arena_mark(arena);
    SolBounds *bounds = SOL_NEW_ARRAY(arena, SolBounds, request->scan.columns.count);
    SolBinding *bindings = SOL_BUFFER(arena, SolBinding, request->filter_columns.count);
    for (size_t i = 0; footer->rows && i < request->filter_columns.count; i++)
        bindings[i] =
            sol_data_file_bind(survey->table, survey->context, arena, file, request, request->filter_columns.items[i]);
    for (const SolRowGroup *group = footer->row_groups; group < footer->row_groups + footer->row_group_count; group++) {
        if (!group->rows || !is_in_share(&survey->table->files.items[file], footer, group))
            continue;
        SolArenaMark group_mark = sol_arena_mark(arena);
        for (size_t i = 0; i < request->filter_columns.count; i++)
            bounds[request->filter_columns.items[i]] = sol_row_group_bounds(arena, &bindings[i], group);
        if (sol_request_may_match(survey->context, arena, &request->scan, bounds))
            live->items[live->count++] = (SolLiveGroup){file, footer, group};
        sol_arena_rewind(arena, group_mark);
    }
    sol_arena_rewind(arena, file_mark);
}

SolLiveGroups sol_survey_row_groups(SolFileTable *table, const SolContext *context, SolArena *arena, size_t threads,
                                    const SolFileRequest *request, SolIndexList files) {
    threads = SOL_MIN(threads, files.count / FILES_PER_THREAD + 1);
    Survey survey = {table,
                     context,
                     request,
                     files,
                     SOL_NEW_ARRAY(arena, SolArena *, threads),
                     SOL_NEW_ARRAY(arena, SolLiveGroups, files.count)};
    for (size_t i = 0; i < threads; i++)
        survey.arenas[i] = sol_arena_create(sol_arena_memory(arena));
    sol_parallel_for(context, threads, files.count, survey_file, &survey);

    SolLiveGroups live = {0};
    for (size_t i = 0; i < files.count; i++)
        SOL_EACH (group, survey.groups[i])
            SOL_PUSH(arena, &live, *group);
    for (size_t i = 0; i < threads; i++)
        sol_arena_destroy(survey.arenas[i]);
    return live;
}

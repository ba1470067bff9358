/* Row counts and column statistics for the planner. It asks often, so answers are kept for each set of filters. */
#include "io/parquet/bounds.h"
#include "io/parquet/pages.h"
#include "io/scan/scan.h"
#include "io/scan/survey.h"

#include <math.h>

/* With more files than this, a table that knows its files' rows is planned without their footers. */
enum { MAX_FILES_TO_OPEN = 256 };
enum { RECENT_ESTIMATES = 16, MANY_ENTRIES = 256 };

typedef struct SolEstimate {
    SolExprList filters;
    SolIndexList files;
    bool has_all_groups; /* or else `groups` are those of the first file, as a sample */
    SolLiveGroups groups;
    double rows;
    SolColumnStatistics **statistics; /* by field; NULL until asked for */
} SolEstimate;

static bool answers(const SolEstimate *estimate, const SolScanRequest *request) {
    if (estimate->filters.count != request->filters.count || request->files)
        return false;
    for (size_t i = 0; i < request->filters.count; i++)
        if (!sol_expr_equal(estimate->filters.items[i], request->filters.items[i]))
            return false;
    return true;
}

static SolEstimate *find_estimate(SolFileTable *table, SolContext *context, const SolScanRequest *request) {
    size_t kept = table->state->estimates.count;
    for (size_t age = 1; age <= SOL_MIN(kept, (size_t)RECENT_ESTIMATES); age++)
        if (answers(table->state->estimates.items[kept - age], request))
            return table->state->estimates.items[kept - age];

    SolScanRequest without_keys = *request;
    without_keys.key_filters = (SolScanKeyFilterList){0};
    SolEstimate *estimate = SOL_NEW(context->arena, SolEstimate);
    estimate->filters = sol_expr_list(context, request->filters.items, request->filters.count);
    estimate->statistics = SOL_NEW_ARRAY(context->arena, SolColumnStatistics *, sol_member_count(table->table.schema));
    estimate->files = sol_survey_files(table, context, context->arena, &without_keys);
    estimate->has_all_groups = estimate->files.count <= MAX_FILES_TO_OPEN;
    SOL_EACH (file, estimate->files) {
        estimate->has_all_groups |= table->files.items[*file].rows < 0;
        estimate->rows += (double)table->files.items[*file].rows;
    }
    SolIndexList opened = {estimate->files.items, estimate->has_all_groups ? estimate->files.count : 1, 0};
    SolFileRequest surveyed = sol_file_request(context->arena, table, &without_keys);
    estimate->groups =
        sol_survey_row_groups(table, context, context->arena, (size_t)context->settings.threads, &surveyed, opened);
    if (estimate->has_all_groups) {
        estimate->rows = 0;
        SOL_EACH (live, estimate->groups)
            estimate->rows += (double)live->group->rows;
    }
    if (!request->files)
        SOL_PUSH(context->arena, &table->state->estimates, estimate);
    return estimate;
}

double sol_file_table_estimate_rows(SolTable *table, SolContext *context, const SolScanRequest *request) {
    return find_estimate((SolFileTable *)table, context, request)->rows;
}

static double bytes_of_leaves(const SolBinding *binding, const SolRowGroup *group) {
    if (sol_binding_is_leaf(binding))
        return (double)SOL_MAX(group->chunks[binding->field->column].uncompressed_size, 0);
    double bytes = 0;
    for (size_t i = 0; binding->children && i < binding->type->field_count; i++)
        bytes += bytes_of_leaves(&binding->children[i], group);
    return bytes;
}

double sol_file_table_sample_bytes(SolFileTable *table, SolContext *context, const SolScanRequest *request,
                                   size_t column) {
    SolLiveGroups groups = find_estimate(table, context, request)->groups;
    if (!groups.count)
        return 0;
    SolScanRequest alone = {.columns = {request->columns.items + column, 1, 1},
                            .fields = {request->fields.items + column, 1, 1}};
    SolFileRequest bound = sol_file_request(context->arena, table, &alone);
    SolBinding binding = sol_data_file_bind(table, context, context->arena, groups.items->file, &bound, 0);
    return bytes_of_leaves(&binding, groups.items->group);
}

/* The bounds of a column, gathered from the parts of a table. */
typedef struct Coverage {
    const SolType *type;
    SolBounds total;
    SolBounds previous;
    size_t parts;
    size_t separate_parts; /* those that do not overlap the part before */
} Coverage;

static void cover(Coverage *coverage, SolArena *arena, SolBounds part) {
    const SolType *type = coverage->type;
    const SolBounds *previous = &coverage->previous;
    if (part.has_min)
        part.min = sol_value_copy(arena, type, &part.min);
    if (part.has_max)
        part.max = sol_value_copy(arena, type, &part.max);
    if (coverage->parts++)
        sol_bounds_merge(type, &coverage->total, &part);
    else
        coverage->total = part;
    if (part.has_min && part.has_max && previous->has_min && previous->has_max) {
        int above = sol_value_compare(type, &part.min, &previous->max);
        int below = sol_value_compare(type, &previous->min, &part.max);
        coverage->separate_parts += (above >= 0 || below >= 0) && (above || below);
    }
    coverage->previous = part;
}

/* The largest chunk of the column, to judge the others by. */
typedef struct Sample {
    const SolLiveGroup *live;
    const SolParquetChunk *chunk;
} Sample;

static Sample cover_row_groups(SolFileTable *table, SolContext *context, const SolScanRequest *request, size_t column,
                               SolLiveGroups groups, Coverage *coverage) {
    SolArena *scratch = sol_arena_create(context->memory);
    SolFileRequest bound = sol_file_request(context->arena, table, request);
    Sample sample = {0};
    SolBinding binding = {0};
    SOL_EACH (live, groups) {
        if (live == groups.items || live->file != live[-1].file) {
            sol_arena_reset(scratch);
            binding = sol_data_file_bind(table, context, scratch, live->file, &bound, column);
        }
        cover(coverage, context->arena, sol_row_group_bounds(scratch, &binding, live->group));
        if (sol_binding_is_leaf(&binding) && (!sample.live || live->group->rows > sample.live->group->rows))
            sample = (Sample){live, &live->group->chunks[binding.field->column]};
    }
    sol_arena_destroy(scratch);
    return sample;
}

/* The header of the chunk's dictionary page; without one, it has no values. */
static SolPageHeader read_dictionary_header(SolContext *context, const char *path, Sample sample) {
    uint8_t bytes[64];
    SolPageHeader header;
    if (!sol_footer_covers(sample.live->footer, (SolFileRange){sample.chunk->pages.offset, sizeof bytes}))
        return (SolPageHeader){0};
    SolMemory *memory = sol_memory_create(context->memory);
    SolReader *reader = sol_reader_create(context, memory, &context->counters);
    sol_input_read(sol_reader_open(reader, path, &sample.live->footer->identity), (uint64_t)sample.chunk->pages.offset,
                   bytes, sizeof bytes);
    sol_memory_destroy(memory);
    bool is_dictionary =
        sol_page_header_parse((SolBytes){bytes, bytes + sizeof bytes}, &header) && header.type == SOL_PAGE_DICTIONARY;
    return is_dictionary ? header : (SolPageHeader){0};
}

/* How many equally likely values there must be for `draws` draws to show `seen` of them, at most `most`. */
static double population(double seen, double draws, double most) {
    double low = seen;
    double high = SOL_MAX(most, seen);
    for (int i = 0; i < 24; i++) {
        double middle = sqrt(low * high);
        *(middle * -expm1(-draws / middle) < seen ? &low : &high) = middle;
    }
    return round(high);
}

/* How many integers lie within the bounds, or 0 if that is not known. */
static double integer_range(const SolType *type, const SolBounds *bounds) {
    if (!sol_type_is_int64_backed(type) || !bounds->has_min || !bounds->has_max)
        return 0;
    return (double)(sol_value_to_integer(type, &bounds->max) - sol_value_to_integer(type, &bounds->min)) + 1;
}

static void estimate_from_sample(SolContext *context, const char *path, Sample sample, const Coverage *coverage,
                                 double rows, SolColumnStatistics *statistics) {
    const SolParquetChunk *chunk = sample.chunk;
    double values = (double)sample.live->group->rows - (double)SOL_MAX(chunk->statistics.nulls, 0);
    SolPageHeader dictionary = read_dictionary_header(context, path, sample);
    double entries = dictionary.values;
    if (values < 1)
        return;
    /* What codes cannot account for is values that fell back to PLAIN once the dictionary was full. */
    double entry_size = entries ? SOL_MAX(dictionary.uncompressed_size / entries, 1) : 0;
    double code_size = (sol_bit_width((uint64_t)entries) + 2) / 8.0;
    double excess = (double)chunk->uncompressed_size - dictionary.uncompressed_size - values * code_size - 4096;
    double plain_values = entries && excess > 0 && entry_size > code_size ? excess / (entry_size - code_size) : 0;
    if (coverage->type->layout == SOL_LAYOUT_STRING)
        statistics->width = SOL_MAX((entries ? entry_size : (double)chunk->uncompressed_size / values) - 4, 1);

    double seen = chunk->distinct > 0 ? (double)chunk->distinct : entries;
    double draws = chunk->distinct > 0 ? values : SOL_MAX(values - plain_values, seen);
    if (!seen)
        return;
    bool is_clustered = coverage->separate_parts * 2 >= coverage->parts;
    statistics->distinct = is_clustered || rows <= values ? seen / draws * rows : population(seen, draws, rows);
    /* Values that come in runs are fewer draws than rows, and so hide how many more other row groups have. */
    double code_bytes = (double)chunk->uncompressed_size - dictionary.uncompressed_size;
    if (entries > MANY_ENTRIES && code_bytes < 0.9 * values * sol_bit_width((uint64_t)entries - 1) / 8) {
        double unshared = SOL_MIN(integer_range(coverage->type, &coverage->total), seen * rows / values);
        statistics->distinct = SOL_MAX(statistics->distinct, unshared / 2);
    }
    statistics->distinct = SOL_MAX(1, SOL_MIN(statistics->distinct, rows));
}

static SolColumnStatistics compute_statistics(SolFileTable *table, SolContext *context, const SolScanRequest *request,
                                              size_t column, const SolEstimate *estimate) {
    const SolType *type = request->columns.items[column].type;
    Coverage coverage = {.type = type};
    Sample sample = cover_row_groups(table, context, request, column, estimate->groups, &coverage);
    if (!estimate->has_all_groups) {
        coverage = (Coverage){.type = type};
        SOL_EACH (file, estimate->files)
            cover(&coverage, context->arena,
                  sol_data_file_bounds(table, &table->files.items[*file], request->fields.items[column]));
    }
    SolColumnStatistics statistics = {.bounds = coverage.total, .width = sol_type_is_indirect(type) ? 0 : type->width};
    if (sample.live)
        estimate_from_sample(context, table->files.items[sample.live->file].path, sample, &coverage, estimate->rows,
                             &statistics);
    else if (coverage.total.has_min)
        statistics.distinct = (double)coverage.separate_parts + 1;
    double range = integer_range(type, &statistics.bounds);
    if (range)
        statistics.distinct = SOL_MIN(range, statistics.distinct ? statistics.distinct : estimate->rows);
    return statistics;
}

SolColumnStatistics sol_file_table_statistics(SolTable *table, SolContext *context, const SolScanRequest *request,
                                              size_t column) {
    if (sol_type_is_nested(request->columns.items[column].type))
        return (SolColumnStatistics){0};
    SolEstimate *estimate = find_estimate((SolFileTable *)table, context, request);
    SolColumnStatistics **known = &estimate->statistics[request->fields.items[column]];
    if (!*known) {
        SolColumnStatistics statistics = compute_statistics((SolFileTable *)table, context, request, column, estimate);
        *known = sol_arena_copy(context->arena, &statistics, sizeof statistics);
    }
    return **known;
}

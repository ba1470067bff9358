/* The ranking and offset functions. */
#include "runtime/window/functions.h"

#include "kernels/aggregate/function.h"

#define NO_ROW UINT32_MAX

static void add_to_first_run(const uint8_t *starts, int32_t *ranks, uint64_t amount) {
    for (size_t row = 0, end = amount ? sol_window_run_end(starts, 0) : 0; row < end; row++)
        ranks[row] = (int32_t)((uint64_t)ranks[row] + amount);
}

static void count_earlier_rows(const SolWindowRows *rows, SolWindowFunction function, int32_t *ranks) {
    const SolOverhang *partition = &rows->before[SOL_RUN_PARTITION];
    uint64_t peers = rows->before[SOL_RUN_PEERS].rows;
    add_to_first_run(rows->starts_partition, ranks,
                     function == SOL_WINDOW_DENSE_RANK ? partition->peer_runs - (peers > 0) : partition->rows);
    if (function == SOL_WINDOW_RANK)
        add_to_first_run(rows->starts_peers, ranks, -peers);
}

static SolVector count_ranks(const SolWindowRows *rows, SolWindowFunction function) {
    SolVector result = sol_vector_new(rows->arena, sol_type(SOL_INT), rows->count);
    int32_t *ranks = result.data;
    int32_t number = 0;
    int32_t rank = 0;
    int32_t dense_rank = 0;
    for (size_t row = 0; row < rows->count; row++) {
        int32_t continues = rows->starts_partition[row] - 1; /* all ones, or 0 */
        number = (number & continues) + 1;
        dense_rank = (dense_rank & continues) + rows->starts_peers[row];
        rank = rows->starts_peers[row] ? number : rank;
        ranks[row] = function == SOL_WINDOW_ROW_NUMBER ? number : function == SOL_WINDOW_RANK ? rank : dense_rank;
    }
    count_earlier_rows(rows, function, ranks);
    return result;
}

/* The rows from `first` up to `end` with their overhang, so that the start may be negative. */
typedef struct Span {
    int64_t start, end;
} Span;

static Span whole_run(const SolWindowRows *rows, SolRunKind kind, size_t first, size_t end) {
    return (Span){(int64_t)(first ? first : -rows->before[kind].rows),
                  (int64_t)(end < rows->count ? end : end + rows->after[kind].rows)};
}

static void fill_distribution(const SolWindowRows *rows, bool cumulative, size_t first, size_t end, double *shares) {
    Span partition = whole_run(rows, SOL_RUN_PARTITION, first, end);
    int64_t size = partition.end - partition.start;
    for (size_t row = first; row < end;) {
        size_t peers_end = sol_window_run_end(rows->starts_peers, row);
        Span peers = whole_run(rows, SOL_RUN_PEERS, row, peers_end);
        double share = cumulative ? (double)(peers.end - partition.start) / (double)size
                                  : (double)(peers.start - partition.start) / (double)SOL_MAX(size - 1, 1);
        while (row < peers_end)
            shares[row++] = share;
    }
}

/* The first tiles take a row more each, until none is left over. */
static void fill_tiles(const SolWindowRows *rows, int64_t tile_count, size_t first, size_t end, int32_t *tiles) {
    Span partition = whole_run(rows, SOL_RUN_PARTITION, first, end);
    int64_t size = (partition.end - partition.start) / tile_count;
    int64_t larger = (partition.end - partition.start) % tile_count;
    for (size_t row = first; row < end; row++) {
        int64_t place = (int64_t)row - partition.start;
        tiles[row] = (int32_t)(1 + (place < larger * (size + 1) ? place / (size + 1) : (place - larger) / size));
    }
}

static SolVector divide_partitions(const SolWindowRows *rows, const SolWindowCall *call) {
    SolVector result = sol_vector_new(rows->arena, call->column.type, rows->count);
    for (size_t first = 0, end; first < rows->count; first = end) {
        end = sol_window_run_end(rows->starts_partition, first);
        if (call->function == SOL_WINDOW_NTILE)
            fill_tiles(rows, call->parameter, first, end, result.data);
        else
            fill_distribution(rows, call->function == SOL_WINDOW_CUME_DIST, first, end, result.data);
    }
    return result;
}

/* The rows that an offset counts: all, or under IGNORE NULLS those with a value. */
typedef struct Counted {
    uint32_t *rows;   /* NULL for all */
    uint32_t *before; /* for each row, and one past the last: how many counted rows come before it */
} Counted;

static Counted find_counted(const SolWindowRows *rows, const SolVector *values, bool ignores_nulls) {
    if (!ignores_nulls || !values->valid)
        return (Counted){0};
    Counted counted = {SOL_BUFFER(rows->arena, uint32_t, rows->count),
                       SOL_BUFFER(rows->arena, uint32_t, rows->count + 1)};
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        counted.before[row] = count;
        counted.rows[count] = row;
        count += values->valid[row];
    }
    counted.before[rows->count] = count;
    return counted;
}

/* The counted row that is `steps` on from the first one at or after `row`, if it lies from `first` up to `end`. */
SOL_INLINE uint32_t step_from(const Counted *counted, size_t row, int64_t steps, size_t first, size_t end) {
    if (counted->rows) {
        row = counted->before[row];
        first = counted->before[first];
        end = counted->before[end];
    }
    uint64_t target = row + (uint64_t)steps;
    if (target - first >= end - first)
        return NO_ROW;
    return counted->rows ? counted->rows[target] : (uint32_t)target;
}

/* The values at `sources`; where there is no source, the row's own entry of `defaults`, or NULL. */
static SolVector take_or_default(const SolWindowRows *rows, const SolVector *values, uint32_t *sources,
                                 const SolVector *defaults) {
    uint32_t *missing = SOL_BUFFER(rows->arena, uint32_t, rows->count);
    size_t missing_count = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        missing[missing_count] = row;
        missing_count += sources[row] == NO_ROW;
        sources[row] = sources[row] == NO_ROW ? row : sources[row];
    }
    SolVector result = sol_vector_take(rows->arena, values, sources, rows->count);
    if (!result.valid)
        result.valid = memset(sol_arena_alloc(rows->arena, rows->count), 1, rows->count);
    for (size_t i = 0; i < missing_count; i++) {
        SolValue value = defaults ? sol_vector_get(defaults, missing[i]) : SOL_NULL_VALUE;
        sol_vector_set(&result, missing[i], &value);
    }
    return result;
}

static SolVector lead(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments) {
    Counted counted = find_counted(rows, &arguments->args[0], call->ignore_nulls && call->parameter);
    uint32_t *sources = SOL_BUFFER(rows->arena, uint32_t, rows->count);
    bool ahead = call->parameter > 0;
    for (size_t first = 0, end; first < rows->count; first = end) {
        end = sol_window_run_end(rows->starts_partition, first);
        for (size_t row = first; row < end; row++)
            sources[row] = step_from(&counted, row + ahead, call->parameter - ahead, first, end);
    }
    return take_or_default(rows, &arguments->args[0], sources, call->args.count > 1 ? &arguments->args[1] : NULL);
}

/* The value at `place` in each frame: from 0, or from -1 at its end. */
static SolVector value_in_frame(const SolWindowRows *rows, const SolWindowCall *call,
                                const SolWindowArguments *arguments, int64_t place, bool ignores_nulls) {
    Counted counted = find_counted(rows, &arguments->args[0], ignores_nulls);
    SolFrames frames = sol_window_frames(rows, call, arguments);
    const uint32_t *edges = place < 0 ? frames.end : frames.start;
    uint32_t *sources = frames.start;
    for (size_t row = 0; row < rows->count; row++)
        sources[row] = step_from(&counted, edges[row], place, frames.start[row], frames.end[row]);
    return take_or_default(rows, &arguments->args[0], sources, NULL);
}

/* `first` and `last` need no states, unless rows are filtered, or frames go on beyond the rows at hand. */
static SolVector aggregate(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments) {
    const char *name = sol_aggregate_name(&call->aggregate);
    bool is_last = !strcmp(name, "last");
    if ((!is_last && strcmp(name, "first")) || call->aggregate.filter || rows->before[SOL_RUN_PARTITION].rows ||
        rows->after[SOL_RUN_PARTITION].rows)
        return sol_window_aggregate(rows, call, arguments);
    return value_in_frame(rows, call, arguments, is_last ? -1 : 0, sol_aggregate_skips_null(&call->aggregate, 0));
}

SolVector sol_window_evaluate(const SolWindowRows *rows, const SolWindowCall *call,
                              const SolWindowArguments *arguments) {
    switch (call->function) {
    case SOL_WINDOW_ROW_NUMBER:
    case SOL_WINDOW_RANK:
    case SOL_WINDOW_DENSE_RANK: return count_ranks(rows, call->function);
    case SOL_WINDOW_PERCENT_RANK:
    case SOL_WINDOW_CUME_DIST:
    case SOL_WINDOW_NTILE: return divide_partitions(rows, call);
    case SOL_WINDOW_LEAD: return lead(rows, call, arguments);
    case SOL_WINDOW_NTH_VALUE: return value_in_frame(rows, call, arguments, call->parameter - 1, call->ignore_nulls);
    case SOL_WINDOW_AGGREGATE: return aggregate(rows, call, arguments);
    }
    SOL_UNREACHABLE();
}

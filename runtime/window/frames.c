/* Finds the rows of each frame. */
#include "runtime/window/functions.h"

typedef struct Edge {
    const SolWindowRows *rows;
    const SolFrameEdge *edge;
    const SolVector *values;
    bool is_end;
    uint32_t *places;
} Edge;

static void find_peer_edges(const Edge *edge, size_t first, size_t end) {
    for (size_t row = first; row < end;) {
        size_t peers_end = sol_window_run_end(edge->rows->starts_peers, row);
        uint32_t place = (uint32_t)(edge->is_end ? peers_end : row);
        while (row < peers_end)
            edge->places[row++] = place;
    }
}

/* A NULL key gives a NULL edge, which ties with the NULL keys, so those rows frame one another. */
static void find_value_edges(const Edge *edge, size_t first, size_t end) {
    SolSortColumn targets = *edge->rows->order_key;
    targets.values = *edge->values;
    SolSortKeys keys = {edge->rows->order_key, 1, edge->rows->count};
    SolSortKeys target_keys = {&targets, 1, edge->rows->count};
    size_t place = first;
    for (size_t row = first; row < end; row++) {
        while (place < end && sol_compare_rows(&keys, place, &target_keys, row, 0) < edge->is_end)
            place++;
        edge->places[row] = (uint32_t)place;
    }
}

static void find_partition_edges(const Edge *edge, size_t first, size_t end) {
    int64_t shift = SOL_MAX(SOL_MIN(edge->edge->rows, INT32_MAX), INT32_MIN) + edge->is_end;
    switch (edge->edge->kind) {
    case SOL_EDGE_UNBOUNDED:
        for (size_t row = first; row < end; row++)
            edge->places[row] = (uint32_t)(edge->is_end ? end : first);
        break;
    case SOL_EDGE_ROWS:
        for (int64_t row = (int64_t)first; row < (int64_t)end; row++)
            edge->places[row] = (uint32_t)SOL_MAX(SOL_MIN(row + shift, (int64_t)end), (int64_t)first);
        break;
    case SOL_EDGE_CURRENT: find_peer_edges(edge, first, end); break;
    case SOL_EDGE_VALUE: find_value_edges(edge, first, end); break;
    }
}

SolFrames sol_window_frames(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments) {
    SolFrames frames = {SOL_BUFFER(rows->arena, uint32_t, rows->count), SOL_BUFFER(rows->arena, uint32_t, rows->count)};
    Edge start = {rows, &call->start, &arguments->start, false, frames.start};
    Edge end = {rows, &call->end, &arguments->end, true, frames.end};
    for (size_t first = 0, last; first < rows->count; first = last) {
        last = sol_window_run_end(rows->starts_partition, first);
        find_partition_edges(&start, first, last);
        find_partition_edges(&end, first, last);
    }
    for (size_t row = 0; row < rows->count; row++)
        frames.start[row] = SOL_MIN(frames.start[row], frames.end[row]);
    return frames;
}

/* Finds the rows of each frame. */
#include "runtime/window/functions.h"

typedef struct Edge {
    const SolWindowRows *rows;
    const SolFrameEdge *edge;
    const SolVector *values;
    bool is_end;
    uint32_t *places;
    const uint64_t *key_words, *value_words; /* for an edge at a value */
} Edge;

static void find_peer_edges(const Edge *edge, size_t first, size_t end) {
    for (size_t row = first; row < end;) {
        size_t peers_end = sol_window_run_end(edge->rows->starts_peers, row);
        uint32_t place = (uint32_t)(edge->is_end ? peers_end : row);
        while (row < peers_end)
            edge->places[row++] = place;
    }
}

static SolSortColumn edge_values(const Edge *edge) {
    SolSortColumn values = *edge->rows->order_key;
    values.values = *edge->values;
    return values;
}

/* A NULL key gives a NULL edge, which ties with the NULL keys, so those rows frame one another. */
static void find_value_edges(const Edge *edge, size_t first, size_t end) {
    SolSortColumn values = edge_values(edge);
    SolSortKeys keys = {edge->rows->order_key, 1, edge->rows->count};
    SolSortKeys value_keys = {&values, 1, edge->rows->count};
    const bool has_more_words = values.values.type->width > sizeof(uint64_t);
    const bool is_end = edge->is_end;
    size_t row = first;
    for (size_t place = first; place < end && row < end;) {
        uint64_t key = edge->key_words[place];
        uint64_t value = edge->value_words[row];
        bool passes = (key < value) | ((key == value) & is_end);
        /* NULL shares its word with the least or the greatest number. */
        if (SOL_UNLIKELY(has_more_words || key + 1 <= 1) && key == value)
            passes = sol_compare_rows(&keys, place, &value_keys, row, 0) < is_end;
        edge->places[row] = (uint32_t)place;
        place += passes;
        row += !passes;
    }
    while (row < end)
        edge->places[row++] = (uint32_t)end;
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

static Edge begin_edge(const SolWindowRows *rows, const SolFrameEdge *frame_edge, const SolVector *values,
                       bool is_end) {
    Edge edge = {rows, frame_edge, values, is_end, .places = SOL_BUFFER(rows->arena, uint32_t, rows->count)};
    if (frame_edge->kind == SOL_EDGE_VALUE) {
        SolSortColumn column = edge_values(&edge);
        edge.key_words = sol_leading_words(rows->arena, rows->order_key, rows->count);
        edge.value_words = sol_leading_words(rows->arena, &column, rows->count);
    }
    return edge;
}

SolFrames sol_window_frames(const SolWindowRows *rows, const SolWindowCall *call, const SolWindowArguments *arguments) {
    Edge start = begin_edge(rows, &call->start, &arguments->start, false);
    Edge end = begin_edge(rows, &call->end, &arguments->end, true);
    SolFrames frames = {start.places, end.places};
    for (size_t first = 0, last; first < rows->count; first = last) {
        last = sol_window_run_end(rows->starts_partition, first);
        find_partition_edges(&start, first, last);
        find_partition_edges(&end, first, last);
    }
    for (size_t row = 0; row < rows->count; row++)
        frames.start[row] = SOL_MIN(frames.start[row], frames.end[row]);
    return frames;
}

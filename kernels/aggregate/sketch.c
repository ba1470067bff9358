/* A hierarchy of compactors, after Manku, Rajagopalan and Lindsay. An item of level h stands for 2^h of the input.
 * A full level is sorted, and every other item moves up. That shifts any rank by at most 2^h, upward if the first of
 * each pair is kept and downward if the second is, so the two are used in turn. With levels of 8 * accuracy items,
 * each costs 1 / (16 * accuracy) of the count; upper levels are larger, so that all together stay within the bound. */
#include "kernels/aggregate/sketch.h"

#include "kernels/aggregate/loops.h"
#include "kernels/aggregate/ordinal.h"

enum { LEVELS = 56, FIRST_LARGER_LEVEL = 10 };

/* It is followed by the items of level 1, 2 and so on, each sorted. */
typedef struct Summary {
    size_t counts[LEVELS];    /* that of level 0, the fresh items, is not kept here */
    uint64_t raised, lowered; /* how far a rank may have shifted */
    SolWordRange range;
} Summary;

typedef struct Levels {
    Summary summary;
    int64_t *items[LEVELS];
} Levels;

static Levels open_levels(const SolSketch *sketch) {
    Levels levels = {.summary.range = {INT64_MAX, INT64_MIN}};
    SolStateBuffer *buffer = sol_buffer_of(sketch);
    if (!buffer)
        return levels;
    if (sketch->summary_bytes) {
        levels.summary = *(Summary *)buffer->bytes;
        int64_t *next = (int64_t *)(buffer->bytes + sizeof(Summary));
        for (size_t level = 1; level < LEVELS; next += levels.summary.counts[level++])
            levels.items[level] = next;
    }
    levels.items[0] = (int64_t *)(buffer->bytes + sketch->summary_bytes);
    levels.summary.counts[0] = (buffer->length - sketch->summary_bytes) / sizeof(int64_t);
    return levels;
}

static void cover(Summary *summary, SolWordRange range) {
    summary->range = (SolWordRange){SOL_MIN(summary->range.min, range.min), SOL_MAX(summary->range.max, range.max)};
}

/* Merges every `step`th of some sorted items into a level, which then lies in `arena`. */
static void merge_into(SolArena *arena, Levels *levels, size_t level, const int64_t *items, size_t count, size_t step) {
    const int64_t *held = levels->items[level];
    size_t held_count = levels->summary.counts[level];
    int64_t *merged = SOL_BUFFER(arena, int64_t, held_count + count);
    size_t a = 0;
    size_t b = 0;
    while (a < held_count && b < count) {
        bool takes_held = held[a] <= items[b * step];
        merged[a + b] = takes_held ? held[a] : items[b * step];
        a += takes_held;
        b += !takes_held;
    }
    for (; a < held_count; a++)
        merged[a + b] = held[a];
    for (; b < count; b++)
        merged[a + b] = items[b * step];
    levels->items[level] = merged;
    levels->summary.counts[level] = held_count + count;
}

/* Of an odd number of items, the first stays. */
static void compact(SolArena *arena, Levels *levels, size_t level) {
    Summary *summary = &levels->summary;
    int64_t *items = levels->items[level];
    size_t count = summary->counts[level];
    if (!level) {
        sol_ordinals_sort(arena, items, count);
        cover(summary, (SolWordRange){items[0], items[count - 1]});
    }
    bool keeps_second = summary->lowered < summary->raised;
    *(keeps_second ? &summary->lowered : &summary->raised) += (uint64_t)1 << level;
    summary->counts[level] = count % 2;
    merge_into(arena, levels, level + 1, items + count % 2 + keeps_second, count / 2, 2);
}

/* Compacts the full levels and writes all back. The buffer has room for that. */
static void close_levels(SolArena *arena, SolSketch *sketch, Levels *levels, int64_t accuracy, size_t fresh_slack) {
    size_t *counts = levels->summary.counts;
    size_t total = 0;
    for (size_t level = 0; level < LEVELS; total += counts[level++]) {
        size_t growth = level > FIRST_LARGER_LEVEL ? (level - FIRST_LARGER_LEVEL) / 2 : 0;
        size_t limit = (sol_sketch_fresh_limit(accuracy) << growth) * (level ? 1 : fresh_slack);
        if (counts[level] * sizeof(int64_t) >= limit && level + 1 < LEVELS)
            compact(arena, levels, level);
    }
    int64_t *items = SOL_BUFFER(arena, int64_t, total);
    int64_t *next = items;
    for (size_t i = 1; i <= LEVELS; i++) {
        size_t level = i % LEVELS;
        if (counts[level])
            next = mempcpy(next, levels->items[level], counts[level] * sizeof *next);
    }
    SolStateBuffer *buffer = sol_buffer_of(sketch);
    memcpy(mempcpy(buffer->bytes, &levels->summary, sizeof(Summary)), items, total * sizeof *items);
    buffer->length = sizeof(Summary) + total * sizeof *items;
    sketch->summary_bytes = buffer->length - counts[0] * sizeof *items;
}

void sol_sketch_summarize(SolArena *arena, SolSketch *sketch, int64_t accuracy) {
    SolArenaMark mark = sol_arena_mark(arena);
    Levels levels = open_levels(sketch);
    close_levels(arena, sketch, &levels, accuracy, 1);
    sol_arena_rewind(arena, mark);
}

/* Fresh items may pile up to twice their limit here, which spares the last merge a sort. */
void sol_sketch_merge(SolArena *arena, SolSketch *target, const SolSketch *source, int64_t accuracy) {
    Levels added = open_levels(source);
    size_t fresh_bytes = added.summary.counts[0] * sizeof(int64_t);
    if (source->summary_bytes)
        sol_buffer_reserve(arena, target, sol_buffer_length(target) + sol_buffer_length(source));
    if (fresh_bytes)
        memcpy(sol_buffer_extend(arena, target, fresh_bytes), added.items[0], fresh_bytes);
    if (!source->summary_bytes &&
        sol_buffer_length(target) - target->summary_bytes < 2 * sol_sketch_fresh_limit(accuracy))
        return;

    SolArenaMark mark = sol_arena_mark(arena);
    Levels levels = open_levels(target);
    for (size_t level = 1; level < LEVELS; level++)
        if (added.summary.counts[level])
            merge_into(arena, &levels, level, added.items[level], added.summary.counts[level], 1);
    levels.summary.raised += added.summary.raised;
    levels.summary.lowered += added.summary.lowered;
    cover(&levels.summary, added.summary.range);
    close_levels(arena, target, &levels, accuracy, 2);
    sol_arena_rewind(arena, mark);
}

uint64_t sol_sketch_count(const SolSketch *sketch) {
    uint64_t count = (sol_buffer_length(sketch) - sketch->summary_bytes) / sizeof(int64_t);
    for (size_t level = 1; sketch->summary_bytes && level < LEVELS; level++)
        count += ((const Summary *)sol_buffer_of(sketch)->bytes)->counts[level] << level;
    return count;
}

/* How much of the input the summarized items that are not above `value` stand for. */
static uint64_t summarized_weight(const Levels *levels, int64_t value) {
    uint64_t weight = 0;
    for (size_t level = 1; level < LEVELS; level++) {
        size_t low = 0;
        for (size_t high = levels->summary.counts[level]; low < high;) {
            size_t middle = (low + high) / 2;
            if (levels->items[level][middle] <= value)
                low = middle + 1;
            else
                high = middle;
        }
        weight += low << level;
    }
    return weight;
}

int64_t sol_sketch_find(SolSketch *sketch, uint64_t rank) {
    if (!sketch->summary_bytes)
        return sol_ordinals_select((int64_t *)sol_buffer_of(sketch)->bytes, sol_sketch_count(sketch), rank - 1);
    Levels levels = open_levels(sketch);
    int64_t *fresh = levels.items[0];
    size_t fresh_count = levels.summary.counts[0];
    cover(&levels.summary, sol_aggregate_loops_kernels()->range(fresh, NULL, fresh_count));
    SolWordRange range = levels.summary.range;
    if (rank == 1 || rank == sol_sketch_count(sketch))
        return rank == 1 ? range.min : range.max;

    /* Halves the range of values, and keeps only the fresh items within it. */
    while (range.min < range.max) {
        int64_t middle = range.min + (int64_t)(((uint64_t)range.max - (uint64_t)range.min) / 2);
        size_t lower = sol_ordinals_partition(fresh, fresh_count, middle);
        if ((size_t)(fresh - levels.items[0]) + lower + summarized_weight(&levels, middle) >= rank) {
            range.max = middle;
            fresh_count = lower;
        } else {
            range.min = middle + 1;
            fresh += lower;
            fresh_count -= lower;
        }
    }
    return range.min;
}

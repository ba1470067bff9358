/* A hierarchy of compactors, after Manku, Rajagopalan and Lindsay. An item of level h stands for 2^h of the input.
 * A full level is sorted, and every other item moves up. That shifts any rank by at most 2^h, upward if the first of
 * each pair is kept and downward if the second is, so the two are used in turn. A level of 4 * accuracy items
 * then costs an eighth of the allowed error. Levels double after each four, so that all together stay within it. */
#include "kernels/aggregate/sketch.h"

#include "kernels/aggregate/loops.h"
#include "kernels/aggregate/ordinal.h"

enum { LEVELS = 56, LEVELS_PER_DOUBLING = 4, MIN_LEVEL_ITEMS = 1024, SMALL_BUFFER_BYTES = 2048 };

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

static size_t level_bytes(int64_t accuracy, size_t level) {
    return (size_t)SOL_MAX(4 * accuracy, MIN_LEVEL_ITEMS) * sizeof(int64_t) << level / LEVELS_PER_DOUBLING;
}

static size_t fresh_bytes(const SolSketch *sketch) { return sol_buffer_length(sketch) - sketch->summary_bytes; }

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
    levels.summary.counts[0] = fresh_bytes(sketch) / sizeof(int64_t);
    return levels;
}

static void cover(Summary *summary, SolWordRange range) {
    summary->range = (SolWordRange){SOL_MIN(summary->range.min, range.min), SOL_MAX(summary->range.max, range.max)};
}

/* Merges every `step`th of some items into a level, which then lies in `arena`, and is sorted if both were. */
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

static void add_levels(SolArena *scratch, Levels *levels, const Levels *added) {
    Summary *summary = &levels->summary;
    for (size_t level = 0; level < LEVELS; level++)
        if (added->summary.counts[level])
            merge_into(scratch, levels, level, added->items[level], added->summary.counts[level], 1);
    summary->raised += added->summary.raised;
    summary->lowered += added->summary.lowered;
    cover(summary, added->summary.range);
}

static void store_levels(SolArena *arena, SolArena *scratch, SolSketch *sketch, const Levels *levels) {
    const size_t *counts = levels->summary.counts;
    size_t size = sizeof(Summary);
    for (size_t level = 0; level < LEVELS; level++)
        size += counts[level] * sizeof(int64_t);
    char *bytes = sol_arena_alloc(scratch, size); /* some levels still lie in the buffer */
    char *next = mempcpy(bytes, &levels->summary, sizeof(Summary));
    for (size_t i = 1; i <= LEVELS; i++)
        if (counts[i % LEVELS])
            next = mempcpy(next, levels->items[i % LEVELS], counts[i % LEVELS] * sizeof(int64_t));
    memcpy(sol_buffer_resize(arena, sketch, size), bytes, size);
    sketch->summary_bytes = size - counts[0] * sizeof(int64_t);
}

/* Adds `source`, which may be NULL, and compacts the full levels. */
static void summarize(SolArena *arena, SolSketch *sketch, const SolSketch *source, int64_t accuracy) {
    SolArena *scratch = sol_arena_create(sol_arena_memory(arena));
    Levels levels = open_levels(sketch);
    if (source) {
        Levels added = open_levels(source);
        add_levels(scratch, &levels, &added);
    }
    for (size_t level = 0; level + 1 < LEVELS; level++)
        if (levels.summary.counts[level] * sizeof(int64_t) > level_bytes(accuracy, level))
            compact(scratch, &levels, level);
    store_levels(arena, scratch, sketch, &levels);
    sol_arena_destroy(scratch);
}

/* An arena does not reuse an outgrown buffer, so a large one grows in few steps, to the size that it will need. */
void sol_sketch_make_room(SolArena *arena, SolSketch *sketch, int64_t accuracy) {
    size_t length = sol_buffer_length(sketch);
    size_t limit = level_bytes(accuracy, 0);
    if (fresh_bytes(sketch) > limit)
        summarize(arena, sketch, NULL, accuracy);
    else if (length >= SMALL_BUFFER_BYTES)
        sol_buffer_reserve(arena, sketch, 4 * length < limit ? 4 * length : SOL_MAX(2 * limit, length + 1));
}

void sol_sketch_merge(SolArena *arena, SolSketch *target, const SolSketch *source, int64_t accuracy) {
    if (source->summary_bytes || fresh_bytes(target) + fresh_bytes(source) > level_bytes(accuracy, 0))
        summarize(arena, target, source, accuracy);
    else if (fresh_bytes(source))
        memcpy(sol_buffer_extend(arena, target, fresh_bytes(source)), sol_buffer_of(source)->bytes,
               fresh_bytes(source));
}

uint64_t sol_sketch_count(const SolSketch *sketch) {
    uint64_t count = fresh_bytes(sketch) / sizeof(int64_t);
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

int64_t sol_sketch_find(const SolContext *context, SolSketch *sketch, uint64_t rank) {
    if (!sketch->summary_bytes)
        return sol_ordinals_select(context, (int64_t *)sol_buffer_of(sketch)->bytes, sol_sketch_count(sketch),
                                   rank - 1);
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

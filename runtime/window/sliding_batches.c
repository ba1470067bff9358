/* Sliding with the aggregates' batch verbs: each row gets a state of its own, and the merges are done in lists. */
#include "kernels/aggregate/group_table.h"
#include "runtime/window/sliding.h"

/* The states, by number: three that stand alone, and then three for each row. */
enum { EMPTY, BEFORE, AFTER, FIRST_OF_ROWS };
enum { MOST_MERGES = 1024 };

typedef struct Slider {
    const SolSliding *sliding;
    SolArena *arena;
    SolStates states;
    uint32_t singles;  /* each row alone, and once it is among the older ones, with those that follow it */
    uint32_t prefixes; /* the newer rows up to each one */
    uint32_t wholes;   /* its frame, if that has several parts */
    uint32_t newer_first, end;
    size_t merge_count;
    uint32_t targets[MOST_MERGES], sources[MOST_MERGES];
} Slider;

static SolStates numbered(const Slider *slider, const uint32_t *numbers) {
    return (SolStates){slider->states.base, slider->states.stride, numbers};
}

/* A batch is merged in order, so each merge sees those before it. */
static void run_merges(Slider *slider) {
    sol_check_interrupt(slider->sliding->rows->context);
    sol_aggregate_merge_batch(slider->sliding->call, slider->arena, numbered(slider, slider->targets),
                              numbered(slider, slider->sources), slider->merge_count);
    slider->merge_count = 0;
}

SOL_INLINE void add_merge(Slider *slider, uint32_t target, uint32_t source) {
    slider->targets[slider->merge_count] = target;
    slider->sources[slider->merge_count] = source;
    if (++slider->merge_count == MOST_MERGES)
        run_merges(slider);
}

SOL_INLINE void move_frame(Slider *slider, uint32_t start, uint32_t end) {
    if (start > slider->newer_first) {
        slider->newer_first = slider->end = SOL_MAX(start, slider->end);
        for (uint32_t row = slider->end - 1; row > start; row--)
            add_merge(slider, slider->singles + row - 1, slider->singles + row);
    }
    for (; slider->end < end; slider->end++) {
        if (slider->end > slider->newer_first)
            add_merge(slider, slider->prefixes + slider->end, slider->prefixes + slider->end - 1);
        add_merge(slider, slider->prefixes + slider->end, slider->singles + slider->end);
    }
}

/* Returns the state that will hold the row's frame. */
SOL_INLINE uint32_t frame_state(Slider *slider, uint32_t row, uint32_t start) {
    uint32_t parts[4] = {EMPTY};
    size_t count = 0;
    if (sol_beyond_row(&slider->sliding->before, row))
        parts[count++] = BEFORE;
    if (start < slider->newer_first)
        parts[count++] = slider->singles + start;
    if (slider->end > slider->newer_first)
        parts[count++] = slider->prefixes + slider->end - 1;
    if (sol_beyond_row(&slider->sliding->after, row))
        parts[count++] = AFTER;
    if (count <= 1)
        return parts[0];
    for (size_t i = 0; i < count; i++)
        add_merge(slider, slider->wholes + row, parts[i]);
    return slider->wholes + row;
}

static void take_in(Slider *slider, uint32_t number, const SolBeyond *beyond) {
    if (beyond->state)
        sol_aggregate_merge(slider->sliding->call, slider->arena, sol_state_at(numbered(slider, &number), 0),
                            beyond->state);
}

SolVector sol_slide_in_batches(const SolSliding *sliding) {
    const SolWindowRows *rows = sliding->rows;
    if (rows->count > (UINT32_MAX - FIRST_OF_ROWS) / 3)
        return sol_slide_by_rows(sliding);
    const uint32_t count = (uint32_t)rows->count;
    size_t stride = sol_round_up(sol_aggregate_state_size(sliding->call), 8);
    SolArena *arena = sol_arena_create(sol_arena_memory(rows->arena));
    Slider slider = {.sliding = sliding,
                     .arena = arena,
                     .states = {sol_arena_calloc(arena, FIRST_OF_ROWS + 3 * (size_t)count, stride), stride, NULL},
                     .singles = FIRST_OF_ROWS,
                     .prefixes = FIRST_OF_ROWS + count,
                     .wholes = FIRST_OF_ROWS + 2 * count};
    take_in(&slider, BEFORE, &sliding->before);
    take_in(&slider, AFTER, &sliding->after);
    uint32_t *numbers = sol_sequence(arena, slider.singles, count);
    sol_window_update(rows, arena, sliding->call, sliding->arguments, numbered(&slider, numbers), 0, count);
    for (uint32_t row = 0; row < count; row++) {
        move_frame(&slider, sliding->frames.start[row], sliding->frames.end[row]);
        numbers[row] = frame_state(&slider, row, sliding->frames.start[row]);
    }
    run_merges(&slider);
    SolVector results = sol_aggregate_result_batch(sliding->call, arena, numbered(&slider, numbers), count);
    results = sol_vector_copy(rows->arena, &results, count);
    sol_arena_destroy(arena);
    return results;
}

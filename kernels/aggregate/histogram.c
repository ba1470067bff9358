/* histogram_numeric: Ben-Haim and Tom-Tov's streaming histogram, which joins the two nearest bins when it has one too
 * many. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/buffer.h"
#include "kernels/aggregate/ordinal.h"

/* A state's buffer holds these, by ascending centre. */
typedef struct Bin {
    double centre;
    double height;
} Bin;

static void join_nearest(SolStateBuffer *buffer) {
    Bin *bins = (Bin *)buffer->bytes;
    size_t count = buffer->length / sizeof *bins;
    size_t nearest = 0;
    for (size_t i = 1; i + 1 < count; i++)
        if (bins[i + 1].centre - bins[i].centre < bins[nearest + 1].centre - bins[nearest].centre)
            nearest = i;
    Bin *pair = bins + nearest;
    double height = pair[0].height + pair[1].height;
    pair[0] = (Bin){pair[0].centre * (pair[0].height / height) + pair[1].centre / height * pair[1].height, height};
    memmove(pair + 1, pair + 2, (count - nearest - 2) * sizeof *bins);
    buffer->length -= sizeof *bins;
}

static void add_bin(const SolAggregateCall *call, SolArena *arena, void *state, Bin bin) {
    size_t count = sol_buffer_length(state) / sizeof bin;
    SolStateBuffer *buffer = sol_buffer_reserve(arena, state, (count + 1) * sizeof bin);
    Bin *bins = (Bin *)buffer->bytes;
    size_t place = 0;
    while (place < count && sol_double_compare(bins[place].centre, bin.centre) < 0)
        place++;
    if (place < count && !sol_double_compare(bins[place].centre, bin.centre)) {
        bins[place].height += bin.height;
        return;
    }
    memmove(bins + place + 1, bins + place, (count - place) * sizeof bin);
    bins[place] = bin;
    buffer->length += sizeof bin;
    if (count == (size_t)sol_parameters(call)->number)
        join_nearest(buffer);
}

static void histogram_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args) {
    const SolType *type = sol_input_type(call, 0);
    add_bin(call, arena, state, (Bin){sol_ordinal_to_double(type, sol_ordinal(type, args)), 1});
}

static void histogram_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source) {
    for (size_t i = 0; i < sol_buffer_length(source) / sizeof(Bin); i++) {
        sol_check_interrupt(sol_parameters(call)->context);
        add_bin(call, arena, target, ((const Bin *)sol_buffer_of(source)->bytes)[i]);
    }
}

static SolValue histogram_result(const SolAggregateCall *call, SolArena *arena, void *state) {
    size_t count = sol_buffer_length(state) / sizeof(Bin);
    if (!count)
        return SOL_NULL_VALUE;
    const Bin *bins = (const Bin *)sol_buffer_of(state)->bytes;
    SolValue *pairs = SOL_BUFFER(arena, SolValue, 2 * count);
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = sol_value_from_double(sol_input_type(call, 0), bins[i].centre);
        pairs[2 * i + 1] = sol_double_value(bins[i].height);
    }
    return sol_array_of_pairs(arena, call->type, pairs, count);
}

static const SolAggregateFunction histogram = {
    .name = "histogram_numeric",
    .state_size = sizeof(SolBufferLink),
    .grows = true,
    .marks = true,
    .is_ordered = true,
    .update = histogram_update,
    .merge = histogram_merge,
    .result = histogram_result,
};

static void bind_histogram(SolAggregateBinding *binding) {
    SolArena *arena = binding->context->arena;
    sol_binding_need_measure(binding, 0);
    sol_binding_parameters(binding)->number = sol_binding_integer(binding, 1, 0, 2, INT32_MAX);
    const SolField fields[] = {{"x", sol_argument_type(&binding->call, 0)}, {"y", sol_type(SOL_DOUBLE)}};
    binding->call.args.count = 1;
    binding->call.type = sol_type_array(arena, sol_type_struct(arena, fields, SOL_COUNT_OF(fields)));
}

const SolAggregateEntry sol_histogram_entries[] = {
    {"histogram_numeric", 2, 2, bind_histogram, &histogram, SOL_PLAIN_CALL},
    {0},
};

/* The host's Arrow data as tables: borrowed, or copied into a temporary table. */
#include "api/arrow/held.h"
#include "api/arrow/table.h"
#include "api/connection.h"
#include "io/memory_table.h"

typedef struct Input {
    const char *name;
    struct ArrowArrayStream *stream;
} Input;

static void borrow_stream(soliton_connection *connection, SolArena *scratch, void *argument) {
    const Input *input = argument;
    sol_require(input->stream, "stream");
    SolObject *object = sol_connection_new_object(connection, scratch, SOL_OBJECT_ARROW, input->name);
    const struct ArrowSchema *schema = sol_arrow_stream_schema(sol_arena_memory(scratch), input->stream);
    object->relation.table = sol_arrow_table_create(object->arena, object->name, schema);
    for (const struct ArrowArray *batch; (batch = sol_arrow_stream_next(object->memory, input->stream));)
        sol_arrow_table_add(object->relation.table, batch);
    sol_connection_publish(connection, object);
}

static void append_to_store(void *store, const SolBatch *batch) { sol_store_append(store, batch, 0); }

static void copy_stream(soliton_connection *connection, SolArena *scratch, void *argument) {
    const Input *input = argument;
    sol_require(input->stream, "stream");
    SolObject *object = sol_connection_new_object(connection, scratch, SOL_OBJECT_TABLE, input->name);
    sol_lock(&connection->turn);
    SolContext *context = sol_context_create(object->memory, &connection->settings);
    sol_unlock(&connection->turn);

    SolArrowLayout layout =
        sol_arrow_batch_layout(object->arena, sol_arrow_stream_schema(context->memory, input->stream));
    SolTypeList types = {0};
    for (size_t i = 0; i < layout.child_count; i++)
        SOL_PUSH(object->arena, &types, layout.children[i].type);
    SolStore *store = sol_store_create(context, object->memory, sol_spill_create(context, object->memory), types);
    sol_arrow_stream_each(context, &layout, input->stream, append_to_store, store);
    sol_store_seal(store);

    SOL_PUSH(object->arena, &object->stores, store);
    object->relation.table = sol_memory_table_create(object->memory, object->name, layout.type);
    sol_memory_table_add(object->relation.table, store);
    sol_connection_publish(connection, object);
}

static soliton_status use_stream(soliton_connection *connection, SolConnectionCall *use, Input input,
                                 soliton_error *error) {
    soliton_status status = sol_connection_call(connection, use, &input, error);
    sol_arrow_release_stream(input.stream);
    return status;
}

soliton_status soliton_register_arrow(soliton_connection *connection, const char *name, struct ArrowArrayStream *stream,
                                      soliton_error *error) {
    return use_stream(connection, borrow_stream, (Input){name, stream}, error);
}

soliton_status soliton_copy_arrow(soliton_connection *connection, const char *name, struct ArrowArrayStream *stream,
                                  soliton_error *error) {
    return use_stream(connection, copy_stream, (Input){name, stream}, error);
}

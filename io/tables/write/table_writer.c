/* Turns rows into Parquet files. Each thread gathers a run of rows for each partition in a store, which can spill,
 * so memory stays bounded however many partitions are open. */
#include "io/tables/write/table_writer.h"

#include "core/parallel.h"
#include "io/tables/delta/statistics.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "kernels/functions/spelling.h"
#include "kernels/tuple_map.h"

#include <utf8proc.h>

enum { MAX_GROUP_BYTES = 1 << 27, GROUPS_IN_MEMORY = 6, MAX_FOLDER_NAME = 200 };

typedef struct Run {
    SolPartitionFiles *files;
    SolStore *rows; /* NULL between runs */
} Run;

typedef struct Thread {
    SolTableWriter *writer;
    SolFileWorker worker;
    SolTupleMap *partitions; /* those that this thread has met, numbered as `runs` is */
    SOL_LIST(Run) runs;
    SolMemory *run_memory;
    size_t used_after_spill;
    uint64_t dealt_morsel;
    _Atomic uint64_t order; /* stays 0 where rows are dealt out */
} Thread;

struct SolTableWriter {
    SolWrite write;
    SolMemory *memory;
    SolSpillFile *spill;
    SolIndexList stored;
    SolTypeList stored_types, partition_types;
    Thread *threads;
    size_t thread_count;
    SolMutex mutex; /* guards the rest, and `write.partitions` */
    SolArena *arena;
    SolTupleMap *partitions;
    SOL_LIST(SolPartitionFiles *) files;
};

static bool is_clean_text(const char *text, size_t length) {
    for (size_t offset = 0; offset < length;) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size =
            utf8proc_iterate((const uint8_t *)text + offset, (utf8proc_ssize_t)(length - offset), &character);
        if (size < 0 || !character)
            return false;
        offset += (size_t)size;
    }
    return true;
}

/* As in Spark, an empty string becomes NULL. */
static const char *spell_partition_value(SolTableWriter *writer, const SolField *column, const SolValue *value) {
    if (value->is_null)
        return NULL;
    SolText text = {.arena = writer->arena};
    const char *instant =
        column->type->id == SOL_TIMESTAMP ? sol_delta_timestamp_text(writer->arena, column->type, value->i64, 6) : NULL;
    if (instant)
        return instant;
    sol_value_spell(writer->write.target.context, &text, column->type, value);
    if (column->type->id == SOL_TIMESTAMP || !is_clean_text(text.data, text.length))
        sol_raise("INVALID_PARTITION_VALUE", "A value of `%s` cannot name a partition: %s.", column->name,
                  column->type->id == SOL_TIMESTAMP ? "its year is not from 1 to 9999"
                                                    : "it holds a NUL or is not UTF-8");
    return text.length ? sol_text_string(&text) : NULL;
}

/* The log holds the values, so a folder's name may be cut short. Escaping keeps it one folder below its parent. */
static SolPartitionFiles *add_partition(SolTableWriter *writer, const SolValue *values) {
    SolArena *arena = writer->arena;
    SolWrite *write = &writer->write;
    const char **spelled = SOL_NEW_ARRAY(arena, const char *, write->partition_by.count);
    const char *folder = write->root;
    for (size_t i = 0; i < write->partition_by.count; i++) {
        const SolField *column = &write->schema->fields[write->partition_by.items[i]];
        spelled[i] = spell_partition_value(writer, column, &values[i]);
        folder = sol_sprintf(arena, "%s/%.*s=%.*s", folder, MAX_FOLDER_NAME / 4,
                             sol_percent_encode(arena, column->name, "_-"), MAX_FOLDER_NAME,
                             spelled[i] ? sol_percent_encode(arena, spelled[i], "_-.") : SOL_HIVE_NULL);
    }
    const char *stem =
        sol_sprintf(arena, "%s/%spart-%05zu", folder, write->hides_files ? "." : "", writer->files.count);
    SolPartitionFiles *files = sol_partition_files_create(arena, &write->target, stem);
    SOL_PUSH(arena, &write->partitions, (SolWrittenPartition){.values = spelled});
    SOL_PUSH(arena, &writer->files, files);
    return files;
}

static SolPartitionFiles *find_partition(SolTableWriter *writer, const SolValue *values) {
    sol_lock(&writer->mutex);
    uint32_t index = sol_tuple_map_add(writer->partitions, values);
    SolPartitionFiles *files = index < writer->files.count ? writer->files.items[index] : add_partition(writer, values);
    sol_unlock(&writer->mutex);
    return files;
}

static Thread *open_thread(SolTableWriter *writer, size_t index) {
    Thread *thread = &writer->threads[index];
    if (thread->writer)
        return thread;
    SolArena *arena = sol_arena_create(writer->memory);
    const SolFileTarget *target = &writer->write.target;
    thread->worker = (SolFileWorker){arena, sol_arena_create(writer->memory),
                                     sol_row_group_encoder_create(target->context, arena, target->layout)};
    thread->run_memory = sol_memory_create(writer->memory);
    thread->partitions = sol_tuple_map_create(arena, writer->partition_types);
    if (!writer->partition_types.count)
        SOL_PUSH(arena, &thread->runs, (Run){.files = writer->files.items[0]});
    thread->writer = writer;
    return thread;
}

SolTableWriter *sol_table_writer_create(SolWrite write) {
    SolContext *context = write.target.context;
    SolMemory *memory = sol_memory_create(context->memory);
    SolArena *arena = sol_arena_create(memory);
    SolTableWriter *writer = SOL_NEW(arena, SolTableWriter);
    *writer = (SolTableWriter){
        .write = write, .memory = memory, .arena = arena, .thread_count = (size_t)context->settings.threads};
    SOL_EACH (column, write.partition_by)
        SOL_PUSH(arena, &writer->partition_types, write.schema->fields[*column].type);
    SolFieldList fields = {0};
    for (size_t i = 0; i < write.schema->field_count; i++) {
        bool is_stored = true;
        SOL_EACH (column, write.partition_by)
            is_stored &= *column != i;
        if (is_stored) {
            SOL_PUSH(arena, &writer->stored, i);
            SOL_PUSH(arena, &writer->stored_types, write.schema->fields[i].type);
            SOL_PUSH(arena, &fields, write.schema->fields[i]);
        }
    }
    SolFileTarget *target = &writer->write.target;
    target->layout = sol_file_layout_create(arena, sol_type_struct(arena, fields.items, fields.count));
    target->changes = sol_changes_create(context);
    target->group_bytes =
        SOL_MIN((size_t)MAX_GROUP_BYTES, sol_memory_limit(memory) / writer->thread_count / GROUPS_IN_MEMORY);
    writer->spill = sol_spill_create(context, memory);
    writer->threads = SOL_NEW_ARRAY(arena, Thread, writer->thread_count);
    writer->partitions = sol_tuple_map_create(arena, writer->partition_types);
    if (!write.partition_by.count)
        add_partition(writer, NULL);
    return writer;
}

static void end_run(Thread *thread, Run *run) {
    SolStore *rows = run->rows;
    run->rows = NULL;
    if (rows)
        sol_partition_files_add(run->files, &thread->worker, rows, thread->order);
}

/* A store spills by itself only between chunks, and the open chunks of many partitions add up. */
static void spill_if_pressed(Thread *thread) {
    const SolFileTarget *target = &thread->writer->write.target;
    if (sol_memory_used(thread->run_memory) < thread->used_after_spill + target->group_bytes / 2 ||
        !sol_should_spill(target->context, 0))
        return;
    SOL_EACH (run, thread->runs)
        if (run->rows)
            sol_store_spill(run->rows);
    thread->used_after_spill = sol_memory_used(thread->run_memory);
}

static void add_rows(void *state, size_t partition, const SolBatch *rows) {
    Thread *thread = state;
    SolTableWriter *writer = thread->writer;
    Run *run = &thread->runs.items[partition];
    if (!run->rows)
        run->rows =
            sol_store_create(writer->write.target.context, thread->run_memory, writer->spill, writer->stored_types);
    sol_store_append(run->rows, rows, 0);
    spill_if_pressed(thread);
    if (sol_run_is_full(&writer->write.target, run->rows))
        end_run(thread, run);
}

static SolBatch pick_columns(SolArena *scratch, const SolBatch *batch, SolIndexList columns) {
    SolBatch picked = sol_batch_new(scratch, columns.count, batch->rows);
    for (size_t i = 0; i < columns.count; i++)
        picked.columns[i] = batch->columns[columns.items[i]];
    return picked;
}

/* No thread will bring a morsel before the one that it has in hand. */
static void change_morsel(SolTableWriter *writer, Thread *thread, uint64_t order) {
    end_run(thread, thread->runs.items);
    thread->order = order;
    for (size_t i = 0; i < writer->thread_count; i++) {
        uint64_t in_hand = writer->threads[i].order;
        order = SOL_MIN(order, in_hand);
    }
    sol_partition_files_drain(thread->runs.items->files, &thread->worker, order);
}

/* Dealt rows keep no order between threads, so short runs go on across morsels. Long ones end, since input that is
 * clustered by partition will not come back to them. */
static void end_long_runs(Thread *thread) {
    SOL_EACH (run, thread->runs)
        if (run->rows && sol_run_is_long(&thread->writer->write.target, run->rows))
            end_run(thread, run);
}

void sol_table_writer_append(SolTableWriter *writer, size_t thread_index, uint64_t order, SolArena *scratch,
                             const SolBatch *batch) {
    Thread *thread = open_thread(writer, thread_index);
    if (!writer->partition_types.count) {
        if (order != thread->order)
            change_morsel(writer, thread, order);
        add_rows(thread, 0, batch);
        return;
    }
    if (order != thread->dealt_morsel)
        end_long_runs(thread);
    thread->dealt_morsel = order;
    SolBatch keys = pick_columns(scratch, batch, writer->write.partition_by);
    const uint32_t *partitions = sol_tuple_map_add_rows(thread->partitions, scratch, keys.columns, batch->rows);
    while (thread->runs.count < sol_tuple_map_count(thread->partitions)) {
        const SolValue *values = sol_tuple_map_values(thread->partitions, (uint32_t)thread->runs.count);
        SOL_PUSH(thread->worker.arena, &thread->runs, (Run){.files = find_partition(writer, values)});
    }
    SolBatch stored = pick_columns(scratch, batch, writer->stored);
    sol_batch_deal(scratch, &stored, partitions, thread->runs.count, add_rows, thread);
}

/* There are more tasks than partitions, so that the threads can share the last ones. */
static void drain_partition(void *state, size_t task, size_t thread) {
    SolTableWriter *writer = state;
    sol_partition_files_drain(writer->files.items[task % writer->files.count], &open_thread(writer, thread)->worker,
                              UINT64_MAX);
}

static void finish_partition(void *state, size_t index, size_t thread) {
    SolTableWriter *writer = state;
    SolWrittenPartition *partition = &writer->write.partitions.items[index];
    partition->file_count =
        sol_partition_files_finish(writer->files.items[index], &open_thread(writer, thread)->worker, &partition->files);
}

void sol_table_writer_commit(SolTableWriter *writer) {
    const SolContext *context = writer->write.target.context;
    for (Thread *thread = writer->threads; thread < writer->threads + writer->thread_count; thread++) {
        SOL_EACH (run, thread->runs) {
            if (run->rows)
                sol_partition_files_hold(run->files, run->rows, thread->order);
        }
    }
    sol_parallel_for(context, writer->thread_count, writer->files.count * writer->thread_count, drain_partition,
                     writer);
    sol_parallel_for(context, writer->thread_count, writer->files.count, finish_partition, writer);
    writer->write.publish(&writer->write);
}

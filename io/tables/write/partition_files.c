/* The Parquet files of one partition of a write. Row groups go to disk as they are ready, and only the footer puts
 * them in order, so no thread waits for another. */
#include "io/tables/write/partition_files.h"

#include "io/parquet/write/trailer.h"
#include "io/tables/filesystem.h"

#include <stdlib.h>

enum { GROUP_ROWS = 1 << 19, LONG_RUN_ROWS = 100000, LONG_RUN_BYTES = 1 << 23 };

/* A place in the rows' order. */
typedef struct Place {
    uint64_t order, arrival;
} Place;

typedef struct Run {
    Place place;
    SolStore *rows; /* NULL if they were written by themselves: no row group may span this place */
} Run;

typedef struct Group {
    Place place;
    SolWrittenRowGroup written;
} Group;

typedef struct File {
    const char *path;
    size_t size;
    Place last;
    SOL_LIST(Group) groups;
} File;

struct SolPartitionFiles {
    const SolFileTarget *target;
    const char *stem;
    SolMutex mutex; /* guards the rest */
    SolArena *arena;
    uint64_t arrivals;
    SOL_LIST(Run) waiting; /* by place */
    SOL_LIST(File) files;
};

/* A Group starts with its Place, so this sorts those too. */
static int compare_places(const void *first, const void *second) {
    const Place *a = first;
    const Place *b = second;
    return a->order != b->order ? SOL_ORDER(a->order, b->order) : SOL_ORDER(a->arrival, b->arrival);
}

SolPartitionFiles *sol_partition_files_create(SolArena *arena, const SolFileTarget *target, const char *stem) {
    SolPartitionFiles *files = SOL_NEW(arena, SolPartitionFiles);
    *files = (SolPartitionFiles){.target = target, .stem = stem, .arena = sol_arena_create(sol_arena_memory(arena))};
    return files;
}

bool sol_run_is_full(const SolFileTarget *target, const SolStore *run) {
    return sol_store_rows(run) >= GROUP_ROWS || sol_store_bytes(run) >= target->group_bytes;
}

bool sol_run_is_long(const SolFileTarget *target, const SolStore *run) {
    return sol_store_rows(run) >= LONG_RUN_ROWS || sol_store_bytes(run) >= LONG_RUN_BYTES ||
           sol_run_is_full(target, run);
}

static File *start_file(SolPartitionFiles *files) {
    const SolFileTarget *target = files->target;
    const char *path = sol_sprintf(files->arena, "%s-%03zu-%s" SOL_OWN_SUFFIX, files->stem, files->files.count,
                                   sol_changes_id(target->changes));
    sol_changes_make_file(target->changes, path);
    sol_changes_write(target->changes, path, 0, SOL_PARQUET_MAGIC, SOL_PARQUET_MAGIC_SIZE);
    SOL_PUSH(files->arena, &files->files, (File){.path = path, .size = SOL_PARQUET_MAGIC_SIZE});
    return &files->files.items[files->files.count - 1];
}

/* A full file still takes the stragglers that belong before its last row group. */
static File *file_for(SolPartitionFiles *files, Place place) {
    SOL_EACH (file, files->files) {
        if (file->size < files->target->file_bytes || compare_places(&place, &file->last) < 0)
            return file;
    }
    return start_file(files);
}

static void write_group(SolPartitionFiles *files, SolFileWorker *worker, const Run *runs, size_t run_count) {
    SolBatchList batches = {0};
    for (size_t i = 0; i < run_count; i++)
        for (size_t chunk = 0; chunk < sol_store_chunk_count(runs[i].rows); chunk++)
            SOL_PUSH(worker->scratch, &batches, sol_store_read(runs[i].rows, chunk, worker->scratch));
    const char *bytes;
    Group group = {runs->place, sol_row_group_encode(worker->encoder, batches, &bytes)};
    for (size_t i = 0; i < run_count; i++)
        sol_store_destroy(runs[i].rows);
    sol_arena_reset(worker->scratch);

    sol_lock(&files->mutex);
    File *file = file_for(files, group.place);
    const char *path = file->path;
    group.written.offset = file->size;
    file->size += group.written.size;
    if (compare_places(&group.place, &file->last) > 0)
        file->last = group.place;
    SOL_PUSH(files->arena, &file->groups, group);
    sol_unlock(&files->mutex);
    sol_changes_write(files->target->changes, path, group.written.offset, bytes, group.written.size);
}

static Place enqueue(SolPartitionFiles *files, SolStore *rows, uint64_t order) {
    sol_lock(&files->mutex);
    Run run = {{order, files->arrivals++}, rows};
    SOL_PUSH(files->arena, &files->waiting, run);
    Run *runs = files->waiting.items;
    for (size_t i = files->waiting.count - 1; i && runs[i - 1].place.order > order; i--)
        SOL_SWAP(runs[i - 1], runs[i]);
    sol_unlock(&files->mutex);
    return run.place;
}

void sol_partition_files_hold(SolPartitionFiles *files, SolStore *run, uint64_t order) {
    sol_store_seal(run);
    enqueue(files, run, order);
}

void sol_partition_files_add(SolPartitionFiles *files, SolFileWorker *worker, SolStore *run, uint64_t order) {
    if (!sol_run_is_long(files->target, run)) {
        sol_partition_files_hold(files, run, order);
        return;
    }
    sol_store_seal(run);
    write_group(files, worker, &(Run){enqueue(files, NULL, order), run}, 1);
}

/* How many of the first waiting runs make a row group that nothing more can join; 0 if it is too early to say. */
static size_t ready_runs(const SolPartitionFiles *files, uint64_t order) {
    size_t rows = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < files->waiting.count; i++) {
        const Run *run = &files->waiting.items[i];
        if (run->place.order >= order)
            return 0;
        if (!run->rows)
            return SOL_MAX(i, (size_t)1);
        rows += sol_store_rows(run->rows);
        bytes += sol_store_bytes(run->rows);
        if (rows >= GROUP_ROWS / 2 || bytes >= files->target->group_bytes)
            return i + 1;
    }
    return order == UINT64_MAX ? files->waiting.count : 0;
}

void sol_partition_files_drain(SolPartitionFiles *files, SolFileWorker *worker, uint64_t order) {
    for (;;) {
        sol_lock(&files->mutex);
        size_t count = ready_runs(files, order);
        const Run *runs = files->waiting.items;
        /* The taken runs stay where they are, out of reach of later ones. */
        if (count) {
            files->waiting.items += count;
            files->waiting.count -= count;
            files->waiting.capacity -= count;
        }
        sol_unlock(&files->mutex);
        if (!count)
            return;
        if (runs->rows)
            write_group(files, worker, runs, count);
    }
}

static void summarize(SolArena *arena, const SolFileLayout *layout, const File *file, SolWrittenFile *written) {
    SolBounds *bounds = SOL_NEW_ARRAY(arena, SolBounds, layout->schema->field_count);
    size_t *nulls = SOL_NEW_ARRAY(arena, size_t, layout->schema->field_count);
    for (size_t i = 0; i < layout->leaves.count; i++) {
        const SolLeafLayout *leaf = &layout->leaves.items[i];
        size_t column = leaf->fields.items[0];
        bounds[column].only_nulls = true;
        for (size_t group = 0; leaf->fields.count == 1 && group < file->groups.count; group++) {
            const SolWrittenChunk *chunk = &file->groups.items[group].written.chunks[i];
            sol_bounds_merge(leaf->type, &bounds[column], &chunk->bounds);
            nulls[column] += chunk->nulls;
        }
    }
    written->bounds = bounds;
    written->nulls = nulls;
}

static SolWrittenFile finish_file(const SolFileTarget *target, SolFileWorker *worker, File *file) {
    SolWrittenFile written = {.path = file->path};
    size_t count = file->groups.count;
    if (count)
        qsort(file->groups.items, count, sizeof(Group), compare_places);
    SolWrittenRowGroup *groups = SOL_BUFFER(worker->scratch, SolWrittenRowGroup, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = file->groups.items[i].written;
        written.rows += groups[i].rows;
    }
    SolText trailer = sol_parquet_trailer(worker->scratch, target->layout, target->context->settings.parquet_codec,
                                          groups, count, file->size);
    sol_changes_write(target->changes, file->path, file->size, trailer.data, trailer.length);
    written.size = file->size + trailer.length;
    target->context->counters.written_bytes += written.size;
    sol_arena_reset(worker->scratch);
    summarize(worker->arena, target->layout, file, &written);
    return written;
}

size_t sol_partition_files_finish(SolPartitionFiles *files, SolFileWorker *worker, const SolWrittenFile **written) {
    if (!files->files.count)
        start_file(files);
    SolWrittenFile *results = SOL_BUFFER(worker->arena, SolWrittenFile, files->files.count);
    for (size_t i = 0; i < files->files.count; i++)
        results[i] = finish_file(files->target, worker, &files->files.items[i]);
    *written = results;
    return files->files.count;
}

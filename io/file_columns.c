/* A file's facts are constants, so the scan is given them as it is given the values of a partition. */
#include "io/file_columns.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct {
    const char *name;
    SolTypeId type;
} facts[] = {{"file_path", SOL_STRING},         {"file_name", SOL_STRING},
             {"file_size", SOL_BIGINT},         {"file_block_start", SOL_BIGINT},
             {"file_block_length", SOL_BIGINT}, {"file_modification_time", SOL_TIMESTAMP}};

enum { FACT_COUNT = SOL_COUNT_OF(facts) };

/* `items`, followed by zeroed room for one item a fact. */
static void *with_room(SolArena *arena, const void *items, size_t count, size_t item_size) {
    char *longer = sol_arena_calloc(arena, count + FACT_COUNT, item_size);
    return count ? memcpy(longer, items, count * item_size) : longer;
}

static const char *uri_of(SolArena *arena, const char *path) {
    char folder[PATH_MAX];
    SolText uri = {.arena = arena};
    sol_text_puts(&uri, "file:");
    if (*path != '/' && realpath(".", folder))
        path = sol_sprintf(arena, "%s/%s", folder, path + (strncmp(path, "./", 2) ? 0 : 2));
    for (; *path; path++)
        sol_text_printf(&uri, (uint8_t)*path <= ' ' || strchr("\"#%<>?[\\]^`{|}", *path) ? "%%%02X" : "%c", *path);
    return sol_text_string(&uri);
}

static void write_facts(SolArena *arena, const char *path, SolValue *values) {
    struct stat status;
    if (stat(path, &status))
        sol_raise_errno(errno, "Cannot read %s", path);
    const char *uri = uri_of(arena, path);
    const char *name = strrchr(uri, '/') ? strrchr(uri, '/') + 1 : uri;
    values[0].string = sol_string(uri, strlen(uri));
    values[1].string = sol_string(name, strlen(name));
    values[2].i64 = values[4].i64 = status.st_size;
    values[5].i64 = status.st_mtim.tv_sec * 1000000 + status.st_mtim.tv_nsec / 1000000 * 1000;
}

static const SolPartitionSpec *spec_with_facts(SolArena *arena, const SolPartitionSpec *spec, size_t first_field) {
    SolPartitionSpec *longer = SOL_NEW(arena, SolPartitionSpec);
    for (size_t i = 0; spec && i < spec->count; i++)
        SOL_PUSH(arena, longer, spec->items[i]);
    for (size_t i = 0; i < FACT_COUNT; i++)
        SOL_PUSH(arena, longer, (SolPartitionField){.field = first_field + i, .type = sol_type(facts[i].type)});
    return longer;
}

static SolDeletedRows load_original_deletes(const SolFileTable *table, const SolContext *context, SolArena *arena,
                                            const SolDataFile *file) {
    const SolFileTable *original = table->format_state;
    return original->load_deletes(original, context, arena, file->deletes);
}

static void add_files(SolContext *context, SolFileTable *copy, const SolFileTable *table) {
    SolArena *arena = context->arena;
    size_t width = table->table.schema->field_count;
    const SolPartitionSpec *spec = NULL;
    SOL_EACH (original, table->files) {
        sol_check_interrupt(context);
        if (!spec || original->spec != original[-1].spec)
            spec = spec_with_facts(arena, original->spec, width);
        size_t partitions = spec->count - FACT_COUNT;
        SolValue *values = with_room(arena, original->partition_values, partitions, sizeof *values);
        write_facts(arena, original->path, values + partitions);
        SolDataFile file = *original;
        file.spec = spec;
        file.partition_values = values;
        file.bounds = original->bounds ? with_room(arena, original->bounds, width, sizeof *file.bounds) : NULL;
        file.deletes = original->deletes ? original : NULL;
        SOL_PUSH(arena, &copy->files, file);
    }
}

SolTable *sol_table_with_file_columns(SolContext *context, SolFileTable *table) {
    SolArena *arena = context->arena;
    size_t width = table->table.schema->field_count;
    SolField *fields = with_room(arena, table->table.schema->fields, width, sizeof *fields);
    for (size_t i = 0; i < FACT_COUNT; i++)
        fields[width + i] = (SolField){facts[i].name, sol_type(facts[i].type)};
    SolFileTable *copy = sol_file_table_create(context, table->table.name, table->table.format,
                                               sol_type_struct(arena, fields, width + FACT_COUNT));
    copy->mappings = table->mappings ? with_room(arena, table->mappings, width, sizeof *table->mappings) : NULL;
    copy->format_state = table;
    copy->load_deletes = load_original_deletes;
    add_files(context, copy, table);
    return &copy->table;
}

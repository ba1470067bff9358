/* A Hudi snapshot: the newest committed base file of each file group that has not been replaced. */
#include "io/tables/avro.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "kernels/functions/spelling.h"

#include <stdlib.h>

enum { OLDEST_VERSION = 6, NEWEST_VERSION = 9, INSTANT_DIGITS = 17, MAX_FOLDER_DEPTH = 32 };

/* Times are the number yyyyMMddHHmmssSSS. */
typedef struct Instant {
    int64_t start, completion;
} Instant;

typedef struct File {
    const char *partition; /* relative to the root */
    const char *name;
    const char *group; /* the partition and the file id */
    Instant instant;
    bool is_log;
} File;

typedef struct Reader {
    SolContext *context;
    const char *root;
    const char *properties;
    int64_t latest;              /* the last instant to read */
    int64_t first_active;        /* what is older was archived, and so is complete */
    SOL_LIST(Instant) completed; /* ascending */
    SolNameList replaced_groups;
    SOL_LIST(File) files;
} Reader;

static const char *property(const Reader *reader, const char *name, const char *fallback) {
    SolArena *arena = reader->context->arena;
    const char *start = strstr(reader->properties, sol_sprintf(arena, "\n%s=", name));
    if (!start)
        return fallback;
    SolText value = {.arena = arena};
    for (const char *next = strchr(start, '=') + 1; *next && *next != '\n' && *next != '\r'; next++) {
        next += *next == '\\' && next[1];
        sol_text_putc(&value, *next);
    }
    return sol_text_string(&value);
}

static bool property_is(const Reader *reader, const char *name, const char *value) {
    return sol_name_equal(property(reader, name, ""), value);
}

static void check_supported(const Reader *reader) {
    SolArena *arena = reader->context->arena;
    const char *text = property(reader, "hoodie.table.version", "0");
    int64_t version = sol_take_number(&text);
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        sol_raise(SOL_UNSUPPORTED, "'%s' has Hudi table version %lld.", reader->root, (long long)version);
    const char *format = property(reader, "hoodie.table.base.file.format", "parquet");
    if (!sol_name_equal(format, "parquet") ||
        property_is(reader, "hoodie.table.multiple.base.file.formats.enable", "true"))
        sol_raise(SOL_UNSUPPORTED, "The Hudi table '%s' has base files that are not Parquet.", reader->root);
    if (property(reader, "hoodie.bootstrap.base.path", NULL))
        sol_raise(SOL_UNSUPPORTED, "The Hudi table '%s' was bootstrapped from other files.", reader->root);
    if (sol_folder_list(arena, sol_path_join(arena, reader->root, ".hoodie/.schema")).count)
        sol_raise(SOL_UNSUPPORTED, "The Hudi table '%s' uses schema on read.", reader->root);
}

/* Old instants have no milliseconds. Returns -1 if the text starts with no instant. */
static int64_t take_instant(const char **text) {
    const char *start = *text;
    int64_t instant = sol_take_number(text);
    return instant >= 0 && *text - start == INSTANT_DIGITS - 3 ? instant * 1000 : instant;
}

static int64_t latest_instant(SolContext *context, SolAsOf as_of) {
    if (as_of.kind != SOL_AS_OF_TIMESTAMP)
        return as_of.kind == SOL_AS_OF_NOW ? INT64_MAX : as_of.value;
    SolText spelled = {.arena = context->arena};
    sol_value_spell(context, &spelled, sol_type(SOL_TIMESTAMP), &(SolValue){.i64 = as_of.value});
    const char *text = sol_text_string(&spelled);
    int64_t instant = 0;
    for (int i = 0; i < INSTANT_DIGITS; i++) {
        text += strspn(text, "+-:. ");
        instant = instant * 10 + (*text ? *text++ - '0' : 0);
    }
    return instant;
}

static void note_replaced(void *state, const SolDocument *header SOL_UNUSED, const SolDocument *commit) {
    Reader *reader = state;
    SolArena *arena = reader->context->arena;
    const SolDocument *partitions = sol_member(commit, "partitionToReplaceFileIds");
    for (size_t i = 0; partitions && i < sol_document_expect(partitions, SOL_DOCUMENT_OBJECT)->count; i++) {
        const SolDocument *ids = sol_document_expect(&partitions->items[i], SOL_DOCUMENT_ARRAY);
        for (size_t j = 0; j < ids->count; j++)
            SOL_PUSH(arena, &reader->replaced_groups,
                     sol_path_join(arena, ids->name, sol_document_expect(&ids->items[j], SOL_DOCUMENT_TEXT)->text));
    }
}

static void read_replace_commit(Reader *reader, const char *path) {
    SolArena *scratch = sol_arena_create(reader->context->memory);
    SolText bytes = sol_file_read_all(scratch, path);
    if (sol_starts_with(bytes.data, SOL_AVRO_MAGIC))
        sol_avro_read(reader->context, path, note_replaced, reader);
    else if (bytes.length)
        note_replaced(reader, NULL, sol_json_parse(scratch, path, bytes.data, bytes.length));
    sol_arena_destroy(scratch);
}

/* Entries are named `<start>[_<completion>].<action>[.<state>]`. */
static void read_timeline(Reader *reader) {
    static const char *const writes[] = {".commit", ".deltacommit", ".replacecommit", NULL};
    SolArena *arena = reader->context->arena;
    const char *folder = sol_path_join(arena, reader->root, ".hoodie");
    if (property_is(reader, "hoodie.timeline.layout.version", "2"))
        folder = sol_path_join(arena, folder, property(reader, "hoodie.timeline.path", "timeline"));
    SolFolderEntryList entries = sol_folder_list(arena, folder);
    int64_t savepoint = -1;
    SOL_EACH (entry, entries) {
        const char *rest = entry->name;
        Instant instant = {.start = take_instant(&rest)};
        instant.completion = instant.start;
        if (*rest == '_') {
            rest++;
            instant.completion = take_instant(&rest);
        }
        if (instant.start < 0)
            continue;
        /* Archiving may pass a savepoint and leave its commit behind. */
        if (sol_starts_with(rest, ".savepoint"))
            savepoint = instant.start;
        if (reader->first_active == savepoint)
            reader->first_active = INT64_MAX;
        else if (instant.start != savepoint && !sol_starts_with(rest, ".clean") && !sol_starts_with(rest, ".rollback"))
            reader->first_active = SOL_MIN(reader->first_active, instant.start);
        if (!sol_is_one_of(rest, writes) || instant.start > reader->latest)
            continue;
        SOL_PUSH(arena, &reader->completed, instant);
        if (!strcmp(rest, ".replacecommit"))
            read_replace_commit(reader, sol_path_join(arena, folder, entry->name));
    }
}

static int compare_instants(const void *a, const void *b) {
    return SOL_ORDER(((const Instant *)a)->start, ((const Instant *)b)->start);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Base files are named `<file id>_<token>_<instant>.parquet`, and logs `.<file id>_<instant>.log.<rest>`. */
static void note_file(Reader *reader, const char *partition, const char *name) {
    SolArena *arena = reader->context->arena;
    File file = {partition, name, .is_log = *name == '.'};
    if (file.is_log ? !strstr(name, ".log.") || sol_ends_with(name, ".crc") : !sol_ends_with(name, ".parquet"))
        return;
    const char *id_end = strchr(name, '_');
    if (!id_end)
        return;
    const char *time = (file.is_log ? id_end : strrchr(name, '_')) + 1;
    file.instant.start = file.instant.completion = take_instant(&time);
    const Instant *completed =
        bsearch(&file.instant, reader->completed.items, reader->completed.count, sizeof(Instant), compare_instants);
    if (completed)
        file.instant = *completed;
    /* An old log is named after the base file that it follows, which a pending compaction has yet to write. */
    bool counts = completed || file.instant.start < reader->first_active || file.is_log;
    if (!counts || file.instant.start < 0 || file.instant.start > reader->latest)
        return;
    const char *id = name + file.is_log;
    file.group = sol_path_join(arena, partition, sol_strndup(arena, id, (size_t)(id_end - id)));
    SOL_PUSH(arena, &reader->files, file);
}

static void list_partition(Reader *reader, const char *partition, size_t depth) {
    SolArena *arena = reader->context->arena;
    sol_check_interrupt(reader->context);
    if (depth > MAX_FOLDER_DEPTH)
        sol_raise(SOL_LIMIT_EXCEEDED, "'%s' has folders more than %d deep.", reader->root, MAX_FOLDER_DEPTH);
    SolFolderEntryList entries = sol_folder_list(arena, sol_path_join(arena, reader->root, partition));
    SOL_EACH (entry, entries) {
        if (!entry->is_folder)
            note_file(reader, partition, entry->name);
        else if (strcmp(entry->name, ".hoodie") != 0)
            list_partition(reader, sol_path_join(arena, partition, entry->name), depth + 1);
    }
}

/* Within a group, what a reader would apply last comes last. */
static int compare_files(const void *first, const void *second) {
    const File *a = first;
    const File *b = second;
    int order = strcmp(a->group, b->group);
    if (!order)
        order = SOL_ORDER(a->is_log ? a->instant.completion : a->instant.start,
                          b->is_log ? b->instant.completion : b->instant.start);
    if (!order)
        order = a->is_log - b->is_log;
    return order ? order : strcmp(a->name, b->name);
}

static void keep_live_files(Reader *reader) {
    File *files = reader->files.items;
    size_t count = reader->files.count;
    SolNameList replaced = reader->replaced_groups;
    qsort(files, count, sizeof *files, compare_files);
    if (replaced.count)
        qsort((void *)replaced.items, replaced.count, sizeof *replaced.items, compare_names);
    reader->files.count = 0;
    for (size_t i = 0; i < count; i++) {
        if ((i + 1 < count && !strcmp(files[i].group, files[i + 1].group)) ||
            (replaced.count && bsearch((const void *)&files[i].group, (const void *)replaced.items, replaced.count,
                                       sizeof *replaced.items, compare_names)))
            continue;
        if (files[i].is_log)
            sol_raise(SOL_UNSUPPORTED, "'%s' is a Hudi merge-on-read table with pending log files, such as '%s'.",
                      reader->root, files[i].name);
        files[reader->files.count++] = files[i];
    }
}

static const char *file_path(const Reader *reader, const File *file) {
    SolArena *arena = reader->context->arena;
    return sol_path_join(arena, sol_path_join(arena, reader->root, file->partition), file->name);
}

/* Every write uses the table's whole schema as of then. */
static const SolType *newest_schema(Reader *reader) {
    const File *newest = NULL;
    SOL_EACH (file, reader->files) {
        if (!file->is_log && (!newest || file->instant.start > newest->instant.start))
            newest = file;
    }
    if (!newest)
        sol_raise("UNABLE_TO_INFER_SCHEMA", "The Hudi table '%s' has no committed base file.", reader->root);
    if (property_is(reader, "hoodie.datasource.write.drop.partition.columns", "true"))
        sol_raise(SOL_UNSUPPORTED, "The Hudi table '%s' drops its partition columns from its files.", reader->root);
    return sol_parquet_schema(reader->context, file_path(reader, newest));
}

/* Folders spell the columns' own values only under the plain key generators, and only for some types. */
static const SolPartitionSpec *parse_spec(const Reader *reader, const SolType *schema) {
    SolArena *arena = reader->context->arena;
    const char *generator = property(reader, "hoodie.table.keygenerator.class", "");
    generator = property(reader, "hoodie.table.keygenerator.type", generator);
    if (!sol_starts_with(generator, "SIMPLE") && !sol_starts_with(generator, "COMPLEX") &&
        !sol_starts_with(generator, "org.apache.hudi.keygen.Simple") &&
        !sol_starts_with(generator, "org.apache.hudi.keygen.Complex"))
        return NULL;
    SolPartitionSpec *spec = SOL_NEW(arena, SolPartitionSpec);
    SolNameList names = sol_split_names(arena, property(reader, "hoodie.table.partition.fields", ""), ',');
    SOL_EACH (name, names) {
        long field = sol_type_find_field(schema, *name);
        const SolType *type = field < 0 ? NULL : schema->fields[field].type;
        if (!type || !(sol_type_is_integer(type) || type->id == SOL_STRING || type->id == SOL_DATE))
            return NULL;
        SOL_PUSH(arena, spec, (SolPartitionField){.field = (size_t)field, .type = type});
    }
    return spec;
}

/* NULL if the folders do not tell the values, which are then read from the file. */
static const SolValue *parse_partition(const Reader *reader, const SolPartitionSpec *spec, const char *partition) {
    SolArena *arena = reader->context->arena;
    SolNameList folders = sol_split_names(arena, partition, '/');
    if (!spec || folders.count != spec->count)
        return NULL;
    SolValue *values = SOL_NEW_ARRAY(arena, SolValue, spec->count);
    for (size_t i = 0; i < spec->count; i++) {
        const SolType *type = spec->items[i].type;
        const char *text = folders.items[i];
        if (property_is(reader, "hoodie.datasource.write.hive_style_partitioning", "true") && strchr(text, '='))
            text = strchr(text, '=') + 1;
        if (property_is(reader, "hoodie.datasource.write.partitionpath.urlencode", "true"))
            text = sol_percent_decode(arena, text);
        /* The folder for NULL also takes empty strings, and a date may be spelled as a number of days. */
        values[i].is_null = !strcmp(text, SOL_HIVE_NULL);
        if (values[i].is_null ? type->id == SOL_STRING
                              : (type->id == SOL_DATE && strlen(text) != strlen("1970-01-01")) ||
                                    !sol_value_parse(reader->context, arena, type, text, strlen(text), &values[i]))
            return NULL;
    }
    return values;
}

SolFileTable *sol_hudi_open(SolContext *context, const char *root, SolAsOf as_of) {
    SolArena *arena = context->arena;
    SolText properties = sol_file_read_all(arena, sol_path_join(arena, root, ".hoodie/hoodie.properties"));
    Reader reader = {context, root, sol_sprintf(arena, "\n%s", properties.data), latest_instant(context, as_of),
                     .first_active = INT64_MAX};
    check_supported(&reader);
    read_timeline(&reader);
    if (!reader.completed.count)
        sol_raise("SNAPSHOT_NOT_FOUND", "The Hudi table '%s' has no completed commit to read.", root);
    list_partition(&reader, "", 0);
    SolFileTable *table = sol_file_table_create(context, root, "hudi", newest_schema(&reader));
    keep_live_files(&reader);
    const SolPartitionSpec *spec = parse_spec(&reader, table->table.schema);
    const SolValue *values = NULL;
    SOL_EACH (file, reader.files) {
        if (file == reader.files.items || file->partition != file[-1].partition)
            values = parse_partition(&reader, spec, file->partition);
        SOL_PUSH(arena, &table->files,
                 (SolDataFile){file_path(&reader, file), .rows = -1, .spec = values ? spec : NULL,
                               .partition_values = values});
    }
    return table;
}

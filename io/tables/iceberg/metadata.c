/* Finds and reads an Iceberg table's metadata file, and chooses a snapshot. */
#include "io/tables/iceberg/metadata.h"

#include "io/tables/filesystem.h"
#include "io/tables/formats.h"

enum { MAX_FORMAT_VERSION = 3 };

bool sol_iceberg_is_metadata_file(const char *name) {
    return sol_ends_with(name, ".metadata.json") || sol_ends_with(name, ".metadata.json.gz");
}

/* A hint that holds only a number may lag behind a commit, so it counts only when it names a file. */
static const char *hinted_file(SolArena *arena, const char *folder) {
    const char *path = sol_path_join(arena, folder, "version-hint.text");
    if (!sol_path_exists(path))
        return NULL;
    char *hint = sol_file_read_all(arena, path).data;
    hint[strcspn(hint, " \r\n/")] = '\0';
    path = sol_sprintf(arena, "%s/%s%s", folder, hint, sol_iceberg_is_metadata_file(hint) ? "" : ".metadata.json");
    return sol_path_exists(path) ? path : NULL;
}

/* Files are named `v<version>.metadata.json` or `<version>-<uuid>.metadata.json`. */
static const char *newest_file(SolArena *arena, const char *root) {
    const char *folder = sol_path_join(arena, root, "metadata");
    const char *newest = hinted_file(arena, folder);
    if (newest)
        return newest;
    const char *rival = NULL;
    int64_t newest_version = -1;
    SolFolderEntryList entries = sol_folder_list(arena, folder);
    SOL_EACH (entry, entries) {
        const char *rest = entry->name + (*entry->name == 'v');
        int64_t version = sol_take_number(&rest);
        if (version < SOL_MAX(newest_version, 0) || *rest != (*entry->name == 'v' ? '.' : '-') ||
            !sol_iceberg_is_metadata_file(entry->name))
            continue;
        rival = version == newest_version ? newest : NULL;
        newest = entry->name;
        newest_version = version;
    }
    if (!newest)
        sol_raise_damaged(root, "it has no numbered Iceberg metadata file");
    if (rival)
        sol_raise_damaged(root, "both '%s' and '%s' claim to be newest, so give the path of one", rival, newest);
    return sol_path_join(arena, folder, newest);
}

static const SolDocument *read_document(SolArena *arena, const char *path) {
    SolText bytes = sol_file_read_all(arena, path);
    if (sol_starts_with(bytes.data, "\x1F\x8B"))
        bytes = sol_inflate(arena, path, bytes.data, bytes.length, true);
    const SolDocument *document = sol_json_parse(arena, path, bytes.data, bytes.length);
    int64_t version = sol_member_integer(document, "format-version");
    if (version > MAX_FORMAT_VERSION)
        sol_raise(SOL_UNSUPPORTED, "'%s' has Iceberg format version %lld.", path, (long long)version);
    if (sol_member_items(document, "encryption-keys").count)
        sol_raise(SOL_UNSUPPORTED, "'%s' uses Iceberg's table encryption.", path);
    return document;
}

static int64_t snapshot_id_at(const SolDocument *document, int64_t micros) {
    const SolDocument *found = NULL;
    SolDocumentItems log = sol_member_items(document, "snapshot-log");
    SOL_EACH (entry, log) {
        if ((SolInt128)sol_member_integer(entry, "timestamp-ms") * 1000 <= micros)
            found = entry;
    }
    if (!found)
        sol_raise("SNAPSHOT_NOT_FOUND", "'%s' has no snapshot as old as that time.", document->source);
    return sol_member_integer(found, "snapshot-id");
}

/* Also says whether the snapshot is read with its own schema. A branch is read with the table's. */
static const SolDocument *choose_snapshot(const SolDocument *document, SolAsOf as_of, bool *has_own_schema) {
    int64_t id = sol_member_integer_or(document, "current-snapshot-id", -1);
    *has_own_schema = as_of.kind != SOL_AS_OF_NOW;
    if (as_of.reference) {
        const SolDocument *reference = sol_member(sol_member(document, "refs"), as_of.reference);
        if (!reference && strcmp(as_of.reference, "main") != 0)
            sol_raise("SNAPSHOT_NOT_FOUND", "'%s' has no branch or tag '%s'.", document->source, as_of.reference);
        id = sol_member_integer_or(reference, "snapshot-id", id);
        *has_own_schema = !strcmp(sol_member_text_or(reference, "type", ""), "tag");
    } else if (as_of.kind != SOL_AS_OF_NOW) {
        id = as_of.kind == SOL_AS_OF_VERSION ? as_of.value : snapshot_id_at(document, as_of.value);
    }
    const SolDocument *snapshot = sol_document_find(sol_member_items(document, "snapshots"), "snapshot-id", id);
    if (!snapshot && (id != -1 || *has_own_schema))
        sol_raise("SNAPSHOT_NOT_FOUND", "'%s' has no snapshot %lld.", document->source, (long long)id);
    return snapshot;
}

SolIcebergMetadata sol_iceberg_metadata_read(SolContext *context, const char *path, SolAsOf as_of) {
    SolArena *arena = context->arena;
    SolIcebergMetadata metadata = {.root = path};
    if (sol_path_is_folder(path)) {
        path = newest_file(arena, path);
    } else {
        const char *folder = sol_path_parent(arena, path);
        metadata.root = strcmp(sol_path_name(folder), "metadata") != 0 ? sol_path_join(arena, folder, "..")
                                                                       : sol_path_parent(arena, folder);
    }
    const SolDocument *document = read_document(arena, path);
    metadata.document = document;
    metadata.location = sol_member_text(document, "location");
    bool has_own_schema;
    metadata.snapshot = choose_snapshot(document, as_of, &has_own_schema);

    const char *names = sol_member_text_or(sol_member(document, "properties"), "schema.name-mapping.default", NULL);
    if (names)
        metadata.name_mapping = sol_json_parse(arena, path, names, strlen(names));
    int64_t schema_id = sol_member_integer_or(document, "current-schema-id", 0);
    if (has_own_schema)
        schema_id = sol_member_integer_or(metadata.snapshot, "schema-id", schema_id);
    const SolDocument *schema = sol_document_find(sol_member_items(document, "schemas"), "schema-id", schema_id);
    metadata.schema = sol_iceberg_schema_parse(context, schema ? schema : sol_member_required(document, "schema"),
                                               metadata.name_mapping);
    return metadata;
}

const char *sol_iceberg_without_host(const char *uri) {
    if (!sol_path_has_scheme(uri))
        return sol_starts_with(uri, "./") ? uri + 2 : uri;
    uri = strchr(uri, ':') + 1;
    return sol_starts_with(uri, "//") ? strchrnul(uri + 2, '/') : uri;
}

const char *sol_iceberg_resolve(SolArena *arena, const SolIcebergMetadata *metadata, const char *uri) {
    const char *location = sol_iceberg_without_host(metadata->location);
    size_t length = strlen(location) - sol_ends_with(location, "/");
    const char *path = sol_iceberg_without_host(uri);
    if (!strncmp(path, location, length) && path[length] == '/')
        return sol_path_join(arena, metadata->root, path + length + 1);
    return sol_strdup(arena, sol_path_from_uri(uri));
}

SolDocumentItems sol_iceberg_spec_fields(const SolIcebergMetadata *metadata, int64_t spec_id) {
    SolDocumentItems specs = sol_member_items(metadata->document, "partition-specs");
    if (!specs.count)
        return sol_member_items(metadata->document, "partition-spec");
    const SolDocument *spec = sol_document_find(specs, "spec-id", spec_id);
    if (!spec)
        sol_raise_damaged(metadata->document->source, "it has no partition spec %lld", (long long)spec_id);
    return sol_member_items(spec, "fields");
}

/* What a scan makes of its request. */
#include "io/scan/request.h"

#include "kernels/expr/ranges.h"

SolFileRequest sol_file_request(SolArena *arena, const SolFileTable *table, const SolScanRequest *request) {
    SolFileRequest made = {.scan = *request};
    /* What rand() gives a row must not depend on timing. */
    SOL_EACH (filter, request->filters)
        made.scan.cutoff = (*filter)->is_volatile ? NULL : made.scan.cutoff;
    made.paths = SOL_BUFFER(arena, SolMemberPath, request->columns.count);
    for (size_t i = 0; i < request->columns.count; i++)
        made.paths[i] =
            sol_member_path(arena, table->table.schema, request->fields.items[i], request->columns.items[i].type);
    made.filter_columns = sol_request_filter_columns(arena, &made.scan);
    return made;
}

SolIndexList sol_request_filter_columns(SolArena *arena, const SolScanRequest *request) {
    SolColumnList read = {0};
    SOL_EACH (filter, request->filters)
        sol_expr_collect_columns(arena, *filter, &read);
    SolIndexList places = {0};
    for (size_t i = 0; i < request->columns.count; i++) {
        SolColumnId id = request->columns.items[i].id;
        bool is_read = sol_column_find(&read, id) >= 0 || (request->cutoff && request->cutoff->column.id == id);
        SOL_EACH (key, request->key_filters)
            is_read |= key->column == id;
        if (is_read)
            SOL_PUSH(arena, &places, i);
    }
    return places;
}

bool sol_request_may_match(const SolContext *context, SolArena *scratch, const SolScanRequest *request,
                           const SolBounds *bounds) {
    SolKnownBounds known = {request->columns, bounds};
    SOL_EACH (filter, request->filters)
        if (sol_expr_verdict(context, scratch, *filter, &known) == SOL_NO_ROWS)
            return false;
    SOL_EACH (key, request->key_filters) {
        long column = sol_column_find(&request->columns, key->column);
        if (column >= 0 && !sol_key_filter_may_match(key->filter, &bounds[column]))
            return false;
    }
    const SolCutoff *cutoff = request->cutoff;
    return !cutoff || sol_cutoff_may_match(cutoff, &bounds[sol_column_find(&request->columns, cutoff->column.id)]);
}

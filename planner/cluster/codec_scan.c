/* Scans on the wire. A table goes as the files that the task reads, with their partition values and deleted rows,
 * so a task needs no table metadata, and sees the snapshot that the job was planned on. */
#include "io/file_table.h"
#include "planner/cluster/codec.h"

static void carry_mappings(SolWire *wire, const SolType *type, const SolFieldMapping **mappings) {
    if (!sol_wire_present(wire, *mappings))
        return;
    SOL_WIRE_ARRAY(wire, *mappings, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        SolFieldMapping *mapping = (SolFieldMapping *)&(*mappings)[i];
        sol_wire_text(wire, &mapping->stored_name);
        SOL_WIRE_EACH (name, wire, mapping->later_names)
            sol_wire_text(wire, name);
        SOL_WIRE(wire, mapping->field_id);
        if (sol_wire_present(wire, mapping->missing_value)) {
            SOL_WIRE_ARRAY(wire, mapping->missing_value, 1);
            sol_wire_value(wire, type->fields[i].type, (SolValue *)mapping->missing_value);
        }
        carry_mappings(wire, type->fields[i].type, &mapping->children);
    }
}

static const void *carry_spec(SolWire *wire, const void *object) {
    SolPartitionSpec *spec = (SolPartitionSpec *)object;
    SOL_WIRE_ARRAY(wire, spec, 1);
    SOL_WIRE_EACH (field, wire, *spec) {
        SOL_WIRE(wire, field->field);
        SOL_WIRE(wire, field->transform);
        SOL_WIRE(wire, field->parameter);
        sol_wire_type(wire, &field->type);
    }
    return spec;
}

static SolDeletedRows carried_deletes(SOL_UNUSED const SolFileTable *table, SOL_UNUSED const SolContext *context,
                                      SOL_UNUSED SolArena *arena, const SolDataFile *file) {
    return *(const SolDeletedRows *)file->deletes;
}

static void carry_deletes(SolWire *wire, const SolFileTable *table, SolDataFile *file) {
    if (!sol_wire_present(wire, file->deletes))
        return;
    SolDeletedRows deleted =
        wire->reading ? (SolDeletedRows){0} : table->load_deletes(table, wire->context, wire->arena, file);
    SOL_WIRE(wire, deleted.count);
    SOL_WIRE_ARRAY(wire, deleted.positions, deleted.count);
    sol_wire_bytes(wire, (void *)deleted.positions, deleted.count * sizeof *deleted.positions);
    if (wire->reading)
        file->deletes = sol_arena_copy(wire->arena, &deleted, sizeof deleted);
}

static void carry_file(SolWire *wire, const SolFileTable *table, SolDataFile *file) {
    sol_wire_text(wire, &file->path);
    SOL_WIRE(wire, file->rows);
    SOL_WIRE(wire, file->share);
    SOL_WIRE(wire, file->share_count);
    sol_wire_object(wire, &file->spec, carry_spec);
    size_t value_count = file->spec ? file->spec->count : 0;
    SOL_WIRE_ARRAY(wire, file->partition_values, value_count);
    for (size_t i = 0; i < value_count; i++)
        sol_wire_value(wire, file->spec->items[i].type, (SolValue *)&file->partition_values[i]);
    carry_deletes(wire, table, file);
}

static void carry_table(SolWire *wire, SolTable **base) {
    SolTable header = wire->reading ? (SolTable){0} : **base;
    sol_wire_text(wire, &header.name);
    sol_wire_text(wire, &header.format);
    sol_wire_type(wire, &header.schema);
    if (wire->reading) {
        SolFileTable *created = sol_file_table_create(wire->context, header.name, header.format, header.schema);
        created->load_deletes = carried_deletes;
        *base = &created->table;
    }
    SolFileTable *table = (SolFileTable *)*base;
    carry_mappings(wire, header.schema, &table->mappings);
    SOL_WIRE_EACH (file, wire, table->files)
        carry_file(wire, table, file);
}

void sol_wire_scan(SolWire *wire, SolScanPlan *scan) {
    carry_table(wire, &scan->table);
    sol_wire_columns(wire, &scan->request.columns);
    sol_wire_indexes(wire, &scan->request.fields);
    SOL_WIRE(wire, scan->request.output_count);
    sol_wire_exprs(wire, &scan->request.filters);
}

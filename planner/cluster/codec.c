/* Bytes, shared objects, types and values on the wire. */
#include "planner/cluster/codec.h"

#include "core/serial.h"
#include "io/blocks.h"

void sol_wire_bytes(SolWire *wire, void *bytes, size_t size) {
    if (!wire->reading) {
        sol_text_append(&wire->bytes, bytes, size);
    } else if (size > wire->bytes.length - wire->offset) {
        sol_raise(SOL_INVALID_TASK, "The task's description is cut short.");
    } else if (size) {
        memcpy(bytes, wire->bytes.data + wire->offset, size);
        wire->offset += size;
    }
}

bool sol_wire_present(SolWire *wire, const void *pointer) {
    bool present = pointer != NULL;
    SOL_WIRE(wire, present);
    return present;
}

void sol_wire_object(SolWire *wire, void *pointer, const void *(*carry)(SolWire *wire, const void *object)) {
    const void **object = pointer;
    if (!sol_wire_present(wire, *object))
        return;
    const uint32_t *known = wire->reading ? NULL : sol_plan_map_get(&wire->numbers, (uintptr_t)*object);
    uint32_t number = known ? *known : (uint32_t)wire->objects.count;
    SOL_WIRE(wire, number);
    if (number == wire->objects.count) {
        sol_check_stack();
        SOL_PUSH(wire->arena, &wire->objects, NULL);
        const void *carried = carry(wire, *object);
        wire->objects.items[number] = carried;
        if (!wire->reading)
            sol_plan_map_put(&wire->numbers, (uintptr_t)*object, sol_arena_copy(wire->arena, &number, sizeof number));
    }
    SOL_ASSERT(number < wire->objects.count);
    if (wire->reading)
        *object = wire->objects.items[number];
}

void sol_wire_text(SolWire *wire, const char **text) {
    if (!sol_wire_present(wire, *text))
        return;
    size_t length = wire->reading ? 0 : strlen(*text);
    SOL_WIRE(wire, length);
    SOL_WIRE_ARRAY(wire, *text, length + 1);
    sol_wire_bytes(wire, (char *)*text, length);
}

static const void *carry_type(SolWire *wire, const void *object) {
    SolType *type = (SolType *)object;
    SOL_WIRE_ARRAY(wire, type, 1);
    sol_wire_bytes(wire, type, offsetof(SolType, fields));
    SOL_WIRE_ARRAY(wire, type->fields, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        SolField *field = (SolField *)&type->fields[i];
        sol_wire_text(wire, &field->name);
        sol_wire_type(wire, &field->type);
    }
    return type;
}

void sol_wire_type(SolWire *wire, const SolType **type) { sol_wire_object(wire, type, carry_type); }

void sol_wire_value(SolWire *wire, const SolType *type, SolValue *value) {
    SOL_WIRE(wire, value->is_null);
    if (value->is_null)
        return;
    if (!sol_type_is_indirect(type)) {
        sol_wire_bytes(wire, value, type->width);
        return;
    }
    SolText bytes = {.arena = wire->arena};
    if (!wire->reading)
        sol_batch_serialize(&bytes, wire->context->arena, &(SolBatch){1, 1, &(SolVector){.type = type, .data = value}});
    SOL_WIRE(wire, bytes.length);
    SOL_WIRE_ARRAY(wire, bytes.data, bytes.length);
    sol_wire_bytes(wire, bytes.data, bytes.length);
    if (wire->reading)
        *value = sol_vector_get(
            sol_batch_deserialize(wire->arena, (SolTypeList){&type, 1, 1}, bytes.data, bytes.length).columns, 0);
}

void sol_wire_indexes(SolWire *wire, SolIndexList *indexes) {
    SOL_WIRE_EACH (index, wire, *indexes)
        SOL_WIRE(wire, *index);
}

/* Arrow's PyCapsule protocol. */
#include "api/python/native.h"

#define DEFINE_WRAPPER(kind, Struct, capsule_name)                                                                     \
    static void destroy_##kind(PyObject *capsule) {                                                                    \
        struct Struct *held = PyCapsule_GetPointer(capsule, capsule_name);                                             \
        if (held->release)                                                                                             \
            held->release(held);                                                                                       \
        PyMem_Free(held);                                                                                              \
    }                                                                                                                  \
                                                                                                                       \
    PyObject *wrap_##kind(struct Struct *kind) {                                                                       \
        struct Struct *held = PyMem_Malloc(sizeof *held);                                                              \
        PyObject *capsule = held ? PyCapsule_New(held, capsule_name, destroy_##kind) : PyErr_NoMemory();               \
        if (capsule) {                                                                                                 \
            *held = *kind;                                                                                             \
            kind->release = NULL;                                                                                      \
        } else {                                                                                                       \
            kind->release(kind);                                                                                       \
            PyMem_Free(held);                                                                                          \
        }                                                                                                              \
        return capsule;                                                                                                \
    }

DEFINE_WRAPPER(schema, ArrowSchema, "arrow_schema")
DEFINE_WRAPPER(array, ArrowArray, "arrow_array")
DEFINE_WRAPPER(stream, ArrowArrayStream, "arrow_array_stream")

/* The extension module: the C API as Python objects. It keeps to CPython's stable ABI. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "api/include/soliton.h"

#include <stdatomic.h>

/* A script that Python objects and exported streams share. It needs no GIL. */
typedef struct SharedScript {
    atomic_size_t references;
    soliton_script *handle;
} SharedScript;

/* module.c */

/* Sets the Python exception for a failure, and returns NULL. */
PyObject *raise_error(soliton_status status, const soliton_error *error);
PyObject *none_or_error(soliton_status status, const soliton_error *error);
/* Takes text that the library returned. */
PyObject *text_or_error(soliton_status status, char *text, const soliton_error *error);
/* Zeroed. */
PyObject *new_object(PyObject *type);
void free_object(PyObject *object);

extern PyObject *script_type, *cursor_type;
extern PyType_Spec connection_spec, script_spec, cursor_spec;

/* Runs a statement without the GIL. Every call that can wait for the connection must, or a worker in a Python function
 * could wait for ever. */
#define WITHOUT_GIL(statement)                                                                                         \
    do {                                                                                                               \
        PyThreadState *saved_thread = PyEval_SaveThread();                                                             \
        statement;                                                                                                     \
        PyEval_RestoreThread(saved_thread);                                                                            \
    } while (0)

/* script.c */

/* Takes the handle. */
PyObject *wrap_script(soliton_script *handle);
void release_script(SharedScript *script);

/* Between these, on the main thread, Ctrl-C cancels the script before it reaches Python's own handler. */
bool begin_interruptible(SharedScript *script);
void end_interruptible(bool began);

/* cursor.c */

/* Takes the stream. */
PyObject *wrap_result(SharedScript *script, struct ArrowArrayStream *stream);

/* capsules.c: Arrow's PyCapsule protocol. These take the struct that they are given, even on failure. */

PyObject *wrap_schema(struct ArrowSchema *schema);
PyObject *wrap_array(struct ArrowArray *array);
PyObject *wrap_stream(struct ArrowArrayStream *stream);

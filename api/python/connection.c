/* The type `Connection`. It is closed when the last reference goes, so no call can find it closed. */
#include "api/python/native.h"

typedef struct Connection {
    PyObject base;
    soliton_connection *handle;
} Connection;

static PyObject *open_connection(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(keywords)) {
    Connection *self = (Connection *)new_object((PyObject *)type);
    if (!self)
        return NULL;
    soliton_error error;
    soliton_status status = soliton_open(&self->handle, &error);
    if (status == SOLITON_OK)
        return &self->base;
    Py_DECREF(&self->base);
    return raise_error(status, &error);
}

static void close_connection(Connection *self) {
    soliton_close(self->handle);
    free_object(&self->base);
}

typedef soliton_status PairCall(soliton_connection *, const char *, const char *, soliton_error *);

static PyObject *call_with_pair(Connection *self, PyObject *args, PairCall *call) {
    const char *name;
    const char *value;
    if (!PyArg_ParseTuple(args, "sy", &name, &value))
        return NULL;
    soliton_error error;
    soliton_status status;
    WITHOUT_GIL(status = call(self->handle, name, value, &error));
    return none_or_error(status, &error);
}

static PyObject *set(Connection *self, PyObject *args) { return call_with_pair(self, args, soliton_set); }

static PyObject *register_path(Connection *self, PyObject *args) {
    return call_with_pair(self, args, soliton_register_path);
}

static PyObject *get(Connection *self, PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name))
        return NULL;
    char *value = NULL;
    soliton_error error;
    soliton_status status;
    WITHOUT_GIL(status = soliton_get(self->handle, name, &value, &error));
    return text_or_error(status, value, &error);
}

static PyObject *register_arrow(Connection *self, PyObject *args) {
    const char *name;
    PyObject *capsule;
    int copies;
    if (!PyArg_ParseTuple(args, "sOp", &name, &capsule, &copies))
        return NULL;
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!stream)
        return NULL;
    soliton_error error;
    soliton_status status;
    WITHOUT_GIL(status = (copies ? soliton_copy_arrow : soliton_register_arrow)(self->handle, name, stream, &error));
    return none_or_error(status, &error);
}

static PyObject *unregister(Connection *self, PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name))
        return NULL;
    soliton_error error;
    soliton_status status;
    WITHOUT_GIL(status = soliton_unregister(self->handle, name, &error));
    return none_or_error(status, &error);
}

/* Moves the Python exception into `error`. */
static void describe_exception(soliton_error *error) {
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *description = PyObject_Repr(value);
    const char *text = description ? PyUnicode_AsUTF8AndSize(description, NULL) : NULL;
    snprintf(error->message, sizeof error->message, "%s", text ? text : "an exception");
    PyErr_Clear();
    Py_XDECREF(description);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

static bool move_out(PyObject *capsules, struct ArrowSchema *schema, struct ArrowArray *array) {
    PyObject *schema_capsule;
    PyObject *array_capsule;
    if (!PyArg_ParseTuple(capsules, "OO", &schema_capsule, &array_capsule))
        return false;
    struct ArrowSchema *held_schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    struct ArrowArray *held_array = held_schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (!held_array)
        return false;
    *schema = *held_schema;
    *array = *held_array;
    held_schema->release = NULL;
    held_array->release = NULL;
    return true;
}

static bool call_python(void *callable, struct ArrowSchema *schema, struct ArrowArray *arguments,
                        struct ArrowSchema *result_schema, struct ArrowArray *result, soliton_error *error) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *capsules = PyObject_CallFunction(callable, "NN", wrap_schema(schema), wrap_array(arguments));
    bool succeeded = capsules && move_out(capsules, result_schema, result);
    if (!succeeded)
        describe_exception(error);
    Py_XDECREF(capsules);
    PyGILState_Release(gil);
    return succeeded;
}

static void drop_callable(void *callable) {
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF((PyObject *)callable);
    PyGILState_Release(gil);
}

static PyObject *register_function(Connection *self, PyObject *args) {
    soliton_function function = {.call = call_python, .destroy = drop_callable};
    PyObject *callable;
    PyObject *types;
    int is_volatile;
    if (!PyArg_ParseTuple(args, "sOO!sp", &function.name, &callable, &PyTuple_Type, &types, &function.result_type,
                          &is_volatile))
        return NULL;
    Py_ssize_t count = PyTuple_Size(types);
    const char **names = PyMem_Calloc((size_t)count + 1, sizeof *names);
    if (!names)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        names[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(types, i), NULL);
    PyObject *outcome = NULL;
    if (!PyErr_Occurred()) {
        function.argument_types = names;
        function.argument_count = (size_t)count;
        function.is_volatile = is_volatile;
        function.state = Py_NewRef(callable);
        soliton_error error;
        soliton_status status;
        WITHOUT_GIL(status = soliton_register_function(self->handle, &function, &error));
        outcome = none_or_error(status, &error);
    }
    PyMem_Free(names);
    return outcome;
}

static PyObject *script(Connection *self, PyObject *args) {
    const char *sql;
    if (!PyArg_ParseTuple(args, "s", &sql))
        return NULL;
    soliton_script *handle;
    soliton_error error;
    soliton_status status = soliton_script_create(self->handle, sql, &handle, &error);
    return status == SOLITON_OK ? wrap_script(handle) : raise_error(status, &error);
}

static PyObject *task(Connection *self, PyObject *args) {
    const char *description;
    Py_ssize_t size;
    PyObject *capsule;
    if (!PyArg_ParseTuple(args, "y#O", &description, &size, &capsule))
        return NULL;
    struct ArrowArrayStream *blocks = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!blocks)
        return NULL;
    soliton_script *handle;
    soliton_error error;
    soliton_status status = soliton_task_create(self->handle, description, (size_t)size, blocks, &handle, &error);
    return status == SOLITON_OK ? wrap_script(handle) : raise_error(status, &error);
}

static PyObject *cancel(Connection *self, PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(soliton_cancel(self->handle));
}

static PyObject *progress(Connection *self, PyObject *Py_UNUSED(args)) {
    return PyFloat_FromDouble(soliton_progress(self->handle));
}

static PyObject *profile(Connection *self, PyObject *is_html) {
    char *text = NULL;
    soliton_error error;
    soliton_status status =
        soliton_profile(self->handle, is_html == Py_True ? SOLITON_PROFILE_HTML : SOLITON_PROFILE_JSON, &text, &error);
    return text_or_error(status, text, &error);
}

static PyMethodDef methods[] = {
    {"set", (PyCFunction)set, METH_VARARGS, NULL},
    {"get", (PyCFunction)get, METH_VARARGS, NULL},
    {"register_path", (PyCFunction)register_path, METH_VARARGS, NULL},
    {"register_arrow", (PyCFunction)register_arrow, METH_VARARGS, NULL},
    {"register_function", (PyCFunction)register_function, METH_VARARGS, NULL},
    {"unregister", (PyCFunction)unregister, METH_VARARGS, NULL},
    {"script", (PyCFunction)script, METH_VARARGS, NULL},
    {"task", (PyCFunction)task, METH_VARARGS, NULL},
    {"cancel", (PyCFunction)cancel, METH_NOARGS, NULL},
    {"progress", (PyCFunction)progress, METH_NOARGS, NULL},
    {"profile", (PyCFunction)profile, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, open_connection}, {Py_tp_dealloc, close_connection}, {Py_tp_methods, methods}, {0, NULL}};

PyType_Spec connection_spec = {"soliton._native.Connection", sizeof(Connection), 0, Py_TPFLAGS_DEFAULT, slots};

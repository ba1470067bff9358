/* The module `soliton._native`, and what its types share. */
#include "api/python/native.h"

PyObject *script_type, *cursor_type;
static PyObject *make_error;

static PyObject *decode(const char *text) { return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace"); }

PyObject *raise_error(soliton_status status, const soliton_error *error) {
    if (PyErr_CheckSignals())
        return NULL;
    PyObject *exception = PyObject_CallFunction(make_error, "isNL", (int)status, error->error_class,
                                                decode(error->message), (long long)error->position);
    if (exception) {
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
        Py_DECREF(exception);
    }
    return NULL;
}

PyObject *none_or_error(soliton_status status, const soliton_error *error) {
    return status == SOLITON_OK ? Py_NewRef(Py_None) : raise_error(status, error);
}

PyObject *text_or_error(soliton_status status, char *text, const soliton_error *error) {
    if (status != SOLITON_OK)
        return raise_error(status, error);
    PyObject *string = decode(text);
    soliton_text_free(text);
    return string;
}

PyObject *new_object(PyObject *type) { return PyType_GenericAlloc((PyTypeObject *)type, 0); }

void free_object(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyObject **type) {
    *type = PyType_FromSpec(spec);
    return *type && !PyModule_AddType(module, (PyTypeObject *)*type);
}

PyMODINIT_FUNC PyInit__native(void); // NOLINT(bugprone-reserved-identifier)

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "soliton._native", .m_size = -1};
    static PyObject *connection_type;
    PyObject *errors = PyImport_ImportModule("soliton._errors");
    make_error = errors ? PyObject_GetAttrString(errors, "make_error") : NULL;
    Py_XDECREF(errors);
    PyObject *module = make_error ? PyModule_Create(&definition) : NULL;
    if (module && add_type(module, &connection_spec, &connection_type) &&
        add_type(module, &script_spec, &script_type) && add_type(module, &cursor_spec, &cursor_type) &&
        !PyModule_AddStringConstant(module, "version", soliton_version()))
        return module;
    Py_XDECREF(module);
    return NULL;
}

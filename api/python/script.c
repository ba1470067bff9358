/* The type `Script`, and Ctrl-C. */
#include "api/python/native.h"

#include <signal.h>
#include <unistd.h>

static soliton_script *_Atomic interruptible;
static struct sigaction python_action;

/* Libraries such as Polars put a handler of their own, of the longer kind, before Python's. */
static void interrupt(int signal_number, siginfo_t *details, void *machine) {
    soliton_script_cancel(interruptible);
    if (python_action.sa_flags & SA_SIGINFO)
        python_action.sa_sigaction(signal_number, details, machine);
    else
        python_action.sa_handler(signal_number);
}

/* Python runs its signal handlers only between bytecodes, so it would notice Ctrl-C only after the query. */
bool begin_interruptible(SharedScript *script) {
    if (gettid() != getpid() || interruptible)
        return false;
    sigaction(SIGINT, NULL, &python_action);
    if (python_action.sa_handler == SIG_IGN || python_action.sa_handler == SIG_DFL)
        return false;
    struct sigaction action = python_action;
    action.sa_sigaction = interrupt;
    action.sa_flags |= SA_SIGINFO;
    interruptible = script->handle;
    sigaction(SIGINT, &action, NULL);
    return true;
}

void end_interruptible(bool began) {
    if (!began)
        return;
    sigaction(SIGINT, &python_action, NULL);
    interruptible = NULL;
}

typedef struct Script {
    PyObject base;
    SharedScript *shared;
} Script;

void release_script(SharedScript *script) {
    if (atomic_fetch_sub(&script->references, 1) > 1)
        return;
    soliton_script_free(script->handle);
    free(script);
}

PyObject *wrap_script(soliton_script *handle) {
    SharedScript *shared = malloc(sizeof *shared);
    Script *self = (Script *)(shared ? new_object(script_type) : PyErr_NoMemory());
    if (!self) {
        soliton_script_free(handle);
        free(shared);
        return NULL;
    }
    *shared = (SharedScript){1, handle};
    self->shared = shared;
    return &self->base;
}

static void destroy(Script *self) {
    release_script(self->shared);
    free_object(&self->base);
}

static PyObject *bind_value(Script *self, PyObject *args) {
    const char *name;
    int type;
    long long integer;
    soliton_value value;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(args, "ziLdy#", &name, &type, &integer, &value.real, &value.bytes, &length))
        return NULL;
    value.type = (soliton_type)type;
    value.integer = integer;
    value.length = (size_t)length;
    soliton_error error;
    return none_or_error(soliton_script_bind(self->shared->handle, name, value, &error), &error);
}

static PyObject *bind_arrow(Script *self, PyObject *args) {
    PyObject *schema_capsule;
    PyObject *array_capsule;
    int by_name;
    if (!PyArg_ParseTuple(args, "(OO)p", &schema_capsule, &array_capsule, &by_name))
        return NULL;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    const struct ArrowArray *batch = schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (!batch)
        return NULL;
    soliton_error error;
    return none_or_error(soliton_script_bind_arrow(self->shared->handle, schema, batch, 0, by_name, &error), &error);
}

static PyObject *distribute(Script *self, PyObject *args) {
    Py_ssize_t partitions;
    if (!PyArg_ParseTuple(args, "n", &partitions))
        return NULL;
    soliton_error error;
    return none_or_error(soliton_script_distribute(self->shared->handle, (size_t)partitions, &error), &error);
}

typedef soliton_status Stepper(soliton_script *, struct ArrowArrayStream *, soliton_error *);

static PyObject *run(Script *self, Stepper *step) {
    struct ArrowArrayStream stream;
    soliton_error error;
    soliton_status status;
    bool began = begin_interruptible(self->shared);
    WITHOUT_GIL(status = step(self->shared->handle, &stream, &error));
    end_interruptible(began);
    if (status == SOLITON_DONE)
        return Py_NewRef(Py_None);
    return status == SOLITON_OK ? wrap_result(self->shared, &stream) : raise_error(status, &error);
}

static PyObject *next(Script *self, PyObject *Py_UNUSED(args)) { return run(self, soliton_script_next); }

static PyObject *finish(Script *self, PyObject *Py_UNUSED(args)) { return run(self, soliton_script_finish); }

static PyObject *profile(Script *self, PyObject *is_html) {
    char *text = NULL;
    soliton_error error;
    soliton_profile_format format = is_html == Py_True ? SOLITON_PROFILE_HTML : SOLITON_PROFILE_JSON;
    soliton_status status = soliton_script_profile(self->shared->handle, format, &text, &error);
    return text_or_error(status, text, &error);
}

static PyMethodDef methods[] = {
    {"bind", (PyCFunction)bind_value, METH_VARARGS, NULL},
    {"bind_arrow", (PyCFunction)bind_arrow, METH_VARARGS, NULL},
    {"distribute", (PyCFunction)distribute, METH_VARARGS, NULL},
    {"next", (PyCFunction)next, METH_NOARGS, NULL},
    {"finish", (PyCFunction)finish, METH_NOARGS, NULL},
    {"profile", (PyCFunction)profile, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot slots[] = {{Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0, NULL}};

PyType_Spec script_spec = {"soliton._native.Script", sizeof(Script), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

/* The type `Cursor`: a result that can be exported as a stream.
 *
 * Some consumers export a stream just for its schema, so any number may be exported. The first that asks for rows
 * gets them all, and the others fail: none ever passes for an empty or shorter result. */
#include "api/python/native.h"

typedef struct Source {
    atomic_size_t references;
    SharedScript *script;
    struct ArrowArrayStream stream;
    atomic_bool is_claimed;
} Source;

typedef struct View {
    Source *source;
    bool has_claim, was_refused;
} View;

static void release_source(Source *source) {
    if (atomic_fetch_sub(&source->references, 1) > 1)
        return;
    source->stream.release(&source->stream);
    release_script(source->script);
    free(source);
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out) {
    struct ArrowArrayStream *stream = &((View *)self->private_data)->source->stream;
    return stream->get_schema(stream, out);
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    View *view = self->private_data;
    Source *source = view->source;
    view->has_claim = view->has_claim || !atomic_exchange(&source->is_claimed, true);
    view->was_refused = !view->has_claim;
    if (view->was_refused)
        return EINVAL;
    if (!PyGILState_GetThisThreadState())
        return source->stream.get_next(&source->stream, out);

    /* The consumer may or may not hold the GIL. */
    int code;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool began = begin_interruptible(source->script);
    WITHOUT_GIL(code = source->stream.get_next(&source->stream, out));
    end_interruptible(began);
    PyGILState_Release(gil);
    return code;
}

static const char *get_last_error(struct ArrowArrayStream *self) {
    const View *view = self->private_data;
    if (view->was_refused)
        return "The result has already been read. Keep it with to_arrow(), or run the query again.";
    return view->source->stream.get_last_error(&view->source->stream);
}

static void release_view(struct ArrowArrayStream *self) {
    View *view = self->private_data;
    release_source(view->source);
    free(view);
    self->release = NULL;
}

typedef struct Cursor {
    PyObject base;
    Source *source;
} Cursor;

PyObject *wrap_result(SharedScript *script, struct ArrowArrayStream *stream) {
    Source *source = malloc(sizeof *source);
    Cursor *self = (Cursor *)(source ? new_object(cursor_type) : PyErr_NoMemory());
    if (!self) {
        stream->release(stream);
        free(source);
        return NULL;
    }
    atomic_fetch_add(&script->references, 1);
    *source = (Source){1, script, *stream, false};
    self->source = source;
    return &self->base;
}

static void destroy(Cursor *self) {
    release_source(self->source);
    free_object(&self->base);
}

static PyObject *export_stream(Cursor *self, PyObject *Py_UNUSED(args)) {
    View *view = calloc(1, sizeof *view);
    if (!view)
        return PyErr_NoMemory();
    view->source = self->source;
    atomic_fetch_add(&self->source->references, 1);
    return wrap_stream(&(struct ArrowArrayStream){get_schema, get_next, get_last_error, release_view, view});
}

static PyObject *check(Cursor *self, PyObject *Py_UNUSED(args)) {
    soliton_error error;
    return none_or_error(soliton_result_status(&self->source->stream, &error), &error);
}

static PyMethodDef methods[] = {
    {"export", (PyCFunction)export_stream, METH_NOARGS, NULL},
    {"check", (PyCFunction)check, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot slots[] = {{Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0, NULL}};

PyType_Spec cursor_spec = {"soliton._native.Cursor", sizeof(Cursor), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

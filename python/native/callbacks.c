/* The library's calls back to us, and the way that their exceptions and log lines reach Python.
 *
 * A ctypes callback would print an exception and drop it, Ctrl-C included. Here one waits until the
 * library has returned, and native_check() raises it. */
#include "native.h"

#include <stdatomic.h>
#include <string.h>

static PyObject *raise_error, *write_log;

static _Thread_local PyObject *pending;

/* Moves the current exception to `pending`. Nothing replaces a Ctrl-C or an exit that is there. */
static void hold_exception(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    if (pending && !PyErr_GivenExceptionMatches(pending, PyExc_Exception)) {
        Py_DECREF(value);
        return;
    }
    Py_XDECREF(pending);
    pending = value;
}

/* Drops the result of a call, or holds its exception. */
static bool succeeded(PyObject *result)
{
    if (!result)
        hold_exception();
    Py_XDECREF(result);
    return result != NULL;
}

bool native_progress(void *user, int64_t done, int64_t total)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    const bool go_on =
        succeeded(PyErr_CheckSignals()
                      ? NULL
                      : PyObject_CallFunction(user, "LL", (long long)done, (long long)total));
    PyGILState_Release(gil);
    return go_on;
}

void *native_allocate(void *user, vw_device device, size_t bytes, void *cuda_stream)
{
    (void)device;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *address = PyObject_CallFunction(PyTuple_GetItem(user, 0), "nK", (Py_ssize_t)bytes,
                                              (unsigned long long)cuda_stream);
    void *memory = address ? PyLong_AsVoidPtr(address) : NULL;
    if (PyErr_Occurred())
        hold_exception();
    Py_XDECREF(address);
    PyGILState_Release(gil);
    return memory;
}

void native_free(void *user, vw_device device, void *memory, size_t bytes, void *cuda_stream)
{
    (void)device, (void)bytes, (void)cuda_stream;
    const PyGILState_STATE gil = PyGILState_Ensure();
    succeeded(PyObject_CallFunction(PyTuple_GetItem(user, 1), "K", (unsigned long long)memory));
    PyGILState_Release(gil);
}

PyObject *native_call_through_interrupts(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *function, *argument;
    if (!PyArg_ParseTuple(arguments, "OO", &function, &argument))
        return NULL;
    bool interrupted = false;
    PyObject *result;
    while (!(result = PyObject_CallFunctionObjArgs(function, argument, NULL)) &&
           PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) {
        PyErr_Clear();
        interrupted = true;
    }
    if (interrupted)
        PyErr_SetInterrupt();
    return result;
}

/* Lines are queued without the GIL or a lock, so that neither a worker thread nor a fork can be
 * caught waiting for one. */
typedef struct line {
    struct line *next;
    vw_log_level level;
    char text[];
} line;

static line *_Atomic newest_line;

static void queue_line(void *user, vw_log_level level, const char *message)
{
    (void)user;
    const size_t size = strlen(message) + 1;
    line *made = malloc(sizeof *made + size);
    if (!made)
        return;
    made->level = level;
    memcpy(made->text, message, size);
    made->next = atomic_load(&newest_line);
    while (!atomic_compare_exchange_weak(&newest_line, &made->next, made))
        continue;
}

/* False, with the exception set, if writing one failed. */
static bool write_queued_lines(void)
{
    line *oldest = NULL;
    for (line *next, *each = atomic_exchange(&newest_line, NULL); each; each = next) {
        next = each->next;
        each->next = oldest;
        oldest = each;
    }
    for (line *next, *each = oldest; each; each = next) {
        next = each->next;
        if (!PyErr_Occurred())
            Py_XDECREF(PyObject_CallFunction(write_log, "iy", (int)each->level, each->text));
        free(each);
    }
    return !PyErr_Occurred();
}

PyObject *native_start(PyObject *module, PyObject *arguments)
{
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OO", &raise_error, &write_log))
        return NULL;
    Py_INCREF(raise_error);
    Py_INCREF(write_log);
    vw_set_log(queue_line, NULL);
    Py_RETURN_NONE;
}

PyObject *native_check(PyObject *module, PyObject *status)
{
    (void)module;
    const bool failed = PyLong_AsLong(status) != VW_OK;
    if (!failed && !pending && !atomic_load(&newest_line))
        Py_RETURN_NONE;

    /* Both are taken first, since a log handler may call the library again. */
    PyObject *held = pending;
    pending = NULL;
    PyObject *message = PyBytes_FromString(vw_last_error());
    if (message && write_queued_lines()) {
        /* An allocator's exception is void if the library's second try succeeded. */
        if (held && (failed || !PyErr_GivenExceptionMatches(held, PyExc_Exception)))
            PyErr_SetObject((PyObject *)Py_TYPE(held), held);
        else if (failed)
            Py_XDECREF(PyObject_CallFunctionObjArgs(raise_error, status, message, NULL));
    }
    Py_XDECREF(held);
    Py_XDECREF(message);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

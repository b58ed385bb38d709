/* voxweld._native: the little that ctypes cannot do safely or quickly. _native.pyi documents it. */
#ifndef VW_PYTHON_NATIVE_H
#define VW_PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030A0000 /* one binary for Python 3.10 and later */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <voxweld/voxweld.h>

PyObject *native_describe(PyObject *module, PyObject *capsule);
PyObject *native_describe_each(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *native_export(PyObject *module, PyObject *arguments);

PyObject *native_start(PyObject *module, PyObject *arguments);
PyObject *native_check(PyObject *module, PyObject *status);
PyObject *native_call_through_interrupts(PyObject *module, PyObject *arguments);

/* For the library to call, on a thread that has let go of the GIL. `user` is a Python object. */
vw_progress_fn native_progress;
vw_allocate_fn native_allocate;
vw_free_fn native_free;

#endif

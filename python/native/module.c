#include "native.h"

static PyMethodDef methods[] = {
    {"call_through_interrupts", native_call_through_interrupts, METH_VARARGS, NULL},
    {"check", native_check, METH_O, NULL},
    {"describe", native_describe, METH_O, NULL},
    {"describe_each", (PyCFunction)(void (*)(void))native_describe_each, METH_FASTCALL, NULL},
    {"export", native_export, METH_VARARGS, NULL},
    {"start", native_start, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "voxweld._native", .m_size = -1,
                                 .m_methods = methods};

static bool add_address(PyObject *module, const char *name, void *function)
{
    PyObject *address = PyLong_FromVoidPtr(function);
    const bool added = PyModule_AddObjectRef(module, name, address) == 0;
    Py_XDECREF(address);
    return added;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && !(add_address(module, "PROGRESS", (void *)native_progress) &&
                    add_address(module, "ALLOCATE", (void *)native_allocate) &&
                    add_address(module, "FREE", (void *)native_free)))
        Py_CLEAR(module);
    return module;
}

/* Between DLPack's capsules and the bytes of a vw_tensor. */
#include "native.h"

#include "dlpack_types.h"

#include <string.h>

static const char LEGACY[] = "dltensor";
static const char VERSIONED[] = "dltensor_versioned";
static const char EXCHANGE[] = "dlpack_exchange_api";

static const uint8_t CODES[] = {
    [VW_UINT8] = DL_UINT,    [VW_UINT16] = DL_UINT,     [VW_UINT32] = DL_UINT,
    [VW_INT8] = DL_INT,      [VW_INT16] = DL_INT,       [VW_INT32] = DL_INT,
    [VW_INT64] = DL_INT,     [VW_FLOAT16] = DL_FLOAT,   [VW_FLOAT32] = DL_FLOAT,
    [VW_FLOAT64] = DL_FLOAT, [VW_BFLOAT16] = DL_BFLOAT,
};

/* Zero if we have no such dtype. */
static vw_dtype dtype_of(const dl_tensor *tensor)
{
    for (vw_dtype dtype = 1; dtype < sizeof CODES && tensor->lanes == 1; dtype++)
        if (CODES[dtype] == tensor->code && 8 * vw_dtype_size(dtype) == tensor->bits)
            return dtype;
    return 0;
}

static const dl_tensor *tensor_in(PyObject *capsule)
{
    if (!PyCapsule_IsValid(capsule, VERSIONED)) {
        const dl_legacy *legacy = PyCapsule_GetPointer(capsule, LEGACY);
        return legacy ? &legacy->tensor : NULL;
    }
    const dl_versioned *versioned = PyCapsule_GetPointer(capsule, VERSIONED);
    if (versioned->major == DL_MAJOR_VERSION)
        return &versioned->tensor;
    PyErr_Format(PyExc_BufferError, "the array came in DLPack %u, not 1", versioned->major);
    return NULL;
}

static PyObject *describe(const dl_tensor *given)
{
    const vw_dtype dtype = dtype_of(given);
    const bool on_gpu = given->device_type == DL_CUDA || given->device_type == DL_CUDA_MANAGED;
    if (!on_gpu && given->device_type != DL_CPU && given->device_type != DL_CUDA_HOST)
        return PyErr_Format(PyExc_BufferError, "the array is on neither the CPU nor a CUDA GPU");
    if (!dtype)
        return PyErr_Format(PyExc_BufferError,
                            "Voxweld has no dtype of DLPack's code %d in %d bits", given->code,
                            given->bits);
    if (given->rank > VW_MAX_RANK)
        return PyErr_Format(PyExc_BufferError, "the array has %d axes; the most is %d", given->rank,
                            VW_MAX_RANK);

    const vw_device device =
        on_gpu ? (vw_device){VW_DEVICE_CUDA, given->device_id} : (vw_device){0};
    void *data = given->data ? (char *)given->data + given->byte_offset : NULL;
    vw_tensor tensor = vw_tensor_packed(device, data, dtype, given->rank, given->shape);
    /* An axis of one element may have any stride, even a negative one. */
    for (int axis = 0; given->strides && axis < given->rank; axis++)
        if (given->shape[axis] > 1)
            tensor.strides[axis] = given->strides[axis];
    return PyBytes_FromStringAndSize((const char *)&tensor, sizeof tensor);
}

PyObject *native_describe(PyObject *module, PyObject *capsule)
{
    (void)module;
    const dl_tensor *given = tensor_in(capsule);
    return given ? describe(given) : NULL;
}

static PyObject *describe_array(const dl_exchange *exchange, PyObject *to_dlpack, PyObject *array)
{
    if (array == Py_None)
        return Py_NewRef(Py_None);
    if (exchange && exchange->major == DL_MAJOR_VERSION && exchange->view) {
        dl_tensor view;
        return exchange->view(array, &view) == 0 ? describe(&view) : NULL;
    }
    PyObject *capsule = PyObject_CallFunctionObjArgs(to_dlpack, array, NULL);
    PyObject *described = capsule ? native_describe(NULL, capsule) : NULL;
    Py_XDECREF(capsule);
    return described;
}

PyObject *native_describe_each(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module;
    PyObject *all = PyTuple_New(count - 2);
    if (!all)
        return NULL;
    const dl_exchange *exchange = PyCapsule_IsValid(arguments[0], EXCHANGE)
                                      ? PyCapsule_GetPointer(arguments[0], EXCHANGE)
                                      : NULL;
    for (Py_ssize_t i = 2; all && i < count; i++) {
        PyObject *described = describe_array(exchange, arguments[1], arguments[i]);
        if (!described || PyTuple_SetItem(all, i - 2, described) != 0)
            Py_CLEAR(all);
    }
    return all;
}

/* Only one of the two forms is handed out. Each has the loan as its owner. */
typedef struct loan {
    dl_legacy legacy;
    dl_versioned versioned;
    vw_tensor tensor; /* holds the shape and the strides */
    PyObject *lender;
} loan;

/* A consumer may let go on any thread, and even after the interpreter has ended. */
static void end_loan(loan *ended)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(ended->lender);
        PyGILState_Release(gil);
    }
    free(ended);
}

static void delete_legacy(dl_legacy *legacy)
{
    end_loan(legacy->owner);
}

static void delete_versioned(dl_versioned *versioned)
{
    end_loan(versioned->owner);
}

/* A consumer renames the capsule that it takes over. */
static void delete_unless_taken(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, LEGACY))
        delete_legacy(PyCapsule_GetPointer(capsule, LEGACY));
    else if (PyCapsule_IsValid(capsule, VERSIONED))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
}

PyObject *native_export(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *bytes;
    Py_ssize_t size;
    PyObject *lender;
    int is_versioned;
    if (!PyArg_ParseTuple(arguments, "y#Op", &bytes, &size, &lender, &is_versioned))
        return NULL;
    if (size != sizeof(vw_tensor))
        return PyErr_Format(PyExc_ValueError, "%zd bytes are no vw_tensor", size);
    loan *made = malloc(sizeof *made);
    if (!made)
        return PyErr_NoMemory();

    vw_tensor *tensor = memcpy(&made->tensor, bytes, sizeof *tensor);
    const dl_tensor lent = {
        .data = tensor->data,
        .device_type = tensor->device.type == VW_DEVICE_CUDA ? DL_CUDA : DL_CPU,
        .device_id = tensor->device.index,
        .rank = tensor->rank,
        .code = CODES[tensor->dtype],
        .bits = 8 * vw_dtype_size(tensor->dtype),
        .lanes = 1,
        .shape = tensor->shape,
        .strides = tensor->strides,
    };
    made->legacy = (dl_legacy){lent, made, delete_legacy};
    made->versioned = (dl_versioned){DL_MAJOR_VERSION, 0, made, delete_versioned, 0, lent};
    made->lender = Py_NewRef(lender);
    PyObject *capsule = is_versioned
                            ? PyCapsule_New(&made->versioned, VERSIONED, delete_unless_taken)
                            : PyCapsule_New(&made->legacy, LEGACY, delete_unless_taken);
    if (!capsule)
        end_loan(made);
    return capsule;
}

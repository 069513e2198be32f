//===- Arrays.cpp - Python's arrays as DLPack's tensors -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

#include <cstring>
#include <string_view>

using namespace weft::python;

static_assert(sizeof(Py_ssize_t) == sizeof(int64_t));

namespace {
/// The letters of the `struct` module for one kind of element.
struct Format {
  uint8_t code;
  std::string_view letters;
};

struct Result {
  PyObject base;
  /// Shared with those who have taken it by DLPack.
  std::shared_ptr<DLManagedTensor> managed;
  /// In bytes.
  Py_ssize_t *strides;
};
} // namespace

static constexpr Format formats[] = {{WEFT_DL_BOOL, "?"},
                                     {kDLInt, "bhilq"},
                                     {kDLUInt, "BHILQ"},
                                     {kDLFloat, "efd"}};

static PyObject *resultType;

static Result &toResult(PyObject *self) {
  return *reinterpret_cast<Result *>(self);
}

static std::nullptr_t refuse(const char *reason) {
  PyErr_SetString(PyExc_BufferError, reason);
  return nullptr;
}

const DLTensor *Argument::shareNumber(PyObject *value) {
  tensor.data = &number;
  if (PyBool_Check(value)) {
    number.truth = value == Py_True;
    tensor.dtype = {WEFT_DL_BOOL, 8, 1};
  } else if (PyLong_CheckExact(value)) {
    number.integer = PyLong_AsLongLong(value);
    tensor.dtype = {kDLInt, 64, 1};
  } else {
    number.real = PyFloat_AsDouble(value);
    tensor.dtype = {kDLFloat, 64, 1};
  }
  return PyErr_Occurred() ? nullptr : &tensor;
}

const DLTensor *Argument::shareBuffer(PyObject *value, bool isWritten) {
  if (PyObject_GetBuffer(value, &view,
                         isWritten ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0)
    return nullptr;
  std::string_view letters = view.format;
  if (letters.size() == 2 && std::strchr("@=<", letters.front()))
    letters.remove_prefix(1);
  for (const Format &format : formats)
    if (letters.size() == 1 &&
        format.letters.find(letters) != std::string_view::npos)
      tensor.dtype = {format.code, static_cast<uint8_t>(view.itemsize * 8), 1};
  if (tensor.dtype.lanes == 0)
    return refuse("Weft has no such elements");

  tensor.data = view.buf;
  tensor.ndim = view.ndim;
  tensor.shape = view.shape;
  if (PyBuffer_IsContiguous(&view, 'C'))
    return &tensor;
  for (int axis = 0; axis < view.ndim; ++axis) {
    if (view.strides[axis] % view.itemsize != 0)
      return refuse("a stride is no whole number of elements");
    strides.push_back(view.strides[axis] / view.itemsize);
  }
  tensor.strides = strides.data();
  return &tensor;
}

const DLTensor *Argument::share(PyObject *value, bool isWritten) {
  if (!isWritten && (PyBool_Check(value) || PyLong_CheckExact(value) ||
                     PyFloat_CheckExact(value)))
    return shareNumber(value);
  if (Py_TYPE(value) == reinterpret_cast<PyTypeObject *>(resultType))
    return &toResult(value).managed->dl_tensor;
  if (PyObject_CheckBuffer(value))
    return shareBuffer(value, isWritten);
  // A capsule that keeps its name calls the deleter itself.
  capsule.reset(PyObject_CallMethod(value, "__dlpack__", nullptr));
  void *managed =
      capsule ? PyCapsule_GetPointer(capsule.get(), "dltensor") : nullptr;
  return managed ? &static_cast<DLManagedTensor *>(managed)->dl_tensor
                 : nullptr;
}

/// Null for `bf16`, and for what Weft does not know.
static const char *spell(DLDataType type) {
  const char *const names[][4] = {
      {"b", "h", "i", "l"}, {"B", "H", "I", "L"}, {nullptr, "e", "f", "d"}};
  static_assert(kDLInt == 0 && kDLUInt == 1 && kDLFloat == 2);
  if (type.code == WEFT_DL_BOOL)
    return "?";
  return type.code > kDLFloat || type.bits < 8 || type.bits > 64 ||
                 type.lanes != 1
             ? nullptr
             : names[type.code][__builtin_ctz(type.bits / 8)];
}

static int getBuffer(PyObject *self, Py_buffer *view, int flags) {
  Result &result = toResult(self);
  const DLTensor &tensor = result.managed->dl_tensor;
  const char *format = spell(tensor.dtype);
  view->obj = nullptr;
  if (!format || tensor.device.device_type != kDLCPU || !tensor.strides ||
      (flags & PyBUF_RECORDS_RO) != PyBUF_RECORDS_RO) {
    refuse("a result needs a reader that takes its type and its shape");
    return -1;
  }
  *view = {};
  view->buf = tensor.data;
  view->obj = Py_NewRef(self);
  view->len = view->itemsize = tensor.dtype.bits / 8;
  view->ndim = tensor.ndim;
  view->format = const_cast<char *>(format);
  view->shape = tensor.shape;
  view->strides = result.strides;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    view->strides[axis] = tensor.strides[axis] * view->itemsize;
    view->len *= tensor.shape[axis];
  }
  return 0;
}

static void destroyResult(PyObject *self) {
  Result &result = toResult(self);
  Reference type = own(reinterpret_cast<PyObject *>(Py_TYPE(self)));
  std::destroy_at(&result.managed);
  delete[] result.strides;
  PyObject_Free(self);
}

static PyObject *describe(PyObject *self, PyObject *) {
  const DLTensor &tensor = toResult(self).managed->dl_tensor;
  Reference shape = own(PyTuple_New(tensor.ndim));
  for (int axis = 0; shape && axis < tensor.ndim; ++axis)
    PyTuple_SetItem(shape.get(), axis, PyLong_FromLongLong(tensor.shape[axis]));
  return Py_BuildValue("zN(ii)", spell(tensor.dtype), shape.release(),
                       tensor.device.device_type, tensor.device.device_id);
}

/// A consumer renames the capsule, and may call the deleter without the GIL.
static PyObject *makeCapsule(PyObject *self, PyObject *) {
  using Owner = std::shared_ptr<DLManagedTensor>;
  const Owner &owner = toResult(self).managed;
  auto *lent = new DLManagedTensor{
      owner->dl_tensor, new Owner(owner), [](DLManagedTensor *own) {
        delete static_cast<Owner *>(own->manager_ctx);
        delete own;
      }};
  PyObject *capsule = PyCapsule_New(lent, "dltensor", [](PyObject *unused) {
    if (PyCapsule_IsValid(unused, "dltensor")) {
      auto *left = static_cast<DLManagedTensor *>(
          PyCapsule_GetPointer(unused, "dltensor"));
      left->deleter(left);
    }
  });
  if (!capsule)
    lent->deleter(lent);
  return capsule;
}

PyObject *weft::python::adoptCapsule(PyObject *, PyObject *capsule) {
  void *managed = PyCapsule_GetPointer(capsule, "dltensor");
  if (!managed || PyCapsule_SetName(capsule, "used_dltensor") != 0)
    return nullptr;
  return wrapResult(static_cast<DLManagedTensor *>(managed));
}

bool weft::python::defineResultType() {
  static PyMethodDef methods[] = {
      {"describe", describe, METH_NOARGS, nullptr},
      {"capsule", makeCapsule, METH_NOARGS, nullptr},
      {}};
  PyType_Slot slots[] = {
      {Py_tp_methods, methods},
      {Py_bf_getbuffer, reinterpret_cast<void *>(getBuffer)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroyResult)},
      {}};
  PyType_Spec spec = {"weft._native.Result", sizeof(Result), 0,
                      Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  resultType = PyType_FromSpec(&spec);
  return resultType;
}

PyObject *weft::python::wrapResult(DLManagedTensor *tensor) {
  std::shared_ptr<DLManagedTensor> owner(tensor, [](DLManagedTensor *own) {
    if (own->deleter)
      own->deleter(own);
  });
  auto *result =
      PyObject_New(Result, reinterpret_cast<PyTypeObject *>(resultType));
  if (!result)
    return nullptr;
  new (&result->managed) std::shared_ptr<DLManagedTensor>(std::move(owner));
  result->strides = new Py_ssize_t[tensor->dl_tensor.ndim];
  return &result->base;
}

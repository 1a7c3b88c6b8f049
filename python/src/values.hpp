// Python's arrays and expressions: the library's own, and where their memory comes from.
#pragma once

#include <onepass/expr.hpp>
#include <optional>

#include "dlpack.hpp"
#include "interpreter.hpp"

namespace onepass::python {

/// PyTorch or CuPy: a library with a current stream, and an allocator that is ordered by it.
struct Library {
  /// A `_support.Library`.
  nb::object adapter;
  bool is_torch = false;
  /// If there is one, it stands in for calls through Python.
  const dlpack::ExchangeApi* api = nullptr;
};

struct Source {
  Device device;
  /// Keeps another library's memory. Empty for our own.
  std::shared_ptr<void> owner = {};
  const Library* library = nullptr;
  /// The stream on which `library` allocated the memory, if we asked it to.
  std::optional<Stream> home = {};
  bool writable = true;
  /// Without a version, DLPack cannot say whether memory is read-only. Such memory can be passed on as it came.
  bool unversioned = false;
};
using Sources = std::vector<std::shared_ptr<const Source>>;

/// Adds those that are new.
void merge(Sources& sources, const Sources& more);

struct PyExpr {
  AnyExpr expr;
  /// Of every array that it reads. The first gives the device.
  Sources sources;
};

struct PyArray : PyExpr {
  PyArray(const Array& of, const std::shared_ptr<const Source>& source) : PyExpr{of, {source}}, array(of) {}
  /// In our own memory.
  explicit PyArray(const Array& of) : PyArray(of, std::make_shared<const Source>(Source{of.device()})) {}
  const Source& source() const { return *sources[0]; }

  Array array;
};

/// How to read a foreign array's axes; see axes.hpp.
using AxisNames = std::optional<std::string_view>;

/// With no copy, from an Array or anything that speaks DLPack or that NumPy can view.
PyArray to_array(nb::handle object, AxisNames axes = {});
/// Also from an Expr, or from named parts in a dict or a named tuple.
PyExpr to_expr(nb::handle object, AxisNames axes = {});
/// As the place for a result of `shape`.
PyArray to_destination(nb::handle object, const Shape& shape);

/// From the library's allocator, on its current stream.
PyArray allocate(const Library& library, const Shape& shape, const Stream& current);

/// A copy, in our own memory.
PyArray copy_to(const PyArray& from, Device device);

/// `Array.__dlpack__`.
nb::object export_array(const PyArray& from, std::optional<std::intptr_t> stream, bool versioned,
                        std::optional<std::pair<int, int>> device, std::optional<bool> copy);

}  // namespace onepass::python

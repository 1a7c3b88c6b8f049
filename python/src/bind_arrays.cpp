#include <algorithm>
#include <onepass/axes.hpp>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/shape.hpp"
#include "bindings.hpp"

namespace onepass::python {
namespace {

constexpr std::array<std::string_view, 3> order_names{"", "rgb", "bgr"};

template <class Enum>
Enum choose(std::string_view what, std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) fail("'{:.40}' is not {}", word, what);
  return static_cast<Enum>(found - names.begin());
}

Type type_named(nb::handle type) {
  return choose<Type>("an element type", type_names, nb::cast<std::string>(support("as_word")(type)));
}

PyArray as_array(nb::handle object, AxisNames axes, AxisNames order, bool keep_alpha) {
  const PyArray given = to_array(object, axes);
  Shape shape = given.array.shape();
  if (order) shape.order = choose<Order>("rgb or bgr", order_names, *order);
  if (order && shape.channels < 3) fail("a channel order needs 3 or 4 channels, got {}", to_string(shape));
  shape.keeps_alpha |= keep_alpha;
  check_shape(shape);
  return {given.array.alias(shape, given.array.strides(), given.array.data()), given.sources[0]};
}

PyArray zeros(const std::vector<i64>& extents, nb::handle type, std::string_view device, AxisNames axes) {
  const Shape shape = shape_of({.type = type_named(type)}, extents, axes ? *axes : usual_axes(extents.size()));
  return PyArray(Array::zeros(shape, default_stream(Device::parse(device))));
}

nb::tuple pickled(const PyArray& self) {
  const Array copy = copy_to(self, Device::cpu()).array;
  const Shape& shape = copy.shape();
  return nb::make_tuple(to_string(self.array.device()), name_of(shape.type), axes_of(shape).names,
                        axes_of(shape).extents, shape.complex, order_names.at(static_cast<std::size_t>(shape.order)),
                        shape.keeps_alpha, nb::bytes(copy.data(), shape.bytes()));
}

void unpickle(PyArray& self, const nb::tuple& state) {
  const Format stored{.type = type_named(state[1]), .complex = nb::cast<bool>(state[4])};
  const Format shown{.type = stored.type, .complex = axes_of(Shape{stored}).complex};
  Shape shape = shape_of(shown, nb::cast<std::vector<i64>>(state[3]), nb::cast<std::string>(state[2]));
  shape.complex = stored.complex;
  shape.order = choose<Order>("rgb or bgr", order_names, nb::cast<std::string>(state[5]));
  shape.keeps_alpha = nb::cast<bool>(state[6]);
  const auto bytes = nb::cast<nb::bytes>(state[7]);
  const Stream stream = default_stream(Device::parse(nb::cast<std::string>(state[0])));
  new (&self) PyArray(Array::from_host(shape, {static_cast<const std::byte*>(bytes.data()), bytes.size()}, stream));
}

void bind_expr(nb::module_& module) {
  nb::class_<PyExpr>(module, "Expr", "Arrays with steps applied. It is checked when built, and computed by `run`.")
      .def_prop_ro("shape", [](const PyExpr& self) { return nb::tuple(nb::cast(axes_of(self.expr.shape()).extents)); })
      .def_prop_ro(
          "axes", [](const PyExpr& self) { return axes_of(self.expr.shape()).names; },
          "A letter per axis: n for items, c for channels, h for rows and w for columns.")
      .def_prop_ro(
          "type", [](const PyExpr& self) { return name_of(self.expr.shape().type); }, "Such as u8 or f32.")
      .def_prop_ro("is_complex", [](const PyExpr& self) { return axes_of(self.expr.shape()).complex; })
      .def_prop_ro("device", [](const PyExpr& self) { return to_string(self.sources[0]->device); })
      .def_prop_ro(
          "parts", [](const PyExpr& self) { return nb::tuple(nb::cast(self.expr.parts())); },
          "The names of its results, if it has several.")
      .def(
          "part",
          [](const PyExpr& self, std::string_view name) {
            return PyExpr{self.expr.part(name), self.sources};
          },
          "name"_a, "One part, for later steps to use.")
      .def("__repr__", [](nb::pointer_and_handle<PyExpr> self) {
        return fmt::format("<onepass.{}: {}, on {}>", nb::isinstance<PyArray>(self.h) ? "Array" : "Expr",
                           to_string(self.p->expr.shape()), to_string(self.p->sources[0]->device));
      });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  using Pair = std::optional<std::pair<int, int>>;
  bind_expr(module);
  nb::class_<PyArray, PyExpr>(module, "Array", "Memory on a device. Other libraries take it with their `from_dlpack`.")
      .def(
          "__dlpack__",
          [](const PyArray& self, std::optional<std::intptr_t> stream, Pair version, Pair device,
             std::optional<bool> copy) {
            return export_array(self, stream, version && version->first >= 1, device, copy);
          },
          nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(), "dl_device"_a = nb::none(),
          "copy"_a = nb::none())
      .def("__dlpack_device__",
           [](const PyArray& self) {
             const auto [type, index] = dlpack::device_of(self.array.device());
             return std::pair(type, index);
           })
      .def(
          "to",
          [](const PyArray& self, std::string_view name) {
            const Device device = Device::parse(name);
            return device == self.array.device() ? self : copy_to(self, device);
          },
          "device"_a, "The array on another device: a copy, unless it is there already.")
      .def(
          "view",
          [](const PyArray& self, i64 x, i64 y, i64 width, i64 height) {
            return PyArray(self.array.view({x, y, width, height}), self.sources[0]);
          },
          "x"_a, "y"_a, "width"_a, "height"_a, "A rectangle, in the same memory.")
      .def("_item", [](const PyArray& self, i64 index) { return PyArray(self.array.item(index), self.sources[0]); })
      .def("__getstate__", pickled)
      .def("__setstate__", unpickle);
  module.def("asarray", as_array, "array"_a, nb::kw_only(), "axes"_a = nb::none(), "order"_a = nb::none(),
             "keep_alpha"_a = false,
             "Another library's array, with no copy.\n\n"
             "`axes` is by default w, hw, hwc or nhwc. `order` is rgb or bgr. With `keep_alpha`, steps that compute "
             "colours pass the fourth channel through.");
  module.def("zeros", zeros, "shape"_a, "type"_a = "u8", nb::kw_only(), "device"_a = "cpu", "axes"_a = nb::none(),
             "A new array of zeros.");
}

}  // namespace onepass::python

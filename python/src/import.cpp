// Other libraries' arrays, borrowed through DLPack.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <onepass/axes.hpp>
#include <set>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "graph/node.hpp"
#include "layout.hpp"
#include "streams.hpp"

namespace onepass::python {
namespace {
using namespace nb::literals;
using dlpack::Code;

struct Imported {
  const dlpack::Tensor* tensor;
  Source source;
  /// Whether the producer's work so far is ordered before the handshake stream's.
  bool shook_hands = false;
};

Device device_from(int type, int index) {
  if (type == dlpack::cpu || type == dlpack::cuda_host) return Device::cpu();
  if (type == dlpack::cuda || type == dlpack::cuda_managed) return Device::cuda(index);
  fail("expected an array on the CPU or a CUDA GPU, got one on DLPack's device type {}", type);
}

template <class Managed>
Imported own(Managed* managed, const Library* library) {
  const std::shared_ptr<void> owner(managed, [](Managed* done) {
    if (done->deleter != nullptr) with_python([done] { done->deleter(done); });
  });
  // Without a version there is no read-only flag, and JAX's arrays, for one, must not change.
  bool writable = library != nullptr;
  if constexpr (std::is_same_v<Managed, dlpack::Versioned>) {
    if (managed->version.major != 1) fail("expected version 1 of DLPack, got {}", managed->version.major);
    writable = (managed->flags & (dlpack::read_only | dlpack::is_copied)) == 0;
  }
  const Device device = device_from(managed->tensor.device.device_type, managed->tensor.device.device_id);
  return {&managed->tensor,
          {device,
           owner,
           device.kind == Device::Kind::cpu ? nullptr : library,
           {},
           writable,
           std::is_same_v<Managed, dlpack::Legacy>}};
}

template <class Managed>
Imported consume(nb::handle capsule, const Library* library) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  if (managed == nullptr || PyCapsule_SetName(capsule.ptr(), Managed::used_name) != 0) throw nb::python_error();
  return own(managed, library);
}

Imported through_protocol(nb::handle object, const Library* library) {
  // CuPy's arrays are on a GPU, and which one matters only for a handshake.
  const bool is_cupy = library != nullptr && !library->is_torch;
  const Device device =
      is_cupy ? Device::cuda()
              : std::apply(device_from, nb::cast<std::pair<int, int>>(object.attr("__dlpack_device__")()));
  const bool shakes_hands = device.kind == Device::Kind::cuda && library == nullptr;
  nb::object stream = nb::none();
  // A call runs on its library's current stream, or waits for it, at the time of the call.
  if (device.kind == Device::Kind::cuda) {
    stream = nb::int_(shakes_hands ? reinterpret_cast<std::intptr_t>(handshake_stream(device).native_handle())
                                   : std::intptr_t{dlpack::no_handshake});
  }
  static const nb::handle version = nb::make_tuple(1, 1).release();
  const nb::object method = object.attr("__dlpack__");
  nb::object capsule;
  try {
    capsule = method("stream"_a = stream, "max_version"_a = version);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = method("stream"_a = stream);
  }
  Imported imported = PyCapsule_IsValid(capsule.ptr(), dlpack::Versioned::name) != 0
                          ? consume<dlpack::Versioned>(capsule, library)
                          : consume<dlpack::Legacy>(capsule, library);
  imported.shook_hands = shakes_hands;
  return imported;
}

/// DLPack would drop all of these without a word.
void check_torch_tensor(nb::handle tensor, Code code) {
  if (nb::cast<bool>(tensor.attr("requires_grad"))) fail("onepass computes no gradients; pass tensor.detach()");
  if (nb::cast<bool>(tensor.attr("is_neg")()) || (code == Code::Complex && nb::cast<bool>(tensor.attr("is_conj")())))
    fail("the tensor is a lazy negation or conjugate; pass tensor.resolve_conj().resolve_neg()");
}

Imported import_tensor(nb::handle object) {
  const Library* library = library_of(object);
  if (library == nullptr && !nb::hasattr(object, "__dlpack__")) {
    if (!nb::hasattr(object, "__array__") && !nb::hasattr(object, "__array_interface__"))
      refuse_type("an array", object);
    return through_protocol(nb::module_::import_("numpy").attr("asarray")(object), nullptr);
  }
  dlpack::Versioned* managed = nullptr;
  const bool direct = library != nullptr && library->api != nullptr;
  if (direct && library->api->from_python(object.ptr(), &managed) != 0) throw nb::python_error();
  Imported imported = direct ? own(managed, library) : through_protocol(object, library);
  if (library != nullptr && library->is_torch) check_torch_tensor(object, Code{imported.tensor->dtype.code});
  return imported;
}

PyArray borrow(Imported imported, AxisNames given) {
  const dlpack::Tensor& tensor = *imported.tensor;
  if (!given && tensor.ndim >= 3 && tensor.shape[tensor.ndim - 1] > max_channels) {
    fail("the last of {} axes is read as channels, but it has {} entries; name the axes, as in axes=\"{}\"",
         tensor.ndim, tensor.shape[tensor.ndim - 1], tensor.ndim == 3 ? "chw\" or axes=\"nhw" : "nchw");
  }
  const auto [shape, strides] = read_layout(tensor, given ? *given : usual_axes(tensor.ndim));
  const Device device = imported.source.device;
  const Array array =
      Array::borrow_strided(shape, strides, static_cast<std::byte*>(tensor.data) + tensor.byte_offset, device);
  if (imported.shook_hands) const Loan written = array.lend(handshake_stream(device), Access::write);
  return {array, std::make_shared<const Source>(std::move(imported.source))};
}

PyExpr bundle_of(const nb::dict& named, AxisNames axes) {
  static auto& names = *new std::set<std::string>;
  if (named.empty()) fail("expected at least one part, got none");
  PyExpr bundle;
  std::vector<std::pair<std::string_view, AnyExpr>> parts;
  for (const auto [name, value] : named) {
    const PyExpr part = to_expr(value, axes);
    parts.emplace_back(*names.insert(nb::str(name).c_str()).first, part.expr);
    merge(bundle.sources, part.sources);
  }
  bundle.expr = graph::make_bundle(parts);
  return bundle;
}

}  // namespace

void merge(Sources& sources, const Sources& more) {
  for (const auto& source : more) {
    if (std::ranges::find(sources, source) == sources.end()) sources.push_back(source);
  }
}

PyArray to_array(nb::handle object, AxisNames axes) {
  if (nb::isinstance<PyArray>(object)) {
    const auto& ours = nb::cast<const PyArray&>(object);
    if (!axes || *axes == axes_of(ours.array.shape()).names) return ours;
    Description description(ours.array);
    const auto [shape, strides] = read_layout(description.tensor(), *axes);
    return {ours.array.alias(shape, strides, ours.array.data()), ours.sources[0]};
  }
  if (nb::isinstance<PyExpr>(object)) refuse_type("an array (onepass.run computes an expression)", object);
  return borrow(import_tensor(object), axes);
}

PyExpr to_expr(nb::handle object, AxisNames axes) {
  if (nb::isinstance<PyExpr>(object) && !axes) return nb::cast<const PyExpr&>(object);
  if (nb::isinstance<nb::dict>(object)) return bundle_of(nb::borrow<nb::dict>(object), axes);
  if (nb::isinstance<nb::tuple>(object) && nb::hasattr(object, "_asdict"))
    return to_expr(object.attr("_asdict")(), axes);
  return to_array(object, axes);
}

PyArray to_destination(nb::handle object, const Shape& shape) {
  const auto foreign = [&] {
    Imported imported = import_tensor(object);
    std::string axes = axes_of(shape).names;
    // One channel may have an axis or not.
    if (imported.tensor->ndim < std::ssize(axes) && shape.channels == 1) std::erase(axes, 'c');
    if (imported.tensor->ndim > std::ssize(axes) && axes.find('c') == std::string::npos) axes += 'c';
    if (imported.tensor->ndim != std::ssize(axes))
      fail("expected out to have the axes '{}', got {} axes", axes_of(shape).names, imported.tensor->ndim);
    return borrow(std::move(imported), axes);
  };
  PyArray destination = nb::isinstance<PyExpr>(object) ? to_array(object) : foreign();
  if (!destination.source().writable) fail("out is read-only");
  return destination;
}

PyArray allocate(const Library& library, const Shape& shape, const Stream& current) {
  check_shape(shape);
  i64 bytes = std::max<i64>(shape.bytes(), 1);
  const Device device = current.device();
  const auto in = [&](void* data, std::shared_ptr<void> owner) {
    return PyArray(Array::borrow(shape, Strides::dense(shape), data, device),
                   std::make_shared<const Source>(Source{device, std::move(owner), &library, current}));
  };
  if (library.api == nullptr) {
    auto [address, owner] =
        nb::cast<std::pair<std::uintptr_t, nb::object>>(library.adapter.attr("allocate")(bytes, device.index));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has addresses as integers
    return in(reinterpret_cast<void*>(address), hold(std::move(owner)));
  }
  dlpack::Tensor like{nullptr, dlpack::device_of(device), 1, nb::dtype<u8>(), &bytes};
  dlpack::Versioned* made = nullptr;
  std::string reason;
  const auto report = [](void* to, const char*, const char* message) { *static_cast<std::string*>(to) = message; };
  if (library.api->allocate(&like, &made, &reason, report) != 0) fail("{}", reason);
  return in(static_cast<std::byte*>(made->tensor.data) + made->tensor.byte_offset, own(made, &library).source.owner);
}

}  // namespace onepass::python

// Our arrays, lent to other libraries through DLPack, or copied to another device.
#include <onepass/transfer.hpp>

#include "keeping.hpp"
#include "layout.hpp"
#include "streams.hpp"

namespace onepass::python {
namespace {

/// A consumer's use of an array, which ends when it calls the deleter.
class Export {
 public:
  explicit Export(const PyArray& from) : from_(from), description_(from.array) {}
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  // The consumer may drop the memory with work still queued on it.
  ~Export() {
    if (!consumer_) return;
    try {
      const Loan used = from_.array.lend(*consumer_, Access::write);
      if (from_.source().owner) keep_until_done(*consumer_, from_.source().owner);
    } catch (const std::exception&) {
      // The device has failed or the process is ending; whoever waits hears of it.
    }
  }

  void order(std::uintptr_t handle) {
    const Source& source = from_.source();
    const Stream consumer = wrapped_stream(handle, source.device);
    // Only memory from a library can have writes that the array does not know of.
    const Call producer(from_.sources, {});
    if (source.library != nullptr && producer.stream().queue() != consumer.queue())
      consumer.wait_for(producer.stream());
    const Loan ordered = from_.array.lend(consumer, Access::write);
    if (source.home && source.home->queue() == consumer.queue()) return;
    // The deleter may touch the stream only if it is sure to exist by then.
    if (handle != dlpack::legacy_default) {
      nb::object owner = support("stream_owner")(handle, source.device.index);
      if (owner.is_none()) return;
      consumer_owner_ = hold(std::move(owner));
    }
    consumer_ = consumer;
  }

  dlpack::Tensor tensor() { return description_.tensor(); }

 private:
  PyArray from_;
  Description description_;
  std::shared_ptr<PyObject> consumer_owner_;
  std::optional<Stream> consumer_;
};

template <class Managed>
nb::object capsule_of(std::unique_ptr<Export> use, std::uint64_t flags) {
  auto* managed = new Managed;
  if constexpr (std::is_same_v<Managed, dlpack::Versioned>) managed->flags = flags;
  managed->tensor = use->tensor();
  managed->context = use.release();
  managed->deleter = [](Managed* done) {
    delete static_cast<Export*>(done->context);
    delete done;
  };
  return nb::steal(PyCapsule_New(managed, Managed::name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::name) == 0) return;  // a consumer has taken it
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name));
    unused->deleter(unused);
  }));
}

Array upload(const Array& from, const Stream& host, Device device) {
  const Array dense = from.strides() == Strides::dense(from.shape()) ? from : run(host, std::array{AnyExpr(from)})[0];
  const Loan reading = dense.lend(host, Access::read);
  host.wait();
  const std::span bytes(static_cast<const std::byte*>(dense.data()), dense.shape().bytes());
  return Array::from_host(dense.shape(), bytes, default_stream(device));
}

}  // namespace

PyArray copy_to(const PyArray& from, Device device) {
  const Call call(from.sources, {});
  const Array& array = from.array;
  Array copy;
  call.run([&] {
    if (device == array.device()) {
      copy = run(call.stream(), std::array{from.expr})[0];
    } else if (array.device() == Device::cpu()) {
      copy = upload(array, call.stream(), device);
    } else if (device == Device::cpu()) {
      copy = Array::zeros(array.shape(), default_stream(device), Memory::pinned);
      array.to_host(copy.pinned_bytes(), call.stream());
    } else {
      copy = Array::zeros(array.shape(), default_stream(device));
      copy_into(call.stream(), copy, array);
    }
  });
  return PyArray(copy);
}

nb::object export_array(const PyArray& from, std::optional<std::intptr_t> stream, bool versioned,
                        std::optional<std::pair<int, int>> device, std::optional<bool> copy) {
  if (stream && *stream < dlpack::no_handshake) throw nb::value_error("expected a stream's handle, -1 or None");
  Device target = from.array.device();
  if (device && device->first != dlpack::cpu && device->first != dlpack::cuda)
    throw nb::buffer_error("expected the CPU or a CUDA GPU");
  if (device) target = device->first == dlpack::cpu ? Device::cpu() : Device::cuda(device->second);
  const bool copies = copy.value_or(false) || target != from.array.device();
  if (copies && !copy.value_or(true)) throw nb::buffer_error("the array is on another device, and copy is False");
  const PyArray lent = copies ? copy_to(from, target) : from;
  if (!lent.source().writable && !lent.source().unversioned && !versioned)
    throw nb::buffer_error("a read-only array needs version 1 of DLPack");

  auto use = std::make_unique<Export>(lent);
  if (target == Device::cpu()) {
    wait_on_host(lent.array, Access::write);
  } else if (stream != dlpack::no_handshake) {
    use->order(stream.value_or(dlpack::legacy_default));
  }
  const std::uint64_t flags =
      (lent.source().writable ? 0U : unsigned{dlpack::read_only}) | (copies ? unsigned{dlpack::is_copied} : 0U);
  return versioned ? capsule_of<dlpack::Versioned>(std::move(use), flags)
                   : capsule_of<dlpack::Legacy>(std::move(use), flags);
}

}  // namespace onepass::python

#include <onepass/chain.hpp>
#include <onepass/transfer.hpp>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "device/buffer.hpp"
#include "device/usage.hpp"
#include "runtime/overlap.hpp"

namespace onepass {
namespace {

bool regular(const Array& array) { return is_regular(array.shape(), array.strides()); }

void copy_planes(const Stream& stream, const Array& to, const Array& from) {
  device::for_each_plane(to.data(), to.strides(), from, std::bind_front(&device::Queue::copy, stream.queue().get()));
}

void copy_on_one_device(const Stream& stream, const Array& to, const Array& from) {
  // A copy engine crosses the bus without taking the GPU's cores, but only a kernel's plan allows for overlap.
  if ((!to.buffer().pinned() && !from.buffer().pinned()) || runtime::overlap(to, from) || !regular(to) ||
      !regular(from)) {
    return run_into(stream, std::array{to}, std::array{AnyExpr(from)});
  }
  const device::Usage usage(stream.queue(), {{to, Access::write}, {from, Access::read}});
  copy_planes(stream, to, from);
}

/// Through pinned memory, which every device can reach. The far side's half runs on a stream of its own, which `stream`
/// then waits for; so the staging array needs no user but `stream`, or the GPU's stream if that is the CPU's.
void copy_between_devices(const Stream& stream, const Array& to, const Array& from) {
  const bool sends = from.device() == stream.device();
  const Stream far((sends ? to : from).device());
  const Stream& reader = sends ? stream : far;
  const Stream& writer = sends ? far : stream;
  const Stream& owner = stream.device() == Device::cpu() ? far : stream;
  const Array staged = device::allocate_array(to.shape(), owner.queue(), Memory::pinned);
  const device::Usage staging(owner.queue(), {{staged, Access::write}});
  if (!sends) far.wait_for(stream);
  {
    const Array source = regular(from) ? from : run(reader, std::array{AnyExpr(from)})[0];
    const device::Usage usage(reader.queue(), {{source, Access::read}});
    copy_planes(reader, staged, source);
  }
  writer.wait_for(reader);
  const Array target = regular(to) ? to : device::allocate_array(to.shape(), writer.queue());
  {
    const device::Usage usage(writer.queue(), {{target, Access::write}});
    copy_planes(writer, target, staged);
  }
  if (!regular(to)) copy_on_one_device(writer, to, target);
  if (sends || &owner == &far) reader.wait_for(writer);
}

}  // namespace

void copy_into(const Stream& stream, const Array& destination, const Array& source) {
  const bool one_device = destination.device() == source.device();
  if (!interchangeable(destination.shape(), source.shape())) {
    fail("copy_into: expected the destination to be {}, got {}", to_string(source.shape()),
         to_string(destination.shape()));
  }
  if (destination.device() != stream.device()) device::check_device(source, *stream.queue());
  (one_device ? copy_on_one_device : copy_between_devices)(stream, destination, source);
}

void fill(const Stream& stream, const Array& destination, const Operand& value) {
  run_into(stream, std::array{destination}, std::array{AnyExpr(destination) | AnyChain("fill", {{"value", value}})});
}

Array pinned_copy(const Stream& stream, const Array& source) {
  Array pinned = device::allocate_array(source.shape(), stream.queue(), Memory::pinned);
  copy_into(stream, pinned, source);
  return pinned;
}

}  // namespace onepass

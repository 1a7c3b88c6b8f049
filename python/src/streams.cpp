#include "streams.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "device/buffer.hpp"
#include "keeping.hpp"

namespace onepass::python {
namespace {

struct ThreadStreams {
  /// By the GPU's index, or -1.
  std::map<int, Stream> defaults;
  std::map<int, Stream> handshakes;
  std::map<std::pair<int, std::uintptr_t>, Stream> wrapped;
};

thread_local std::unique_ptr<ThreadStreams> thread_streams;

ThreadStreams& streams() {
  if (!thread_streams) thread_streams = std::make_unique<ThreadStreams>();
  return *thread_streams;
}

Stream stream_in(std::map<int, Stream>& made, Device device) {
  return made.try_emplace(device.kind == Device::Kind::cpu ? -1 : device.index, device).first->second;
}

/// On the thread's CPU stream. Even work that throws may have queued some, on memory that the caller is about to drop.
void run_to_end(const Stream& stream, const std::function<void()>& work) {
  std::exception_ptr thrown;
  try {
    work();
  } catch (const std::exception&) {
    thrown = std::current_exception();
  }
  try {
    stream.wait();
  } catch (const std::exception&) {
    streams().defaults.erase(-1);  // a stream fails for good
    throw;
  }
  if (thrown) std::rethrow_exception(thrown);
}

Stream current_stream(const Library& library, Device device) {
  if (library.api == nullptr)
    return wrapped_stream(nb::cast<std::uintptr_t>(library.adapter.attr("current_handle")(device.index)), device);
  void* handle = nullptr;
  if (library.api->current_stream(dlpack::cuda, device.index, &handle) != 0) throw nb::python_error();
  return wrapped_stream(reinterpret_cast<std::uintptr_t>(handle), device);
}

const dlpack::ExchangeApi* exchange_api(nb::handle type) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* api = static_cast<const dlpack::ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (api != nullptr && api->version.major != 1) api = api->older;
  return api;
}

}  // namespace

Stream default_stream(Device device) { return stream_in(streams().defaults, device); }
Stream handshake_stream(Device device) { return stream_in(streams().handshakes, device); }

Stream wrapped_stream(std::uintptr_t handle, Device device) {
  constexpr std::size_t most_kept = 256;
  auto& wrapped = streams().wrapped;
  const std::pair key(device.index, handle == 0 ? std::uintptr_t{dlpack::legacy_default} : handle);
  if (const auto found = wrapped.find(key); found != wrapped.end()) return found->second;
  if (wrapped.size() == most_kept) wrapped.clear();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has handles as integers
  return wrapped.emplace(key, Stream::wrap(reinterpret_cast<CUstream_st*>(key.second), device)).first->second;
}

Stream to_stream(nb::handle object, Device device) {
  if (nb::isinstance<Stream>(object)) return nb::cast<Stream>(object);
  if (device.kind == Device::Kind::cpu) refuse_type("a onepass.Stream for work on the CPU", object);
  return wrapped_stream(nb::cast<std::uintptr_t>(support("stream_handle")(object)), device);
}

const Library* library_of(nb::handle array) {
  static auto& by_type = *new std::unordered_map<PyObject*, const Library*>;
  static auto& by_adapter = *new std::map<PyObject*, Library>;
  const nb::handle type = array.type();
  if (const auto found = by_type.find(type.ptr()); found != by_type.end()) return found->second;
  const nb::object adapter = support("library_of")(type);
  give_back_first_at_exit();
  const Library* library = nullptr;
  if (!adapter.is_none()) {
    const bool is_torch = nb::cast<bool>(adapter.attr("is_torch"));
    library = &by_adapter.emplace(adapter.ptr(), Library{adapter, is_torch, is_torch ? exchange_api(type) : nullptr})
                   .first->second;
  }
  return by_type[type.inc_ref().ptr()] = library;
}

void wait_on_host(const Array& array, Access access) {
  const Stream stream = default_stream(Device::cpu());
  const nb::gil_scoped_release released;
  Loan ordered;
  run_to_end(stream, [&] { ordered = array.lend(stream, access); });
}

std::vector<Call::Current> Call::current_streams(const Sources& sources) {
  std::vector<Current> currents;
  const Device device = sources.at(0)->device;
  for (const auto& source : sources) {
    const Library* library = source->library;
    if (library == nullptr || source->device != device || std::ranges::count(currents, library, &Current::library) != 0)
      continue;
    currents.push_back({library, current_stream(*library, device)});
  }
  return currents;
}

Call::Call(const Sources& sources, nb::handle given_stream)
    : sources_(sources),
      given_(given_stream && !given_stream.is_none()),
      currents_(current_streams(sources)),
      stream_(given_              ? to_stream(given_stream, sources[0]->device)
              : currents_.empty() ? default_stream(sources[0]->device)
                                  : currents_[0].stream) {
  for (const auto& [library, stream] : currents_) {
    if (library_ == nullptr && stream.queue() == stream_.queue()) library_ = library;
  }
}

PyArray Call::allocate(const Shape& shape) const {
  return library_ != nullptr ? python::allocate(*library_, shape, stream_)
                             : PyArray(device::allocate_array(shape, stream_.queue()));
}

// Such an allocator reuses freed memory only for later work on the same stream.
bool Call::allocator_protects(const Source& source) const {
  return source.library != nullptr && source.library == library_ &&
         (!source.home || source.home->queue() == stream_.queue());
}

void Call::run(const std::function<void()>& work) const {
  const nb::gil_scoped_release released;
  for (const Current& other : currents_) {
    if (other.stream.queue() != stream_.queue()) stream_.wait_for(other.stream);
  }
  if (!given_ && stream_.device().kind == Device::Kind::cpu) return run_to_end(stream_, work);
  work();
  for (const Current& other : currents_) {
    if (!given_ && other.stream.queue() != stream_.queue()) other.stream.wait_for(stream_);
  }
  std::vector<std::shared_ptr<void>> owners;
  for (const auto& source : sources_) {
    if (source->owner && !allocator_protects(*source)) owners.push_back(source->owner);
  }
  if (!owners.empty()) keep_until_done(stream_, std::make_shared<const decltype(owners)>(std::move(owners)));
}

}  // namespace onepass::python

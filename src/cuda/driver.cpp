#include "cuda/driver.hpp"

#include <pthread.h>

#include <exception>
#include <optional>

#include "base/toolkit.hpp"

namespace onepass::cuda {
namespace {

constexpr Status not_initialised = 3;
/// Not one of the driver's.
constexpr Status forked = -1;
constexpr std::string_view after_fork =
    "a forked process cannot use a GPU once its parent has used CUDA; use the cpu device there, or start it with exec "
    "(in Python, the spawn or forkserver method)";

std::string describe(const Driver& api, Status status) {
  const char* text = nullptr;
  api.error_string(status, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown error", status);
}

void check_version(const Library& library) {
  int version = 0;
  Status (*read_version)(int*) = library["cuDriverGetVersion"];
  if (read_version(&version) == success && version / 1000 < oldest_cuda) {
    fail("the NVIDIA driver supports CUDA {}.{}, and onepass needs {} or newer; the cpu device still works",
         version / 1000, version % 1000 / 10, oldest_cuda);
  }
}

/// A container that runs without its GPU may hold an empty file in the driver's place.
Library open_driver() try { return Library({"libcuda.so.1"}); } catch (const Error& error) {
  throw NoGpu(error.what());
}

Driver load() {
  const Library library = open_driver();
  if (!library) fail<NoGpu>("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  // An old driver lacks some of the calls, which matters only if it has a GPU.
  Status (*init)(unsigned) = library["cuInit"];
  const Status status = init(0);
  if (status == no_device || status == stub_library) fail<NoGpu>("the NVIDIA driver shows no GPU");
  check_version(library);
  Driver api{library};
  if (status != success) {
    fail("the NVIDIA driver failed to start: {}; {}", describe(api, status),
         status == not_initialised ? after_fork : "the cpu device still works");
  }
  return api;
}

struct Attempt {
  std::optional<Driver> driver;
  std::exception_ptr failure;

  Attempt() {
    try {
      driver = load();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
};

Attempt& attempt() {
  // Never destroyed: arrays in static objects are released after this would be.
  static Attempt& made = *new Attempt;
  return made;
}

/// The driver's threads and its locks do not survive a fork. Every use of a GPU begins with one of these calls.
void disable_in_child() {
  std::optional<Driver>& api = attempt().driver;
  if (!api) return;
  api->device_count = [](int*) { return forked; };
  api->context_current = [](Handle*) { return forked; };
  api->event_destroy = api->stream_destroy = [](Handle) { return forked; };
}

}  // namespace

const Driver& driver() {
  static const Attempt& tried = []() -> const Attempt& {
    const Attempt& made = attempt();
    pthread_atfork(nullptr, nullptr, disable_in_child);
    return made;
  }();
  if (!tried.driver) std::rethrow_exception(tried.failure);
  return *tried.driver;
}

void check(Status status, std::string_view action) {
  if (status == forked) fail("{}", after_fork);
  if (status != success) fail("CUDA failed to {}: {}", action, describe(driver(), status));
}

int driver_version() {
  int version = 0;
  check(driver().version(&version), "find the driver's version");
  return version;
}

}  // namespace onepass::cuda

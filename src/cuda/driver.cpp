#include "cuda/driver.hpp"

#include <exception>
#include <optional>

namespace onepass::cuda {
namespace {

std::string describe(const Driver& api, Status status) {
  const char* text = nullptr;
  api.error_string(status, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown error", status);
}

Driver load() {
  Library library({"libcuda.so.1"});
  if (!library) fail<NoGpu>("no NVIDIA driver is installed (libcuda.so.1 was not found)");
  Driver api{std::move(library)};
  const Status status = api.init(0);
  if (status == no_device || status == stub_library) fail<NoGpu>("the NVIDIA driver shows no GPU");
  if (status != success)
    fail("the NVIDIA driver failed to start: {}; the cpu device still works", describe(api, status));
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

}  // namespace

const Driver& driver() {
  // Never destroyed: arrays in static objects are released after this would be.
  static const Attempt& attempt = *new Attempt;
  if (!attempt.driver) std::rethrow_exception(attempt.failure);
  return *attempt.driver;
}

void check(Status status, std::string_view action) {
  if (status != success) fail("CUDA failed to {}: {}", action, describe(driver(), status));
}

}  // namespace onepass::cuda

#include "interpreter.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>

namespace onepass::python {
namespace {
std::atomic<bool> stopped = false;
std::atomic<int> under_way = 0;
[[maybe_unused]] const int forgets_other_threads = pthread_atfork(nullptr, nullptr, [] { under_way = 0; });
}  // namespace

// A thread that asks for the GIL during finalisation is killed or hangs, and the library waits for its threads at exit.
void with_python(const std::function<void()>& action) {
  ++under_way;
  if (!stopped) {
    const nb::gil_scoped_acquire gil;
    try {
      action();
    } catch (nb::python_error& error) {
      error.discard_as_unraisable("onepass");
    }
  }
  if (--under_way == 0 && stopped) under_way.notify_all();
}

void stop_callbacks() {
  stopped = true;
  const nb::gil_scoped_release released;
  while (const int count = under_way) under_way.wait(count);
}

std::shared_ptr<PyObject> hold(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) { with_python([held] { Py_DECREF(held); }); }};
}

nb::object support(const char* name) { return nb::module_::import_("onepass._support").attr(name); }

void refuse_type(std::string_view expected, nb::handle got) {
  throw nb::type_error(fmt::format("expected {}, got {}", expected, nb::inst_name(got).c_str()).c_str());
}

}  // namespace onepass::python

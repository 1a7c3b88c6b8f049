// Reaching Python from the library's threads, which may outlive the interpreter.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>

namespace onepass::python {
namespace nb = nanobind;

/// Runs `action` with the GIL, on any thread. Once the interpreter is ending, it does nothing.
void with_python(const std::function<void()>& action);
/// Waits for the actions under way, and drops all later ones.
void stop_callbacks();

/// A reference that any thread may drop.
std::shared_ptr<PyObject> hold(nb::object object);

/// A function of the package's `_support` module.
nb::object support(const char* name);

[[noreturn]] void refuse_type(std::string_view expected, nb::handle got);

}  // namespace onepass::python

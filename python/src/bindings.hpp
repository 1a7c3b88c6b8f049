// The parts of the module `onepass._core`.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "streams.hpp"

namespace onepass::python {
using namespace nb::literals;

void bind_streams(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_chains(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace onepass::python

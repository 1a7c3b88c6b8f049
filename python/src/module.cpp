#include "bindings.hpp"

namespace onepass::python {
namespace {

/// Calls back with None, or with the text of the failure.
void when_done(const Stream& stream, nb::callable callback) {
  stream.done().then([held = hold(std::move(callback))](const Pending<void>& done) {
    std::optional<std::string> failure;
    try {
      done.get();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    with_python([&] { nb::handle(held.get())(failure); });
  });
}

/// A stream that holds nothing but a wait for the array's writes.
Stream after_writes(const PyArray& array) {
  Stream stream(array.array.device());
  const nb::object given = nb::cast(stream);
  Call(array.sources, given).run([&] { const Loan ordered = array.array.lend(stream, Access::read); });
  return stream;
}

}  // namespace

void bind_streams(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Stream>(module, "Stream", "Runs work in order, without making the caller wait.")
      .def(
          "__init__", [](Stream* self, std::string_view device) { new (self) Stream(Device::parse(device)); },
          "device"_a = "auto", "`device` is auto, cpu, cuda or cuda:N.")
      .def_prop_ro("device", [](const Stream& self) { return to_string(self.device()); })
      .def_prop_ro(
          "handle", [](const Stream& self) { return reinterpret_cast<std::uintptr_t>(self.native_handle()); },
          "The `cudaStream_t`; 0 on the CPU.")
      .def("wait", &Stream::wait, Released(), "Blocks until the work given so far is done.")
      .def(
          "wait_for", [](const Stream& self, nb::handle other) { self.wait_for(to_stream(other, self.device())); },
          "other"_a, "Later work waits for the other stream's work so far.")
      .def("_when_done", when_done);
  module.def("after_writes", after_writes);
  module.def("devices", [] {
    nb::list all;
    for (const auto& [device, description, problem] : devices())
      all.append(nb::make_tuple(to_string(device), description, problem));
    return all;
  });
  module.def(
      "trim", [](std::string_view device) { Device::parse(device).trim(); }, "device"_a = "auto",
      "Gives the memory that the device's pool holds spare back to the system.");
}

}  // namespace onepass::python

NB_MODULE(_core, module) {
  using namespace onepass::python;
  // Work in flight at exit keeps its arrays.
  nb::set_leak_warnings(false);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_callbacks));
  module.attr("version") = ONEPASS_VERSION;
  const nb::exception<onepass::Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<onepass::SyntaxError> syntax_error(module, "SyntaxError", error);
  bind_streams(module);
  bind_arrays(module);
  bind_chains(module);
  bind_files(module);
}

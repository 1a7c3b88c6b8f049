#include <onepass/any_run.hpp>
#include <onepass/tile_overlap.hpp>

#include "base/fail.hpp"
#include "bindings.hpp"
#include "chain.hpp"
#include "run.hpp"

namespace onepass::python {
namespace {

bool is_list(nb::handle object) {
  return nb::isinstance<nb::list>(object) || (nb::isinstance<nb::tuple>(object) && !nb::hasattr(object, "_asdict"));
}

std::vector<PyExpr> each_through(nb::handle inputs, const PyChain& chain, AxisNames axes = {}) {
  std::vector<PyExpr> exprs;
  for (const nb::handle input : inputs) {
    try {
      exprs.push_back(apply(to_expr(input, axes), chain));
    } catch (const Error& error) {
      fail("item {}: {}", exprs.size(), error.what());
    }
  }
  return exprs;
}

void check_not_stacked(bool stack) {
  if (stack) fail("stack is for a list of inputs");
}

nb::object call(const PyChain& chain, nb::handle input, nb::handle out, nb::handle stream, AxisNames axes, bool stack) {
  if (is_list(input)) return run_items(each_through(input, chain, axes), {out, stream}, stack);
  check_not_stacked(stack);
  return run_chain(chain, to_expr(input, axes), {out, stream});
}

nb::object run_any(const nb::args& given, nb::handle out, nb::handle stream, bool stack, bool fuse) {
  if (given.empty()) throw nb::type_error("expected at least one expression");
  if (given.size() == 1 && is_list(given[0])) {
    if (!fuse) fail("a list is always fused");
    return run_items(each_through(given[0], {}), {out, stream}, stack);
  }
  check_not_stacked(stack);
  const std::vector<nb::object> results = run_together(each_through(given, {}), {out, stream, fuse});
  return given.size() == 1 ? results[0] : nb::tuple(nb::cast(results));
}

std::string explain_any(const nb::args& given, bool fuse) {
  std::vector<AnyExpr> exprs;
  for (const PyExpr& each : each_through(given, {})) exprs.push_back(each.expr);
  return explain(exprs, {.fuse = fuse}).text;
}

}  // namespace

void bind_chains(nb::module_& module) {
  const auto none = nb::none();
  nb::class_<PyChain>(module, "Chain",
                      "Steps joined with `|`. Call it on an array, or put `array |` before it to get an Expr.")
      .def(nb::init<>(), "A chain of no steps.")
      .def("__call__", call, "input"_a, nb::kw_only(), "out"_a = none, "stream"_a = none, "axes"_a = none,
           "stack"_a = false,
           "Runs the chain where the input lives. A list of inputs gives a list, or with `stack`, one batch.")
      .def("__or__", join, nb::is_operator())
      .def("__ror__",
           [](const PyChain& self, nb::handle input) {
             return is_list(input) ? nb::cast(each_through(input, self)) : nb::cast(apply(to_expr(input), self));
           })
      .def("__str__", [](const PyChain& self) { return to_string(self.chain); })
      .def_prop_ro("steps", steps_of, "A name and a dict of arguments for each step.");
  module.def("step", make_step, "name"_a, "arguments"_a);
  module.def("parse", parse_chain, "text"_a, "lookup"_a);
  module.def("run", run_any, "exprs"_a, nb::kw_only(), "out"_a = none, "stream"_a = none, "stack"_a = false,
             "fuse"_a = true,
             "Computes expressions together, in as few passes as it can. Several give a tuple.\n\n"
             "One list of expressions gives a list, or with `stack`, one batch; its items share their launches.");
  module.def("explain", explain_any, "exprs"_a, nb::kw_only(), "fuse"_a = true,
             "A line for each kernel that the expressions become.");
  module.def(
      "tile_overlap",
      [](nb::handle input, const PyChain& chain) {
        const PyExpr image = to_expr(input);
        const Size overlap = tile_overlap(image.expr, resolved(image, chain));
        return std::pair(overlap.width, overlap.height);
      },
      "input"_a, "chain"_a);
}

}  // namespace onepass::python

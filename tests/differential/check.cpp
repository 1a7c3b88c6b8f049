#include "check.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "arena.hpp"
#include "examples.hpp"
#include "graph/product.hpp"
#include "plan/plan.hpp"

namespace onepass::test {
namespace {

/// A recipe's arrays on a device.
class Trial {
 public:
  Trial(const Recipe& recipe, const Stream& stream, u32 guard_seed)
      : recipe_(recipe), stream_(stream), arena_(guard_seed) {
    std::vector<Shape> shapes;
    for (const AnyExpr& expr : build(recipe)) std::ranges::copy(bench::result_shapes(expr), std::back_inserter(shapes));
    const auto add_destination = [&](i64 start) {
      const std::size_t next = destinations_.size();
      destinations_.push_back(
          arena_.reserve(shapes[next], recipe.destinations[next % recipe.destinations.size()], start));
    };
    for (const Line& line : recipe.lines) {
      const i64 start = arena_.next();
      sources_.push_back(line.source ? arena_.reserve(line.source->shape, line.source->layout, start) : Place());
      if (line.source) arena_.write(sources_.back(), *line.source);
      if (recipe.call != Call::run && recipe.overwritten == std::ssize(sources_) - 1)
        add_destination(start + recipe.shift * size_of(shapes[0].type));
    }
    while (recipe.call != Call::run && destinations_.size() < shapes.size()) add_destination(arena_.next());
    block_ = arena_.upload(stream);
    exprs_ = build(recipe, [&](int line) { return sources_[line].in(block_); });
  }

  const std::vector<AnyExpr>& exprs() const { return exprs_; }

  std::vector<Host> results(RunOptions options) const {
    std::vector<Array> arrays;
    arrays.reserve(destinations_.size());
    for (const Place& place : destinations_) arrays.push_back(place.in(block_));
    switch (recipe_.call) {
      case Call::run: arrays = run(stream_, exprs_, options); break;
      case Call::run_into: run_into(stream_, arrays, exprs_, options); break;
      case Call::prepare: run_in_guarded_scratch(arrays); break;
      case Call::list: run_list(stream_, exprs_, arrays); break;
    }
    std::vector<Host> hosts = arena_.read_back(block_, destinations_, stream_);
    for (std::size_t k = hosts.size(); k < arrays.size(); ++k) hosts.push_back(download(arrays[k], stream_));
    return hosts;
  }

 private:
  void run_in_guarded_scratch(const std::vector<Array>& destinations) const {
    const AnyPrepared prepared(stream_, exprs_, destinations, {.own_scratch = false});
    // A product's workspace is too large to fill for every graph.
    if (prepared.scratch_bytes() > 1 << 20) return AnyPrepared(stream_, exprs_, destinations)(stream_);
    Arena arena(3);
    const Place scratch =
        arena.reserve({{.form = Form::vector}, prepared.scratch_bytes()}, {.offset = 3}, arena.next());
    const Array block = arena.upload(stream_);
    prepared.with_scratch(stream_, scratch.in(block))(stream_);
    arena.read_back(block, {scratch}, stream_);
  }

  const Recipe& recipe_;
  Stream stream_;
  Arena arena_;
  std::vector<Place> sources_;
  std::vector<Place> destinations_;
  Array block_;
  std::vector<AnyExpr> exprs_;
};

/// Whether the order of a long float sum is open: to the device, or for a product, to the layout as well.
bool rounds_its_own_way(const std::vector<AnyExpr>& exprs, Device device) {
  const graph::Graph graph(exprs);
  return std::ranges::any_of(plan::make_plan(graph, false).kernels, [&](const plan::Kernel& kernel) {
    const std::string_view algorithm = kernel.opaque.algorithm;
    if (algorithm == graph::product_algorithm) return true;
    const bool scans = algorithm.starts_with("scan_") || algorithm == "integral";
    const auto is_real = [](const plan::Buffer& buffer) { return !is_integer(buffer.format.type); };
    return device != Device::cpu() && (kernel.sums_floats() || (scans && std::ranges::any_of(kernel.buffers, is_real)));
  });
}

std::string difference(const std::vector<Host>& actual, const std::vector<Host>& expected) {
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const testing::AssertionResult agreement = same(actual.at(k), expected[k]);
    if (!agreement) return fmt::format("array {}, {}", k, agreement.message());
  }
  return {};
}

/// Fused or not, a batch finds its items in the same way, so those need an answer of their own.
std::string difference_in_last_item(Recipe recipe, std::vector<Host> batches, const Stream& stream) {
  std::set<i64> counts;
  for (Line& line : recipe.lines) {
    if (line.step != nullptr && cases_of(*line.step).at(0)->single) return {};
    if (!line.source || !line.source->shape.batched) continue;
    counts.insert(line.source->shape.items);
    line.source->first_item = std::exchange(line.source->shape.items, 1) - 1;
    line.source->shape.batched = false;
  }
  if (counts.size() != 1) return {};
  const std::vector<Host> alone = Trial(recipe, stream, 1).results({});
  // A warp makes a batch from a list of matrices.
  if (std::ranges::any_of(alone, [](const Host& host) { return host.shape.batched; })) return {};
  for (auto& [shape, values] : batches) values.erase(values.begin(), values.end() - shape.elements() / shape.items);
  const std::string fault = difference(batches, alone);
  return fault.empty() ? fault : "against the last item alone, " + fault;
}

}  // namespace

std::string fault_in(const Recipe& recipe, const Stream& stream) try {
  static const Stream& cpu = *new Stream(Device::cpu());
  Recipe plain = recipe;
  plain.call = Call::run;
  Recipe dense = plain;
  for (Line& line : dense.lines) {
    if (line.source) line.source->layout = {.repeats_rows = line.source->layout.repeats_rows};
  }
  const std::vector<Host> expected = Trial(dense, cpu, 1).results({.fuse = false});
  const Trial trial(recipe, stream, 2);
  const std::vector<Host> actual = trial.results({});
  std::string fault = difference(actual, expected);
  if (fault.empty()) return difference_in_last_item(dense, expected, cpu);
  if (!rounds_its_own_way(trial.exprs(), stream.device())) return fault;
  // Later steps can magnify a rounding error without bound, so no tolerance would hold.
  if (difference(actual, Trial(plain, stream, 1).results({.fuse = false})).empty()) return {};
  // A product follows its destination's layout too, unless it goes there through a copy.
  plain.call = Call::run_into;
  plain.overwritten = no_line;
  return difference(actual, Trial(plain, stream, 1).results({.fuse = false}));
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace onepass::test

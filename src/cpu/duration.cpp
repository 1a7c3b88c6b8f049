#include "cpu/duration.hpp"

#include "base/shape.hpp"

namespace onepass::cpu {
namespace {
using plan::Skeleton;

/// For each byte of a value in a chain; for each lane of work that vectors do not help; to start a step on a row.
constexpr double link_ns = 0.005;
constexpr double scalar_ns = 0.5;
constexpr double step_ns = 10;

double lane_ns(const Code& code, const Step& step) {
  if (!step.wide) return 0;
  if (!step.links.empty()) return link_ns * step.lane_bytes * static_cast<double>(step.links.size() - 1);
  if (step.fetch >= 0) {
    const Fetch& fetch = code.fetches[step.fetch];
    const bool scatters = !fetch.straight && !fetch.shifted && code.is_wide(step.args[1]);
    return byte_ns * fetch.pixel_bytes + (scatters ? scalar_ns : 0);
  }
  const int bytes = ir::size_of(code.program[step.id].type);
  return bytes > 4 ? scalar_ns * bytes / 4 : 2 * link_ns * bytes;
}

double stage_ns(const Code& code, double width, double rows) {
  double row_ns = 0;
  for (const Step& step : code.per_row) row_ns += (code.is_for_bands ? 0 : step_ns) + lane_ns(code, step) * width;
  return row_ns * rows;
}

}  // namespace

double estimate_ns(const Compiled& compiled, const device::Bindings& bindings) {
  const plan::Kernel& kernel = *compiled.kernel;
  const auto param = [&](int index) { return static_cast<double>(bindings.params[index]); };
  const auto taps = [&](const plan::Axis& axis) {
    return static_cast<double>(bindings.buffers[axis.weights].size.height);
  };
  const auto width = static_cast<double>(bindings.size.width);
  const auto rows = static_cast<double>(bindings.size.height);

  double pixel_ns = 8 * link_ns * static_cast<double>(kernel.accumulators.size());
  if (kernel.histogram) pixel_ns += scalar_ns * kernel.histogram->channels;
  for (const Writer& writer : compiled.writers) pixel_ns += byte_ns * writer.pixel_bytes;
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) {
    const Format& format = kernel.buffers[k].format;
    if (!has_runs(format, bindings.buffers[k].strides)) pixel_ns += scalar_ns * format.channels;
  }
  double item_ns = step_ns * static_cast<double>(compiled.stages[0].per_item.size() + 1);
  for (const Code& code : Bands::choose(compiled, bindings) ? compiled.band_stages : compiled.stages)
    item_ns += stage_ns(code, width, rows);
  if (kernel.skeleton == Skeleton::loop)
    item_ns += stage_ns(compiled.stages[1], width, rows * param(kernel.repeats[0]) * param(kernel.repeats[1]));
  if (kernel.skeleton == Skeleton::resample) {
    item_ns += stage_ns(compiled.stages[0], param(kernel.source_width), rows * taps(kernel.rows));
    pixel_ns += 16 * link_ns * taps(kernel.columns) * static_cast<double>(kernel.stages[0].program.outputs.size());
  }
  return (item_ns + (step_ns + pixel_ns * width) * rows) * static_cast<double>(bindings.items);
}

}  // namespace onepass::cpu

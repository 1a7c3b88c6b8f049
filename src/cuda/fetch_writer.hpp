// The part of a stage that loads runs into registers, apart from the part that uses them, so that a skeleton can keep
// loads in flight.
#pragma once

#include <map>

#include "cuda/expression.hpp"
#include "cuda/runs.hpp"
#include "cuda/tiling.hpp"

namespace onepass::cuda {

class FetchWriter {
 public:
  FetchWriter(const plan::Kernel& kernel, const ir::Program& program, int pixels, bool aligned);

  const Runs& found() const { return found_; }
  std::string members() const;
  /// Loads every run. `name` must know the values in `needs()`.
  std::string body(const Namer& name) const;
  /// What must come between that and the first use of a run.
  std::string settling() const;
  /// The rows, items and offsets of the runs.
  std::vector<ir::Id> needs() const;

  /// For pixel i, if the value comes straight from runs.
  std::optional<std::string> expression(ir::Id id) const;
  /// The column of pixel i. Skeletons whose stages have no border of their own keep it inside the image.
  std::string column() const;

 private:
  std::string applied(ColumnStep step, const std::string& column, const Namer& name) const;
  std::string load_run(std::size_t index, const Namer& name) const;
  bool clamps() const { return kernel_.skeleton == plan::Skeleton::map || kernel_.skeleton == plan::Skeleton::loop; }
  const Format& format_of(ir::Id load) const { return kernel_.buffers[program_[load].imm[0]].format; }
  int plane_of(ir::Id load) const { return format_of(load).planar ? program_[load].imm[1] : 0; }

  const plan::Kernel& kernel_;
  const ir::Program& program_;
  int pixels_;
  bool aligned_;
  Runs found_;
};

/// The Run type for `pixels` of a buffer.
std::string run_type(const Format& format, int pixels, bool aligned);

struct RunPixel {
  std::string run;
  std::string pixel;
};
/// Where a load's pixel lies, if in a Run.
using Locator = std::function<std::optional<RunPixel>(ir::Id load)>;

/// The value, if Runs give it by themselves: a load, a small integer's cast to f32, or the difference of two such
/// casts. `equivalent` may see through the operands of that.
std::optional<std::string> from_runs(const plan::Kernel& kernel, const ir::Program& program, ir::Id id,
                                     const Locator& locate,
                                     const std::function<ir::Id(ir::Id)>& equivalent = std::identity());

}  // namespace onepass::cuda

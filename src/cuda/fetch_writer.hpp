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
  /// The rows, items and offsets of the runs.
  std::vector<ir::Id> needs() const;

  /// For pixel i, if the value comes straight from a run: a load, or a small integer's cast to f32.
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

/// The load, if `id` casts its small integer to f32, which a Run does by itself. Otherwise `id`.
ir::Id load_behind(const plan::Kernel& kernel, const ir::Program& program, ir::Id id);
/// A load, or such a cast of it, taken from a pixel of a Run.
std::string run_element(const plan::Kernel& kernel, const ir::Program& program, ir::Id id, const std::string& run,
                        const std::string& pixel);

}  // namespace onepass::cuda

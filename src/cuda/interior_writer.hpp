// A second form of a map that gathers, such as a warp or a linear resize, for pixels that no border applies to. There
// the folds drop out, and neighbouring taps are read together as words.
#pragma once

#include <map>
#include <set>

#include "cuda/expression.hpp"
#include "cuda/runs.hpp"

namespace onepass::cuda {

class InteriorWriter {
 public:
  /// The strips that the code so far has in scope.
  using Loaded = std::set<std::size_t>;

  InteriorWriter(const plan::Kernel& kernel, const ir::Program& program, const Runs& runs, bool enabled);

  bool exists() const { return !margins_.empty(); }
  /// Whether a pixel lies in the interior. `name` must know the values in `needs()`.
  std::string test(const Namer& name) const;
  std::vector<ir::Id> needs() const;

  /// What must come before `id`, if it is the first load from its strip.
  std::string load_strip(ir::Id id, const Namer& name, Loaded& loaded) const;
  /// `general`, unless the constant `Interior` is set and allows something cheaper.
  std::string expression(ir::Id id, const std::string& general, const Namer& name, const Loaded& loaded) const;

 private:
  /// Neighbours in a row, counted from a common column.
  struct Strip {
    int low;
    int high;
  };
  struct Tap {
    std::size_t strip;
    int offset;
  };

  void add_strip(const std::map<ir::Id, int>& offsets);
  /// Whether it only says that folds change nothing, as a constant border's test does.
  bool holds_inside(ir::Id condition) const;
  const Format& format_of(ir::Id load) const { return kernel_.buffers[program_[load].imm[0]].format; }

  const plan::Kernel& kernel_;
  const ir::Program& program_;
  /// For each fold, how far inside its coordinate must lie.
  std::map<ir::Id, int> margins_;
  std::vector<Strip> strips_;
  std::map<ir::Id, Tap> taps_;
};

}  // namespace onepass::cuda

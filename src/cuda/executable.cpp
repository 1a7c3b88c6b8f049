#include "cuda/executable.hpp"

#include <atomic>
#include <forward_list>

#include "base/fork.hpp"
#include "cuda/launch.hpp"
#include "cuda/opaque.hpp"
#include "cuda/source.hpp"

namespace onepass::cuda {
namespace {

struct Function {
  Handle handle = nullptr;
  int resident_blocks = 0;
  Tiling tiling;
};

class Variants : public device::Executable {
 public:
  Variants(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel)
      : gpu_(gpu), kernel_(std::move(kernel)), tiling_(choose_tiling(*kernel_)) {}

  std::unique_ptr<device::Task> bind(device::Bindings bindings) override {
    const Variant variant = narrowed({.one_row = walks_one_row(*kernel_, bindings)}, *kernel_, tiling_, bindings);
    const Function& function = function_for(variant);
    return make_launch(gpu_, function.handle, pack(function, variant, bindings, bindings.items));
  }

  std::unique_ptr<device::Task> bind_together(std::span<const device::Bindings> runs) override {
    Variant common{.one_row = true, .listed = true};
    for (const device::Bindings& run : runs) {
      if (run.items != 1) return nullptr;
      common.one_row = common.one_row && walks_one_row(*kernel_, run);
    }
    for (const device::Bindings& run : runs) common = narrowed(common, *kernel_, tiling_, run);
    const Function& function = function_for(common);
    std::vector<Packed> packed;
    packed.reserve(runs.size());
    // About this many share a launch.
    const i64 layers = std::min<i64>(std::ssize(runs), 16);
    for (const device::Bindings& run : runs) packed.push_back(pack(function, common, run, layers));
    return make_list_launch(gpu_, function.handle, std::move(packed));
  }

 private:
  Packed pack(const Function& function, Variant variant, const device::Bindings& bindings, i64 layers) const {
    // Occupancy depends on what was fused, and the order of a float sum must not.
    const int resident = kernel_->sums_floats() ? 8 * gpu_.multiprocessors() : function.resident_blocks;
    return {*kernel_, choose_launch_shape(*kernel_, function.tiling, variant, bindings, layers, resident), bindings};
  }

  const Function& function_for(Variant variant) {
    std::atomic<const Function*>& slot = slots_.at(variant.index());
    if (const Function* loaded = slot) return *loaded;
    const std::lock_guard lock(mutex_);
    if (slot == nullptr) slot = &functions_.emplace_front(load(variant));
    return *slot;
  }

  /// Only the compiler knows whether a tiling fits in this GPU's registers.
  Function load(Variant variant) const {
    Function function = compiled(suited(*kernel_, tiling_, variant), variant);
    while (gpu_.spills(function.handle)) {
      const std::optional<Tiling> next = relieved(*kernel_, function.tiling, variant);
      if (!next) return function;
      function = compiled(*next, variant);
    }
    const std::optional<Tiling> tight = tightened(function.tiling, variant, gpu_.registers(function.handle));
    if (!tight) return function;
    const Function other = compiled(*tight, variant);
    return gpu_.spills(other.handle) ? function : other;
  }

  Function compiled(const Tiling& tiling, Variant variant) const {
    Handle handle = gpu_.function(write_source(*kernel_, tiling, variant), entry_point);
    return {handle, gpu_.resident_blocks(handle, threads_of(tiling, variant), 0), tiling};
  }

  Gpu& gpu_;
  std::shared_ptr<const plan::Kernel> kernel_;
  Tiling tiling_;
  Mutex mutex_;
  std::forward_list<Function> functions_;
  std::array<std::atomic<const Function*>, Variant::count> slots_{};
};

}  // namespace

std::shared_ptr<device::Executable> make_executable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel) {
  if (kernel->skeleton == plan::Skeleton::opaque) return make_opaque_executable(gpu, std::move(kernel));
  return std::make_shared<Variants>(gpu, std::move(kernel));
}

}  // namespace onepass::cuda

// Destroying a cuRAND generator waits for the whole GPU, so generators are kept, and reused once their work is done.
#include <deque>
#include <map>
#include <mutex>

#include "cuda/algorithm.hpp"
#include "cuda/event.hpp"
#include "cuda/gpu.hpp"
#include "plan/curand.hpp"

namespace onepass::cuda {
namespace {
using graph::CurandEngine;

struct Kept {
  explicit Kept(CurandEngine engine) : generator(engine, false) {}
  plan::Generator generator;
  CudaEvent done;
};

class Generators {
 public:
  void generate(const plan::Call& call, int device, Handle stream) {
    const Key key{device, call.options.get<CurandEngine>()};
    std::unique_ptr<Kept> kept = take(key);
    if (kept) check(driver().event_synchronize(kept->done.handle()), "wait for a random generator");
    // A new seed does not take the engines without an offset back to their start.
    if (!kept || !has_offset(key.second)) kept = std::make_unique<Kept>(key.second);
    kept->generator.set_stream(stream);
    kept->generator.generate(call);
    kept->done.record(stream);
    const std::lock_guard lock(mutex_);
    kept_[key].push_back(std::move(kept));
  }

 private:
  using Key = std::pair<int, CurandEngine>;

  std::unique_ptr<Kept> take(const Key& key) {
    // A caller further ahead of the GPU than this is held up, which bounds the memory.
    constexpr std::size_t max_in_flight = 16;
    const std::lock_guard lock(mutex_);
    auto& oldest_first = kept_[key];
    if (oldest_first.empty() || (!oldest_first.front()->done.ready() && oldest_first.size() < max_in_flight)) return {};
    std::unique_ptr<Kept> kept = std::move(oldest_first.front());
    oldest_first.pop_front();
    return kept;
  }

  std::mutex mutex_;
  std::map<Key, std::deque<std::unique_ptr<Kept>>> kept_;
};

const Algorithm random_bits(graph::random_bits_algorithm, [](const plan::Call& call, Launcher& launcher) {
  static Generators& generators = *new Generators;
  plan::Generator::require_library();
  launcher.on_stream([&](void* stream) {
    int capturing = 0;
    check(driver().stream_is_capturing(stream, &capturing), "query a stream");
    if (capturing != 0) fail("cuRAND's engines cannot be captured in a graph; use engine=philox");
    generators.generate(call, launcher.device_index(), stream);
  });
});

}  // namespace
}  // namespace onepass::cuda

#include "cuda/gpu.hpp"

#include <map>

#include "base/fork.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/queue.hpp"

namespace onepass::cuda {
namespace {

int gpu_count() {
  int count = 0;
  check(driver().device_count(&count), "count the GPUs");
  if (count == 0) fail<NoGpu>("the NVIDIA driver shows no GPU");
  return count;
}

struct Properties {
  int device = 0;
  int architecture = 0;
  int multiprocessors = 0;
  std::size_t memory = 0;
  std::array<char, 256> name{};

  explicit Properties(int index) {
    if (index < 0 || index >= gpu_count())
      fail("there is no cuda:{}; the GPUs are cuda:0 to cuda:{}", index, gpu_count() - 1);
    constexpr std::string_view action = "describe the GPU";
    check(driver().device_get(&device, index), action);
    const auto attribute = [&](Attribute which) {
      int value = 0;
      check(driver().device_attribute(&value, which, device), action);
      return value;
    };
    architecture = 10 * attribute(capability_major) + attribute(capability_minor);
    multiprocessors = attribute(multiprocessor_count);
    check(driver().device_memory(&memory, device), action);
    check(driver().device_name(name.data(), static_cast<int>(name.size()), device), action);
  }

  void require_usable() const {
    constexpr int oldest = 75;
    if (architecture < oldest)
      fail("the {} is sm_{}, and onepass needs sm_{} or newer", name.data(), architecture, oldest);
    require_compiler(architecture);
  }
};

}  // namespace

Gpu& Gpu::get(int index) {
  static Mutex mutex;
  static auto& gpus = *new std::map<int, std::unique_ptr<Gpu>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<Gpu>& gpu = gpus[index];
  if (!gpu) gpu.reset(new Gpu(index));
  return *gpu;
}

Gpu::Gpu(int index) : index_(index) {
  const Properties properties(index);
  properties.require_usable();
  architecture_ = properties.architecture;
  multiprocessors_ = properties.multiprocessors;
  check(driver().primary_context_retain(&context_, properties.device), "open the GPU");
  const Current current(*this);
  const PoolProperties pool{.location_id = properties.device};
  check(driver().pool_create(&pool_, &pool), "create a memory pool");
  // By default a pool gives everything back at each wait, and the next allocation is slow again.
  Gpu::set_pool_cap(static_cast<i64>(properties.memory / 8));
}

std::shared_ptr<device::Queue> Gpu::make_queue() { return cuda::make_queue(*this); }

void Gpu::synchronize() {
  const Current current(*this);
  recent_.free();
  check(driver().context_synchronize(), "finish the GPU's work");
}

MemoryFigures Gpu::memory() {
  constexpr std::string_view action = "read the memory figures";
  const Current current(*this);
  recent_.free();
  std::size_t free = 0;
  std::size_t total = 0;
  i64 reserved = 0;
  i64 used = 0;
  check(driver().memory_figures(&free, &total), action);
  check(driver().pool_get_attribute(pool_, pool_reserved_bytes, &reserved), action);
  check(driver().pool_get_attribute(pool_, pool_used_bytes, &used), action);
  return {static_cast<i64>(total), static_cast<i64>(free), used, reserved - used};
}

void Gpu::set_pool_cap(i64 bytes) {
  const Current current(*this);
  recent_.set_cap(bytes);
  check(driver().pool_set_attribute(pool_, pool_release_threshold, &bytes), "configure the memory pool");
  check(driver().pool_trim(pool_, bytes), "trim the memory pool");
}

void Gpu::trim() {
  const Current current(*this);
  recent_.free();
  check(driver().pool_trim(pool_, 0), "trim the memory pool");
  pinned_.trim(0);
}

Gpu::Current::Current(const Gpu& gpu) {
  Handle current = nullptr;
  check(driver().context_current(&current), "read the current context");
  pushed_ = current != gpu.context_;
  if (pushed_) check(driver().context_push(gpu.context_), "select the GPU");
  driver().exchange_capture_mode(&capture_mode_);
}

Gpu::Current::~Current() {
  driver().exchange_capture_mode(&capture_mode_);
  Handle popped = nullptr;
  if (pushed_) driver().context_pop(&popped);
}

Handle Gpu::module(const std::string& source) {
  std::unique_lock lock(mutex_);
  if (const auto found = modules_.find(source); found != modules_.end()) return found->second;
  lock.unlock();
  const std::vector<std::byte> cubin = compile(source, architecture_);
  lock.lock();
  if (const auto found = modules_.find(source); found != modules_.end()) return found->second;
  Handle module = nullptr;
  check(driver().module_load(&module, cubin.data()), "load a kernel");
  return modules_[source] = module;
}

Handle Gpu::function(const std::string& source, const char* name) {
  const Current current(*this);
  Handle function = nullptr;
  check(driver().module_function(&function, module(source), name), "load a kernel");
  return function;
}

int Gpu::attribute_of(Handle function, int attribute) const {
  const Current current(*this);
  int value = 0;
  check(driver().function_attribute(&value, attribute, function), "query a kernel");
  return value;
}

bool Gpu::spills(Handle function) const {
  constexpr int local_size_bytes = 3;
  return attribute_of(function, local_size_bytes) != 0;
}

int Gpu::registers(Handle function) const {
  constexpr int register_count = 4;
  return attribute_of(function, register_count);
}

int Gpu::resident_blocks(Handle function, int threads, int shared_bytes) const {
  const Current current(*this);
  int blocks = 0;
  check(driver().resident_blocks(&blocks, function, threads, shared_bytes), "size a launch");
  return blocks * multiprocessors_;
}

bool gpu_present() {
  try {
    return gpu_count() > 0;
  } catch (const NoGpu&) {
    return false;
  } catch (const Error&) {
    return true;
  }
}

std::vector<DeviceInfo> list_gpus() {
  std::vector<DeviceInfo> gpus;
  for (int index = 0, count = 1; index < count; ++index) {
    DeviceInfo& info = gpus.emplace_back(DeviceInfo{Device::cuda(index), "", ""});
    try {
      count = gpu_count();
      const Properties properties(index);
      info.description =
          fmt::format("{}, sm_{}, {} MiB", properties.name.data(), properties.architecture, properties.memory >> 20);
      properties.require_usable();
    } catch (const Error& error) {
      info.problem = error.what();
    }
  }
  return gpus;
}

}  // namespace onepass::cuda

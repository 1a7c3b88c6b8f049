#include "support.hpp"

#include <cmath>
#include <fstream>
#include <random>
#include <set>

#include "base/element.hpp"
#include "cuda/algorithm.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/source.hpp"

namespace onepass::test {
namespace {

i64 place_of(const Shape& shape, i64 index) {
  if (!shape.planar) return index;
  const i64 pixels = shape.width * shape.height;
  const i64 pixel = index / shape.channels;
  return (pixel / pixels * shape.channels + index % shape.channels) * pixels + pixel % pixels;
}

testing::AssertionResult compare(const Host& actual, const Host& expected,
                                 const std::function<bool(Number, Number)>& agree) {
  const Shape& shape = actual.shape;
  if (shape.size() != expected.shape.size() || shape.type != expected.shape.type ||
      actual.values.size() != expected.values.size()) {
    return testing::AssertionFailure() << "got " << to_string(shape) << ", expected " << to_string(expected.shape);
  }
  for (i64 k = 0; k < std::ssize(actual.values); ++k) {
    if (std::isnan(actual.values[k]) && std::isnan(expected.values[k])) continue;
    if (agree(actual.values[k], expected.values[k])) continue;
    return testing::AssertionFailure() << fmt::format("{}: got {:.20}, expected {:.20} at x={} y={} c={}",
                                                      to_string(shape), actual.values[k], expected.values[k],
                                                      k / shape.channels % shape.width,
                                                      k / shape.channels / shape.width, k % shape.channels);
  }
  return testing::AssertionSuccess();
}

Number precision_of(Type type) {
  if (type == Type::f16 || type == Type::bf16) return type == Type::f16 ? 0x1p-11 : 0x1p-8;
  return type == Type::f32 || size_of(type) <= 2 ? 0x1p-20 : 0x1p-44;
}

}  // namespace

Number Host::bordered(i64 x, i64 y, int c, Border border, Number outside) const {
  const auto inside = [&](i64 k, i64 size) {
    while (k < 0 || k >= size) {
      const i64 repeat = border == Border::reflect || size == 1 ? 1 : 0;
      if (border == Border::replicate || border == Border::constant) return k < 0 ? 0 : size - 1;
      if (border == Border::wrap) {
        k += k < 0 ? size : -size;
      } else {
        k = k < 0 ? -k - repeat : 2 * (size - 1) + repeat - k;
      }
    }
    return k;
  };
  const i64 column = inside(x, shape.width);
  const i64 row = inside(y, shape.height);
  return border == Border::constant && (column != x || row != y) ? outside : at(column, row, c);
}

Number largest_in(const Host& host) {
  Number largest = 0;
  for (const Number value : host.values) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

Shape image_shape(Type type, int channels, Size size) {
  return {{.type = type, .channels = static_cast<u8>(channels)}, size.width, size.height};
}

Host make_host(const Shape& shape, const std::function<Number(i64, i64, int)>& value) {
  Host host{shape, {}};
  for (i64 k = 0; k < shape.elements(); ++k) {
    const i64 pixel = k / shape.channels;
    host.values.push_back(
        value(pixel % shape.width, pixel / shape.width % shape.height, static_cast<int>(k % shape.channels)));
  }
  return host;
}

Host row_of(Type type, const std::vector<Number>& values) {
  return {image_shape(type, 1, {std::ssize(values), 1}), values};
}

Number stored(Type type, Number value) {
  std::array<std::byte, 8> element{};
  write_element(type, value, element.data());
  return read_element(type, element.data());
}

Host random_host(const Shape& shape, unsigned seed) {
  std::mt19937_64 random(seed);
  const Number low = is_integer(shape.type) ? std::max(lowest_of(shape.type), -0x1p39L) - 0.5 : -100;
  const Number high = is_integer(shape.type) ? std::min(highest_of(shape.type), 0x1p39L) + 0.5 : 100;
  return make_host(shape, [&](i64, i64, int) { return stored(shape.type, low + (high - low) * 0x1p-64L * random()); });
}

std::vector<Host> hosts_of_all_types(Size size, int first_channels) {
  std::vector<Host> hosts;
  for (const Type type : all_types) {
    const int turn = static_cast<int>(hosts.size());
    hosts.push_back(random_host(image_shape(type, (first_channels - 1 + turn) % 4 + 1, size), turn + 1));
  }
  return hosts;
}

Array upload(const Host& host, const Stream& stream) {
  const i64 size = size_of(host.shape.type);
  std::vector<std::byte> bytes(host.shape.bytes());
  for (i64 k = 0; k < host.shape.elements(); ++k)
    write_element(host.shape.type, host.values.at(k), &bytes[place_of(host.shape, k) * size]);
  return Array::from_host(host.shape, bytes, stream);
}

Host download(const Array& array, const Stream& stream) {
  Host host{array.shape(), {}};
  const i64 size = size_of(host.shape.type);
  std::vector<std::byte> bytes(host.shape.bytes());
  array.to_host(bytes, stream);
  for (i64 k = 0; k < host.shape.elements(); ++k)
    host.values.push_back(read_element(host.shape.type, &bytes[place_of(host.shape, k) * size]));
  return host;
}

testing::AssertionResult same(const Host& actual, const Host& expected) {
  const bool integer = is_integer(actual.shape.type);
  return compare(actual, expected,
                 [&](Number a, Number b) { return a == b && (integer || std::signbit(a) == std::signbit(b)); });
}

testing::AssertionResult close_to(const Host& actual, const Host& exact, Number slack) {
  const Type type = actual.shape.type;
  const Number tolerance = slack + (is_integer(type) ? 0.5 : 0) + largest_in(exact) * precision_of(type);
  return compare(actual, exact, [&](Number a, Number b) {
    return a == b || std::abs(a - std::clamp(b, lowest_of(type), highest_of(type))) <= tolerance;
  });
}

bool has_gpu() {
  static const bool present = Device::automatic() != Device::cpu();
  return present;
}

bool has_nvrtc() try {
  cuda::require_compiler();
  return true;
} catch (const Error&) {
  return false;
}

namespace {

void compile_once(const std::string& source, int architecture) {
  static std::set<std::string> compiled;
  if (compiled.insert(fmt::format("{}{}", architecture, source)).second) {
    EXPECT_FALSE(cuda::compile(source, architecture).empty());
  }
}

/// A dry run that needs no GPU.
class CompilingLauncher : public cuda::Launcher {
 public:
  void zero(void* /*memory*/, i64 /*bytes*/) override {}
  void on_stream(const std::function<void(void*)>& /*work*/) override {}
  bool dry() const override { return true; }
  int device_index() const override { return 0; }
  int multiprocessors() const override { return 1; }
  int resident_blocks(const cuda::Entry& /*entry*/, int /*threads*/, int /*shared_bytes*/) override { return 1; }

 private:
  void* take_scratch(i64 /*bytes*/) override { return nullptr; }
  void launch_with(const cuda::Entry& entry, const cuda::Grid& /*grid*/, void** /*arguments*/) override {
    for (const int architecture : {75, 90}) compile_once(source_of(entry), architecture);
  }
};

void compile_algorithm(const graph::Graph& graph, const plan::Kernel& kernel) {
  device::Bindings bindings;
  for (const plan::Buffer& buffer : kernel.buffers) {
    const Shape& shape = graph[buffer.node].shape;
    const Array& given = graph[buffer.node].array;
    bindings.buffers.push_back({nullptr, given ? given.strides() : Strides::dense(shape), shape.size(), shape.items});
  }
  for (const plan::Param& param : kernel.params) bindings.params.push_back(graph[param.node].numbers[param.slot]);
  CompilingLauncher launcher;
  cuda::Algorithm::find(kernel.opaque.algorithm)(plan::Call(kernel, bindings), launcher);
}

}  // namespace

void compile_for_gpus(std::span<const AnyExpr> exprs, RunOptions options) {
  const graph::Graph graph(exprs);
  for (const plan::Kernel& kernel : plan::make_plan(graph, options.fuse).kernels) {
    if (kernel.skeleton == plan::Skeleton::opaque) {
      compile_algorithm(graph, kernel);
      continue;
    }
    // Each architecture takes another variant, so that the aligned and the unaligned code are both compiled.
    for (const bool plain : {true, false}) {
      const cuda::Variant variant{.one_row = plain && kernel.ignores_rows,
                                  .aligned_loads = plain,
                                  .aligned_stores = plain,
                                  .taps = plain ? 2 : 0};
      compile_once(cuda::write_source(kernel, cuda::choose_tiling(kernel), variant), plain ? 90 : 75);
    }
  }
}

void OnDevice::SetUp() {
  if (GetParam() != Device::cpu() && !has_gpu()) GTEST_SKIP() << "no GPU";
  stream_.emplace(GetParam());
}

std::vector<Host> OnDevice::evaluate(const std::vector<AnyExpr>& exprs, RunOptions options) const {
  static const bool compiles = !has_gpu() && has_nvrtc();
  if (compiles && compiles_for_gpus_) compile_for_gpus(exprs, options);
  std::vector<Host> results;
  for (const Array& array : run(stream(), exprs, options)) results.push_back(download(array, stream()));
  return results;
}

std::vector<AnyExpr> OnDevice::checked_against_unfused(const Array& input, const std::string& steps) const {
  std::vector exprs{AnyExpr(input) | parse(steps)};
  EXPECT_TRUE(same(evaluate(exprs)[0], evaluate(exprs, {.fuse = false})[0])) << steps;
  return exprs;
}

std::vector<Host> OnDevice::parts(const Host& input, const std::string& steps, const Operands& operands) const {
  const auto build = [&](const Stream& where) {
    return std::vector{AnyExpr(upload(input, where)) |
                       parse(steps, [&](const std::string& name) { return upload(operands.at(name), where); })};
  };
  std::vector<Host> results = evaluate(build(stream()));
  if (GetParam() == Device::cpu()) return results;
  const Stream cpu(Device::cpu());
  const std::vector<Array> expected = run(cpu, build(cpu));
  const bool float_sum = device_tolerance_ != 0 || (steps.ends_with("sum") && !is_integer(input.shape.type)) ||
                         steps.ends_with("mean_stddev");
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Host on_cpu = download(expected[k], cpu);
    EXPECT_TRUE(float_sum ? close_to(results[k], on_cpu,
                                     device_tolerance_ * largest_in(on_cpu) +
                                         0x1p-44 * largest_in(input) *
                                             (steps.ends_with("sum") ? std::sqrt(input.values.size()) : 1))
                          : same(results[k], on_cpu))
        << "GPU against CPU: " << steps;
  }
  return results;
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / fmt::format("onepass-test-{:x}", std::random_device()())) {
  std::filesystem::create_directory(path_);
}

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_text(const std::string& path, std::string_view text) { std::ofstream(path, std::ios::binary) << text; }

}  // namespace onepass::test

// Plain arrays for the tests' own loops, and a fixture that runs each test on both devices.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <onepass/onepass.hpp>

namespace onepass::test {

inline constexpr std::array all_types{Type::u8,  Type::i8,  Type::u16,  Type::i16, Type::u32, Type::i32,
                                      Type::i64, Type::f16, Type::bf16, Type::f32, Type::f64};
inline constexpr std::array border_words{"replicate", "constant", "reflect", "mirror", "wrap"};
inline constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number infinity = std::numeric_limits<Number>::infinity();

/// Indexed by item, row, column and channel, whatever the layout on the device.
struct Host {
  Shape shape;
  std::vector<Number> values;

  Number at(i64 x, i64 y, int c = 0, i64 item = 0) const {
    return values.at(((item * shape.height + y) * shape.width + x) * shape.channels + c);
  }
  /// Beyond the edges too.
  Number bordered(i64 x, i64 y, int c, Border border, Number outside) const;
};

Shape image_shape(Type type, int channels, Size size);
Host make_host(const Shape& shape, const std::function<Number(i64 x, i64 y, int c)>& value);
Host row_of(Type type, const std::vector<Number>& values);
/// Integers over their whole range (i64: 40 bits), and floats from -100 to 100.
Host random_host(const Shape& shape, unsigned seed = 1);
/// Every type once, with the channel counts taking turns.
std::vector<Host> hosts_of_all_types(Size size, int first_channels = 1);
/// Of the finite magnitudes.
Number largest_in(const Host& host);
/// The nearest value that `type` holds.
Number stored(Type type, Number value);

Array upload(const Host& host, const Stream& stream);
Host download(const Array& array, const Stream& stream);

/// The same values, with the zeros told apart and all NaNs alike.
testing::AssertionResult same(const Host& actual, const Host& expected);
/// `exact` is not yet rounded. Integers may be off by a half and `slack`, floats by their type's precision.
testing::AssertionResult close_to(const Host& actual, const Host& exact, Number slack = 0);

bool has_gpu();
bool has_nvrtc();
/// Compiles the expressions' kernels for the oldest supported GPU and for a recent one.
void compile_for_gpus(std::span<const AnyExpr> exprs, RunOptions options = {});

class OnDevice : public testing::TestWithParam<Device> {
 protected:
  using Operands = std::map<std::string, Host>;

  void SetUp() override;
  const Stream& stream() const { return *stream_; }

  /// Without a GPU this also compiles the kernels.
  std::vector<Host> evaluate(const std::vector<AnyExpr>& exprs, RunOptions options = {}) const;
  /// On a GPU this also requires the CPU's bits, unless the result is a float sum. `@name` is one of `operands`.
  std::vector<Host> parts(const Host& input, const std::string& steps, const Operands& operands = {}) const;
  Host apply(const Host& input, const std::string& steps, const Operands& operands = {}) const {
    return parts(input, steps, operands).at(0);
  }
  /// The steps on `input`, after checking that they give the same fused and unfused.
  std::vector<AnyExpr> checked_against_unfused(const Array& input, const std::string& steps) const;

  /// For a test of many types or options, whose kernels the sweep already compiles for one of them.
  void skip_gpu_compiles() { compiles_for_gpus_ = false; }
  /// For long float sums: how far the GPU may be from the CPU, relative to the largest result.
  void allow_between_devices(Number tolerance) { device_tolerance_ = tolerance; }

 private:
  std::optional<Stream> stream_;
  bool compiles_for_gpus_ = true;
  Number device_tolerance_ = 0;
};

inline std::string device_name(const testing::TestParamInfo<Device>& info) {
  return info.param == Device::cpu() ? "cpu" : "cuda";
}

#define INSTANTIATE_ON_GPU(Suite) INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Device::cuda()), device_name)
#define INSTANTIATE_ON_EACH_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Device::cpu(), Device::cuda()), device_name)
// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none
#define ON_EACH_DEVICE(Suite)       \
  class Suite : public OnDevice {}; \
  INSTANTIATE_ON_EACH_DEVICE(Suite)
// NOLINTEND(bugprone-macro-parentheses)

template <class Exception = Error>
auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(words));
}

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_text(const std::string& path);
void write_text(const std::string& path, std::string_view text);

}  // namespace onepass::test

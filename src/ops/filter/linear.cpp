// Weighted sums over a window, and the gradient built on them.
#include <cmath>
#include <numeric>

#include "base/cache.hpp"
#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/resample.hpp"

namespace onepass::ops {
namespace {

constexpr i64 max_unrolled_kernel = 81;

Value real_tap(Scope& scope, int channel, int dx, int dy) {
  return cast(scope.tap(channel, dx, dy), ir::real_of(scope.format(0).type));
}

Value add_product(const Value* total, const Value& value, const Value& weight) {
  return total != nullptr ? fma(value, weight, *total) : value * weight;
}

/// A large separable window slides one row of weights along each axis.
void add_sliding_axis(Draft& draft, Scalar real, i64 length, const std::vector<double>& weights) {
  std::string key = "slide";
  append_to_key(key, length);
  key.append(reinterpret_cast<const char*>(weights.data()), weights.size() * sizeof(double));
  add_axis(draft, real, key, [&] {
    AxisWeights axis{std::vector<double>(length), std::ssize(weights), weights};
    std::iota(axis.starts.begin(), axis.starts.end(), -axis.taps / 2);
    return axis;
  });
}

AnyExpr finish_sliding(Draft& draft, const Arguments& arguments, Scalar real, const std::vector<double>& across,
                       const std::vector<double>& down) {
  const BorderRef border = add_border(draft, arguments);
  add_sliding_axis(draft, real, draft.node.shape.width, across);
  add_sliding_axis(draft, real, draft.node.shape.height, down);
  return draft.finish(ResampleSpec{border, real});
}

std::vector<double> gaussian_weights(double sigma, i64 size) {
  const i64 centre = size / 2;
  std::vector<double> weights(size);
  for (i64 k = 0; k < size; ++k) weights[k] = std::exp(-std::pow(static_cast<double>(k - centre) / sigma, 2) / 2);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

Pixel gaussian_formula(Scope& scope) {
  const graph::Reach reach = scope.reach();
  const Type type = scope.format().type;
  const auto weight = [&](int first_slot, int offset) {
    return scope.number(first_slot + std::abs(offset), ir::real_of(type));
  };
  return per_channel(scope.format().channels, [&](int c) {
    const Value blurred = fold_offsets(reach.above, reach.below, [&](const Value* rows, int dy) {
      const Value row = fold_offsets(reach.left, reach.right, [&](const Value* total, int dx) {
        return add_product(total, real_tap(scope, c, dx, dy), weight(0, dx));
      });
      return add_product(rows, row, weight(reach.right + 1, dy));
    });
    return mean_to_element(blurred, type);
  });
}

AnyExpr gaussian(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const std::array<double, 2> sigma = arguments.real_pair("sigma");
  const auto default_side = [](double deviation) {
    constexpr int max_deviation = max_window_side / 6;
    if (deviation > max_deviation) fail("expected a sigma of at most {}, got {}", max_deviation, deviation);
    return 2 * static_cast<i64>(std::ceil(3 * deviation)) + 1;
  };
  if (sigma[0] <= 0 || sigma[1] <= 0) fail("expected a sigma above 0, got {}", std::min(sigma[0], sigma[1]));
  const Size size =
      arguments.has("size") ? window_size(input, arguments) : Size{default_side(sigma[0]), default_side(sigma[1])};
  if (size.width % 2 == 0 || size.height % 2 == 0) fail("expected an odd size, got {}x{}", size.width, size.height);
  const std::vector<double> across = gaussian_weights(sigma[0], size.width);
  const std::vector<double> down = gaussian_weights(sigma[1], size.height);
  if (!is_unrolled(size)) {
    Draft draft = draft_resample(arguments.step(), input);
    return finish_sliding(draft, arguments, ir::real_of(input.shape().type), across, down);
  }
  Draft draft = draft_window(arguments.step(), input, size, gaussian_formula);
  draft.node.numbers.assign(across.begin() + size.width / 2, across.end());
  draft.node.numbers.insert(draft.node.numbers.end(), down.begin() + size.height / 2, down.end());
  return finish_window(draft, arguments);
}

Pixel box_formula(Scope& scope) {
  const graph::Reach reach = scope.reach();
  const Type type = scope.format().type;
  const int area = (reach.left + reach.right + 1) * (reach.above + reach.below + 1);
  const auto plus = [](const Value* total, const Value& value) { return total != nullptr ? *total + value : value; };
  return per_channel(scope.format().channels, [&](int c) {
    const Value sum = fold_offsets(reach.above, reach.below, [&](const Value* rows, int dy) {
      return plus(rows, fold_offsets(reach.left, reach.right,
                                     [&](const Value* row, int dx) { return plus(row, real_tap(scope, c, dx, dy)); }));
    });
    // An odd count of bytes has no mean near a tie, so the cheaper product rounds the same way.
    return mean_to_element(size_of(type) == 1 && area % 2 == 1 ? sum * (1.0 / area) : sum / area, type);
  });
}

Pixel large_box_formula(Scope& scope) {
  Pixel pixel = resampled_sums(scope);
  for (Value& sum : pixel) sum = mean_to_element(sum / scope.number(0, sum.type()), scope.format().type);
  return pixel;
}

AnyExpr box(const AnyExpr& input, const Arguments& arguments) {
  const Size size = window_size(input, arguments);
  const Type type = input.shape().type;
  const i64 area = size.width * size.height;
  // In an f32, an integer mean must stay apart from the nearest tie.
  const bool needs_f64 = is_integer(type) && size_of(type) <= 2 && area << (8 * size_of(type)) > (1 << 23);
  if (is_unrolled(size) && !needs_f64) {
    Draft draft = draft_window(arguments.step(), input, size, box_formula);
    return finish_window(draft, arguments);
  }
  Draft draft = draft_resample(arguments.step(), input);
  draft.node.formula = large_box_formula;
  draft.add_number(area);
  return finish_sliding(draft, arguments, needs_f64 ? Scalar::f64 : ir::real_of(type), std::vector(size.width, 1.0),
                        std::vector(size.height, 1.0));
}

Pixel filter_formula(Scope& scope) {
  const graph::Reach reach = scope.reach();
  const Type type = scope.format().type;
  return per_channel(scope.format().channels, [&](int c) {
    Value sum = scope.constant(ir::real_of(type), 0);
    int slot = 0;
    for (int dy = -reach.above; dy <= reach.below; ++dy) {
      for (int dx = -reach.left; dx <= reach.right; ++dx)
        sum = fma(real_tap(scope, c, dx, dy), scope.number(slot++, sum.type()), sum);
    }
    return to_element(sum, type);
  });
}

Pixel zero_sums(Scope& scope) {
  return Pixel(scope.format().channels, scope.constant(ir::real_of(scope.format().type), 0));
}

Pixel add_weighted_tap(Scope& scope) {
  const Value weight = scope.read(1, scope.inner_counter(), scope.outer_counter())[0];
  const Pixel pixel = read_at_counters(scope);
  return per_channel(scope.format().channels,
                     [&](int c) { return fma(cast(pixel[c], weight.type()), weight, scope.state(c, weight.type())); });
}

Pixel rounded_state(Scope& scope) {
  const Type type = scope.format().type;
  return per_channel(scope.format().channels,
                     [&](int c) { return to_element(scope.state(c, ir::real_of(type)), type); });
}

/// The kernel as an array of the float that the sums are formed in.
AnyExpr kernel_array(const Arguments& arguments, Type real) {
  if (!arguments["kernel"].array) {
    const std::vector<Number>& numbers = arguments["kernel"].numbers;
    return graph::make_expr(std::make_shared<const graph::Table>(real, arguments.matrix_size("kernel"),
                                                                 std::vector<double>(numbers.begin(), numbers.end())));
  }
  const AnyExpr kernel = arguments.array("kernel");
  require_image(kernel.shape());
  if (kernel.shape().channels != 1 || kernel.shape().batched)
    fail("expected one kernel with one channel, got {}", to_string(kernel.shape()));
  return kernel.shape().type == real ? kernel : kernel | AnyChain("convert", {{"type", real}});
}

AnyExpr filter(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const bool on_device = static_cast<bool>(arguments["kernel"].array);
  const Size size = on_device ? arguments.array("kernel").shape().size() : arguments.matrix_size("kernel");
  if (std::max(size.width, size.height) > max_window_side) {
    fail("expected a kernel of at most {0}x{0}, got {1}x{2}", max_window_side, size.width, size.height);
  }
  if (!on_device && is_unrolled(size) && size.width * size.height <= max_unrolled_kernel) {
    Draft draft = draft_window(arguments.step(), input, size, filter_formula);
    draft.node.numbers = arguments["kernel"].numbers;
    return finish_window(draft, arguments);
  }
  Draft draft = draft_loop(arguments.step(), input, size, zero_sums, add_weighted_tap, rounded_state);
  draft.add_input(kernel_array(arguments, ir::real_of(input.shape().type) == Scalar::f32 ? Type::f32 : Type::f64));
  return finish_window(draft, arguments);
}

Pixel sharpen_formula(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) {
    const auto sides = [&](int dy) { return real_tap(scope, c, -1, dy) + real_tap(scope, c, 1, dy); };
    const auto row = [&](int dy) { return sides(dy) + real_tap(scope, c, 0, dy); };
    return to_element(fma(row(-1) + sides(0) + row(1), -0.125, real_tap(scope, c, 0, 0) * 2), scope.format().type);
  });
}

AnyExpr sharpen(const AnyExpr& input, const Arguments& arguments) {
  Draft draft = draft_window(arguments.step(), input, {3, 3}, sharpen_formula);
  return finish_window(draft, arguments);
}

Pixel gradient_formula(Scope& scope) {
  const Type from = scope.format(0).type;
  const auto norm = static_cast<Norm>(scope.options<WindowSpec>().mode);
  return per_channel(scope.format().channels, [&](int c) {
    const auto smooth = [](const Value& first, const Value& middle, const Value& last) {
      return fma(middle, 2, first) + last;
    };
    const auto slope = [&](int dy) { return real_tap(scope, c, 1, dy) - real_tap(scope, c, -1, dy); };
    const auto level = [&](int dy) {
      return smooth(real_tap(scope, c, -1, dy), real_tap(scope, c, 0, dy), real_tap(scope, c, 1, dy));
    };
    const Value across = smooth(slope(-1), slope(0), slope(1));
    const Value down = level(1) - level(-1);
    if (norm == Norm::l1) return to_element(abs(across) + abs(down), scope.format().type);
    // The squares of 16-bit gradients are too long for an f32.
    const Scalar real = is_integer(from) && size_of(from) > 1 ? Scalar::f64 : across.type();
    const Value x = abs(cast(across, real));
    const Value y = abs(cast(down, real));
    return to_element(sqrt(fma(x, x, y * y)), scope.format().type);
  });
}

AnyExpr gradient_magnitude(const AnyExpr& input, const Arguments& arguments) {
  Draft draft = draft_window(arguments.step(), input, {3, 3}, gradient_formula);
  draft.node.shape.type = visit_type(input.shape().type, []<class T>(T) { return type_of<detail::GradientOf<T>>; });
  return finish_window(draft, arguments, arguments.choice<u8>("norm"));
}

constexpr std::array<std::string_view, 2> norm_names{"l1", "l2"};

std::vector<Descriptor> steps() {
  return {
      {"gaussian",
       "Gaussian blur.",
       with_border({{"sigma", "one number, or [x,y]"},
                    {"size", "odd n, or [width,height]; 2 * ceil(3 * sigma) + 1 by default", "auto"}}),
       {"nppiFilterGauss"},
       gaussian},
      {"box",
       "The mean of a window.",
       with_border({window_size_parameter}),
       {"nppiFilterBox", "nppiFilterLowPass"},
       box},
      {"filter",
       "Correlates with a kernel, whose centre is at width / 2, height / 2.",
       with_border({{"kernel", "rows of numbers, or an array"}}),
       {"nppiFilter", "nppiFilter32f"},
       filter},
      {"sharpen",
       "Twice the pixel, less the mean of its eight neighbours.",
       with_border({}),
       {"nppiFilterSharpen"},
       sharpen},
      {"gradient_magnitude",
       "The size of the 3x3 Sobel gradient, per channel. Integers give the next wider signed type.",
       with_border({{"norm", "how the two directions combine", "l2", norm_names}}),
       {},
       gradient_magnitude},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops

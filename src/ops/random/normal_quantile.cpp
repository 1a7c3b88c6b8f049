// An f64 uses Wichura's rational approximations (algorithm AS 241, 1988), which are good to 1 part in 10^16.
#include "ops/random/normal_quantile.hpp"

#include <cmath>
#include <numbers>

#include "ir/approximate.hpp"
#include "ir/functions.hpp"

namespace onepass::ops {
namespace {

/// From the highest power down.
using Polynomial = std::array<double, 8>;

struct Ratio {
  Polynomial above;
  Polynomial below;
};

constexpr Ratio centre{
    {2.5090809287301226727e+3, 3.3430575583588128105e+4, 6.7265770927008700853e+4, 4.5921953931549871457e+4,
     1.3731693765509461125e+4, 1.9715909503065514427e+3, 1.3314166789178437745e+2, 3.3871328727963666080},
    {5.2264952788528545610e+3, 2.8729085735721942674e+4, 3.9307895800092710610e+4, 2.1213794301586595867e+4,
     5.3941960214247511077e+3, 6.8718700749205790830e+2, 4.2313330701600911252e+1, 1}};
constexpr Ratio tail{
    {7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1, 1.27045825245236838258,
     3.64784832476320460504, 5.76949722146069140550, 4.63033784615654529590, 1.42343711074968357734},
    {1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2, 1.48103976427480074590e-1,
     6.89767334985100004550e-1, 1.67638483018380384940, 2.05319162663775882187, 1}};
constexpr Ratio far_tail{
    {2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3, 2.65321895265761230930e-2,
     2.96560571828504891230e-1, 1.78482653991729133580, 5.46378491116411436990, 6.65790464350110377720},
    {2.04426310338993978564e-15, 1.42151175831644588870e-7, 1.84631831751005468180e-5, 7.86869131145613259100e-4,
     1.48753612908506148525e-2, 1.36929880922735805310e-1, 5.99832206555887937690e-1, 1}};

Value evaluate(const Polynomial& polynomial, const Value& x) {
  Value total = fma(x, polynomial[0], polynomial[1]);
  for (const double coefficient : std::span(polynomial).subspan(2)) total = fma(total, x, coefficient);
  return total;
}

/// The distance from the nearer of 0 and 1, at the middle of the interval that the bits stand for.
Value tail_share(const RandomBits& bits, Scalar real) {
  if (real == Scalar::f32 || bits.narrow) {
    return assume(fma(cast(bits.high ^ (bits.high >> 31), real), 0x1p-32, 0x1p-33), 0x1p-33, 0.5);
  }
  const Value wide = bits.as_i64();
  return assume(fma(cast(wide ^ (wide >> 63), real), 0x1p-64, 0x1p-65), 0x1p-65, 0.5);
}

/// The quantile's size over 1 - 2 share is smooth in w = -log(4 share (1 - share)), and more so in w / (w + 12).
Value f32_distance(const Value& share) {
  static constexpr Number bend = 12;
  static constexpr Number largest_w = 21.6;
  static constexpr Number stretch = 2 * (largest_w + bend) / largest_w;
  const auto ratio = [](Number t) {
    const Number middle = std::sqrt(-std::expm1(-bend * (t + 1) / (stretch - t - 1)));
    // From 0, Newton's method climbs to the inverse of erf.
    Number x = 0;
    for (int step = 0; step < 32; ++step)
      x += (std::erfc(x) - (1 - middle)) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi_v<Number>);
    return x * std::numbers::sqrt2_v<Number> / middle;
  };
  const Value w = assume(-ir::log(share * fma(share, -4, 4)), -1, largest_w);
  return fma(share, -2, 1) * ir::polynomial(fma(w * (1 / (w + bend)), stretch, -1), {ratio, -1, 1, 14, 0});
}

Value f64_distance(const Value& share) {
  const Value from_middle = 0.5 - share;
  const Value is_central = from_middle <= 0.425;
  const Value inner = fma(from_middle, -from_middle, 0.180625);
  const Value root = sqrt(-ir::log(share));
  const auto side = [&](Polynomial Ratio::*polynomial, const Value& central_factor) {
    const Value outer =
        select(root > 5, evaluate(far_tail.*polynomial, root - 5), evaluate(tail.*polynomial, root - 1.6));
    return select(is_central, evaluate(centre.*polynomial, inner) * central_factor, outer);
  };
  const Value above = side(&Ratio::above, from_middle);
  return above / side(&Ratio::below, 1);
}

}  // namespace

Value normal_quantile(const RandomBits& bits, Scalar real) {
  const Value share = tail_share(bits, real);
  const Value size = real == Scalar::f32 ? f32_distance(share) : f64_distance(share);
  return select(bits.high < 0, size, -size);
}

}  // namespace onepass::ops

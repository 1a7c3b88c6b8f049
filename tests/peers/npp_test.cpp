#include "../exact_arithmetic.hpp"
#include "npp_support.hpp"

namespace onepass::test {
namespace {
using bench::check_npp;
using bench::npp_size;

template <class T>
using Scaled = NppStatus (*)(const T*, int, const T*, int, T*, int, NppiSize, int, NppStreamContext);

/// The cases that docs/results.md lists.
bool npp_errs(std::string_view step, Type type, Number a, Number b, int scale, Number error) {
  if (type == Type::u8) return false;
  if (step == "divide" && type == Type::i32) return b == 0 || ((scale == 0 || scale > 1) && std::abs(error) == 1);
  if (step == "divide") return a == 0 && b == 0;
  if (step == "multiply") return type == Type::i32 && std::abs(std::ldexp(a * b, -scale)) >= 0x1p63;
  return step == "subtract" && type == Type::i16 && scale == 1 && a - b == 65535;
}

class Npp : public OnDevice {
 protected:
  /// `call` gets the source, the destination and the context.
  template <class T, class Call>
  Host through_npp(const Host& host, const Shape& result, const Call& call) const {
    const Array from = upload(host, stream());
    const Array to = Array::zeros(result, stream());
    check_npp(call(static_cast<T*>(from.data()), static_cast<T*>(to.data()), bench::npp_context(stream())));
    return download(to, stream());
  }

  /// Where NPP's result is not the exact one, it must be one of its known faults.
  template <class T>
  void compare(const std::string& step, Scaled<T> function) const {
    const auto pairs = operand_pairs(type_of<T>);
    const Host& a = pairs.first;
    const Host& b = pairs.second;
    const Array right = upload(b, stream());
    const int pitch = 256 * sizeof(T);
    for (const int scale : {-4, -1, 0, 1, 2, 4, 8, 15}) {
      const Host ours = apply(a, fmt::format("{} value=@b scale={}", step, scale), {{"b", b}});
      EXPECT_TRUE(same(ours, exact_arithmetic(step, a, b, scale)));
      // NPP takes the operands of a difference or a quotient the other way round.
      Host theirs = through_npp<T>(a, a.shape, [&](T* left, T* to, auto context) {
        return function(static_cast<T*>(right.data()), pitch, left, pitch, to, pitch, {256, 256}, scale, context);
      });
      for (std::size_t k = 0; k < theirs.values.size(); ++k) {
        if (npp_errs(step, type_of<T>, a.values[k], b.values[k], scale, theirs.values[k] - ours.values[k]))
          theirs.values[k] = ours.values[k];
      }
      EXPECT_TRUE(same(ours, theirs)) << step << " scale=" << scale;
    }
  }
};
INSTANTIATE_ON_GPU(Npp);

TEST_P(Npp, AllPairsOfBytesAgree) {
  compare<u8>("add", nppiAdd_8u_C1RSfs_Ctx);
  compare<u8>("subtract", nppiSub_8u_C1RSfs_Ctx);
  compare<u8>("multiply", nppiMul_8u_C1RSfs_Ctx);
  compare<u8>("divide", nppiDiv_8u_C1RSfs_Ctx);
  const auto pairs = operand_pairs(Type::u8);
  const Array right = upload(pairs.second, stream());
  for (const auto& step :
       {std::pair{"multiply_scale", &nppiMulScale_8u_C1R_Ctx}, {"abs_diff", &nppiAbsDiff_8u_C1R_Ctx}}) {
    EXPECT_TRUE(same(apply(pairs.first, fmt::format("{} value=@b", step.first), {{"b", pairs.second}}),
                     through_npp<u8>(pairs.first, pairs.first.shape, [&](u8* left, u8* to, auto context) {
                       return step.second(left, 256, static_cast<u8*>(right.data()), 256, to, 256, {256, 256}, context);
                     })));
  }
}

TEST_P(Npp, SixteenBitsAgree) {
  compare<u16>("add", nppiAdd_16u_C1RSfs_Ctx);
  compare<u16>("subtract", nppiSub_16u_C1RSfs_Ctx);
  compare<u16>("multiply", nppiMul_16u_C1RSfs_Ctx);
  compare<u16>("divide", nppiDiv_16u_C1RSfs_Ctx);
  compare<i16>("add", nppiAdd_16s_C1RSfs_Ctx);
  compare<i16>("subtract", nppiSub_16s_C1RSfs_Ctx);
  compare<i16>("multiply", nppiMul_16s_C1RSfs_Ctx);
  compare<i16>("divide", nppiDiv_16s_C1RSfs_Ctx);
}

TEST_P(Npp, ThirtyTwoBitsAgree) {
  compare<i32>("add", nppiAdd_32s_C1RSfs_Ctx);
  compare<i32>("subtract", nppiSub_32s_C1RSfs_Ctx);
  compare<i32>("multiply", nppiMul_32s_C1RSfs_Ctx);
  compare<i32>("divide", nppiDiv_32s_C1RSfs_Ctx);
}

TEST_P(Npp, DeviceConstantsAgree) {
  const Host ramp = make_host(image_shape(Type::u8, 3, {256, 2}), [](i64 x, i64, int) { return x; });
  for (const auto& step : {std::pair{"add", &nppiAddDeviceC_8u_C3RSfs_Ctx},
                           {"subtract", &nppiSubDeviceC_8u_C3RSfs_Ctx},
                           {"multiply", &nppiMulDeviceC_8u_C3RSfs_Ctx},
                           {"divide", &nppiDivDeviceC_8u_C3RSfs_Ctx}}) {
    for (u8 first = 0; first < 86; ++first) {
      const Constant<u8, Rgb> constant({first, static_cast<u8>(first + 85), static_cast<u8>(first + 170)}, stream());
      for (const int scale : {-1, 0, 1, 3}) {
        EXPECT_TRUE(same(
            evaluate(
                {AnyExpr(upload(ramp, stream())) | AnyChain(step.first, {{"value", constant}, {"scale", scale}})})[0],
            through_npp<u8>(ramp, ramp.shape,
                            [&](u8* from, u8* to, auto context) {
                              return step.second(from, 768, constant.data(), to, 768, {256, 2}, scale, context);
                            })))
            << step.first << " scale=" << scale;
      }
    }
  }
}

TEST_P(Npp, ItsResizeAlignmentIsReproduced) {
  const Host host = random_host(image_shape(Type::u8, 1, {120, 90}));
  for (const Size size :
       {Size{40, 30}, Size{80, 60}, Size{77, 53}, Size{240, 180}, Size{187, 161}, Size{200, 47}, Size{120, 131}}) {
    for (const auto& mode : {std::pair{"nearest", NPPI_INTER_NN}, {"linear", NPPI_INTER_LINEAR}}) {
      const std::string steps =
          fmt::format("resize width={} height={} interpolation={} align=npp", size.width, size.height, mode.first);
      const NppiSize to_size = npp_size(size);
      const Host theirs = through_npp<u8>(host, image_shape(Type::u8, 1, size), [&](u8* from, u8* to, auto context) {
        return nppiResize_8u_C1R_Ctx(from, 120, {120, 90}, {0, 0, 120, 90}, to, to_size.width, to_size,
                                     bench::npp_rect(to_size), mode.second, context);
      });
      EXPECT_TRUE(close_to(apply(host, steps), theirs, mode.second == NPPI_INTER_NN ? 0 : 0.5)) << steps;
    }
  }
}

TEST_P(Npp, ItsSimilarityIsTheShrunkOne) {
  allow_between_devices(1e-12);
  for (const Size size : {Size{800, 700}, Size{1920, 1080}}) {
    const auto grainy = [&](unsigned seed) {
      const Host grain = random_host(image_shape(Type::u8, 1, size), seed);
      return make_host(grain.shape,
                       [&](i64 x, i64 y, int) { return (3 * x + 5 * y) % 200 + std::floor(grain.at(x, y) / 8); });
    };
    const Host a = grainy(1);
    const Host b = grainy(2);
    const Array other = upload(b, stream());
    const Vector<u8> scratch(64 * size.width * size.height, stream());
    const Host theirs = through_npp<u8>(a, image_shape(Type::f32, 1, {1, 1}), [&](u8* from, u8* to, auto context) {
      const auto pitch = static_cast<int>(size.width);
      return nppiSSIM_8u_C1R_Ctx(from, pitch, static_cast<u8*>(other.data()), pitch, npp_size(size),
                                 reinterpret_cast<f32*>(to), scratch.data(), context);
    });
    // At full size the similarity is 0.65, and with blocks one larger or smaller it is 0.001 or more away.
    EXPECT_NEAR(apply(a, "shrunk_ssim other=@b", {{"b", b}}).values[0], theirs.values[0], 5e-4);
  }
}

}  // namespace
}  // namespace onepass::test

// Images large enough for the GPU's quick paths, which only warps that are far from every border take. `apply` compares
// each result with the CPU's.
#include "support.hpp"

namespace onepass::test {
namespace {

class Interiors : public OnDevice {
 protected:
  /// With aligned rows and without.
  void check(std::initializer_list<std::string> chains) {
    for (const auto& [type, channels, size] : {std::tuple{Type::u8, 3, Size{768, 150}},
                                               {Type::u8, 1, {771, 149}},
                                               {Type::i16, 2, {515, 131}},
                                               {Type::f32, 1, {515, 131}}}) {
      const Host host = random_host(image_shape(type, channels, size));
      for (const std::string& steps : chains) {
        SCOPED_TRACE(fmt::format("{} of {} {}", steps, channels, name_of(type)));
        EXPECT_FALSE(apply(host, steps).values.empty());
      }
    }
  }
};
INSTANTIATE_ON_GPU(Interiors);

TEST_P(Interiors, ConsecutiveWindows) { check({"sharpen | dilate size=[3,5] | gaussian sigma=1 size=3"}); }

TEST_P(Interiors, Warps) { check({"rotate angle=7", "rotate angle=-100 interpolation=cubic border=mirror"}); }

TEST_P(Interiors, Transpositions) { check({"transpose"}); }

TEST_P(Interiors, LinearResizes) {
  check({"resize width=512 height=100", "resize width=1201 height=77", "letterbox width=400 height=300"});
}

TEST_P(Interiors, ResamplesOfEveryRatio) {
  for (const int width : {90, 310, 512, 800, 2100})
    check({fmt::format("resize width={} height=97 interpolation=cubic", width)});
}

TEST_P(Interiors, ResamplesThatSkipOrRepeatRows) {
  for (const int height : {3, 40, 700})
    check({fmt::format("resize width=500 height={} interpolation=lanczos", height)});
}

// The result's width suggests a smaller step between its columns than the true one.
TEST_P(Interiors, ResamplesThatEndBeforeTheirResult) { check({"resize_by factor=0.3 width=640 interpolation=area"}); }

}  // namespace
}  // namespace onepass::test

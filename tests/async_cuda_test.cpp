// async-cuda's own test values, through the calls that docs/porting-async-cuda.md gives for its operations.
#include "support.hpp"

namespace onepass::test {
namespace {

/// Rows of letters for red, green and blue.
Host picture(Size size, std::string_view letters) {
  return make_host(image_shape(Type::u8, 3, size),
                   [&](i64 x, i64 y, int c) { return letters[y * size.width + x] == "RGB"[c] ? 255 : 0; });
}

Host flag() { return picture({4, 4}, "RRRRRGGRRBBRRRRR"); }

ON_EACH_DEVICE(AsyncCuda);

TEST_P(AsyncCuda, ItsResizesHold) {
  EXPECT_TRUE(same(apply(flag(), "resize width=2 height=2 align=npp"), picture({2, 2}, "RRRB")));
  EXPECT_THAT(apply(flag(), "crop x=1 y=1 width=3 height=3 | resize_by factor=2 width=4 height=4").values,
              testing::ElementsAreArray({0,  255, 0,   0,  255, 0,   0,  255, 0,   64,  191, 0,    //
                                         0,  191, 64,  0,  191, 64,  0,  191, 64,  64,  143, 48,   //
                                         0,  64,  191, 0,  64,  191, 0,  64,  191, 64,  48,  143,  //
                                         64, 0,   191, 64, 0,   191, 64, 0,   191, 112, 0,   143}));
  // Its centre is 23: NPP rounds 22.5 up.
  const Host ramp{image_shape(Type::u8, 1, {2, 2}), {10, 20, 30, 40}};
  EXPECT_THAT(apply(ramp, "resize width=3 height=3 align=npp").values,
              testing::ElementsAre(10, 14, 20, 18, 22, 28, 30, 34, 40));
}

TEST_P(AsyncCuda, ItsRemapAndBorderHold) {
  const Shape map = image_shape(Type::f32, 1, {4, 4});
  const Operands maps{{"x", {map, {0, 1, 2, 3, 1, 1, 2, 2, 1, 1, 2, 2, 1, 1, 2, 2}}},
                      {"y", {map, {0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2}}}};
  EXPECT_TRUE(same(apply(flag(), "remap x=@x y=@y", maps), picture({4, 4}, "RRRRGGGGGGGGBBBB")));
  EXPECT_TRUE(same(apply(picture({2, 1}, "RG"), "pad left=1 top=2 right=1 bottom=2 value=[0,0,255]"),
                   picture({4, 5}, "BBBBBBBBBRGBBBBBBBBB")));
}

}  // namespace
}  // namespace onepass::test

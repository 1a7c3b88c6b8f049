#include <cstring>

#include "gate.hpp"

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;

ON_EACH_DEVICE(Transfer);

TEST_P(Transfer, RectanglesCopyBetweenAllMemoriesAndDevices) {
  const Stream cpu(Device::cpu());
  Shape shape = image_shape(Type::u16, 3, {9, 6});
  shape.batched = true;
  shape.items = 2;
  for (const bool planar : {false, true}) {
    shape.planar = planar;
    const Host host = random_host(shape);
    i64 count = 0;
    const Host expected = make_host(shape, [&](i64 x, i64 y, int c) {
      const i64 item = count++ / (shape.elements() / 2);
      return x >= 4 && x < 8 && y < 3 ? host.at(x - 3, y + 2, c, item) : 0;
    });
    for (const Memory from_memory : {Memory::linear, Memory::pitched, Memory::pinned}) {
      for (const Memory to_memory : {Memory::linear, Memory::pitched, Memory::pinned}) {
        for (int places = 0; places < 8; ++places) {
          const std::array<Stream, 3> on{(places & 1) != 0 ? cpu : stream(), (places & 2) != 0 ? cpu : stream(),
                                         (places & 4) != 0 ? cpu : stream()};
          if (on[2].device() != on[0].device() && on[2].device() != on[1].device()) continue;
          const Array from = Array::zeros(shape, on[0], from_memory);
          const Array to = Array::zeros(shape, on[1], to_memory);
          copy_into(on[0], from, upload(host, on[0]));
          copy_into(on[2], to.view({4, 0, 4, 3}), from.view({1, 2, 4, 3}));
          ASSERT_TRUE(same(download(to, on[1]), expected)) << places;
        }
      }
    }
  }
}

TEST_P(Transfer, SpansGoInAndOut) {
  const Image<u8, Rgb> image({3, 2}, stream(), Memory::pitched);
  EXPECT_EQ(image.pitch(), 256);
  fill(stream(), image, {1, 2, 3});
  std::vector<u8> column{4, 5, 6, 7, 8, 9};
  copy_into(stream(), image.view({1, 0, 1, 2}), column);
  std::ranges::fill(column, 0);
  std::array<u8, 9> row{};
  image.view({0, 1, 3, 1}).to_host(row, stream());
  EXPECT_THAT(row, ElementsAre(1, 2, 3, 7, 8, 9, 1, 2, 3));

  EXPECT_THAT([&] { image.span(); }, fails_with("pinned"));
  EXPECT_THAT([&] { Image<u8>({3, 2}, stream(), Memory::pinned).view({0, 0, 2, 2}).span(); }, fails_with("gaps"));
  EXPECT_THAT([&] { copy_into(stream(), image, Image<u8, Rgb>({3, 3}, stream())); }, fails_with("3x3"));
  EXPECT_THAT([&] { fill(stream(), image, 256); }, fails_with("fill: expected a value that u8 holds"));
}

TEST_P(Transfer, LargeViewsDownloadWhole) {
  for (const Size size : {Size{5000001, 2}, Size{3001, 3000}}) {
    std::vector<u8> host(size.width * size.height);
    for (std::size_t k = 0; k < host.size(); ++k) host[k] = k % size.width % 251;
    const std::vector<u8> shifted =
        Image<u8>(size, host, stream()).view({1, 0, size.width - 1, size.height}).to_host(stream());
    for (i64 row = size.height - 1; row >= 0; --row) {
      ASSERT_EQ(std::memcmp(&shifted[row * (size.width - 1)], &host[row * size.width + 1], size.width - 1), 0) << row;
    }
  }
}

TEST_P(Transfer, OverlappingPinnedViewsCopyAsSeparateOnesWould) {
  const Vector<u8> pinned(5, stream(), Memory::pinned);
  std::ranges::copy(std::array<u8, 5>{1, 2, 3, 4, 5}, pinned.span().begin());
  copy_into(stream(), pinned.slice(1, 4), pinned.slice(0, 4));
  stream().wait();
  EXPECT_THAT(pinned.span(), ElementsAre(1, 1, 2, 3, 4));
}

TEST_P(Transfer, AFrameQueueGivesEachFrameItsOwnResult) {
  const Size size{40, 30};
  FrameQueue frames(
      Image<u8>(size, stream()), [](const Image<u8>& frame) { return frame | sharpen() | sum(); }, 2);
  std::vector<Pending<Constant<i64>>> totals;
  for (u8 level = 0; level < 20; ++level) {
    const Image<u8> pinned(size, stream(), Memory::pinned);
    std::ranges::fill(pinned.span(), level);
    totals.push_back(level % 2 == 0 ? frames.push(pinned)
                                    : frames.push(std::vector<u8>(size.width * size.height, level)));
  }
  for (int level = 0; level < 20; ++level) EXPECT_THAT(totals[level].get().span(), ElementsAre(level * 1200));
}

TEST_P(Transfer, AFrameQueueIsBounded) {
  const Image<u8> frame({8, 8}, stream());
  FrameQueue frames(
      frame, [](const Image<u8>& input) { return input + 1; }, 2);
  fill(stream(), frame, 1);
  frames.push(frame).get();
  Gate gate(stream());
  fill(stream(), frame, 4);
  const auto first = frames.push(frame);
  frames.push(frame);
  const Pending<void> room = frames.room();
  EXPECT_FALSE(room.ready());
  gate.open();
  room.get();
  EXPECT_THAT(first.get().span(), Each(5));
}

}  // namespace
}  // namespace onepass::test

#include "support.hpp"

namespace onepass::test {
namespace {

ON_EACH_DEVICE(Lists);

std::vector<Host> hosts_of_many_sizes(int count) {
  std::vector<Host> hosts;
  hosts.reserve(count);
  for (int k = 0; k < count; ++k)
    hosts.push_back(random_host(image_shape(Type::u8, 3, {1 + k * 149 % 700, 1 + k * 37 % 90}), k));
  return hosts;
}

TEST_P(Lists, EachItemGetsWhatItWouldAlone) {
  const std::vector<Host> hosts = hosts_of_many_sizes(40);
  for (const char* steps :
       {"add value={}", "gaussian sigma=1.{} size=5 | sharpen", "resize width=1{} height=20 interpolation=cubic",
        "transpose | add value={}", "multiply value={} | min_max_index", "histogram bins=1{} low=0 high=256",
        "add value={} | median size=[9,7]", "bit_and value=1{} | label | region_properties capacity=50",
        "add value={} | integral"}) {
    std::vector<AnyExpr> items;
    items.reserve(hosts.size());
    for (const Host& host : hosts)
      items.push_back(AnyExpr(upload(host, stream())) | parse(fmt::format(fmt::runtime(steps), items.size())));
    const std::vector<Array> together = run_list(stream(), items);
    auto result = together.begin();
    for (const AnyExpr& item : items) {
      for (const Array& alone : run(stream(), std::array{item})) {
        ASSERT_TRUE(same(download(*result++, stream()), download(alone, stream()))) << steps;
      }
    }
  }
}

TEST_P(Lists, ImagesOfDifferingSizesFillOneBatch) {
  const ImageList<u8> images{Image<u8>({4, 2}, stream()), Image<u8>({9, 9}, stream()), Image<u8>({1, 2}, stream())};
  const Batch<u8> batch(3, {2, 2}, stream());
  const auto prepared = prepare_into(stream(), list_of(batch),
                                     images | std::vector{add(1), add(2), add(3)} | letterbox({2, 2}, {.value = 9}));
  prepared(stream());
  EXPECT_THAT(batch.to_host(stream()), testing::ElementsAre(1, 1, 9, 9, 2, 2, 2, 2, 3, 9, 3, 9));
  const auto sums = run(stream(), images | add(1) | sum());
  EXPECT_THAT(sums[1].to_host(stream()), testing::ElementsAre(81));
  EXPECT_TRUE(run(stream(), ImageList<u8>() | sum()).empty());
}

TEST_P(Lists, AnItemMayOverwriteAnothersInput) {
  const Vector<i32> all({1, 2, 3, 4}, stream());
  const std::vector halves{all.slice(0, 2), all.slice(2, 2)};
  run_into(stream(), std::vector{halves[1], halves[0]}, halves | multiply(10));
  EXPECT_THAT(all.to_host(stream()), testing::ElementsAre(30, 40, 10, 20));
  EXPECT_THAT(
      [&] {
        run_into(stream(), std::vector{halves[0], all.slice(1, 2)}, halves | add(1));
      },
      fails_with("destinations of items 0 and 1 overlap"));
  EXPECT_THAT(
      [&] {
        run_into(stream(), std::vector{halves[0], all}, halves | add(1));
      },
      fails_with("item 1: expected the destination"));
  EXPECT_THAT([&] { run_into(stream(), std::vector{all}, halves | add(1)); },
              fails_with("expected 2 destinations, got 1"));
  EXPECT_THAT(all.to_host(stream()), testing::ElementsAre(30, 40, 10, 20));
}

}  // namespace
}  // namespace onepass::test

// Arrays past the reach of 32-bit offsets and of a GPU's grid. Each is a sum of products of a row and a column, so the
// host can work out every answer from a few short lists, and the device compares.
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "support.hpp"

namespace onepass::test {
namespace {

using List = std::vector<double>;
using Change = std::function<List(const List&)>;

List list_of(i64 count, const std::function<double(i64)>& value) {
  List list(count);
  for (i64 k = 0; k < count; ++k) list[k] = value(k);
  return list;
}

List unchanged(const List& list) { return list; }
List reversed(const List& list) { return {list.rbegin(), list.rend()}; }
List total(const List& list) { return {std::reduce(list.begin(), list.end())}; }
List running(List list) {
  std::partial_sum(list.begin(), list.end(), list.begin());
  return list;
}
List running_from_zero(List list) {
  list.insert(list.begin(), 0);
  return running(list);
}

double sum_of(List& taps) { return total(taps)[0]; }
double greatest_of(List& taps) { return std::ranges::max(taps); }
double median_of(List& taps) {
  std::ranges::nth_element(taps, taps.begin() + std::ssize(taps) / 2);
  return taps[taps.size() / 2];
}

Change sliding(i64 size, double (*combine)(List&), bool wraps = false) {
  return [=](const List& list) {
    const i64 count = std::ssize(list);
    List taps(size);
    return list_of(count, [&](i64 centre) {
      for (i64 k = 0, at = centre - size / 2; k < size; ++k, ++at)
        taps[k] = list[wraps ? (at + size * count) % count : std::clamp<i64>(at, 0, count - 1)];
      return combine(taps);
    });
  };
}

/// The sum over k of across[k][x] * down[k][y], where the last product is also multiplied by of_item[item].
struct Pattern {
  std::array<List, 3> across;
  std::array<List, 3> down;
  List of_item;

  Pattern with(const Change& along_x, const Change& along_y) const {
    Pattern changed = *this;
    std::ranges::transform(across, changed.across.begin(), along_x);
    std::ranges::transform(down, changed.down.begin(), along_y);
    return changed;
  }
  Size size() const { return {std::ssize(across[0]), std::ssize(down[0])}; }
  double at(i64 x, i64 y, i64 item) const {
    return across[0][x] * down[0][y] + across[1][x] * down[1][y] + across[2][x] * down[2][y] * of_item[item];
  }
};

/// Ramps of prime lengths, which no wrapped offset maps onto themselves. The last pixel is the only greatest.
Pattern ramps(Size size, i64 items) {
  const auto ramp = [](i64 count, i64 period) {
    return list_of(count, [=](i64 k) { return k == count - 1 ? period : k % period; });
  };
  const List columns(size.width, 1);
  const List rows(size.height, 1);
  return {{ramp(size.width, 97), columns, columns}, {rows, ramp(size.height, 101), rows}, ramp(items, 53)};
}

/// Eight bins of 32.
List histogram_of(const Pattern& ramps, i64 item) {
  std::map<double, double> columns;
  std::map<double, double> rows;
  for (const double value : ramps.across[0]) ++columns[value];
  for (const double value : ramps.down[1]) ++rows[value];
  List counts(8);
  for (const auto& [a, across] : columns) {
    for (const auto& [b, down] : rows) counts.at(static_cast<int>(a + b + ramps.of_item[item]) / 32) += across * down;
  }
  return counts;
}

struct Extent {
  const char* name;
  Device device;
  Size size;
  i64 items = 1;
};

class LargeArrays : public testing::TestWithParam<Extent> {
 protected:
  void SetUp() override {
    const auto& [name, device, size, items] = GetParam();
    if (device != Device::cpu() && !has_gpu()) GTEST_SKIP() << "no GPU";
    constexpr i64 bytes_per_pixel = 12;
    if (device != Device::cpu() &&
        device.memory().free + device.memory().spare < bytes_per_pixel * size.width * size.height)
      GTEST_SKIP() << "too little memory";
    stream_.emplace(device);
    input_ = ramps(size, items);
  }
  void TearDown() override {
    if (!stream_) return;
    stream_->wait();
    GetParam().device.trim();
  }

  const Pattern& input() const { return input_; }
  Array after(const AnyExpr& expr, const std::string& steps) const {
    return run(*stream_, std::array{expr | parse(steps)}).at(0);
  }
  Array array_of(const Pattern& pattern) const {
    const Shape shape = shape_of(pattern, Type::f64);
    return evaluate(repeated(List{0}, shape, {.gap = -8}), "", pattern, "copy");
  }

  /// Counts the pixels that are right, so that one which is never visited shows as well.
  void expect(const Array& result, const Pattern& pattern) const {
    const auto [width, height] = pattern.size();
    ASSERT_EQ(result.shape().size(), pattern.size());
    const i64 item = GetParam().items - 1;
    EXPECT_EQ(download(result.item(item).view({width - 1, height - 1, 1, 1}), *stream_).at(0, 0),
              pattern.at(width - 1, height - 1, item));
    const std::vector<Number> right = download(evaluate(result, "a==", pattern, "sum"), *stream_).values;
    EXPECT_EQ(std::ranges::count(right, width * height), GetParam().items) << right.back() << " of " << width * height;
  }

  void expect(const Array& image, const std::string& skeleton, const std::string& steps, const Pattern& pattern) const {
    SCOPED_TRACE(steps);
    EXPECT_THAT(explain(std::array{AnyExpr(image) | parse(steps)}).text, testing::HasSubstr("(" + skeleton));
    expect(after(image, steps), pattern);
  }

  /// `array` holds the input's pixels, in rows of `width`.
  void expect_statistics(const Array& array, i64 width) const {
    const Size size = input_.size();
    const Pattern sums = input_.with(total, total);
    const std::array exprs{AnyExpr(array) | sum(), AnyExpr(array) | max_index(), AnyExpr(array) | histogram(8, 0, 256),
                           AnyExpr(array) | parse("convert type=f32 | sum")};
    std::vector<std::vector<Number>> results;
    for (const Array& result : run(*stream_, exprs)) results.push_back(download(result, *stream_).values);
    const i64 last = size.width * size.height - 1;
    for (i64 item = 0; item < GetParam().items; ++item) {
      List expected{sums.at(0, 0, item), input_.at(size.width - 1, size.height - 1, item)};
      for (const i64 position : {last % width, last / width}) expected.push_back(position);
      std::ranges::copy(histogram_of(input_, item), std::back_inserter(expected));
      expected.push_back(expected[0]);
      List actual;
      for (const std::vector<Number>& values : results) {
        const i64 each = std::ssize(values) / GetParam().items;
        actual.insert(actual.end(), values.begin() + item * each, values.begin() + (item + 1) * each);
      }
      ASSERT_EQ(actual, expected) << "item " << item;
    }
  }

 private:
  Shape shape_of(const Pattern& pattern, Type type) const {
    const i64 items = GetParam().items;
    return {{.type = type, .batched = items > 1}, pattern.size().width, pattern.size().height, items};
  }

  Array repeated(const List& list, const Shape& shape, Strides strides) const {
    const Array values = Vector<f64>(list, *stream_).array();
    strides.plane = 8;
    return values.alias(shape, strides, values.data());
  }

  Array evaluate(const Array& first, const std::string& test, const Pattern& pattern, const std::string& then) const {
    const Shape shape = shape_of(pattern, Type::f64);
    const auto operand = [&](const std::string& name) {
      const int k = name[0] - 'b';
      if (k == 6) return repeated(pattern.of_item, shape, {.item = 8, .gap = -8});
      return k % 2 == 0 ? repeated(pattern.across.at(k / 2), shape, {})
                        : repeated(pattern.down.at(k / 2), shape, {.row = 8, .gap = -8});
    };
    const std::string steps =
        fmt::format("formula expression={}b*c+d*e+f*g*h b=@b c=@c d=@d e=@e f=@f g=@g h=@h type=u8 | {}", test, then);
    return run(*stream_, std::array{AnyExpr(first) | parse(steps, operand)}).at(0);
  }

  std::optional<Stream> stream_;
  Pattern input_;
};

std::string name_of_extent(const testing::TestParamInfo<Extent>& info) {
  return fmt::format("{}_{}", info.param.name, info.param.device == Device::cpu() ? "cpu" : "cuda");
}

class LargeImages : public LargeArrays {};
INSTANTIATE_TEST_SUITE_P(On, LargeImages,
                         testing::Values(Extent{"tall", Device::cpu(), {4, 1'048'577}},
                                         Extent{"batch", Device::cpu(), {5, 4}, 70'000},
                                         Extent{"tall", Device::cuda(), {4, 1'048'577}},
                                         Extent{"wide", Device::cuda(), {1'048'577, 4}},
                                         Extent{"batch", Device::cuda(), {21, 6}, 70'000},
                                         Extent{"square", Device::cuda(), {46'341, 46'341}}),
                         name_of_extent);

TEST_P(LargeImages, PassThroughEachSkeleton) {
  const Array image = array_of(input());
  Pattern doubled = input();
  for (List& factor : doubled.down) std::ranges::for_each(factor, [](double& value) { value *= 2; });
  expect(image, "map", "convert type=i32 | multiply value=2", doubled);
  expect(image, "map", "flip direction=both", input().with(reversed, reversed));
  expect(image, "map", "transpose", {input().down, input().across, input().of_item});
  expect(image, "window", "dilate size=[3,5]", input().with(sliding(3, greatest_of), sliding(5, greatest_of)));
  expect(image, "resample",
         fmt::format("separable_filter x=[{}] y=[1,1,1] type=i32", fmt::join(std::vector(45, 1), ",")),
         input().with(sliding(45, sum_of), sliding(3, sum_of)));
  expect(image, "loop", "dilate weights=[[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]] border=replicate",
         input().with(sliding(17, greatest_of), unchanged));
  expect_statistics(image, input().size().width);
}

TEST_P(LargeImages, PassThroughSlidingWindows) {
  const Array image = array_of(input());
  expect(image, "opaque", "window_sum size=17 type=i32", input().with(sliding(17, sum_of), sliding(17, sum_of)));
  expect(image, "opaque", "dilate size=17", input().with(sliding(17, greatest_of), sliding(17, greatest_of)));
  expect(image, "opaque", "dilate size=17 border=wrap",
         input().with(sliding(17, greatest_of, true), sliding(17, greatest_of, true)));
  expect(image, "opaque", "median size=[1,17]", input().with(unchanged, sliding(17, median_of)));
}

TEST_P(LargeImages, PassThroughScans) {
  const Array image = array_of(input());
  expect(image, "opaque", "running_sum along=rows", input().with(running, unchanged));
  expect(image, "opaque", "running_sum along=columns", input().with(unchanged, running));
  expect(image, "opaque", "integral", input().with(running_from_zero, running_from_zero));
  expect(after(image, "sum along=columns"), input().with(unchanged, total));
  const Pattern rows = input().with(total, unchanged);
  expect(after(image, "sum along=rows"), {rows.down, rows.across, rows.of_item});
}

TEST_P(LargeImages, AreLabelled) {
  const Size size = input().size();
  // Blocks of 2x2 with a line of zeros between them.
  const auto blocks = [](i64 count, i64 first, i64 step) {
    return list_of(count, [=](i64 k) { return k % 3 == 2 ? 0 : first + k / 3 * step; });
  };
  const List columns = blocks(size.width, 1, 0);
  const List rows = blocks(size.height, 1, 0);
  const List none(size.width);
  const List of_item(GetParam().items);
  expect(
      array_of({{columns, none, none}, {rows, rows, rows}, of_item}), "opaque", "label",
      {{blocks(size.width, 1, 1), columns, none}, {rows, blocks(size.height, 0, (size.width + 2) / 3), rows}, of_item});
}

class LargeVectors : public LargeArrays {};
INSTANTIATE_TEST_SUITE_P(On, LargeVectors,
                         testing::Values(Extent{"short", Device::cpu(), {401, 403}},
                                         Extent{"past_32_bits", Device::cuda(), {65'537, 65'537}}),
                         name_of_extent);

TEST_P(LargeVectors, PassThroughMapsStatisticsAndScans) {
  const Size size = input().size();
  const auto reshaped = [](const Array& array, Form form, Size to) {
    const Shape shape{{.type = array.shape().type, .form = form}, to.width, to.height};
    return array.alias(shape, Strides::dense(shape), array.data());
  };
  const i64 length = size.width * size.height;
  const Array vector = reshaped(array_of(input()), Form::vector, {length, 1});
  expect_statistics(vector, length);
  expect(reshaped(after(vector, "convert type=i32"), Form::image, size), input());
  expect(reshaped(after(vector.every(length - 1, length, -1), "copy"), Form::image, size),
         input().with(reversed, reversed));

  Pattern sums = input().with(running, unchanged);
  for (i64 y = 0; y < size.height; ++y) sums.down[1][y] += input().of_item[0];
  const Pattern above = input().with(total, running_from_zero);
  sums.across[2] = List(size.width, 1);
  sums.down[2] = list_of(size.height, [&](i64 y) { return above.at(0, y, 0); });
  sums.of_item = {1};
  expect(reshaped(after(vector, "running_sum"), Form::image, size), sums);
  if (length > max_image_side) {
    EXPECT_THAT([&] { after(vector, "sharpen"); }, fails_with("a width of at most"));
  }
}

}  // namespace
}  // namespace onepass::test

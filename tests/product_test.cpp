#include "plan/product.hpp"

#include <complex>
#include <random>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;

/// Small whole numbers, whose products and sums every float type holds, so that any order of adding gives one answer.
Host whole_numbers(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  return make_host(shape, [&](i64, i64, int) { return static_cast<int>(random() % 5) - 2; });
}

Shape matrices(Type type, bool complex, i64 rows, i64 columns, i64 items = 0) {
  Shape shape = image_shape(type, complex ? 2 : 1, {columns, rows});
  shape.complex = complex;
  shape.batched = items != 0;
  shape.items = std::max<i64>(items, 1);
  return shape;
}

/// scale * a * b + add_scale * add, in the shape of `add`.
Host plain_product(const Host& a, const Host& b, Number scale, Host add, Number add_scale) {
  const auto at = [](const Host& host, i64 row, i64 column, i64 item) {
    const auto part = [&](int c) { return host.at(column, row, c, item % host.shape.items); };
    return std::complex(part(0), host.shape.complex ? part(1) : 0);
  };
  const Shape shape = add.shape;
  for (i64 place = 0; place < shape.elements() / shape.channels; ++place) {
    const i64 row = place / shape.width % shape.height;
    const i64 item = place / shape.width / shape.height;
    auto total = add_scale * at(add, row, place % shape.width, item);
    for (i64 k = 0; k < a.shape.width; ++k) total += scale * at(a, row, k, item) * at(b, k, place % shape.width, item);
    add.values[place * shape.channels] = total.real();
    if (shape.complex) add.values[place * 2 + 1] = total.imag();
  }
  return add;
}

enum class Stored : std::uint8_t { rows, columns, block_of_rows, block_of_columns, every_other, reversed };
constexpr std::array all_ways{Stored::rows,        Stored::columns, Stored::block_of_rows, Stored::block_of_columns,
                              Stored::every_other, Stored::reversed};

class Products : public OnDevice {
 protected:
  Array placed(const Host& host, Stored way) const {
    const bool flips = way == Stored::columns || way == Stored::block_of_columns;
    Shape shape = host.shape;
    if (flips) std::swap(shape.width, shape.height);
    const Size size = shape.size();
    if (way > Stored::columns) shape.width = 2 * size.width + 3;
    Array array = Array::zeros(shape, stream());
    fill(stream(), array, not_a_number);
    if (way == Stored::every_other || way == Stored::reversed) {
      array = way == Stored::reversed ? array.every(size.width, size.width, -1) : array.every(0, size.width, 2);
    } else if (way > Stored::columns) {
      array = array.view({1, 0, size.width, size.height});
    }
    if (flips) array = array.transposed();
    copy_into(stream(), array, upload(host, stream()));
    return array;
  }

  void check(const Host& a, const Host& b, const Host& add, const std::array<Stored, 4>& ways) const {
    const Array left = placed(a, ways[0]);
    const Array right = placed(b, ways[1]);
    const Array addend = placed(add, ways[2]);
    const Array result = placed(make_host(add.shape, [](i64, i64, int) { return not_a_number; }), ways[3]);
    const auto expect = [&](const Array& into, Number add_scale, const Operand& added) {
      const AnyChain step("matmul", {{"by", right}, {"scale", 2}, {"add", added}, {"add_scale", -3}});
      run_into(stream(), std::array{into}, std::array{AnyExpr(left) | step});
      EXPECT_EQ(download(into, stream()).values, plain_product(a, b, 2, add, add_scale).values)
          << to_string(a.shape) << " by " << to_string(b.shape) << ", stored as " << testing::PrintToString(ways);
    };
    expect(result, 0, {});
    expect(result, -3, addend);
    expect(addend, -3, addend);
  }
};
INSTANTIATE_ON_EACH_DEVICE(Products);

TEST_P(Products, EveryLayoutGivesTheSameAnswer) {
  int turn = 0;
  for (const auto [m, n, k] : {std::array{5, 7, 3}, {6, 1, 4}, {1, 6, 4}, {3, 4, 1}, {1, 1, 5}}) {
    const auto numbers = [&](i64 rows, i64 columns) {
      return whole_numbers(matrices(Type::f32, false, rows, columns), ++turn);
    };
    for (std::size_t left = 0; left < all_ways.size(); ++left) {
      for (std::size_t right = 0; right < all_ways.size(); ++right) {
        check(numbers(m, k), numbers(k, n), numbers(m, n),
              {all_ways[left], all_ways[right], all_ways[(left + 2 * right) % 6], all_ways[(left + right) % 6]});
      }
    }
  }
}

TEST_P(Products, EveryTypeWorksAloneAndInBatches) {
  int turn = 0;
  for (const auto& [type, complex] : {std::pair{Type::f16, false},
                                      {Type::bf16, false},
                                      {Type::f32, false},
                                      {Type::f64, false},
                                      {Type::f32, true},
                                      {Type::f64, true}}) {
    for (const auto [left_items, right_items, n] : {std::array{0, 0, 8}, {0, 0, 1}, {3, 3, 8}, {3, 0, 5}, {0, 3, 1}}) {
      const auto numbers = [&, type = type, complex = complex](i64 rows, i64 columns, i64 items) {
        return whole_numbers(matrices(type, complex, rows, columns, items), ++turn);
      };
      for (int way = 0; way < 6; way += 2) {
        check(numbers(4, 6, left_items), numbers(6, n, right_items), numbers(4, n, std::max(left_items, right_items)),
              {all_ways[way], all_ways[5 - way], all_ways[way], all_ways[(way + right_items) % 6]});
      }
    }
  }
}

TEST_P(Products, F32KeepsItsPrecisionUnlessTf32IsAskedFor) {
  constexpr i64 side = 256;
  constexpr f32 fine = 1 + 0x1p-14;
  const Matrix<f32> a = filled<f32>(side, side, fine, stream());
  const Matrix<f32> ones = filled<f32>(side, side, 1, stream());
  EXPECT_THAT(run(stream(), matmul(a, ones)).to_host(stream()), Each(side * fine));
  EXPECT_THAT(run(stream(), matmul(a, ones, {.precision = Precision::tf32})).to_host(stream()),
              Each(testing::AnyOf(side * fine, side)));
}

TEST_P(Products, HalvesAreSummedInF32) {
  constexpr i64 length = 1 << 15;
  const Matrix<bf16> ones = filled<bf16>(8, length, 1, stream());
  EXPECT_THAT(run(stream(), matmul(ones, ones.transposed()) | convert<f32>()).to_host(stream()), Each(length));
}

TEST_P(Products, VectorsStandForRowsAndColumns) {
  const Matrix<f64> m(2, 3, std::vector<f64>{1, 2, 3, 4, 5, 6}, stream());
  const Vector<f64> sums = run(stream(), matmul(m, m.row(0), {.scale = 2, .add = m.column(1), .add_scale = 0.5}));
  EXPECT_THAT(sums.to_host(stream()), ElementsAre(29, 66.5));
  run_into(stream(), m.row(0), m.column(0) | matmul(m, {.add = m.row(0)}));
  EXPECT_THAT(m.to_host(stream()), ElementsAre(18, 24, 30, 4, 5, 6));

  const Matrix<std::complex<f32>> pairs =
      run(stream(), outer(Vector<std::complex<f32>>({{1, 2}, {0, 1}}, stream()),
                          Vector<std::complex<f32>>({std::complex(3.F, 4.F)}, stream())));
  EXPECT_THAT(pairs.to_host(stream()), ElementsAre(std::complex(-5.F, 10.F), std::complex(-4.F, 3.F)));

  const auto update = m - outer(m.column(0), m.row(1)) * 0.5;
  EXPECT_EQ(explain(update).kernels, 1);
  EXPECT_THAT(evaluate({update.erased()})[0].values, ElementsAre(-18, -21, -24, -4, -5, -6));
}

TEST_P(Products, ATransposeBeforeAProductIsNotComputed) {
  const Matrix<f32> m(2, 3, std::vector<f32>{1, 2, 3, 4, 5, 6}, stream());
  const auto expr = m | transpose() | matmul(m.transposed() | transpose());
  EXPECT_EQ(explain(expr).kernels, 1);
  EXPECT_THAT(run(stream(), expr).row(2).to_host(stream()), ElementsAre(27, 36, 45));
}

TEST_P(Products, ASumOfNoTermsIsZero) {
  const Matrix<f32> tall(2, 0, stream());
  const Matrix<f32> threes = filled<f32>(2, 2, 3, stream());
  EXPECT_THAT(run(stream(), matmul(tall, tall.transposed(), {.add = threes})).to_host(stream()),
              ElementsAre(3, 3, 3, 3));
  EXPECT_THAT(run(stream(), matmul(tall, tall.row(0))).to_host(stream()), ElementsAre(0, 0));
  EXPECT_EQ(run(stream(), matmul(tall.transposed(), threes)).size(), (Size{2, 0}));
}

TEST_P(Products, MistakesAreNamed) {
  const auto refused = [&](const Shape& left, const std::string& step, const Shape& right, const std::string& words) {
    EXPECT_THAT([&] { zeros(left) | parse(step, [&](const std::string&) { return zeros(right); }); },
                fails_with(words));
  };
  const Shape wide = matrices(Type::f32, false, 2, 3);
  const Shape tall = matrices(Type::f32, false, 3, 2);
  const Shape vector{{Type::f32, 1, Form::vector}, 2};
  refused(wide, "matmul by=@b", wide, "matmul: expected as many columns on the left as rows on the right, got 3 and 2");
  refused(wide, "matmul by=@b", vector, "got 3 and 2");
  refused(wide, "matmul by=@b", matrices(Type::f64, false, 3, 2), "one element type");
  refused(wide, "matmul by=@b", image_shape(Type::f32, 3, {2, 3}), "one channel");
  refused(wide, "matmul by=@b add=@b", tall, "expected add to be 2x2 f32 image");
  refused(matrices(Type::i32, false, 2, 2), "matmul by=@b", matrices(Type::i32, false, 2, 2), "f16, bf16, f32 or f64");
  refused(matrices(Type::f32, false, 2, 2, 3), "matmul by=@b", matrices(Type::f32, false, 2, 2, 4), "one length");
  refused(vector, "matmul by=@b", vector, "dot or outer");
  refused(vector, "outer by=@b", wide, "two vectors");
  refused(wide, "correlate kernel=@b", tall, "fits inside");
  refused(wide, "correlate kernel=1 step=0", tall, "step to be an integer from 1");
}

TEST_P(Products, CorrelationStepsOverTheValidArea) {
  skip_gpu_compiles();
  const Host kernel = whole_numbers(image_shape(Type::f32, 1, {4, 3}), 1);
  i64 across = 0;
  for (const Host& input : hosts_of_all_types({75, 20})) {
    across = across % 3 + 1;
    const Host actual = apply(input, fmt::format("correlate kernel=@k step=[{},2]", across), {{"k", kernel}});
    const Shape shape = image_shape(input.shape.type, input.shape.channels, {71 / across + 1, 9});
    EXPECT_TRUE(close_to(actual, make_host(shape, [&](i64 x, i64 y, int c) {
                           Number total = 0;
                           for (int k = 0; k < 12; ++k)
                             total += kernel.values[k] * input.at(x * across + k % 4, y * 2 + k / 4, c);
                           return total;
                         })));
  }
  const Matrix<i32> m(2, 3, std::vector{1, 2, 3, 4, 5, 6}, stream());
  EXPECT_THAT(run(stream(), m | correlate(Operand::matrix({{1}, {10}}), {2, 1})).to_host(stream()),
              ElementsAre(41, 63));
}

TEST(BlasNumbers, AreAlignedAsComplexOnes) {
  const std::array<plan::BlasNumber, 2> numbers{plan::BlasNumber(1), plan::BlasNumber(2)};
  for (const plan::BlasNumber& number : numbers) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(number.address_for(Type::f32)) % 8, 0);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(number.address_for(Type::f64)) % 16, 0);
  }
}

}  // namespace
}  // namespace onepass::test

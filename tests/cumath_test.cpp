// What cumath's users rely on: its own test values, the forms in docs/vectors.md, and none of its faults.
#include <numeric>

#include "gate.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;
using Floats = std::vector<f32>;

auto near(const Floats& expected) { return testing::Pointwise(testing::FloatNear(1e-5), expected); }

class Cumath : public OnDevice {
 protected:
  Vector<f32> vector(const Floats& values) const { return {values, stream()}; }
  Matrix<f32> matrix(i64 rows, i64 columns, const Floats& values) const {
    return {rows, columns, values, stream(), Major::column};
  }
  Matrix<f32> d(i64 rows, i64 columns) const { return matrix(rows, columns, {-1, 2, 1, -2, 7, 5.5}); }

  /// As cumath lays them out.
  template <Typed E>
  auto flat(const E& expr) const {
    const auto result = run(stream(), expr);
    if constexpr (ResultOf<E>::is_image) {
      return result.to_host(stream(), Major::column);
    } else {
      return result.to_host(stream());
    }
  }
};
INSTANTIATE_ON_EACH_DEVICE(Cumath);

TEST_P(Cumath, ItsVectorValuesHold) {
  const Vector<f32> values = vector({-1, 2, 1, -2, 7, 5.5, -3.7, 1.1, -0.7});
  EXPECT_THAT(flat(run(stream(), values | max_index({.magnitude = true})).x + 1), ElementsAre(5));
  EXPECT_THAT(flat(run(stream(), values | min_index({.magnitude = true})).x + 1), ElementsAre(9));
  EXPECT_THAT(flat(values | norm(NormKind::l1) | convert<f32>()), near({24}));
  const Vector<f32> y = vector({1, 0, -0.15, 5});
  run(stream(), y += 2 * vector({-1, 1.5, 0.2, -2}));
  EXPECT_THAT(flat(y), near({-1, 3, 0.25, 1}));
}

TEST_P(Cumath, ItsProductValuesHold) {
  const Vector<f32> three = vector({2.2, -3.2, 1.1});
  EXPECT_THAT(flat(matmul(matrix(2, 3, {-1.5, 2, 1.5, -0.5, 1, 3.5}), vector({1, -2, 3}))), near({-1.5, 13.5}));
  EXPECT_THAT(flat(matmul(three, d(3, 2))), near({-7.5, -20.75}));
  EXPECT_THAT(flat(outer(three, vector({-1, 2}))), near({-2.2, 3.2, -1.1, 4.4, -6.4, 2.2}));
  EXPECT_THAT(flat(matmul(d(2, 3), d(3, 2))), near({10, -0.5, 47.5, 12.25}));
  EXPECT_THAT(flat(matmul(d(2, 3), d(2, 3).transposed())), near({51, 34.5, 34.5, 38.25}));
  EXPECT_THAT(flat(matmul(d(2, 3).transposed(), d(2, 3))), near({5, -5, 4, -5, 5, -4, 4, -4, 79.25}));
  EXPECT_THAT(flat(matmul(matrix(2, 2, {1, 2, -2, 4}), matrix(2, 2, {2, -1, 0, 1}))), near({4, 0, -2, 4}));
}

TEST_P(Cumath, ItsFormulasArePorted) {
  const Vector<f32> x = vector({-3, 0, 1});
  EXPECT_THAT(flat(0.5 - 0.5 * (x | softsign())), near({0.875, 0.5, 0.25}));
  EXPECT_THAT(flat(-0.5 * (x | softsign({.derivative = true}))), near({-1.F / 32, -0.5, -0.125}));
  EXPECT_THAT(flat(x | formula([](const Value& v) { return 0.5 - 0.5 * v / (1 + abs(v)); })), near({0.875, 0.5, 0.25}));
  EXPECT_THAT(flat(x | binarize(0)), near({0, 0, 1}));
  EXPECT_THAT(flat(x | relu({.derivative = true})), near({0, 0, 1}));

  const Vector<f32> y = vector({1, 2, 3});
  EXPECT_EQ(explain(y + x * (2 * y + 1)).kernels, 1);
  run(stream(), y += x * (2 * y + 1));
  run(stream(), y *= 2 * x + 1);
  EXPECT_THAT(flat(y), near({40, 2, 30}));

  const auto custom_error = [t = 0.5, scale_foff = 10.0, scale_fon = 100.0](const Value& v, const Value& target) {
    return select(target > t, (1 - v) * select(v < t, scale_foff, 1), v * v * select(v > t, scale_fon, 1));
  };
  EXPECT_THAT(flat(vector({0.25, 0.75, 0.25, 0.75}) | formula(custom_error, vector({1, 1, 0, 0}))),
              near({7.5, 0.25, 0.0625, 56.25}));
}

TEST_P(Cumath, SizesAreChecked) {
  EXPECT_THAT([&] { matrix(2, 3, {1, 2, 3, 4, 5}); }, fails_with("6 elements, but the host data has 5"));
  EXPECT_THAT([&] { run_into(stream(), vector({0}), vector({1, 2}) + 1); }, fails_with("expected the destination"));
  EXPECT_THAT([&] { run_into(stream(), vector({0}), vector({1, 2}) * 2); }, fails_with("expected the destination"));
  EXPECT_THAT(
      [&] {
        run_into(stream(), d(2, 3), d(2, 3) | correlate({1, 1}));
      },
      fails_with("expected the destination"));
  EXPECT_THAT([&] { copy_into(stream(), d(2, 3), d(3, 2)); }, fails_with("expected the destination"));
}

TEST_P(Cumath, FragmentsKeepTheirLeadingDimension) {
  const Matrix<f32> fragment = d(3, 2).block(1, 0, 2, 2);
  EXPECT_THAT(flat(matmul(fragment, vector({1, 10}))), near({72, 56}));
  EXPECT_THAT(flat(matmul(vector({1, 10}), fragment)), near({12, 62}));
  const Matrix<f32> whole = filled<f32>(3, 2, 9, stream(), Major::column);
  run_into(stream(), whole.block(0, 0, 2, 2), matmul(fragment, fragment));
  EXPECT_THAT(flat(whole), near({11, 7.5, 9, 52.5, 37.25, 9}));
}

TEST_P(Cumath, ConvolutionCoversALargeOblongInputInSteps) {
  constexpr i64 rows = 41;
  constexpr i64 columns = 302;
  Floats places(rows * columns);
  std::iota(places.begin(), places.end(), 0);
  const Floats actual = flat(matrix(rows, columns, places) | correlate(matrix(3, 2, {1, 0, 0, 0, 0, 2}), {3, 2}));
  Floats expected;
  for (i64 column = 0; column + 2 <= columns; column += 3) {
    for (i64 row = 0; row + 3 <= rows; row += 2) expected.push_back(3 * (column * rows + row) + 2 * (rows + 2));
  }
  EXPECT_EQ(actual, expected);
}

TEST_P(Cumath, PoissonGivesCountsInAnyType) {
  const auto counts = random_poisson(1, {.rate = 6.5});
  EXPECT_EQ(flat(zeros<f32>(4000) | counts), flat(zeros<u32>(4000) | counts | convert<f32>()));
  EXPECT_NEAR(flat(zeros<f32>(4000) | counts | mean())[0], 6.5, 0.15);
}

TEST_P(Cumath, AViewOutlivesItsVectorAndStreamAndNothingWaits) {
  const auto draw = zeros<f32>(64) | random_uniform(1, {.low = 5, .high = 6});
  const auto total = [](const Vector<f32>& vector) { return vector | dot(vector); };
  const std::vector<f64> expected = flat(total(run(stream(), draw).slice(8, 16)));
  EXPECT_EQ(flat(total(run(stream(), run(stream(), draw).slice(8, 16)))), expected);
  std::optional<Gate> gate;
  Vector<f32> view;
  {
    const Stream other(GetParam());
    gate.emplace(other);
    view = run(other, draw).slice(8, 16);
  }
  const auto result = download(stream(), run(stream(), total(run(stream(), view))));
  EXPECT_FALSE(result.ready());
  gate.reset();
  EXPECT_EQ(result.get(), expected);
}

TEST_P(Cumath, TheSumOfManyOnesIsExact) {
  constexpr i64 count = 1 << 28;
  EXPECT_THAT(flat((zeros<f32>(count) + 1) | sum()), ElementsAre(count));
}

}  // namespace
}  // namespace onepass::test

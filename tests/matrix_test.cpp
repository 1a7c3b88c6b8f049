#include <complex>
#include <numeric>
#include <sstream>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

class Matrices : public OnDevice {
 protected:
  Vector<i32> counting(int length) const {
    std::vector<i32> values(length);
    std::iota(values.begin(), values.end(), 0);
    return {values, stream()};
  }
  template <class S>
  auto host(const S& storage) const {
    return storage.to_host(stream());
  }
  template <class S>
  static std::string printed(const S& storage) {
    return (std::ostringstream() << storage).str();
  }
};
INSTANTIATE_ON_EACH_DEVICE(Matrices);

TEST_P(Matrices, VectorsAreFilledCopiedAndSplit) {
  EXPECT_THAT(host(filled<f32>(3, 2.5, stream())), ElementsAre(2.5, 2.5, 2.5));
  EXPECT_THAT(host(filled<std::complex<f64>>(2, {1, -2}, stream())), Each(std::complex<f64>(1, -2)));
  const Vector<i32> whole = counting(6);
  const Vector<i32> copied = from_device(whole.data() + 4, 2, stream());
  const auto [first, second, rest] = split(whole, 1, 3);
  fill(stream(), rest, 9);
  EXPECT_THAT(host(first), ElementsAre(0));
  EXPECT_THAT(host(second), ElementsAre(1, 2, 3));
  EXPECT_THAT(host(whole), ElementsAre(0, 1, 2, 3, 9, 9));
  EXPECT_THAT(host(copied), ElementsAre(4, 5));
  EXPECT_THROW(split(whole, 4, 3), Error);
  EXPECT_THROW(filled<f32>(-1, 0, stream()), Error);
}

TEST_P(Matrices, ElementsAreSwapped) {
  constexpr int half = 3000;
  const Vector<i32> whole = counting(2 * half);
  std::vector<i32> expected = host(whole);
  const auto [front, back] = split(whole, half);
  swap_elements(stream(), front, back);
  std::swap_ranges(expected.begin(), expected.begin() + half, expected.begin() + half);
  EXPECT_EQ(host(whole), expected);

  const Matrix<i32> matrix = as_matrix(counting(6), 2, 3);
  swap_elements(stream(), matrix.row(0), matrix.row(1).slice(2, 3, -1));
  EXPECT_THAT(host(matrix), ElementsAre(5, 4, 3, 2, 1, 0));
  swap_elements(stream(), matrix.column(0), matrix.column(2));
  EXPECT_THAT(host(matrix), ElementsAre(3, 4, 5, 0, 1, 2));
  swap_elements(stream(), matrix.row(1), matrix.row(1));
  EXPECT_THAT(host(matrix), ElementsAre(3, 4, 5, 0, 1, 2));
  EXPECT_THAT([&] { swap_elements(stream(), whole, whole.slice(0, 3)); }, fails_with("of one shape"));
}

TEST_P(Matrices, ViewsAgreeWhicheverWayTheyAreStored) {
  const std::vector<i32> by_rows{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::vector<i32> by_columns{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11};
  for (const Major major : {Major::row, Major::column}) {
    const Matrix<i32> matrix(3, 4, major == Major::row ? by_rows : by_columns, stream(), major);
    EXPECT_EQ(std::pair(matrix.rows(), matrix.columns()), (std::pair<i64, i64>(3, 4)));
    EXPECT_EQ(host(matrix), by_rows);
    EXPECT_EQ(download(stream(), matrix).get(), by_rows);
    EXPECT_EQ(matrix.to_host(stream(), Major::column), by_columns);
    EXPECT_EQ(host(matrix.transposed()), by_columns);
    EXPECT_THAT(host(matrix.row(1)), ElementsAre(4, 5, 6, 7));
    EXPECT_THAT(host(matrix.column(2)), ElementsAre(2, 6, 10));
    EXPECT_THAT(host(matrix.block(1, 2, 2, 2).transposed()), ElementsAre(6, 10, 7, 11));
    EXPECT_EQ(matrix.as_vector(major).data(), matrix.data());
    EXPECT_EQ(host(as_matrix(matrix.as_vector(major), 3, 4, major)), by_rows);

    run_into(stream(), matrix.block(0, 1, 2, 2), matrix.block(1, 0, 2, 2) * 10);
    fill(stream(), matrix.column(3), -1);
    EXPECT_THAT(host(matrix), ElementsAre(0, 40, 50, -1, 4, 80, 90, -1, 8, 9, 10, -1));
  }
}

TEST_P(Matrices, TheyShareMemoryWithVectorsImagesAndPointers) {
  const Vector<i32> whole = counting(12);
  const Matrix<i32> odd = as_matrix(whole.slice(11, 6, -2), 2, 3);
  EXPECT_THAT(host(odd.column(1)), ElementsAre(9, 3));
  EXPECT_THAT(host(odd.as_vector()), ElementsAre(11, 9, 7, 5, 3, 1));
  EXPECT_THAT(host(Matrix<i32>::borrow(whole.data(), 2, 3, 4, GetParam(), Major::column)),
              ElementsAre(0, 4, 8, 1, 5, 9));

  const Image<i32> image = as_matrix(whole, 3, 4);
  const Matrix<i32> again = image.view({1, 1, 2, 2});
  const auto halves = run(stream(), (again | convert<f32>()) / 2);
  static_assert(std::is_same_v<decltype(halves), const Matrix<f32>>);
  EXPECT_THAT(host(halves.column(0)), ElementsAre(2.5, 4.5));
  const auto pairs = filled<std::complex<f32>>(2, 3, {1, 2}, stream(), Major::column);
  EXPECT_THAT(host(pairs.row(1)), ElementsAre(std::complex(1.F, 2.F), std::complex(1.F, 2.F), std::complex(1.F, 2.F)));
}

TEST_P(Matrices, BadViewsAreRefused) {
  const Matrix<f32> matrix(3, 4, stream());
  EXPECT_THAT([&] { matrix.block(2, 0, 2, 4); }, fails_with("inside 3 rows and 4 columns, got 2 rows from 2"));
  EXPECT_THAT([&] { matrix.row(3); }, fails_with("inside 3 rows"));
  EXPECT_THAT([&] { matrix.column(-1); }, fails_with("1 columns from -1"));
  EXPECT_THAT([&] { matrix.block(0, 0, 2, 2).as_vector(); }, fails_with("not evenly spaced row after row"));
  EXPECT_THAT([&] { matrix.as_vector(Major::column); }, fails_with("column after column"));
  EXPECT_THAT([&] { as_matrix(matrix.row(0), 2, 3); }, fails_with("4 elements do not make 2 rows and 3 columns"));
  EXPECT_THAT([&] { Matrix<f32>::borrow(matrix.data(), 3, 4, 3, GetParam()); }, fails_with("pitch"));
  EXPECT_THAT([&] { matrix + matrix.transposed(); }, fails_with("to match the input"));
  EXPECT_THAT([&] { matrix | broadcast(3, 5); }, fails_with("expected 1 or 3 rows and 1 or 5 columns"));
}

TEST_P(Matrices, EmptyOnesWork) {
  const Vector<f32> none = filled<f32>(0, 1, stream());
  EXPECT_THAT(host(run(stream(), none * 2 + none)), IsEmpty());
  EXPECT_THAT(host(split(none, 0)[1]), IsEmpty());
  swap_elements(stream(), none, from_device(none.data(), 0, stream()));
  for (const Major major : {Major::row, Major::column}) {
    const Matrix<f32> flat(0, 5, stream(), major);
    EXPECT_EQ(run(stream(), flat.transposed() + 1).rows(), 5);
    EXPECT_THAT(host(flat.column(4)), IsEmpty());
    EXPECT_THAT(host(run(stream(), flat | sum())), ElementsAre(0));
    EXPECT_EQ(as_matrix(flat.as_vector(), 7, 0).rows(), 7);
    EXPECT_EQ(printed(flat), "[]");
  }
}

TEST_P(Matrices, RowsColumnsAndScalarsBroadcastInOneKernel) {
  const Matrix<i32> matrix = as_matrix(counting(6), 2, 3);
  const Vector<i32> row({10, 20, 30}, stream());
  const Vector<i32> column({1, -1}, stream());
  const auto expr = (matrix + row) * as_column(column * 2) + Constant<i32>({1}, stream());
  EXPECT_EQ(explain(expr).kernels, 1);
  EXPECT_THAT(evaluate({expr.erased()})[0].values, ElementsAre(21, 43, 65, -25, -47, -69));
  EXPECT_THAT(host(run(stream(), (row | broadcast(2, 3)) - matrix)), ElementsAre(10, 19, 28, 7, 16, 25));
  run_into(stream(), matrix, matrix - matrix.block(0, 0, 1, 3) + matrix.block(0, 2, 2, 1));
  EXPECT_THAT(host(matrix), ElementsAre(2, 2, 2, 8, 8, 8));
  EXPECT_THROW(matrix + column, Error);
}

TEST_P(Matrices, TheyPrint) {
  EXPECT_EQ(printed(Vector<f32>({0.1F, -2}, stream())), "[0.1, -2]");
  EXPECT_EQ(printed(Vector<Complex<i16>>({{1, 2}, {3, -4}}, stream())), "[1+2i, 3-4i]");
  EXPECT_EQ(printed(as_matrix(counting(4), 2, 2, Major::column)), "[[0, 2],\n [1, 3]]");
  EXPECT_EQ(printed(counting(1001)), "[0, 1, 2, ..., 998, 999, 1000]");
  EXPECT_EQ(printed(as_matrix(counting(1001), 1001, 1)), "[[0],\n [1],\n [2],\n ...,\n [998],\n [999],\n [1000]]");
  EXPECT_EQ(printed(Batch<u8, GrayAlpha>(2, {1, 1}, std::vector<u8>{1, 2, 3, 4}, stream())),
            "[[[(1, 2)]],\n [[(3, 4)]]]");
}

}  // namespace
}  // namespace onepass::test

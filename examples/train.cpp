// Trains a network of two layers to tell the points inside a circle from those outside. It fails unless the mean
// squared error on fresh points ends below 0.02; always answering "outside" scores about 0.5.
#include <iostream>
#include <onepass/onepass.hpp>

namespace op = onepass;
using Matrix = op::Matrix<float>;
using Vector = op::Vector<float>;

namespace {

constexpr op::i64 samples = 512;
constexpr op::i64 units = 16;
constexpr int steps = 1500;
constexpr double learning_rate = 2;
constexpr double goal = 0.02;

/// A row per point, and 1 for each point that is inside.
struct Examples {
  Matrix points;
  Vector inside;
};

Examples draw_examples(const op::Stream& stream, int seed) {
  const Matrix points =
      op::run(stream, op::zeros<float>(samples, 2) | op::random_uniform(seed, {.low = -1, .high = 1}));
  const auto x = points.column(0);
  const auto y = points.column(1);
  return {points, op::run(stream, (0.64 - x * x - y * y) | op::binarize(0))};
}

struct Network {
  Matrix weights;
  Vector biases;
  Vector votes;
  op::Constant<float> offset;

  /// The vector of biases is added to every row.
  auto sums(const Matrix& points) const { return op::matmul(points, weights) + biases; }
  auto score(const op::Expr<Matrix>& hidden) const { return (op::matmul(hidden, votes) + offset) | op::sigmoid(); }
};

/// One step of gradient descent on the cross entropy. It is planned once, and updates the network in place.
auto prepare_step(const op::Stream& stream, const Network& net, const Examples& examples) {
  const auto sums = net.sums(examples.points);
  const auto hidden = sums | op::tanh();
  const auto error = (net.score(hidden) - examples.inside) * (learning_rate / samples);
  const auto hidden_error = op::outer(error, net.votes) * (sums | op::tanh({.derivative = true}));
  return op::prepare(stream, net.weights -= op::matmul(examples.points.transposed(), hidden_error),
                     net.biases -= hidden_error | op::sum<op::Along::columns>() | op::convert<float>(),
                     net.votes -= op::matmul(error, hidden), net.offset -= error | op::sum());
}

}  // namespace

int main() try {
  const op::Stream stream;  // the first GPU, else the CPU
  const Network net{op::run(stream, op::zeros<float>(2, units) | op::random_normal(1)),
                    op::run(stream, op::zeros<float>(units) | op::random_normal(2)),
                    op::run(stream, op::zeros<float>(units) | op::random_normal(3, {.stddev = 0.1})),
                    op::Constant<float>({0}, stream)};
  const Examples fresh = draw_examples(stream, 4);
  const auto loss = op::prepare(stream, net.score(net.sums(fresh.points) | op::tanh()) | op::mse(fresh.inside));
  std::cout << "loss before: " << loss(stream) << '\n';

  const auto step = prepare_step(stream, net, draw_examples(stream, 5));
  for (int count = 0; count < steps; ++count) step(stream);

  std::cout << "loss after " << steps << " steps: " << loss(stream) << '\n';
  return loss.result().to_host(stream)[0] < goal ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

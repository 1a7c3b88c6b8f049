// What a scan adds, and how a sum becomes a result. Both back ends compile this text, so it includes nothing.
#pragma once

namespace onepass::algorithms {

/// What the sums are formed in. The two narrow ones are unsigned, so they wrap, and stand for signed values.
enum class Accumulator : unsigned char { bits32, bits64, bits128, real };

struct ScanSpec {
  Accumulator accumulator;
  bool squares = false;
  bool exclusive = false;
};

template <class Sum, class Element>
constexpr Sum scan_term(Element element, bool squares) {
  const auto term = static_cast<Sum>(element);  // NOLINT(bugprone-signed-char-misuse): an i8 is a number
  return squares ? term * term : term;
}

/// A 128-bit sum saturates an i64.
template <class Out, class Sum>
constexpr Out scan_result(Sum sum) {
  constexpr long long highest = 0x7fffffffffffffff;
  if constexpr (Sum(0.5) != 0) {
    return static_cast<Out>(sum);
  } else if constexpr (sizeof(Sum) == 4) {
    return static_cast<Out>(static_cast<int>(sum));
  } else if constexpr (sizeof(Sum) == 8) {
    return static_cast<Out>(static_cast<long long>(sum));
  } else {
    return static_cast<Out>(Out(0.5) != 0 || sizeof(Out) > 8 ? sum
                            : sum > highest                  ? highest
                            : sum < -highest                 ? -highest - 1
                                                             : sum);
  }
}

}  // namespace onepass::algorithms

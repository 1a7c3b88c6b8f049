// What both resample skeletons know of one axis.

template <class Real>
struct Axis {
  const BufferArgument& starts;
  const BufferArgument& weights;

  INLINE int taps() const { return weights.height; }
  INLINE int start(int position) const { return read_only(reinterpret_cast<const int*>(starts.data) + position); }
  INLINE Real weight(int position, int tap) const {
    const u32 index = tap * weights.width + (weights.width == 1 ? 0 : position);
    return read_only(reinterpret_cast<const Real*>(weights.data) + index);
  }
};

/// A tap without weight is not part of the sum, even if it is infinite or NaN.
template <class Real>
INLINE Real weighted(Real weight, Real value, Real sum) {
  return !finite_source && weight == 0 ? sum : fma(weight, value, sum);
}

template <class Real, int Pixels>
struct alignas(16) Sums {
  Real sum[Pixels];
};

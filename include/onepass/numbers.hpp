// A list of numbers that allocates nothing for just one, which is what most arguments are.
#pragma once

#include <onepass/element.hpp>
#include <vector>

namespace onepass {

class Numbers {
 public:
  Numbers() = default;
  explicit Numbers(Number only) : only_(only), has_only_(true) {}
  Numbers(std::vector<Number> all) : several_(std::move(all)) {}
  operator std::vector<Number>() const { return {begin(), end()}; }

  std::size_t size() const { return has_only_ ? 1 : several_.size(); }
  bool empty() const { return size() == 0; }
  const Number* begin() const { return has_only_ ? &only_ : several_.data(); }
  const Number* end() const { return begin() + size(); }
  const Number& front() const { return *begin(); }
  const Number& back() const { return end()[-1]; }
  const Number& operator[](std::size_t index) const { return begin()[index]; }
  Number& operator[](std::size_t index) { return has_only_ ? only_ : several_[index]; }
  bool operator==(const Numbers& other) const {
    return size() == other.size() && (size() == 1 ? front() == other.front() : several_ == other.several_);
  }

  void push_back(Number number) {
    if (has_only_) several_ = {only_};
    has_only_ = false;
    several_.push_back(number);
  }

 private:
  Number only_ = 0;
  bool has_only_ = false;
  std::vector<Number> several_;
};

}  // namespace onepass

// Every failure that onepass reports is one of these exceptions.
#pragma once

#include <stdexcept>

namespace onepass {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text that does not spell a chain or a device: an unknown step, an unknown argument, a malformed value.
class SyntaxError : public Error {
 public:
  using Error::Error;
};

}  // namespace onepass

// The arguments that NPP's filters with a border share.
#pragma once

#include "cases/case.hpp"

/// The whole input and the first result, as elements of these types, then the filter's own arguments.
#define NPP_BORDERED(function, From, To, ...)                                                  \
  NPP(return function(c.in<From>(), c.step, c.size, {0, 0}, c.out<To>(), c.out_step(), c.size, \
                      __VA_ARGS__ __VA_OPT__(, ) NPP_BORDER_REPLICATE, c.cx))

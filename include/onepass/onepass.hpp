// The whole API. The functions in io.hpp also need the target onepass::io.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/error.hpp>
#include <onepass/frame_queue.hpp>
#include <onepass/io.hpp>
#include <onepass/list.hpp>
#include <onepass/run.hpp>
#include <onepass/steps/arithmetic.hpp>
#include <onepass/steps/colour.hpp>
#include <onepass/steps/compare.hpp>
#include <onepass/steps/convert.hpp>
#include <onepass/steps/filter.hpp>
#include <onepass/steps/geometry.hpp>
#include <onepass/steps/statistics.hpp>
#include <onepass/storage.hpp>
#include <onepass/transfer.hpp>

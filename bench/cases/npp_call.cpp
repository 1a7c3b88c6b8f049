#include "cases/npp_call.hpp"

#include <onepass/transfer.hpp>

#include "cases/case.hpp"

namespace onepass::bench {

NppCall::NppCall(const Staged& staged, int frame, Array scratch)
    : cx(npp_context(staged.stream())), staged_(&staged), frame_(frame), scratch_(std::move(scratch)) {
  const Case& definition = staged.definition();
  size = size_of("input");
  step = step_of("input");
  length = array("input").shape().width * array("input").shape().height;
  for (Shape shape : result_shapes(staged.expr(frame))) {
    if (results_.size() < definition.npp_types.size()) shape.type = definition.npp_types[results_.size()];
    results_.push_back(Array::zeros(shape, staged.stream()));
  }
  if (!definition.npp_starts_as.empty()) copy_into(staged.stream(), results_[0], array(definition.npp_starts_as));
}

Array NppCall::make_scratch(const Stream& stream, Size size) {
  constexpr i64 least = 64 << 20;
  return Array::zeros({{.form = Form::vector}, 2 * (least + (size.width * size.height + 3) / 4 * 256)}, stream);
}

void NppCall::operator()() {
  next_upload_ = 0;
  staged_->definition().npp(*this);
}

const Array& NppCall::array(const std::string& name) const {
  Array& found = arrays_[name];
  if (!found) found = staged_->array(name, frame_);
  return found;
}

void* NppCall::upload_bytes(std::span<const std::byte> bytes) {
  if (next_upload_ == uploads_.size()) {
    uploads_.push_back(Array::from_host({{.form = Form::vector}, std::ssize(bytes)}, bytes, staged_->stream()));
  }
  return uploads_[next_upload_++].data();
}

}  // namespace onepass::bench

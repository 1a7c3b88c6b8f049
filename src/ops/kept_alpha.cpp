#include "ops/kept_alpha.hpp"

#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

constexpr int colours = 3;

AnyExpr keep_alpha(const AnyExpr& input, const Arguments& arguments) {
  Shape shape = input.shape();
  shape.keeps_alpha = arguments.choice<bool>("keep");
  return graph::copy_of(input, shape, arguments.step());
}

std::vector<Descriptor> steps() {
  return {{"keep_alpha",
           "From here on, steps that compute colours pass the fourth channel through, and statistics leave it out.",
           {{"keep", "false makes it an ordinary channel again", "true", flag_names}},
           {},
           keep_alpha,
           {.sees_alpha = true}}};
}

const Family family("Alpha", steps);

}  // namespace

AnyExpr without_alpha(const AnyExpr& image) {
  Draft draft({}, Kind::map, image, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    pixel.resize(colours);
    return pixel;
  });
  draft.node.shape.channels = colours;
  draft.node.shape.keeps_alpha = false;
  return draft.finish();
}

AnyExpr with_alpha_of(const AnyExpr& source, const AnyExpr& result) {
  if (result.node()->kind == Kind::bundle) {
    std::vector<std::pair<std::string_view, AnyExpr>> parts;
    for (const std::string_view name : result.parts())
      parts.emplace_back(name, with_alpha_of(source, result.part(name)));
    return graph::make_bundle(parts);
  }
  const Shape& shape = result.shape();
  if (!result.parts().empty() || shape.channels != colours || shape.form != source.shape().form ||
      shape.size() != source.shape().size()) {
    return result;
  }
  Draft draft({}, Kind::map, result, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    pixel.push_back(to_element(scope.read(1)[colours], scope.format().type));
    return pixel;
  });
  draft.add_input(source);
  draft.node.shape.channels = colours + 1;
  draft.node.shape.keeps_alpha = true;
  return draft.finish();
}

}  // namespace onepass::ops

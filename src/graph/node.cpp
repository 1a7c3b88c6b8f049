#include "graph/node.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "graph/scope.hpp"

namespace onepass {
namespace graph {
namespace {

struct OwnedNode : Node {
  explicit OwnedNode(Node&& node) : Node(std::move(node)) {}
  OwnedNode(const OwnedNode&) = delete;
  OwnedNode& operator=(const OwnedNode&) = delete;

  // Inner destructors hand their inputs to the outermost one.
  ~OwnedNode() {
    thread_local std::vector<NodePtr>* pending = nullptr;
    if (pending != nullptr) {
      try {
        std::ranges::move(inputs, std::back_inserter(*pending));
      } catch (const std::bad_alloc&) {
        inputs.clear();
      }
      return;
    }
    pending = &inputs;
    while (!inputs.empty()) {
      const NodePtr last = std::move(inputs.back());
      inputs.pop_back();
    }
    pending = nullptr;
  }
};

AnyExpr part_of(const NodePtr& statistic, int index) {
  if (statistic->kind == Kind::bundle) return AnyExpr(statistic->inputs[index]);
  Node part{.kind = Kind::part, .shape = statistic->shape, .inputs = {statistic}};
  part.shape.type = statistic->parts[index].type;
  part.options.set(index);
  return make_expr(std::move(part));
}

}  // namespace

AnyExpr make_expr(Node node) {
  check_shape(node.shape);
  return AnyExpr(std::make_shared<const OwnedNode>(std::move(node)));
}

AnyExpr make_expr(std::shared_ptr<const Table> table) {
  const Shape shape = table->shape();
  return make_expr(Node{.shape = shape, .table = std::move(table)});
}

std::vector<AnyExpr> make_opaque(Node node, const std::vector<Shape>& outputs) {
  node.kind = Kind::opaque;
  for (NodePtr& input : node.inputs) {
    if (input->array && !node.any_strides && !is_regular(input->shape, input->array.strides())) {
      input = copy_of(AnyExpr(input), input->shape, "copy").node();
    }
  }
  node.parts.assign(outputs.size(), {});
  const NodePtr whole = make_expr(std::move(node)).node();
  std::vector<AnyExpr> exprs;
  for (const Shape& shape : outputs) {
    Node part{.kind = Kind::part, .shape = shape, .inputs = {whole}};
    part.options.set(static_cast<int>(exprs.size()));
    exprs.push_back(make_expr(std::move(part)));
  }
  return exprs;
}

AnyExpr make_bundle(const std::vector<std::pair<std::string_view, AnyExpr>>& parts) {
  Node bundle{.kind = Kind::bundle, .shape = parts.at(0).second.shape()};
  for (const auto& [name, expr] : parts) {
    bundle.parts.push_back({name, expr.shape().type});
    bundle.inputs.push_back(results_of(expr).at(0));
  }
  return make_expr(std::move(bundle));
}

std::vector<NodePtr> results_of(const AnyExpr& expr) {
  const NodePtr& node = expr.node();
  if (node->kind == Kind::bundle) return node->inputs;
  if (node->kind != Kind::reduce) return {node};
  std::vector<NodePtr> results(node->parts.size());
  for (std::size_t k = 0; k < results.size(); ++k) results[k] = part_of(node, static_cast<int>(k)).node();
  return results;
}

AnyExpr copy_of(const AnyExpr& input, const Shape& shape, std::string_view step) {
  return make_expr(
      Node{.kind = Kind::map, .shape = shape, .step = step, .inputs = {input.node()}, .formula = [](Scope& scope) {
             return scope.read(0);
           }});
}

}  // namespace graph

AnyExpr::AnyExpr(const Array& array) {
  array.buffer();
  *this = graph::make_expr(graph::Node{.shape = array.shape(), .array = array});
}

const Shape& AnyExpr::shape() const { return node()->shape; }

std::vector<std::string_view> AnyExpr::parts() const {
  std::vector<std::string_view> names;
  for (const graph::Part& part : node()->parts) names.push_back(part.name);
  return names;
}

AnyExpr AnyExpr::part(std::string_view name) const {
  const auto& parts = node()->parts;
  const auto found = std::ranges::find(parts, name, &graph::Part::name);
  if (found == parts.end()) fail("the expression has no part named '{}'", name);
  return graph::part_of(node_, static_cast<int>(found - parts.begin()));
}

const graph::NodePtr& AnyExpr::node() const {
  if (!node_) fail("the expression is empty: it is default-constructed or moved from");
  return node_;
}

}  // namespace onepass

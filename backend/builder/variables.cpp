#include "backend/builder/variables.h"

#include "backend/ir/replacements.h"

#include <algorithm>
#include <utility>

namespace lockstep::builder {

Variable Variables::create(Type type) {
  types_.push_back(type);
  return Variable{static_cast<uint32_t>(types_.size() - 1)};
}

Value Variables::get(Variable variable, Block block) {
  Value &value = latest_[key(variable, block)];
  if (value) {
    return value;
  }
  if (block == body_.entry()) {
    value = body_.constant(typeOf(variable), 0);
    return value;
  }
  value = body_.create(Op::Phi, {typeOf(variable)}, {});
  body_.insert(block, body_.first(block), value);
  phis_.push_back({value, variable});
  return value;
}

Value Variables::valueAtEnd(Variable variable, Block block, const ir::Cfg &cfg) {
  Block source = block;
  while (cfg.isReachable(source) && cfg.predecessors(source).size() == 1 &&
         !latest_.contains(key(variable, source))) {
    source = cfg.predecessors(source).front();
  }
  const Value value = get(variable, source);
  for (; block != source; block = cfg.predecessors(block).front()) {
    set(variable, block, value);
  }
  return value;
}

void Variables::resolve() {
  if (phis_.empty()) {
    return;
  }
  const ir::Cfg cfg(body_);
  // Filling one phi may open others, which join the list.
  size_t filled = 0;
  while (filled < phis_.size()) {
    const auto [phi, variable] = phis_[filled++];
    const Block block = body_.blockOf(phi);
    if (!cfg.isReachable(block)) {
      continue;
    }
    for (const Block predecessor : cfg.predecessors(block)) {
      body_.addIncoming(phi, valueAtEnd(variable, predecessor, cfg), predecessor);
    }
  }
  removeTrivialPhis(cfg);
  phis_.clear();
}

void Variables::removeTrivialPhis(const ir::Cfg &cfg) {
  // In this order, a round is needed only for each level of loop nesting.
  std::ranges::sort(phis_, {}, [&](const OpenPhi &open) {
    return std::pair(cfg.rank(body_.blockOf(open.phi)), open.phi);
  });
  ir::Replacements replacements(body_);
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto &[phi, variable] : phis_) {
      const Value sole = body_.blockOf(phi) ? replacements.soleInput(phi) : phi;
      if (sole != phi) {
        replacements.replace(phi, sole ? sole : body_.constant(typeOf(variable), 0));
        changed = true;
      }
    }
  }
  replacements.apply();
}

} // namespace lockstep::builder

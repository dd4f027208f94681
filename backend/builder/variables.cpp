#include "backend/builder/variables.h"

#include "backend/ir/replacements.h"

#include <algorithm>
#include <utility>

namespace lockstep::builder {

Variable Variables::create(Type type) {
  types_.push_back(type);
  return Variable{static_cast<uint32_t>(types_.size() - 1)};
}

Variables::Binding &Variables::placeOf(Variable variable, Block block) {
  const size_t mask = bindings_.size() - 1;
  for (size_t index = ir::mixHash(ir::mixHash(0, variable.index), block.index);; ++index) {
    Binding &binding = bindings_[index & mask];
    if (!binding.block || (binding.block == block && binding.variable == variable)) {
      return binding;
    }
  }
}

Value &Variables::latest(Variable variable, Block block) {
  constexpr size_t kFirstSize = 64;
  if (bindingCount_ * 2 >= bindings_.size()) {
    const size_t size = std::max(kFirstSize, bindings_.size() * 2);
    for (const Binding &old : std::exchange(bindings_, std::vector<Binding>(size))) {
      if (old.block) {
        placeOf(old.variable, old.block) = old;
      }
    }
  }
  Binding &binding = placeOf(variable, block);
  if (!binding.block) {
    binding = {variable, block};
    ++bindingCount_;
  }
  return binding.value;
}

Value Variables::get(Variable variable, Block block) {
  Value &value = latest(variable, block);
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

Value Variables::get(Variable variable, Block block, const ir::Cfg &cfg) {
  Block source = block;
  while (cfg.isReachable(source) && cfg.predecessors(source).size() == 1 &&
         !latest(variable, source)) {
    source = cfg.predecessors(source).front();
  }
  const Value value = get(variable, source);
  for (; block != source; block = cfg.predecessors(block).front()) {
    set(variable, block, value);
  }
  return value;
}

void Variables::resolve() {
  if (!phis_.empty()) {
    resolve(ir::Cfg(body_));
  }
}

void Variables::resolve(const ir::Cfg &cfg) {
  // Filling one phi may open others, which join the list.
  size_t filled = 0;
  while (filled < phis_.size()) {
    const auto [phi, variable] = phis_[filled++];
    const Block block = body_.blockOf(phi);
    if (!cfg.isReachable(block)) {
      continue;
    }
    for (const Block predecessor : cfg.predecessors(block)) {
      body_.addIncoming(phi, get(variable, predecessor, cfg), predecessor);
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

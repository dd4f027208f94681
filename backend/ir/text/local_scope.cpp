#include "backend/ir/text/local_scope.h"

#include "backend/ir/text/parse_basics.h"
#include "backend/ir/try.h"

#include <fmt/format.h>

#include <utility>

namespace lockstep::ir {
namespace {

Result<void> checkUse(const Token &name, Type defined, Type used) {
  if (defined != used) {
    return failAt(name, fmt::format("%{} is {}, but is used as {}", name.text, toString(defined),
                                    toString(used)));
  }
  return {};
}

} // namespace

Result<void> LocalScope::defineValue(const Token &name, Value value) {
  if (!values_.try_emplace(name.text, value).second) {
    return failAt(name, fmt::format("%{} is defined twice", name.text));
  }
  if (name.text == fmt::to_string(nextValueNumber_)) {
    ++nextValueNumber_;
  } else {
    body_.setName(value, name.text);
  }
  return {};
}

Result<Value> LocalScope::useValue(const Token &name, Type type) {
  const auto found = values_.find(name.text);
  if (found == values_.end()) {
    earlyUses_.push_back({name, body_.create(Op::Phi, {type}, {})});
    return earlyUses_.back().standIn;
  }
  LOCKSTEP_TRY(checkUse(name, body_.type(found->second), type));
  return found->second;
}

Result<Block> LocalScope::defineBlock(const Token &name) {
  const Block block = useBlock(name);
  if (std::exchange(labels_[name.text].defined, true)) {
    return failAt(name, fmt::format("the label {} is defined twice", name.text));
  }
  if (name.text == fmt::format("b{}", nextBlockNumber_)) {
    ++nextBlockNumber_;
  } else {
    body_.setName(block, name.text);
  }
  layout_.push_back(block);
  return block;
}

Block LocalScope::useBlock(const Token &name) {
  Label &label = labels_[name.text];
  if (!label.block) {
    label.block = body_.createBlock();
    mentionedLabels_.push_back(name);
  }
  return label.block;
}

Result<void> LocalScope::finish() {
  for (const Token &name : mentionedLabels_) {
    if (!labels_[name.text].defined) {
      return failAt(name, fmt::format("there is no block %{}", name.text));
    }
  }
  std::vector<Value> replacements(body_.valueCount());
  for (const auto &[name, standIn] : earlyUses_) {
    const auto found = values_.find(name.text);
    if (found == values_.end()) {
      return failAt(name, fmt::format("%{} is not defined", name.text));
    }
    LOCKSTEP_TRY(checkUse(name, body_.type(found->second), body_.type(standIn)));
    replacements[standIn.index] = found->second;
  }
  body_.replaceUses(replacements);
  body_.setLayout(std::move(layout_));
  return {};
}

} // namespace lockstep::ir

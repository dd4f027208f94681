#include "oracle/formats/wasm/function_writer.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <ranges>

namespace lockstep::oracle::wasm {
namespace {

/// A `br_table` may have this many entries for each case.
constexpr uint64_t kSparsest = 8;

/// The local that holds what `manyWays` chooses by.
std::string selectorFor(Type type) { return fmt::format("$selector.{}", valueType(type)); }

} // namespace

void FunctionWriter::open(std::string_view opening) {
  line(opening);
  ++depth_;
}

void FunctionWriter::close() {
  --depth_;
  line("end");
}

void FunctionWriter::tree(Block node, Block next) {
  const Structure::Node &own = structure_[node];
  if (own.headsLoop) {
    open(fmt::format("loop $loop{}", node.index));
  }
  for (const Block join : own.joins | std::views::reverse) {
    open(fmt::format("block $to{}", join.index));
  }
  const auto following = [&](size_t index) {
    return index < own.joins.size() ? own.joins[index] : next;
  };
  if (own.entries.empty()) {
    blockCode(node, following(0));
  } else {
    std::vector<Choice> choices;
    for (const Block entry : llvm::drop_begin(own.entries)) {
      choices.push_back({numberOfBlock(entry), entry});
    }
    manyWays(node, kI32, choices, own.entries.front(), following(0));
  }
  for (size_t index = 0; index < own.joins.size(); ++index) {
    close();
    tree(own.joins[index], following(index + 1));
  }
  if (own.headsLoop) {
    close();
  }
}

void FunctionWriter::blockCode(Block block, Block next) {
  const Value last = body_.terminator(block);
  for (const Value value : body_.instructions(block)) {
    if (value != last) {
      instruction(value);
    }
  }
  const std::span<const Block> targets = body_.targets(last);
  if (body_.op(last) == Op::Ret) {
    ret(last);
  } else if (targets.empty()) {
    line("unreachable");
  } else if (llvm::all_equal(targets)) {
    edge(block, targets.front(), next);
  } else if (body_.op(last) == Op::CondBr) {
    twoWays(last, next);
  } else {
    const Type type = body_.type(body_.operand(last, 0));
    line(form("local.set", selectorFor(type), operand(last, 0)));
    manyWays(block, type, choicesOf(body_, last), targets.front(), next);
  }
}

std::string FunctionWriter::labelFor(Block from, Block to) const {
  if (structure_[to].rank <= structure_[from].rank) {
    return fmt::format("$loop{}", to.index);
  }
  return structure_[to].isJoin ? fmt::format("$to{}", to.index) : "";
}

std::string FunctionWriter::bareLabelFor(Block from, Block to) const {
  const bool needsCode = structure_[to].dispatcher || body_.op(body_.first(to)) == Op::Phi;
  return needsCode ? "" : labelFor(from, to);
}

void FunctionWriter::edge(Block from, Block to, Block next) {
  if (structure_[from].entries.empty()) {
    // All are read before any is written.
    std::vector<Value> phis;
    for (Value phi = body_.first(to); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
      line(text(body_.incoming(phi, from)));
      phis.push_back(phi);
    }
    for (const Value phi : phis | std::views::reverse) {
      line("local.set " + localFor(phi));
    }
    if (const Block dispatcher = structure_[to].dispatcher) {
      line(form("local.set", selectorFor(kI32), constant(kI32, numberOfBlock(to))));
      to = dispatcher;
    }
  }
  const std::string label = labelFor(from, to);
  if (label.empty()) {
    tree(to, next);
  } else if (to != next) {
    line("br " + label);
  }
}

void FunctionWriter::twoWays(Value terminator, Block next) {
  const Block from = body_.blockOf(terminator);
  const Block ifTrue = body_.targets(terminator)[0];
  const Block ifFalse = body_.targets(terminator)[1];
  const std::string condition = operand(terminator, 0);
  if (const std::string label = bareLabelFor(from, ifTrue); !label.empty()) {
    line(form("br_if", label, condition));
    edge(from, ifFalse, next);
  } else if (const std::string other = bareLabelFor(from, ifFalse); !other.empty()) {
    line(form("br_if", other, form("i32.eqz", condition)));
    edge(from, ifTrue, next);
  } else {
    line(condition);
    open("if");
    edge(from, ifTrue, next);
    --depth_;
    open("else");
    edge(from, ifFalse, next);
    close();
  }
}

void FunctionWriter::manyWays(Block from, Type type, std::span<const Choice> choices,
                              Block otherwise, Block next) {
  locals_[selectorFor(type)] = valueType(type);
  std::vector<Block> arms;
  const auto labelOf = [&](Block target) {
    std::string label = bareLabelFor(from, target);
    if (label.empty() && !llvm::is_contained(arms, target)) {
      arms.push_back(target);
    }
    return label.empty() ? fmt::format("$from{}to{}", from.index, target.index) : label;
  };
  std::map<uint64_t, std::string> labels;
  for (const auto &[value, target] : choices) {
    labels[value] = labelOf(target);
  }
  const std::string fallback = labelOf(otherwise);
  for (size_t index = arms.size(); index-- > 0;) {
    open("block " + labelOf(arms[index]));
  }
  chooseLabel(type, labels, fallback);
  for (const Block arm : arms) {
    close();
    edge(from, arm, arm == arms.back() ? next : Block());
  }
}

void FunctionWriter::chooseLabel(Type type, const std::map<uint64_t, std::string> &labels,
                                 const std::string &otherwise) {
  const std::string selector = form("local.get", selectorFor(type));
  const uint64_t lowest = labels.begin()->first;
  const uint64_t span = labels.rbegin()->first - lowest;
  if (span >= kSparsest * labels.size()) {
    for (const auto &[value, label] : labels) {
      line(form("br_if", label, typed(type, "eq", selector, constant(type, value))));
    }
    line("br " + otherwise);
    return;
  }
  std::string index = typed(type, "sub", selector, constant(type, lowest));
  if (type.bits() > kI32.bits()) {
    line(form("br_if", otherwise, form("i64.gt_u", index, constant(kI64, span))));
    index = form("i32.wrap_i64", index);
  }
  std::string head = "br_table";
  for (uint64_t step = 0; step <= span; ++step) {
    const auto found = labels.find(lowest + step);
    head += " " + (found != labels.end() ? found->second : otherwise);
  }
  line(form(head, otherwise, index));
}

} // namespace lockstep::oracle::wasm

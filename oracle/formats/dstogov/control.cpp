#include "backend/ir/branch_weights.h"
#include "oracle/formats/dstogov/function_writer.h"
#include "oracle/formats/lowered/lowered.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace lockstep::oracle::dstogov {

std::vector<Value> FunctionWriter::phisOf(Block block) const {
  std::vector<Value> phis;
  for (Value phi = body_.first(block); body_.op(phi) == Op::Phi; phi = body_.next(phi)) {
    phis.push_back(phi);
  }
  return phis;
}

void FunctionWriter::terminator(Value value) {
  const Value before = body_.previous(value);
  const bool followsTailCall = before && body_.details(before).tail == TailKind::Must;
  if (body_.op(value) == Op::Unreachable || followsTailCall) {
    leave("UNREACHABLE", "null");
  } else if (body_.op(value) != Op::Ret) {
    branch(value);
  } else if (body_.operands(value).empty()) {
    leave("RETURN", "null");
  } else {
    const SignedType type = typeOf(module_.signature(function_).results.front());
    leave("RETURN", as(type, body_.operand(value, 0)));
  }
}

void FunctionWriter::leave(std::string_view opcode, const std::string &result) {
  effect(opcode, lastTerminator_ == "null" ? Operands{result} : Operands{result, lastTerminator_});
  lastTerminator_ = control_;
}

void FunctionWriter::branch(Value value) {
  const Block from = body_.blockOf(value);
  const std::span<const Block> targets = body_.targets(value);
  std::map<Block, Operands> inputs;
  for (const Block to : std::set(targets.begin(), targets.end())) {
    for (const Value phi : phisOf(to)) {
      inputs[to].push_back(as(typeOfValue(phi), body_.incoming(phi, from)));
    }
  }
  if (targets.size() == 1) {
    addEdge(from, targets.front(), "", inputs[targets.front()]);
    return;
  }
  const Value chooser = body_.operand(value, 0);
  const bool isTwoWay = body_.op(value) == Op::CondBr;
  const SignedType type =
      body_.type(chooser).isPointer() ? withSign(kI64, true) : typeOfValue(chooser);
  effect(isTwoWay ? "IF" : "SWITCH", {as(type, chooser)});
  const std::string split = control_;
  if (isTwoWay) {
    for (const size_t side : {0, 1}) {
      const bool isCold = ir::isSeldomTaken(body_.immediate(value), side);
      const std::string projection =
          fmt::format("IF_{}({}{})", side == 0 ? "TRUE" : "FALSE", split, isCold ? ", 1" : "");
      addEdge(from, targets[side], projection, inputs[targets[side]]);
    }
    return;
  }
  for (const auto &[number, to] : choicesOf(body_, value)) {
    addEdge(from, to, fmt::format("CASE_VAL({}, {})", split, constant(type, number)), inputs[to]);
  }
  addEdge(from, targets.front(), fmt::format("CASE_DEFAULT({})", split), inputs[targets.front()]);
}

void FunctionWriter::addEdge(Block from, Block to, const std::string &projection, Operands inputs) {
  Edge &edge = edges_[to.index].emplace_back(projection, cfg_.rank(to) <= cfg_.rank(from),
                                             std::move(inputs));
  const bool isOnlyEdge = edgeCounts_[to.index] == 1;
  if (!projection.empty()) {
    if (isOnlyEdge) {
      return;
    }
    control_ = fmt::format("l_{}", ++nodeCount_);
    code_ += fmt::format("\t{} = {};\n", control_, projection);
  }
  effect(edge.goesBack ? "LOOP_END" : "END", {});
  edge.control = isOnlyEdge ? fmt::format("BEGIN({})", control_) : control_;
}

std::string FunctionWriter::join(Block block, std::string_view opcode, std::span<const Edge> edges,
                                 std::string_view suffix) const {
  Operands ends;
  for (const Edge &edge : edges) {
    ends.push_back(edge.control);
  }
  const std::string name = fmt::format("b_{}{}", block.index, suffix);
  std::string text =
      fmt::format("\t{} = {}/{}({});\n", name, opcode, edges.size(), fmt::join(ends, ", "));
  for (const auto [index, phi] : llvm::enumerate(phisOf(block))) {
    Operands inputs;
    for (const Edge &edge : edges) {
      inputs.push_back(edge.inputs[index]);
    }
    const Term &term = terms_.at(phi);
    text += fmt::format("\t{} {}{} = PHI/{}({}, {});\n", nameOf(term.type), term.name, suffix,
                        edges.size(), name, fmt::join(inputs, ", "));
  }
  return text;
}

std::string FunctionWriter::startOf(Block block) const {
  if (block == body_.entry()) {
    return fmt::format("\tb_{} = START({});\n", block.index, lastTerminator_);
  }
  std::vector<Edge> edges = edges_[block.index];
  const std::vector<Value> phis = phisOf(block);
  if (edges.size() == 1) {
    std::string text = fmt::format("\tb_{} = {};\n", block.index, edges.front().control);
    for (const auto [phi, input] : llvm::zip(phis, edges.front().inputs)) {
      const Term &term = terms_.at(phi);
      text += fmt::format("\t{} {} = COPY({});\n", nameOf(term.type), term.name, input);
    }
    return text;
  }
  // Blocks are written in order, so the edges that go back come last.
  const auto firstBack = std::ranges::find(edges, true, &Edge::goesBack);
  if (firstBack == edges.end()) {
    return join(block, "MERGE", edges, "");
  }
  // A loop has one way in.
  std::string text;
  if (firstBack - edges.begin() > 1) {
    text = join(block, "MERGE", {edges.begin(), firstBack}, "_in");
    text += fmt::format("\tb_{0}_end = END(b_{0}_in);\n", block.index);
    Edge &merged = *edges.erase(edges.begin(), firstBack - 1);
    merged.control = fmt::format("b_{}_end", block.index);
    for (size_t index = 0; index < phis.size(); ++index) {
      merged.inputs[index] = terms_.at(phis[index]).name + "_in";
    }
  }
  return text + join(block, "LOOP_BEGIN", edges, "");
}

} // namespace lockstep::oracle::dstogov

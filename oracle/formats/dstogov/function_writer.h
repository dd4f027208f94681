#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "oracle/formats/dstogov/spelling.h"

#include <lockstep/result.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace lockstep::oracle::dstogov {

/// What the functions of a module need declared before the first of them.
struct Preamble {
  std::set<std::string> declarations;
};

/// Writes one lowered function in the order in which its builder would be called: the loader folds
/// only as long as nothing but a phi or a merge looks ahead.
class FunctionWriter {
public:
  FunctionWriter(const Module &module, FunctionId function, Preamble &preamble);

  Result<std::string> write(bool folds) &&;

private:
  using Operands = std::vector<std::string>;

  struct Term {
    std::string name;
    SignedType type;
  };

  struct Edge {
    /// The node that starts the target if this is its only edge, or else the name of an end.
    std::string control;
    bool goesBack = false;
    /// One for each phi.
    Operands inputs;
  };

  // function_writer.cpp
  void surveyUses();
  std::string constant(SignedType type, const std::string &text);
  std::string constant(SignedType type, Bits bits) { return constant(type, literal(type, bits)); }
  std::string functionConstant(const std::string &symbol, const std::string &signature);
  std::string functionAddress(FunctionId function);
  /// A node that only computes, one that only has an effect, and one that does both.
  Term data(SignedType type, std::string_view opcode, const Operands &operands);
  void effect(std::string_view opcode, Operands operands);
  Term effectWithData(SignedType type, std::string_view opcode, Operands operands);
  /// What the value has, or signed if it is a constant.
  SignedType typeOfValue(Value value) const;
  /// Of the first of these that is no constant.
  SignedType commonType(std::span<const Value> values) const;
  std::string as(SignedType type, Value value);
  std::string as(SignedType type, const Term &term);
  std::string plain(Value value) { return as(typeOfValue(value), value); }
  void instruction(Value value);

  // computations.cpp
  Term compute(Value value);
  Term arithmetic(Value value);
  Term division(Value value, SignedType type);
  Term checked(Value value);
  Term rotation(Value value);
  Term compareIntegers(Value value);
  Term compareFloats(Value value);
  Term lowestBit(const Term &term);
  Term resize(Value value, SignedType to, bool isSigned);
  Term convert(Value value);
  Term offsetPointer(Value value);

  // effects.cpp
  void slot(Value value);
  void load(Value value);
  void store(Value value);
  void allocate(Value value);
  void pinned(Value value);
  Term callLibrary(std::string_view name, const Signature &signature, Operands arguments);
  void bulk(Value value);
  void call(Value value);
  void guard(Value value);

  // control.cpp
  std::vector<Value> phisOf(Block block) const;
  void terminator(Value value);
  void leave(std::string_view opcode, const std::string &result);
  void branch(Value value);
  void addEdge(Block from, Block to, const std::string &projection, Operands inputs);
  std::string join(Block block, std::string_view opcode, std::span<const Edge> edges,
                   std::string_view suffix) const;
  std::string startOf(Block block) const;

  const Module &module_;
  FunctionId function_;
  const ir::Body &body_;
  const ir::Cfg cfg_;
  Preamble &preamble_;

  std::map<Value, Term> terms_;
  /// Those that some op takes as unsigned.
  std::set<Value> unsigned_;
  /// For each slot: the one type as which it is loaded and stored whole, or void.
  std::map<Value, Type> variables_;
  std::vector<uint32_t> edgeCounts_;
  std::vector<std::vector<Edge>> edges_;

  std::map<std::string, std::string> constantNames_;
  std::string constants_;
  /// Of the block in hand.
  std::string code_;
  std::string control_;
  /// What a division must stay behind, or empty if a guard has come since.
  std::string region_;
  /// Each terminator names the one before, and the start names the last.
  std::string lastTerminator_ = "null";
  uint32_t nodeCount_ = 0;
  std::string refusal_;
};

} // namespace lockstep::oracle::dstogov

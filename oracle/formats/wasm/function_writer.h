#pragma once

#include "backend/ir/body.h"
#include "oracle/formats/lowered/lowered.h"
#include "oracle/formats/wasm/forms.h"
#include "oracle/formats/wasm/linker.h"
#include "oracle/formats/wasm/structure.h"

#include <lockstep/result.h>

#include <map>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle::wasm {

/// Writes one lowered function. A value is a local, unless it is used once and so can stay on the
/// operand stack. Slots lie in a frame in linear memory, below the global `$stack`.
class FunctionWriter {
public:
  FunctionWriter(Linker &linker, FunctionId function);

  Result<std::string> write(bool exported) &&;

private:
  /// What a load or store is given.
  struct Place {
    std::string base;
    uint64_t offset = 0;
  };

  // function_writer.cpp
  void countUses();
  std::string heading(bool exported) const;
  void line(std::string_view text);
  std::string text(Value value);
  std::string operand(Value instruction, size_t index) {
    return text(body_.operand(instruction, index));
  }
  /// Declares it.
  std::string localFor(Value value);
  void define(Value value, const std::string &expression);
  void computation(Value value);
  void instruction(Value value);

  // memory.cpp
  void layOutFrame();
  void enterFrame();
  void leaveFrame();
  static std::string inFrame(uint64_t offset);
  Place placeOf(Value pointer);
  std::string address(Value pointer);
  /// `verb` is "load" or "atomic.rmw", and `suffix` follows the width of a narrow access.
  std::string access(Value instruction, Value pointer, Type type, Type inMemory,
                     std::string_view verb, std::string_view suffix = "");
  void load(Value value, std::string_view verb);
  void store(Value value, std::string_view verb);
  void update(Value value);
  void bulk(Value value);
  void stackOp(Value value);

  // calls.cpp
  uint64_t outgoingSize(Value call) const;
  std::string arguments(Value call);
  void call(Value value);
  void ret(Value value);

  // control.cpp. `next` is the join that running off the end of the code would reach, if any.
  void open(std::string_view opening);
  void close();
  void tree(Block node, Block next);
  void blockCode(Block block, Block next);
  /// The label to branch to, or empty if the code of `to` is to stand in the branch's place.
  std::string labelFor(Block from, Block to) const;
  /// Likewise, and empty too if the edge needs any code.
  std::string bareLabelFor(Block from, Block to) const;
  void edge(Block from, Block to, Block next);
  void twoWays(Value terminator, Block next);
  void manyWays(Block from, Type type, std::span<const Choice> choices, Block otherwise,
                Block next);
  void chooseLabel(Type type, const std::map<uint64_t, std::string> &labels,
                   const std::string &otherwise);

  Linker &linker_;
  const Module &module_;
  FunctionId function_;
  const ir::Body &body_;
  const Structure structure_;

  /// By value. A use in another block, or by a phi, counts as two.
  std::vector<uint32_t> uses_;
  /// Of the values that have no local.
  std::map<Value, std::string> expressions_;
  std::map<std::string, std::string_view> locals_;

  /// Arguments that are passed in memory lie at the frame's start.
  std::map<Value, uint64_t> slots_;
  uint64_t frameSize_ = 0;
  uint64_t frameAlignment_ = 0;

  std::string code_;
  size_t depth_ = 1;
  std::string refusal_;
};

/// "(param i32) (result i64)". A variadic function takes the address of its extra arguments.
std::string typeOf(const Signature &signature);

} // namespace lockstep::oracle::wasm

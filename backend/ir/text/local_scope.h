#pragma once

#include "backend/ir/body.h"
#include "backend/ir/text/lexer.h"

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace lockstep::ir {

/// The names of values and blocks while a function is read. Either may be used before it is
/// defined.
class LocalScope {
public:
  explicit LocalScope(Body &body) : body_(body) {}

  Result<void> defineValue(const Token &name, Value value);
  Result<Value> useValue(const Token &name, Type type);
  /// Blocks are laid out in the order of their definitions.
  Result<Block> defineBlock(const Token &name);
  Block useBlock(const Token &name);

  /// Joins early uses to their definitions, and refuses names that have none.
  Result<void> finish();

private:
  struct EarlyUse {
    Token name;
    Value standIn;
  };
  struct Label {
    Block block;
    bool defined = false;
  };

  Body &body_;
  std::unordered_map<std::string, Value> values_;
  std::unordered_map<std::string, Label> labels_;
  std::vector<EarlyUse> earlyUses_;
  std::vector<Token> mentionedLabels_;
  std::vector<Block> layout_;
  /// The names that the printer would give anyway are not stored, so they stay dense after edits.
  uint32_t nextValueNumber_ = 0;
  uint32_t nextBlockNumber_ = 0;
};

} // namespace lockstep::ir

#pragma once

#include "backend/builder/simplifier.h"
#include "backend/builder/variables.h"
#include "backend/ir/body.h"
#include "backend/ir/computation_table.h"
#include "backend/ir/typing.h"

#include <lockstep/builder.h>

#include <optional>
#include <string_view>

namespace lockstep {

/// Checks each instruction, simplifies it and puts it in its place.
class Builder::State {
public:
  State(Module &module, FunctionId function, BuilderOptions options);

  Module &module() { return module_; }
  FunctionId function() const { return function_; }
  ir::Body &body() { return *body_; }
  builder::Variables &variables() { return variables_; }
  Block current() const { return current_; }
  const std::optional<Error> &error() const { return error_; }

  /// Keeps the complaint unless `holds`. Returns whether building can go on.
  bool require(bool holds, std::string_view complaint) {
    if (!holds) {
      refuse(complaint);
    }
    return !error_;
  }
  [[gnu::cold, gnu::noinline]] void refuse(std::string_view complaint);
  bool exists(Value value) const { return value.index < body_->valueCount(); }
  bool exists(Block block) const { return block.index < body_->blockCount(); }

  void moveTo(Block block);
  Value emit(const ir::Draft &draft);
  ValuePair results(Value first) const;
  Result<void> finish();

private:
  [[gnu::cold, gnu::noinline]] void refuseLate(Op op);
  bool checkPlace(Op op);
  ValuePair compute(const ir::Draft &draft, ir::ResultTypes types);
  Value reuseOrCreate(const ir::Draft &draft, ir::ResultTypes types);
  Value create(const ir::Draft &draft, ir::ResultTypes types);

  Module &module_;
  FunctionId function_;
  /// Stands in for the function's own body when that cannot be built.
  ir::Body scratch_;
  ir::Body *body_;
  BuilderOptions options_;
  builder::Simplifier simplifier_;
  builder::Variables variables_;
  ir::ComputationTable computed_;
  Block current_;
  /// Of the current block, if it has one.
  Value terminator_;
  /// The current block got its terminator, and the caller has not asked to go back before it.
  bool justEnded_ = false;
  bool finished_ = false;
  /// A folded op's two results need not be neighbours, so the last pair is remembered.
  ValuePair last_;
  std::optional<Error> error_;
};

} // namespace lockstep

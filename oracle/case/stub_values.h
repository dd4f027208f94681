#pragma once

#include "oracle/case/stub_plan.h"

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

namespace lockstep::oracle {

/// Zeroed bytes of the stubs' own, for a pointer that comes from outside to point to.
llvm::GlobalVariable *stubArea(llvm::Module &stubs, unsigned addressSpace, uint64_t leastSize = 0,
                               llvm::Align leastAlignment = {});

/// Writes code that hashes what a stub is given, and draws from that what it gives back.
class StubValues {
public:
  StubValues(llvm::IRBuilderBase &builder, uint64_t seed)
      : builder_(builder), hash_(builder.getInt64(seed)) {}

  /// Of any type with parts. Addresses and the payloads of NaNs count for nothing, and poison
  /// counts as some value. Returns whether anything counted.
  bool absorb(llvm::Value *value);
  /// An `i64`, different each time.
  llvm::Value *drawBits();
  /// A value that is never poison and keeps the promises, other than `noalias` and `returned`.
  llvm::Value *draw(llvm::Type *type, const StubResult &promises);

private:
  void absorbLane(llvm::Value *lane);
  llvm::Value *drawInteger(llvm::Type *type, const StubResult &promises);
  llvm::Value *drawFloat(llvm::Type *type, const StubResult &promises);
  llvm::Value *pick(llvm::ArrayRef<llvm::Value *> choices);

  llvm::IRBuilderBase &builder_;
  llvm::Value *hash_;
};

} // namespace lockstep::oracle

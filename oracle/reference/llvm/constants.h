#pragma once

#include "oracle/reference/llvm/types.h"
#include "oracle/reference/memory/memory.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

namespace lockstep::oracle {

/// The object of each global, function, and block whose address is taken.
using LlvmObjects = llvm::DenseMap<const llvm::Value *, uint32_t>;

/// Gives LLVM's constants their lanes. Each of these is false for one that is not supported.
class ConstantDecoder {
public:
  ConstantDecoder(LlvmTypes &types, const LlvmObjects &objects, const Memory &memory)
      : types_(types), objects_(objects), memory_(memory) {}

  bool append(const llvm::Constant &constant, llvm::SmallVectorImpl<Lane> &lanes);
  /// Into cells that are zero.
  bool write(const llvm::Constant &constant, Cell *cells, Memory &memory);

private:
  bool appendScalar(const llvm::Constant &constant, ValueType type,
                    llvm::SmallVectorImpl<Lane> &lanes);
  bool appendExpression(const llvm::ConstantExpr &expression, ValueType type,
                        llvm::SmallVectorImpl<Lane> &lanes);
  bool appendAddress(const llvm::GEPOperator &address, llvm::SmallVectorImpl<Lane> &lanes);

  LlvmTypes &types_;
  const LlvmObjects &objects_;
  const Memory &memory_;
};

} // namespace lockstep::oracle

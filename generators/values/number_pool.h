#pragma once

#include "generators/values/random.h"
#include "generators/values/value_pool.h"

#include <lockstep/type.h>

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>

#include <optional>

// Numbers of LLVM's integer and float types, of any width and format, as bit patterns. Given a
// vector type, these speak of its element.
namespace lockstep::generators {

/// An integer, a float, or a vector of either.
bool isNumeric(const llvm::Type *type);

/// The scalar of `.lir` whose patterns serve for a numeric type.
Type patternTypeOf(const llvm::Type *type);

/// The low 128 bits.
Bits lowBitsOf(const llvm::APInt &number);
llvm::APInt numberFrom(Bits bits, unsigned width);

/// A pattern of `patternTypeOf(type)`, as a number of the type itself.
llvm::APInt widenPattern(Random &random, const llvm::Type *type, Bits pattern);

/// The integer that has the same part to play at another width: the limits stay the limits.
llvm::APInt carryLandmark(const llvm::APInt &number, unsigned width);

/// The pattern of the nearest number in another format.
llvm::APInt convertFloat(llvm::APFloat number, const llvm::fltSemantics &semantics);

/// Nothing unless it is a scalar integer or float.
std::optional<llvm::APInt> patternOf(const llvm::Constant *scalar);
llvm::Constant *scalarConstant(llvm::Type *type, const llvm::APInt &pattern);

/// One lane for a scalar and for a scalable splat. None if the lanes are not plain to see.
llvm::SmallVector<llvm::Constant *> lanesOf(llvm::Constant *constant);
/// One lane gives a splat.
llvm::Constant *constantFromLanes(llvm::Type *type, llvm::ArrayRef<llvm::Constant *> lanes);

/// The constants of functions, and numbers that are related to them.
class NumberPool {
public:
  void remember(const llvm::Function &function);

  /// A remembered number, a relative of one, or a new special one.
  llvm::APInt draw(Random &random, const llvm::Type *type) const;

private:
  void remember(const llvm::Constant *scalar);

  ValuePool patterns_;
};

} // namespace lockstep::generators

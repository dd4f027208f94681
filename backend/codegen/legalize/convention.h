#pragma once

#include "backend/codegen/legalize/types.h"

#include <lockstep/module.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::codegen::legalizer {

/// The legal values in which an argument or a result travels.
Parts passedPartsOf(Type type);

bool isLegal(const Signature &signature);

/// How a signature maps to a legal one.
struct Convention {
  Signature original;
  SignatureId legal;
  uint32_t legalParamCount = 0;
  /// For each passed part of each parameter in turn, its place among the legal parameters.
  /// A place that is not listed is padding.
  std::vector<uint32_t> places;
  /// Results that need more than two registers go to memory that the first parameter points to.
  bool returnsInMemory = false;
  /// Padding that fills the last integer register, which belongs to the variadic arguments.
  std::optional<uint32_t> spareRegister;
};

class Rewriter;

/// The part of a target's calling convention that is expressed in IR.
class CallingConvention {
public:
  CallingConvention() = default;
  CallingConvention(const CallingConvention &) = delete;
  CallingConvention &operator=(const CallingConvention &) = delete;

  /// Adds the legal signature to the module.
  virtual Convention describe(Module &module, SignatureId signature) const = 0;
  virtual Value lowerVaArg(Rewriter &out, Type type, Value list) const = 0;
  /// Emits what must follow a `va.start`, in a function whose signature was not legal.
  virtual void finishVaStart(Rewriter &out, Value list) const = 0;

protected:
  ~CallingConvention() = default;
};

} // namespace lockstep::codegen::legalizer

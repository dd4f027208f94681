#pragma once

#include "backend/codegen/legalize/convention.h"

namespace lockstep::x64 {

/// System V for the types that are not legal, as LLVM extends it, and its `va_list`.
class SystemV final : public codegen::legalizer::CallingConvention {
public:
  static const SystemV &get();

  codegen::legalizer::Convention describe(Module &module, SignatureId signature) const override;
  Value lowerVaArg(codegen::legalizer::Rewriter &out, Type type, Value list) const override;
  void finishVaStart(codegen::legalizer::Rewriter &out, Value list) const override;
};

} // namespace lockstep::x64

#pragma once

#include "oracle/engine/engine.h"
#include "oracle/formats/harness/junk.h"

#include <cstdint>
#include <expected>
#include <string_view>

namespace lockstep::oracle {

/// What a compiler says of its own work on one module.
struct OwnFigures {
  double compileSeconds = 0;
  /// 0 if it does not say.
  uint64_t codeBytes = 0;
};

/// Of an engine that an engine file describes.
class DescribedCompiler : public Interface {
public:
  virtual std::string_view formatName() const = 0;
  /// The part of `Outsider::excluded` that the format cannot say.
  virtual Profile unwritable() const = 0;
  virtual void keepFromJunk(JunkFreeTypes types) = 0;

  virtual bool measuresItself() const = 0;
  /// Of the module alone, with no wrappers and no driver, and less the time to parse it.
  virtual std::expected<OwnFigures, Failure> measure(const Module &module) = 0;
};

} // namespace lockstep::oracle

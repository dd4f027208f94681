#pragma once

#include "oracle/engine/engine_kind.h"

#include <lockstep/result.h>

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// Makes engines from specs. `A+B` is a pair of in-process engines that share a case's functions.
class EngineRegistry {
public:
  static EngineRegistry builtIn();

  void add(EngineKind kind) { kinds_.push_back(std::move(kind)); }
  std::span<const EngineKind> kinds() const { return kinds_; }
  Result<std::unique_ptr<Engine>> create(std::string_view spec) const;

private:
  std::vector<EngineKind> kinds_;
};

} // namespace lockstep::oracle

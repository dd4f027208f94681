#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engine/engine_spec.h"

#include <lockstep/result.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep::oracle {

struct EngineKind {
  /// As `lockstep engines` lists it: "native", "llvm-N", "PATH.toml".
  std::string name;
  std::string summary;
  std::string options;
  /// Whether a spec's name is of this kind. Without it, the name must equal `name`.
  std::function<bool(std::string_view name)> matches;
  /// Refuses an unknown option, a missing tool and a CPU that the host lacks.
  std::function<Result<std::unique_ptr<Engine>>(const EngineSpec &spec)> create;
};

} // namespace lockstep::oracle

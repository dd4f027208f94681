#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engine/watchable.h"
#include "oracle/formats/llvm_dialect.h"
#include "oracle/system/process.h"

#include <lockstep/result.h>

#include <string>
#include <vector>

namespace lockstep::oracle {

/// `opt` or `llc`, as an engine runs it for some case.
struct StockCommand {
  /// As a user would type it, and where it is.
  std::string program;
  std::string path;
  /// Without input and output files.
  std::vector<std::string> flags;
};

/// Of an engine whose compiler is LLVM's own tools, which can then be run on a case alone.
class StockTools : public Interface {
public:
  /// Empty if the engine lacks that half.
  virtual StockCommand commandFor(const Case &subject, CompilerHalf half) const = 0;
  virtual LlvmDialect dialect() const = 0;
  virtual Result<std::vector<CompilerFile>> compilerFiles() const = 0;
  /// What a `ToolServer` preloads into the tools.
  virtual std::string serverLibrary() const = 0;
};

} // namespace lockstep::oracle

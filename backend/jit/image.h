#pragma once

#include "backend/jit/data_layout.h"
#include "backend/jit/module_memory.h"
#include "backend/x64/encode/code_buffer.h"

#include <lockstep/compile.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// A module in memory.
class Code::Image {
public:
  struct Symbol {
    std::string name;
    uint8_t *address = nullptr;
    /// 0 for a global.
    uint32_t instructionBytes = 0;
  };

  /// What the code generator made of a module. Its spans go by function index.
  struct Parts {
    const jit::DataLayout &layout;
    std::span<const uint8_t> code;
    std::span<const x64::Extent> functions;
    std::span<void *const> hostFunctions;
  };

  static Result<std::unique_ptr<Image>> load(const Module &module, const Parts &parts);

  explicit Image(jit::ModuleMemory::Pointer memory) : memory_(std::move(memory)) {}

  const Symbol *find(std::string_view name) const;

  std::vector<StageTime> stageTimes;

private:
  Result<void> loadGlobals(const Module &module, const Parts &parts);
  void listSymbols(const Module &module, const Parts &parts);
  uint8_t *addressOf(GlobalId global, const Parts &parts) const;
  uint8_t *addressOf(FunctionId function, const Module &module, const Parts &parts) const;

  jit::ModuleMemory::Pointer memory_;
  /// By name.
  std::vector<Symbol> symbols_;
};

} // namespace lockstep

#pragma once

#include "backend/driver/stopwatch.h"
#include "backend/jit/debugger.h"
#include "backend/jit/heap.h"
#include "backend/jit/pages.h"
#include "backend/jit/registered_table.h"
#include "backend/jit/symbol_table.h"

#include <lockstep/compile.h>

#include <array>
#include <memory>
#include <optional>

namespace lockstep {
namespace jit {

/// The memory of a module that is not in the heap.
struct OwnPages {
  explicit OwnPages(Pages pages) : pages(std::move(pages)) {}
  OwnPages(const OwnPages &) = delete;
  OwnPages &operator=(const OwnPages &) = delete;
  ~OwnPages();

  Pages pages;
  std::optional<RegisteredTable> table;
  std::optional<DebuggerEntry> debuggerEntry;
};

} // namespace jit

/// A module in memory. It has either a slot or its own pages.
class Code::Image {
public:
  jit::Slot slot;
  std::unique_ptr<jit::OwnPages> ownPages;
  jit::SymbolTable symbols;
  driver::Durations durations;
  /// Made when first asked for, as it would be most of a small module's memory.
  std::unique_ptr<std::array<StageTime, driver::kStageNames.size()>> stageTimes;
};

} // namespace lockstep

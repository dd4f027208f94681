#pragma once

#include "oracle/case/outline.h"
#include "oracle/reference/memory/memory.h"
#include "oracle/reference/program/routine.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Value;
} // namespace llvm

namespace lockstep::oracle {

struct Decoding {
  Choices choices = Choices::LeftOpen;
  /// Adds a `Show` for each value.
  bool shows = false;
  /// Whether LLVM's `minnum` and `maxnum` put -0.0 below +0.0, as they do from release 21 on.
  bool ordersZeros = true;
  uint32_t vscale = kVscale;
};

/// A module as the executor sees it. There is one decoder for `.lir` and one for LLVM IR.
class Program {
public:
  Program(const Program &) = delete;
  Program(Program &&) = delete;
  Program &operator=(const Program &) = delete;
  Program &operator=(Program &&) = delete;
  virtual ~Program() = default;

  /// What it would take for all its symbols to have objects.
  struct Needs {
    uint64_t bytes = 0;
    uint64_t symbols = 0;
  };
  virtual Needs needs() const = 0;
  /// Gives each symbol an object, and each function a routine that waits. It is called once.
  virtual Memory layOut() = 0;
  virtual void decode(Routine &routine, const Memory &memory) = 0;

  /// "%x = load".
  virtual std::string label(const Routine &routine, uint32_t site) const = 0;
  /// In the source, or 0.
  virtual uint32_t line(const Routine &routine, uint32_t site) const = 0;

  /// Null unless the site is in an LLVM module, and not in its stubs.
  virtual const llvm::Value *llvmValueAt(uint32_t /*site*/) const { return nullptr; }

  /// The module whose ids and signatures calls and outcomes go by.
  const Module &outline() const { return outline_; }
  std::vector<Routine> &routines() { return routines_; }
  const std::vector<Routine> &routines() const { return routines_; }
  /// 0 for a symbol that the program has lost.
  uint32_t objectOf(GlobalId global) const { return objects_[global.index]; }
  uint32_t objectOf(const Address &address) const {
    return address.global ? objectOf(address.global) : objectOf(address.function);
  }
  uint32_t objectOf(FunctionId function) const {
    return objects_[outline_.globalCount() + function.index];
  }

protected:
  explicit Program(const Module &outline)
      : outline_(outline), objects_(outline.globalCount() + outline.functionCount()) {}

  /// Adds a function's symbol and its routine, or another symbol, and notes what it stands for.
  Lane add(Memory &memory, Symbol symbol);
  /// Ends `layOut`.
  void keepAsInitial(Memory &memory) const;

private:
  const Module &outline_;
  std::vector<Routine> routines_;
  std::vector<uint32_t> objects_;
};

} // namespace lockstep::oracle

#pragma once

#include <llvm/ADT/SmallVector.h>
#include <ucontext.h>

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep::oracle {

struct MemoryOperand {
  uint64_t address = 0;
  uint32_t size = 0;
  bool reads = false;
  bool writes = false;
};

/// What one x86 instruction is about to do to memory.
struct MemoryEffect {
  llvm::SmallVector<MemoryOperand, 2> operands;
  /// By a prefix, or by being `xchg`.
  bool locked = false;
  /// `mfence`.
  bool fences = false;
  /// One of the moves that a processor with AVX does at once, if it is of 16 bytes.
  bool isAlignedMove = false;
};

/// Of the instruction that `registers` stand before. Nothing if its addresses cannot be told, as
/// with gathers and masked stores.
std::optional<MemoryEffect> decodeMemoryEffect(const mcontext_t &registers);

struct Disassembly {
  std::string text;
  uint32_t size = 0;
};

/// One instruction, in Intel syntax.
Disassembly disassemble(uint64_t address);

} // namespace lockstep::oracle

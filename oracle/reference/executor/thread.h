#pragma once

#include "oracle/reference/memory/watches.h"
#include "oracle/reference/program/program.h"

#include <lockstep/module.h>

#include <array>
#include <cstdint>
#include <vector>

namespace lockstep::oracle {

/// One activation. What it owns is the tail of the thread's lists, from these positions on.
struct Frame {
  const Routine *routine = nullptr;
  /// While it waits for a call to return, the instruction after that call.
  const Instruction *next = nullptr;
  uint32_t firstRegister = 0;
  uint32_t firstObject = 0;
  uint32_t firstLoan = 0;
  uint32_t firstVariadic = 0;
  /// Objects that are born later are its own: see `Memory::births`.
  uint32_t birth = 0;
  /// Of a variadic function: the objects that its `va_list` points into.
  uint32_t saveArea = 0;
  uint32_t overflowArea = 0;
};

/// Eight bytes that a `bind` has lent.
struct Loan {
  const Instruction *bind = nullptr;
  uint32_t object = 0;
  uint64_t offset = 0;

  bool operator==(const Loan &) const = default;
};

/// How far a System V `va_list` has got.
struct VaPosition {
  uint32_t integerOffset = 0;
  uint32_t floatOffset = 0;
  uint32_t overflowOffset = 0;

  bool operator==(const VaPosition &) const = default;
};

/// A frame's last entry is void, and holds the position after all of them.
struct VariadicArgument {
  Lane value;
  ValueType type;
  VaPosition position;
};

/// All the state of one thread of execution. A copy is a snapshot.
struct Thread {
  std::vector<Frame> frames;
  std::vector<Lane> registers;
  /// The ids of its stack objects, the newest last.
  std::vector<uint32_t> stack;
  std::vector<Loan> loans;
  std::vector<VariadicArgument> variadics;
  /// Empty until one is used.
  std::vector<Lane> pinned;
  Watches watches;
  uint64_t stackBytes = 0;
  /// The function that it was started with.
  FunctionId function;
  /// Once it has ended: the lanes that it returned, and the instruction that did so.
  std::vector<Lane> results;
  const Instruction *last = nullptr;
  const Routine *lastRoutine = nullptr;

  bool hasEnded() const { return frames.empty(); }
};

} // namespace lockstep::oracle

#pragma once

#include "oracle/case/case.h"

#include <lockstep/op.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::generators {

/// One atomic operation in surroundings that may change how it is lowered.
struct AtomicForm {
  enum class Use : uint8_t {
    Unused,
    Returned,
    Tested,    ///< only whether the new value is zero, or the exchange succeeded
    SingleBit, ///< one bit is changed, and its old value tested
    ConstantOne,
    Neutral,    ///< a constant that changes nothing, which makes the update a load
    BeforeLoad, ///< a load of another atomic must not overtake it
    AfterStore, ///< it must not overtake a store to another atomic
    /// A load and a store after it must not overtake it.
    Acquiring,
    AcquiringUnused,
    BeforeFence, ///< likewise, though only a fence after it acquires, and its result is unused
    /// It must not overtake a load and a store before it.
    Releasing,
    ReleasingUnused,
  };

  Op op{};
  Type type;
  Details details;
  Use use{};
  /// If not empty, what only LLVM IR has: `weak`, or another op for an `atomicrmw`. One case then
  /// has all the uses.
  std::string_view llvmWord;
};

/// Op by type by ordering by use, derived from the op table.
std::vector<AtomicForm> allAtomicForms();

/// "atomicrmw add i8 seq_cst, returned".
std::string nameOf(const AtomicForm &form);

/// The form racing against itself, an exchange of its cell, and writes to the bytes next to it.
/// If its use tests an ordering, against a thread that would see that broken.
oracle::Case caseFor(const AtomicForm &form);

} // namespace lockstep::generators

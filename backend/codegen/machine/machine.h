#pragma once

#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/machine_ir.h"
#include "backend/codegen/module_code.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/codegen/symbols.h"
#include "backend/codegen/unwind_table.h"

#include <lockstep/result.h>

#include <cstdint>

namespace lockstep::codegen {

/// What loaders and object files need to know of an architecture.
struct Platform {
  EntryFrame entryFrame;
  /// Code that is filled with this byte traps.
  uint8_t trapByte = 0;
  /// ELF's numbers for the machine, and for the relocations of a pointer and of a 32-bit distance.
  uint16_t elfMachine = 0;
  uint32_t pointerRelocation = 0;
  uint32_t distanceRelocation = 0;
};

struct ElfRelocation {
  uint32_t type = 0;
  int64_t addend = 0;
};

/// All that the stages know of a target, at one level of its instruction set.
class Machine : public Legality {
public:
  using Legality::Legality;

  virtual const Platform &platform() const = 0;

  /// Turns a legalised function into machine IR.
  virtual Result<MachineFunction> select(const Module &module, FunctionId function,
                                         const Symbols &symbols) const = 0;
  /// Appends the function with its pool, its references and its rules for unwinding.
  virtual Result<Extent> encode(const MachineFunction &function, const Allocation &allocation,
                                ModuleCode &code) const = 0;
  /// Completes a reference to what lies `distance` bytes from the start of the code.
  virtual void resolve(ModuleCode &code, const Reference &reference, int64_t distance) const = 0;
  /// Or tells a linker how to.
  virtual ElfRelocation relocation(const ModuleCode &code, const Reference &reference) const = 0;
};

} // namespace lockstep::codegen

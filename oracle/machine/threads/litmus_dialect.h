#pragma once

#include "oracle/engine/interface.h"
#include "oracle/machine/threads/columns.h"
#include "oracle/machine/threads/machine_instruction.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// One instruction of a litmus test. Registers go by numbers from 0, and hold 8 bytes each.
struct LitmusAccess {
  const MachineInstruction *instruction = nullptr;
  uint32_t size = 0;
  uint32_t address = 0;
  uint32_t offset = 0;
  /// What it reads into, and what it writes. Either may be empty.
  std::vector<uint32_t> results;
  std::vector<uint32_t> values;
  /// Of a store-conditional.
  uint32_t status = 0;
};

/// How herd7 spells an architecture's instructions.
class LitmusDialect : public Interface {
public:
  /// Null if there is none.
  static std::unique_ptr<LitmusDialect> of(OrderingRules::Dialect dialect);

  virtual std::string_view name() const = 0;
  virtual uint32_t registerCount() const = 0;
  virtual std::string registerName(uint32_t number) const = 0;

  /// Returns false if it cannot be spelt.
  virtual bool addAccess(Column &code, const LitmusAccess &access) const = 0;
  virtual void addBarrier(Column &code, const MachineInstruction &instruction) const = 0;
  /// Leaves the value of `target` as it is, but makes it depend on `source`.
  virtual void addDependency(Column & /*code*/, uint32_t /*target*/, uint32_t /*source*/) const {}
  /// A branch on `source` to the next line.
  virtual void addBranch(Column & /*code*/, uint32_t /*source*/) const {}
};

} // namespace lockstep::oracle

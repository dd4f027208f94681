#pragma once

#include "backend/jit/data_layout.h"
#include "backend/jit/mapping.h"

#include <lockstep/result.h>

#include <cstdint>
#include <memory>

namespace lockstep::jit {

/// The pages of one module. Its sections start as writable zeros, and the rest is untouchable.
///
/// Setting that up costs more than compiling a small function, so the memory of a few small
/// modules, at most 2 MiB in all, is wiped and kept for the next that has the same sections. Any
/// thread may do this. It takes no lock, so the child of a `fork` may too.
class ModuleMemory {
public:
  struct Sections {
    Section variables;
    Section constants;
    Section code;

    size_t size() const { return code.offset + code.size; }
    bool operator==(const Sections &) const = default;
  };

  struct Release {
    void operator()(ModuleMemory *memory) const;
  };
  using Pointer = std::unique_ptr<ModuleMemory, Release>;

  static Result<Pointer> create(const Sections &sections);

  ModuleMemory(Mapping mapping, const Sections &sections)
      : mapping_(std::move(mapping)), sections_(sections) {}

  uint8_t *data() const { return mapping_.data(); }
  /// Makes the constants read-only, and the code executable.
  Result<void> seal() const;

private:
  Result<void> protect(const Section &section, Access access) const {
    return mapping_.protect(section.offset, section.size, access);
  }
  Result<void> wipe() const;

  Mapping mapping_;
  Sections sections_;
};

} // namespace lockstep::jit

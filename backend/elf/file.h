#pragma once

#include <elf.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::elf {

/// A relocatable 64-bit ELF file, while it is put together.
class File {
public:
  struct Section {
    std::string name;
    /// Its name and offset are filled in, and its size too unless it is `SHT_NOBITS`.
    Elf64_Shdr header{};
    std::vector<uint8_t> bytes;
    std::vector<Elf64_Rela> relocations;
  };

  /// Numbers count from 1.
  uint16_t addSection(Section section);
  Section &section(uint16_t number) { return sections_[number]; }
  uint32_t addSymbol(std::string_view name, Elf64_Sym symbol);
  void addRelocation(uint16_t section, uint64_t offset, uint32_t symbol, uint32_t type,
                     int64_t addend);

  /// Call it once, last.
  std::vector<uint8_t> write(uint16_t machine);

private:
  uint32_t addName(std::string_view name);
  void addTables();

  std::vector<Section> sections_{1};
  std::vector<Elf64_Sym> symbols_{1};
  /// Of the sections and of the symbols.
  std::vector<uint8_t> names_{0};
};

} // namespace lockstep::elf

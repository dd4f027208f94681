#include "backend/elf/file.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace lockstep::elf {
namespace {

template <typename T> std::vector<uint8_t> bytesOf(const std::vector<T> &items) {
  const auto *begin = reinterpret_cast<const uint8_t *>(items.data());
  return {begin, begin + items.size() * sizeof(T)};
}

/// Returns where they start.
size_t appendAligned(std::vector<uint8_t> &file, std::span<const uint8_t> bytes, size_t alignment) {
  const size_t start = ir::alignUp(file.size(), std::max<size_t>(alignment, 1));
  file.resize(start);
  file.insert(file.end(), bytes.begin(), bytes.end());
  return start;
}

} // namespace

uint16_t File::addSection(Section section) {
  section.header.sh_name = addName(section.name);
  sections_.push_back(std::move(section));
  return static_cast<uint16_t>(sections_.size() - 1);
}

uint32_t File::addSymbol(std::string_view name, Elf64_Sym symbol) {
  symbol.st_name = name.empty() ? 0 : addName(name);
  symbols_.push_back(symbol);
  return static_cast<uint32_t>(symbols_.size() - 1);
}

void File::addRelocation(uint16_t section, uint64_t offset, uint32_t symbol, uint32_t type,
                         int64_t addend) {
  sections_[section].relocations.push_back({offset, ELF64_R_INFO(symbol, type), addend});
}

uint32_t File::addName(std::string_view name) {
  const auto start = static_cast<uint32_t>(names_.size());
  names_.insert(names_.end(), name.begin(), name.end());
  names_.push_back(0);
  return start;
}

/// The symbols, of which the local ones must come first, then the relocations, and last the names.
void File::addTables() {
  std::vector<Elf64_Sym> ordered;
  std::vector<uint32_t> numbers(symbols_.size());
  uint32_t firstGlobal = 0;
  for (const unsigned binding : {STB_LOCAL, STB_GLOBAL}) {
    firstGlobal = static_cast<uint32_t>(ordered.size());
    for (size_t index = 0; index < symbols_.size(); ++index) {
      if (ELF64_ST_BIND(symbols_[index].st_info) == binding) {
        numbers[index] = static_cast<uint32_t>(ordered.size());
        ordered.push_back(symbols_[index]);
      }
    }
  }
  const uint16_t symbolTable = addSection({".symtab",
                                           {.sh_type = SHT_SYMTAB,
                                            .sh_info = firstGlobal,
                                            .sh_addralign = alignof(Elf64_Sym),
                                            .sh_entsize = sizeof(Elf64_Sym)},
                                           bytesOf(ordered)});
  for (uint16_t number = 1; number < symbolTable; ++number) {
    std::vector<Elf64_Rela> relocations = std::move(sections_[number].relocations);
    for (Elf64_Rela &each : relocations) {
      each.r_info = ELF64_R_INFO(numbers[ELF64_R_SYM(each.r_info)], ELF64_R_TYPE(each.r_info));
    }
    if (!relocations.empty()) {
      addSection({".rela" + sections_[number].name,
                  {.sh_type = SHT_RELA,
                   .sh_flags = SHF_INFO_LINK,
                   .sh_link = symbolTable,
                   .sh_info = number,
                   .sh_addralign = alignof(Elf64_Rela),
                   .sh_entsize = sizeof(Elf64_Rela)},
                  bytesOf(relocations)});
    }
  }
  const uint16_t strings = addSection({".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}});
  sections_[strings].bytes = names_;
  sections_[symbolTable].header.sh_link = strings;
}

std::vector<uint8_t> File::write(uint16_t machine) {
  addTables();
  std::vector<uint8_t> file(sizeof(Elf64_Ehdr));
  std::vector<Elf64_Shdr> headers(1);
  for (const Section &section : std::span(sections_).subspan(1)) {
    Elf64_Shdr &header = headers.emplace_back(section.header);
    header.sh_offset = appendAligned(file, section.bytes, header.sh_addralign);
    if (header.sh_type != SHT_NOBITS) {
      header.sh_size = section.bytes.size();
    }
  }
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = machine,
      .e_version = EV_CURRENT,
      .e_shoff = appendAligned(file, bytesOf(headers), alignof(Elf64_Shdr)),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(headers.size()),
      .e_shstrndx = static_cast<uint16_t>(headers.size() - 1)};
  std::memcpy(file.data(), &header, sizeof header);
  return file;
}

} // namespace lockstep::elf

#include "oracle/machine/coverage/archive_names.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using Elf = llvm::object::ELF64LE;
using ObjectFile = llvm::object::ELF64LEFile;

/// Shorter functions look too much alike.
constexpr uint64_t kShortestNamed = 32;
/// How far after the last function that is surely of a source the next ones still count as its own.
constexpr uint64_t kSourceReach = uint64_t{256} << 10U;

template <typename T> T orEmpty(llvm::Expected<T> expected) {
  return llvm::expectedToOptional(std::move(expected)).value_or(T());
}

/// For each byte of a function, whether the linker leaves it as it is.
std::vector<uint8_t> fixedBytes(const Elf::Sym &symbol, Elf::RelaRange relocations) {
  std::vector<uint8_t> isFixed(symbol.st_size, 1);
  for (const Elf::Rela &relocation : relocations) {
    const uint32_t type = relocation.getType(false);
    // It may also rewrite the opcode of a load from the global offset table.
    const bool isPlain = type == llvm::ELF::R_X86_64_PLT32 || type == llvm::ELF::R_X86_64_PC32;
    for (int64_t distance = isPlain ? 0 : -3; distance < 4; ++distance) {
      if (const uint64_t byte = relocation.r_offset + distance - symbol.st_value;
          byte < isFixed.size()) {
        isFixed[byte] = 0;
      }
    }
  }
  return isFixed;
}

class ArchiveNamer {
public:
  explicit ArchiveNamer(std::span<MachineFunction> functions) {
    for (MachineFunction &function : functions) {
      bySize_[function.bytes.size()].push_back(&function);
    }
  }

  void addArchive(const std::filesystem::path &path) {
    const auto file = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                                  /*RequiresNullTerminator=*/false);
    const auto archive = file ? orEmpty(llvm::object::Archive::create(**file)) : nullptr;
    if (!archive) {
      return;
    }
    llvm::Error error = llvm::Error::success();
    for (const llvm::object::Archive::Child &member : archive->children(error)) {
      const llvm::StringRef contents = orEmpty(member.getBuffer());
      const auto object = llvm::expectedToOptional(ObjectFile::create(contents));
      if (object && contents.starts_with(llvm::ELF::ElfMagic)) {
        addObject(*object, orEmpty(member.getName()).rsplit(".o").first);
      }
    }
    llvm::consumeError(std::move(error));
  }

private:
  void addObject(const ObjectFile &object, llvm::StringRef source) {
    const Elf::ShdrRange sections = orEmpty(object.sections());
    llvm::DenseMap<uint32_t, Elf::RelaRange> relocations;
    const Elf::Shdr *table = nullptr;
    for (const Elf::Shdr &section : sections) {
      if (section.sh_type == llvm::ELF::SHT_RELA) {
        relocations[section.sh_info] = orEmpty(object.relas(section));
      }
      table = section.sh_type == llvm::ELF::SHT_SYMTAB ? &section : table;
    }
    if (table == nullptr) {
      return;
    }
    const llvm::StringRef names = orEmpty(object.getStringTableForSymtab(*table));
    for (const Elf::Sym &symbol : orEmpty(object.symbols(table))) {
      if (symbol.getType() != llvm::ELF::STT_FUNC || symbol.st_size < kShortestNamed ||
          symbol.st_shndx >= sections.size()) {
        continue;
      }
      const llvm::StringRef name = orEmpty(symbol.getName(names));
      // Many objects have a copy of an inline function, so it says nothing of its source.
      const bool isInline = symbol.getBinding() == llvm::ELF::STB_WEAK;
      if (isInline && !inlineFunctions_.insert(name).second) {
        continue;
      }
      const llvm::StringRef code =
          llvm::toStringRef(orEmpty(object.getSectionContents(sections[symbol.st_shndx])))
              .substr(symbol.st_value, symbol.st_size);
      if (MachineFunction *function =
              onlyMatch(code, fixedBytes(symbol, relocations.lookup(symbol.st_shndx)))) {
        function->symbol = function->symbol.empty() ? name.str() : function->symbol;
        function->source = isInline ? function->source : source.str();
      }
    }
  }

  MachineFunction *onlyMatch(llvm::StringRef code, std::span<const uint8_t> isFixed) {
    MachineFunction *match = nullptr;
    for (MachineFunction *function : bySize_[code.size()]) {
      size_t same = 0;
      while (same < code.size() &&
             (isFixed[same] == 0 || code.bytes_begin()[same] == function->bytes[same])) {
        ++same;
      }
      if (same == code.size() && std::exchange(match, function) != nullptr) {
        return nullptr;
      }
    }
    return match;
  }

  llvm::DenseMap<uint64_t, std::vector<MachineFunction *>> bySize_;
  llvm::StringSet<> inlineFunctions_;
};

} // namespace

std::vector<std::filesystem::path> findArchives(std::span<const std::filesystem::path> folders) {
  std::vector<std::filesystem::path> archives;
  for (size_t index = 0; index < folders.size() && archives.empty(); ++index) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folders[index], error);
         !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (name.starts_with("libLLVM") && name.ends_with(".a")) {
        archives.push_back(entry->path());
      }
    }
  }
  std::ranges::sort(archives);
  return archives;
}

void nameFromArchives(std::span<const std::filesystem::path> archives,
                      std::span<MachineFunction> functions) {
  ArchiveNamer namer(functions);
  for (const std::filesystem::path &archive : archives) {
    namer.addArchive(archive);
  }
  // A linker keeps an object's functions together.
  const MachineFunction *known = nullptr;
  for (MachineFunction &function : functions) {
    if (!function.source.empty()) {
      known = &function;
    } else if (known != nullptr && function.address < known->address + kSourceReach) {
      function.source = known->source;
    }
  }
}

} // namespace lockstep::oracle

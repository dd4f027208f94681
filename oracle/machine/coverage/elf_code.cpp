#include "oracle/machine/coverage/elf_code.h"

#include "oracle/system/elf_object_file.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using ElfObject = llvm::object::ELF64LEObjectFile;

template <typename Symbols>
void nameFrom(const Symbols &symbols, std::vector<MachineFunction> &functions) {
  for (const llvm::object::ELFSymbolRef symbol : symbols) {
    if (symbol.getELFType() != llvm::ELF::STT_FUNC) {
      continue;
    }
    const uint64_t address = llvm::expectedToOptional(symbol.getValue()).value_or(0);
    const auto found = std::ranges::lower_bound(functions, address, {}, &MachineFunction::address);
    if (found != functions.end() && found->address == address) {
      found->symbol = llvm::expectedToOptional(symbol.getName()).value_or("");
    }
  }
}

} // namespace

Result<ElfCode> ElfCode::open(const std::filesystem::path &path) {
  auto file = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file) {
    return fail(fmt::format("cannot read {}: {}", path.string(), file.getError().message()));
  }
  const auto refusal = fail(fmt::format("{} is not x86-64 machine code", path.string()));
  if (!(*file)->getBuffer().starts_with(llvm::ELF::ElfMagic)) {
    return refusal;
  }
  const auto object = llvm::expectedToOptional(ElfObject::create(**file));
  if (!object || object->getELFFile().getHeader().e_machine != llvm::ELF::EM_X86_64) {
    return refusal;
  }
  ElfCode code;
  const auto headers = llvm::expectedToOptional(object->getELFFile().program_headers());
  for (const auto &header : headers.value_or(llvm::object::ELF64LE::PhdrRange())) {
    const Segment segment{header.p_vaddr, header.p_offset, header.p_filesz};
    if (header.p_type == llvm::ELF::PT_GNU_EH_FRAME) {
      code.unwindTable_ = segment;
    } else if (header.p_type == llvm::ELF::PT_LOAD && (header.p_flags & llvm::ELF::PF_X) != 0 &&
               segment.size > code.code_.size) {
      code.code_ = segment;
    }
  }
  code.buildId_ = llvm::toHex(llvm::object::getBuildID(&*object));
  code.file_ = std::move(*file);
  return code;
}

std::string ElfCode::identity() const {
  // A file that was patched in place keeps its build id, and some have none.
  return fmt::format("{} {:x}", buildId_, llvm::xxh3_64bits(bytesAt(code_.address, code_.size)));
}

llvm::ArrayRef<uint8_t> ElfCode::bytesAt(uint64_t address, uint64_t size) const {
  const uint64_t position = code_.position + address - code_.address;
  return llvm::arrayRefFromStringRef(file_->getBuffer().substr(position, size));
}

Result<std::vector<MachineFunction>> ElfCode::functions() const {
  // `.eh_frame_hdr` as linkers write it: four encodings, a pointer, a count, and then pairs of a
  // function and its entry in `.eh_frame`. That has a length, a pointer, the function and its size.
  constexpr uint8_t kTableEncoding = llvm::dwarf::DW_EH_PE_datarel | llvm::dwarf::DW_EH_PE_sdata4;
  const llvm::DataExtractor data(file_->getBuffer(), /*IsLittleEndian=*/true, sizeof(uint64_t));
  const auto numberAt = [&](uint64_t position) { return data.getSigned(&position, 4); };
  const uint64_t table = unwindTable_.position;
  if (uint64_t position = table + 3;
      unwindTable_.size == 0 || data.getU8(&position) != kTableEncoding) {
    return fail(fmt::format("{} has no table of its functions for unwinding",
                            file_->getBufferIdentifier().str()));
  }
  constexpr uint64_t kFirstPair = 12;
  constexpr uint64_t kSizeInEntry = 12;
  std::vector<MachineFunction> functions;
  uint64_t free = code_.address;
  for (uint64_t pair = table + kFirstPair; pair < table + unwindTable_.size; pair += 8) {
    const uint64_t address = unwindTable_.address + numberAt(pair);
    const int64_t size = numberAt(table + numberAt(pair + 4) + kSizeInEntry);
    if (address >= free && size > 0 && address + size <= code_.address + code_.size) {
      functions.push_back({address, bytesAt(address, size)});
      free = address + size;
    }
  }
  const ElfObject object = llvm::cantFail(ElfObject::create(*file_));
  nameFrom(object.getDynamicSymbolIterators(), functions);
  nameFrom(object.symbols(), functions);
  return functions;
}

} // namespace lockstep::oracle

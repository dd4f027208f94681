#include "oracle/machine/emulated/program_image.h"

#include "backend/ir/try.h"
#include "oracle/system/elf_object_file.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kImagePageSize = uint64_t{1} << 12U;

template <typename T> Result<T> orMessage(llvm::Expected<T> value) {
  if (!value) {
    return fail("cannot read the linked program: " + llvm::toString(value.takeError()));
  }
  return std::move(*value);
}

} // namespace

Result<ProgramImage> ProgramImage::load(const std::filesystem::path &file) {
  const auto binary =
      LOCKSTEP_TRY(orMessage(llvm::object::ObjectFile::createObjectFile(file.string())));
  const auto *object = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(binary.getBinary());
  if (object == nullptr) {
    return fail("the linked program is no ELF file");
  }
  std::vector<llvm::object::ELFSectionRef> sections;
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const llvm::object::ELFSectionRef section : object->sections()) {
    if ((section.getFlags() & llvm::ELF::SHF_ALLOC) != 0) {
      sections.push_back(section);
      low = std::min(low, section.getAddress());
      high = std::max(high, section.getAddress() + section.getSize());
    }
  }

  ProgramImage image;
  image.base_ = llvm::alignDown(std::min(low, high), kImagePageSize);
  image.size_ = llvm::alignTo(high, kImagePageSize) - image.base_ + kStackSize;
  using llvm::sys::Memory;
  std::error_code error;
  image.memory_ = llvm::sys::OwningMemoryBlock(Memory::allocateMappedMemory(
      image.size_, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  if (error) {
    return fail("cannot map the linked program: " + error.message());
  }
  for (const llvm::object::ELFSectionRef section : sections) {
    if (section.getType() != llvm::ELF::SHT_NOBITS) {
      const llvm::StringRef contents = LOCKSTEP_TRY(orMessage(section.getContents()));
      std::ranges::copy(contents, image.bytes(section.getAddress(), contents.size()).begin());
    }
  }
  for (const llvm::object::ELFSymbolRef symbol : object->symbols()) {
    const llvm::StringRef name = LOCKSTEP_TRY(orMessage(symbol.getName()));
    const uint64_t address = LOCKSTEP_TRY(orMessage(symbol.getAddress()));
    image.symbols_[name] = address;
    if (name.starts_with("__atomic_") || name.starts_with("__sync_")) {
      image.atomicHelpers_[address] = name;
    }
  }
  return image;
}

std::string_view ProgramImage::atomicHelperAt(uint64_t address) const {
  const auto found = atomicHelpers_.find(address);
  return found != atomicHelpers_.end() ? std::string_view(found->second) : std::string_view();
}

} // namespace lockstep::oracle

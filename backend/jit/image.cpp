#include "backend/jit/image.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace lockstep {
namespace {

/// Leaves alone each page of zeros, which the system then need not provide until it is used.
void copyOverZeros(std::span<const uint8_t> bytes, uint8_t *to) {
  static constexpr std::array<uint8_t, jit::kPageSize> kZeros{};
  for (size_t offset = 0; offset < bytes.size(); offset += kZeros.size()) {
    const size_t size = std::min(kZeros.size(), bytes.size() - offset);
    if (std::memcmp(&bytes[offset], kZeros.data(), size) != 0) {
      std::memcpy(to + offset, &bytes[offset], size);
    }
  }
}

} // namespace

Result<std::unique_ptr<Code::Image>> Code::Image::load(const Module &module, const Parts &parts) {
  const jit::DataLayout &layout = parts.layout;
  const jit::Section code{layout.codeOffset,
                          ir::alignUp(std::max<size_t>(parts.code.size(), 1), jit::kPageSize)};
  auto image = std::make_unique<Image>(
      LOCKSTEP_TRY(jit::ModuleMemory::create({layout.variables, layout.constants, code})));
  LOCKSTEP_TRY(image->loadGlobals(module, parts));
  std::ranges::copy(parts.code, image->memory_->data() + code.offset);
  LOCKSTEP_TRY(image->memory_->seal());
  image->listSymbols(module, parts);
  return image;
}

Result<void> Code::Image::loadGlobals(const Module &module, const Parts &parts) {
  for (const GlobalId id : ir::globalsOf(module)) {
    const Global &global = module.global(id);
    uint8_t *bytes = addressOf(id, parts);
    copyOverZeros(global.bytes, bytes);
    for (const auto &[position, target] : global.relocations) {
      const uint8_t *base = target.global ? addressOf(target.global, parts)
                                          : addressOf(target.function, module, parts);
      if (base == nullptr) {
        return fail(fmt::format("in @{}: @{} is declared, but nothing is bound to that name",
                                global.name, module.function(target.function).name));
      }
      const uintptr_t pointer = reinterpret_cast<uintptr_t>(base) + target.offset;
      std::memcpy(bytes + position, &pointer, sizeof pointer);
    }
  }
  return {};
}

void Code::Image::listSymbols(const Module &module, const Parts &parts) {
  symbols_.reserve(module.functionCount() + module.globalCount());
  for (const FunctionId id : ir::functionsOf(module)) {
    if (module.isDefined(id)) {
      symbols_.push_back(
          {module.function(id).name, addressOf(id, module, parts), parts.functions[id.index].size});
    }
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    symbols_.push_back({module.global(id).name, addressOf(id, parts)});
  }
  std::ranges::sort(symbols_, {}, &Symbol::name);
}

uint8_t *Code::Image::addressOf(GlobalId global, const Parts &parts) const {
  return memory_->data() + parts.layout.codeOffset + parts.layout.globalOffsets[global.index];
}

uint8_t *Code::Image::addressOf(FunctionId function, const Module &module,
                                const Parts &parts) const {
  if (!module.isDefined(function)) {
    return static_cast<uint8_t *>(parts.hostFunctions[function.index]);
  }
  return memory_->data() + parts.layout.codeOffset + parts.functions[function.index].offset;
}

const Code::Image::Symbol *Code::Image::find(std::string_view name) const {
  const auto symbol = std::ranges::lower_bound(symbols_, name, {}, &Symbol::name);
  return symbol != symbols_.end() && symbol->name == name ? &*symbol : nullptr;
}

Code::Code(std::unique_ptr<Image> image) : image_(std::move(image)) {}
Code::Code(Code &&other) noexcept = default;
Code &Code::operator=(Code &&other) noexcept = default;
Code::~Code() = default;

void *Code::address(std::string_view name) const {
  const Image::Symbol *symbol = image_->find(name);
  return symbol != nullptr ? symbol->address : nullptr;
}

std::span<const uint8_t> Code::instructions(std::string_view name) const {
  const Image::Symbol *symbol = image_->find(name);
  if (symbol == nullptr) {
    return {};
  }
  return {symbol->address, symbol->instructionBytes};
}

std::span<const StageTime> Code::stageTimes() const { return image_->stageTimes; }

} // namespace lockstep

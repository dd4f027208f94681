#include "oracle/formats/wasm/linker.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "oracle/case/layout.h"
#include "oracle/formats/lowered/names.h"
#include "oracle/formats/wasm/runtime.h"

#include <fmt/format.h>

namespace lockstep::oracle::wasm {
namespace {

constexpr uint64_t kPageSize = 1U << 16U;
/// Four times what the reference allows, which leaves room for padding and copied arguments.
constexpr uint64_t kStackSize = 64U << 20U;

} // namespace

Linker::Linker(const Module &module) : module_(module), dataEnd_(kRuntimeEnd) {
  for (const GlobalId id : ir::globalsOf(module)) {
    const Global &global = module.global(id);
    addresses_.push_back(ir::alignUp(dataEnd_, global.alignment));
    // The gap keeps a pointer just past one global apart from the next.
    dataEnd_ = addresses_.back() + global.bytes.size() + 1;
  }
}

std::string Linker::nameOf(FunctionId function) const {
  return "$" + (module_.isDefined(function) ? plainName(module_, function)
                                            : module_.function(function).name);
}

uint64_t Linker::addressOf(FunctionId function) {
  const auto [place, isNew] = places_.emplace(function, table_.size() + 1);
  if (isNew) {
    table_.push_back(function);
  }
  return place->second;
}

std::string Linker::dataOf(GlobalId id) {
  const Global &global = module_.global(id);
  Bytes bytes = global.bytes;
  for (const auto &[position, target] : global.relocations) {
    const uint64_t base = target.global ? addressOf(target.global) : addressOf(target.function);
    writeBits(bytes, position, kPtr.storeSize(), base + static_cast<uint64_t>(target.offset));
  }
  while (!bytes.empty() && bytes.back() == 0) {
    bytes.pop_back();
  }
  std::string text;
  for (const uint8_t byte : bytes) {
    text += fmt::format("\\{:02x}", byte);
  }
  return fmt::format("(data (i32.const {}) \"{}\") ;; {}\n", addressOf(id), text,
                     plainName(module_, id));
}

std::string Linker::definitions() {
  const uint64_t stackTop = ir::alignUp(dataEnd_ + kStackSize, kPageSize);
  std::string text = fmt::format("(memory (export \"memory\") {})\n", stackTop / kPageSize);
  text += fmt::format("(global $stack (mut i32) (i32.const {}))\n", stackTop);
  for (unsigned number = 0; number < module_.pinnedRegisters(); ++number) {
    text += fmt::format("(global $pinned{} (mut i64) (i64.const 0))\n", number);
  }
  for (const GlobalId id : ir::globalsOf(module_)) {
    text += dataOf(id);
  }
  text += fmt::format("(table {} funcref)\n(elem (i32.const 1) func", table_.size() + 1);
  for (const FunctionId function : table_) {
    text += " " + nameOf(function);
  }
  return text + ")\n";
}

} // namespace lockstep::oracle::wasm

#include "oracle/formats/dstogov/dstogov_text.h"

#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/case/profile.h"
#include "oracle/formats/dstogov/function_writer.h"
#include "oracle/formats/dstogov/tracing.h"
#include "oracle/formats/lowered/lowered.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {
namespace dstogov {
namespace {

constexpr std::string_view kRegistersLine = "# registers: ";

bool hasOp(const ir::Body &body, Value instruction, FunctionId leave) {
  const auto operand = [&](size_t index) { return body.operand(instruction, index); };
  switch (body.op(instruction)) {
  case Op::Guard:
  case Op::GuardNot:
    return body.op(operand(1)) == Op::FunctionAddress && body.immediate(operand(1)) == leave.index;
  case Op::FShl:
  case Op::FShr:
    return body.type(instruction) != kI1 && operand(0) == operand(1);
  case Op::CtPop:
  case Op::Ctlz:
  case Op::Cttz:
  case Op::FPToSI:
  case Op::FPToUI:
    return body.type(instruction) != kI1;
  case Op::SIToFP:
  case Op::UIToFP:
    return body.type(operand(0)) != kI1;
  case Op::MemCpy:
  case Op::MemMove:
  case Op::MemSet:
  case Op::VaArg:
  case Op::VaCopy:
  case Op::VaEnd:
    return true;
  default:
    return false;
  }
}

bool lacksOp(const ir::Body &body, Value instruction) {
  switch (body.op(instruction)) {
  case Op::FShl:
  case Op::FShr:
    return body.operand(instruction, 0) != body.operand(instruction, 1);
  case Op::Ctlz:
  case Op::Cttz:
    return !body.details(instruction).has(kNonZero);
  case Op::UMulHigh:
  case Op::SMulHigh:
  case Op::CopySign:
    return true;
  default:
    return false;
  }
}

std::string pointerText(const Module &module, const Address &target) {
  if (target.function) {
    return fmt::format("uintptr_t func({})", symbolName(module, target.function));
  }
  const auto offset = static_cast<uint64_t>(target.offset);
  return fmt::format("uintptr_t sym({}){}", symbolName(module, target.global),
                     offset == 0 ? "" : fmt::format("+{:#x}", offset));
}

std::string globalText(const Module &module, GlobalId id) {
  const Global &global = module.global(id);
  auto end = static_cast<uint32_t>(global.bytes.size());
  const uint32_t pointersEnd =
      global.relocations.empty() ? 0 : global.relocations.back().position + kPtr.storeSize();
  while (end > pointersEnd && global.bytes[end - 1] == 0) {
    --end;
  }
  std::vector<std::string> pieces;
  auto pointer = global.relocations.begin();
  for (uint32_t position = 0; position < end;) {
    const size_t room =
        (pointer != global.relocations.end() ? pointer->position : global.bytes.size()) - position;
    const auto size = static_cast<uint32_t>(
        room == 0 ? kPtr.storeSize() : std::bit_floor(std::min(room, sizeof(uint64_t))));
    pieces.push_back(room == 0 ? pointerText(module, pointer++->target)
                               : fmt::format("uint{}_t {:#x}", size * kBitsPerByte,
                                             readBits(global.bytes, position, size)));
    position += size;
  }
  // Constants lie among the code, where only their size decides their alignment.
  const size_t given = std::bit_floor(std::min<size_t>(global.bytes.size(), 2 * sizeof(uint64_t)));
  return fmt::format(
      "{} {}[{}] = {{ {} }};\n", global.constant && global.alignment <= given ? "const" : "var",
      symbolName(module, id), std::max<size_t>(global.bytes.size(), 1), fmt::join(pieces, ", "));
}

std::string registersLine(unsigned pinned) {
  uint64_t free = UINT64_MAX;
  for (unsigned number = 0; number < pinned; ++number) {
    free &= ~(uint64_t{1} << machineRegister(number));
  }
  return fmt::format("{}{:#x}\n", kRegistersLine, free);
}

/// Those that code names before their definition.
std::set<FunctionId> namedEarly(const Module &module) {
  std::set<FunctionId> early;
  for (const FunctionId user : ir::functionsOf(module)) {
    const ir::Body &body = module.body(user);
    for (const Value value : ir::IdRange<Value>{body.valueCount()}) {
      if (body.op(value) == Op::FunctionAddress && body.immediate(value) >= user.index) {
        early.insert(FunctionId{body.immediate(value)});
      }
    }
  }
  return early;
}

} // namespace
} // namespace dstogov

Result<void> checkDstogovAlignments(const Module &module) {
  constexpr unsigned kGreatest = 256;
  for (const GlobalId id : ir::globalsOf(module)) {
    if (module.global(id).alignment > kGreatest) {
      return fail(fmt::format("dstogov/ir cannot align a global to more than {}", kGreatest));
    }
  }
  return {};
}

Result<std::string> toDstogovText(Module module, bool folds) {
  LOCKSTEP_TRY(checkDstogovAlignments(module));
  static const Profile cannot = parseProfile(kDstogovCannot).value();
  if (const std::optional<std::string_view> lacking = cannot.firstAvoidedIn(module)) {
    return fail(fmt::format("dstogov/ir has no {}", *lacking));
  }
  dstogov::preservePinnedRegisters(module);
  const FunctionId leave = dstogov::catchGuards(module);
  const auto has = [&](const ir::Body &body, Value instruction) {
    return dstogov::hasOp(body, instruction, leave);
  };
  lowerTo(module, {has, dstogov::lacksOp});

  std::string text =
      module.pinnedRegisters() == 0 ? "" : dstogov::registersLine(module.pinnedRegisters());
  const std::set<FunctionId> early = dstogov::namedEarly(module);
  dstogov::Preamble preamble;
  std::string code;
  for (const FunctionId id : ir::functionsOf(module)) {
    const bool isDefined = module.isDefined(id);
    if (!isDefined || early.contains(id)) {
      text +=
          fmt::format("{}func {}{};\n", isDefined ? "" : "extern ", dstogov::symbolName(module, id),
                      dstogov::prototype(module.signature(id)));
    }
    if (isDefined) {
      code += LOCKSTEP_TRY(dstogov::FunctionWriter(module, id, preamble).write(folds));
    }
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    text += dstogov::globalText(module, id);
  }
  return fmt::format("{}{}{}", text, fmt::join(preamble.declarations, ""), code);
}

std::string dstogovRegistersFor(std::string_view text) {
  const std::string all = dstogov::registersLine(0);
  llvm::StringRef line = text.starts_with(dstogov::kRegistersLine) ? text : all;
  return line.drop_front(dstogov::kRegistersLine.size()).split('\n').first.str();
}

} // namespace lockstep::oracle

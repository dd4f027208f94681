#include "oracle/machine/threads/litmus_dialect.h"

#include <fmt/format.h>

#include <array>
#include <bit>

namespace lockstep::oracle {
namespace {

using LitmusKind = MachineInstruction::Kind;

constexpr uint32_t kRegisterSize = 8;

/// The one for 1, 2, 4 or 8 bytes.
std::string_view forSize(uint32_t size, std::array<std::string_view, 4> choices) {
  return choices.at(std::countr_zero(std::min(size, kRegisterSize)));
}

/// Any update is written as a swap of the value that it wrote, which is ordered alike.
class AArch64Dialect final : public LitmusDialect {
public:
  std::string_view name() const override { return "AArch64"; }
  uint32_t registerCount() const override { return kScratch; }
  std::string registerName(uint32_t number) const override { return fmt::format("X{}", number); }

  bool addAccess(Column &code, const LitmusAccess &access) const override {
    std::string place = fmt::format("[X{}]", access.address);
    if (access.offset != 0) {
      code.push_back(fmt::format("ADD X{},X{},#{}", kScratch, access.address, access.offset));
      place = fmt::format("[X{}]", kScratch);
    }
    const bool isPair = access.size > kRegisterSize;
    code.push_back(fmt::format("{}{} {}{}", mnemonicOf(access),
                               isPair ? "" : forSize(access.size, {"B", "H", "", ""}),
                               operandsOf(access), place));
    return !isPair || access.instruction->kind != LitmusKind::Swap;
  }

  void addBarrier(Column &code, const MachineInstruction &instruction) const override {
    if (instruction.kind == LitmusKind::Refetch) {
      code.emplace_back("ISB");
    } else if (instruction.barrier == kAllPairs) {
      code.emplace_back("DMB ISH");
    } else if (instruction.barrier == kWriteThenAny) {
      code.emplace_back("DSB ISHST");
    } else {
      code.emplace_back(instruction.barrier == kReadThenAny ? "DMB ISHLD" : "DMB ISHST");
    }
  }

  void addDependency(Column &code, uint32_t target, uint32_t source) const override {
    code.push_back(fmt::format("EOR X{0},X{1},X{1}", kScratch, source));
    code.push_back(fmt::format("ADD X{0},X{0},X{1}", target, kScratch));
  }

  void addBranch(Column &code, uint32_t source) const override {
    const size_t label = code.size();
    code.push_back(fmt::format("CBNZ X{},L{}{}", source, code.front(), label));
    code.push_back(fmt::format("L{}{}:", code.front(), label));
  }

private:
  static constexpr uint32_t kScratch = 28;

  static std::string mnemonicOf(const LitmusAccess &access) {
    const MachineInstruction &instruction = *access.instruction;
    const std::string acquire = instruction.acquire != Acquire::None ? "A" : "";
    const std::string release = instruction.releases ? "L" : "";
    const std::string width = access.size > kRegisterSize ? "P" : "R";
    switch (instruction.kind) {
    case LitmusKind::LoadLinked:
      return "LD" + acquire + "X" + width;
    case LitmusKind::StoreConditional:
      return "ST" + release + "X" + width;
    case LitmusKind::CompareAndSwap:
      if (access.size > kRegisterSize && !access.values.empty()) {
        return "CASP" + acquire + release;
      }
      break;
    default:
      break;
    }
    if (access.results.empty()) {
      return "ST" + release + width;
    }
    if (access.values.empty()) {
      return (instruction.acquire == Acquire::Weak ? "LDAP" : "LD" + acquire) + width;
    }
    return "SWP" + acquire + release;
  }

  static std::string operandsOf(const LitmusAccess &access) {
    const char prefix = access.size >= kRegisterSize ? 'X' : 'W';
    std::string results;
    for (const uint32_t number : access.results) {
      results += access.instruction->discardsRead && !access.values.empty()
                     ? fmt::format("{}ZR,", prefix)
                     : fmt::format("{}{},", prefix, number);
    }
    std::string values;
    for (const uint32_t number : access.values) {
      values += fmt::format("{}{},", prefix, number);
    }
    if (access.instruction->kind == LitmusKind::StoreConditional) {
      return fmt::format("W{},{}", access.status, values);
    }
    return access.size > kRegisterSize ? results + values : values + results;
  }
};

class RiscVDialect final : public LitmusDialect {
public:
  std::string_view name() const override { return "RISCV"; }
  uint32_t registerCount() const override { return kScratch; }
  std::string registerName(uint32_t number) const override {
    return fmt::format("x{}", number + kFirst);
  }

  bool addAccess(Column &code, const LitmusAccess &access) const override {
    const MachineInstruction &instruction = *access.instruction;
    std::string base = registerName(access.address);
    if (access.offset != 0) {
      code.push_back(fmt::format("addi {},{},{}", registerName(kScratch), base, access.offset));
      base = registerName(kScratch);
    }
    std::string suffix(forSize(access.size, {"b", "h", "w", "d"}));
    suffix += instruction.acquire != Acquire::None ? ".aq" : "";
    suffix += instruction.releases ? ".rl" : "";
    const std::string result = access.results.empty() ? "" : registerName(access.results.front());
    const std::string value = access.values.empty() ? "" : registerName(access.values.front());
    if (instruction.kind == LitmusKind::StoreConditional) {
      code.push_back(
          fmt::format("sc.{} {},{},0({})", suffix, registerName(access.status), value, base));
    } else if (instruction.isAtomicUpdate()) {
      code.push_back(fmt::format("amoswap.{} {},{},({})", suffix, result, value, base));
    } else if (access.results.empty()) {
      code.push_back(fmt::format("s{} {},0({})", suffix, value, base));
    } else {
      const std::string_view load = instruction.kind == LitmusKind::LoadLinked ? "lr." : "l";
      code.push_back(fmt::format("{}{} {},0({})", load, suffix, result, base));
    }
    return access.size <= kRegisterSize;
  }

  void addBarrier(Column &code, const MachineInstruction &instruction) const override {
    if (instruction.barrier == kPairsOfTso) {
      code.emplace_back("fence.tso");
      return;
    }
    const auto side = [&](AccessPairs withRead, AccessPairs withWrite) {
      return std::string((instruction.barrier & withRead) != 0 ? "r" : "") +
             ((instruction.barrier & withWrite) != 0 ? "w" : "");
    };
    code.push_back(
        fmt::format("fence {},{}", side(kReadThenAny, kWriteThenAny),
                    side(kReadThenRead | kWriteThenRead, kReadThenWrite | kWriteThenWrite)));
  }

  void addDependency(Column &code, uint32_t target, uint32_t source) const override {
    const std::string scratch = registerName(kScratch);
    code.push_back(fmt::format("xor {0},{1},{1}", scratch, registerName(source)));
    code.push_back(fmt::format("add {0},{0},{1}", registerName(target), scratch));
  }

  void addBranch(Column &code, uint32_t source) const override {
    const size_t label = code.size();
    code.push_back(fmt::format("bne {},x0,L{}{}", registerName(source), code.front(), label));
    code.push_back(fmt::format("L{}{}:", code.front(), label));
  }

private:
  static constexpr uint32_t kFirst = 5;
  static constexpr uint32_t kScratch = 26;
};

/// Dependencies order nothing more here.
class X86Dialect final : public LitmusDialect {
public:
  std::string_view name() const override { return "X86_64"; }
  uint32_t registerCount() const override { return kRegisters.size(); }
  std::string registerName(uint32_t number) const override {
    return std::string(kRegisters.at(number).back());
  }

  bool addAccess(Column &code, const LitmusAccess &access) const override {
    const auto sized = [&](const std::vector<uint32_t> &numbers) {
      return forSize(access.size, kRegisters.at(numbers.front()));
    };
    const std::string_view suffix = forSize(access.size, {"b", "w", "l", "q"});
    const std::string place = fmt::format("{}(%{})", access.offset, registerName(access.address));
    if (access.values.empty()) {
      code.push_back(fmt::format("mov{} {},%{}", suffix, place, sized(access.results)));
    } else if (access.results.empty()) {
      code.push_back(fmt::format("mov{} %{},{}", suffix, sized(access.values), place));
    } else {
      code.push_back(fmt::format("movq %{},%{}", registerName(access.values.front()),
                                 registerName(access.results.front())));
      code.push_back(fmt::format("xchg{} %{},{}", suffix, sized(access.results), place));
    }
    return access.size <= kRegisterSize;
  }

  void addBarrier(Column &code, const MachineInstruction & /*instruction*/) const override {
    code.emplace_back("mfence");
  }

private:
  static constexpr auto kRegisters = std::to_array<std::array<std::string_view, 4>>({
      {"al", "ax", "eax", "rax"},
      {"bl", "bx", "ebx", "rbx"},
      {"cl", "cx", "ecx", "rcx"},
      {"dl", "dx", "edx", "rdx"},
      {"sil", "si", "esi", "rsi"},
      {"dil", "di", "edi", "rdi"},
      {"r8b", "r8w", "r8d", "r8"},
      {"r9b", "r9w", "r9d", "r9"},
      {"r10b", "r10w", "r10d", "r10"},
      {"r11b", "r11w", "r11d", "r11"},
      {"r12b", "r12w", "r12d", "r12"},
      {"r13b", "r13w", "r13d", "r13"},
      {"r14b", "r14w", "r14d", "r14"},
      {"r15b", "r15w", "r15d", "r15"},
  });
};

} // namespace

std::unique_ptr<LitmusDialect> LitmusDialect::of(OrderingRules::Dialect dialect) {
  switch (dialect) {
  case OrderingRules::Dialect::X86:
    return std::make_unique<X86Dialect>();
  case OrderingRules::Dialect::AArch64:
    return std::make_unique<AArch64Dialect>();
  case OrderingRules::Dialect::RiscV:
    return std::make_unique<RiscVDialect>();
  case OrderingRules::Dialect::None:
    break;
  }
  return nullptr;
}

} // namespace lockstep::oracle

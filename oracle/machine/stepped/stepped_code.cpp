#include "oracle/machine/stepped/stepped_code.h"

#include "oracle/machine/stepped/decoder.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace lockstep::oracle {
namespace {

/// Intel and AMD both promise that an access within this many aligned bytes is not torn.
constexpr uint32_t kWordSize = 8;
constexpr uint32_t kVectorSize = 16;

MachineCode::Invocation invocationOf(const MachineCode &code, const Call &call) {
  MachineCode::Invocation invocation;
  code.prepare(call, invocation);
  return invocation;
}

bool isLocked(const MemoryEffect &effect) { return effect.locked && !effect.operands.empty(); }

} // namespace

class SteppedCode::HostProcessor final : public Processor {
public:
  HostProcessor(SteppedCode &code, std::shared_ptr<TrapHandler> handler, const Call &call)
      : code_(code), handler_(std::move(handler)), invocation_(invocationOf(code.code_, call)),
        stepper_(*handler_, invocation_.entry, invocation_.input.bytes.data(),
                 invocation_.results.size()) {}

  bool hasEnded() const override { return stepper_.hasEnded(); }
  Bytes results() const override {
    const std::span<const uint8_t> results = stepper_.results();
    return {results.begin(), results.end()};
  }
  uint64_t nextAddress() const override {
    return static_cast<uint64_t>(stepper_.registers().gregs[REG_RIP]);
  }

  Next stepAlone() override {
    const std::optional<MemoryEffect> effect = decodeMemoryEffect(stepper_.registers());
    const MachineInstruction &instruction = describeNext(effect.value_or(MemoryEffect{}));
    const auto unknown = [&](std::string_view why) {
      return Obstacle{"'" + instruction.text + "' " + std::string(why)};
    };
    if (!effect) {
      return unknown("has addresses that cannot be decoded");
    }
    std::optional<SharedAccess> shared;
    for (const MemoryOperand &operand : effect->operands) {
      if (stepper_.isOnStack(operand.address)) {
        continue;
      }
      // Code for an older processor may have asked this one for AVX before it came here.
      const bool isWholeVector =
          effect->isAlignedMove && operand.size == kVectorSize && __builtin_cpu_supports("avx");
      SharedAccess access{&instruction, operand.reads, operand.writes, operand.address,
                          operand.size};
      code_.globals_.locate(access, effect->locked || isWholeVector ? 0 : kWordSize);
      if (access.positions.empty() && effect->locked) {
        return unknown("takes a lock outside the case's memory");
      }
      if (!access.positions.empty() && std::exchange(shared, std::move(access))) {
        return unknown("accesses two globals");
      }
    }
    if (shared) {
      return *std::move(shared);
    }
    stepper_.step();
    return RunInstruction{&instruction};
  }

  std::optional<AccessBytes> stepShared(const SharedAccess &access, const AccessBytes &read,
                                        bool /*fails*/) override {
    for (const auto [position, byte] : llvm::zip(access.positions, read)) {
      byteAt(position) = byte;
    }
    stepper_.step();
    if (!access.writes) {
      return std::nullopt;
    }
    AccessBytes written;
    for (const uint32_t position : access.positions) {
      written.push_back(byteAt(position));
    }
    return written;
  }

  Bytes save() const override { return stepper_.save(); }
  void restore(const Bytes &saved) override { stepper_.restore(saved); }
  std::string key() const override { return stepper_.key(); }

private:
  uint8_t &byteAt(uint32_t position) const {
    return *reinterpret_cast<uint8_t *>(code_.globals_.addressOf(position));
  }

  /// Nothing overtakes a read on x86, so dependencies need not be followed.
  const MachineInstruction &describeNext(const MemoryEffect &effect) {
    const auto [entry, isNew] = code_.instructions_.try_emplace(nextAddress());
    if (isNew) {
      auto [text, size] = disassemble(nextAddress());
      using enum MachineInstruction::Kind;
      entry->second = {.address = nextAddress(),
                       .size = size,
                       .text = std::move(text),
                       .kind = isLocked(effect) ? Update : Ordinary,
                       .barrier = effect.fences || isLocked(effect) ? kAllPairs : AccessPairs{}};
    }
    return entry->second;
  }

  SteppedCode &code_;
  std::shared_ptr<TrapHandler> handler_;
  MachineCode::Invocation invocation_;
  Stepper stepper_;
};

SteppedCode::SteppedCode(MachineCode &code) : code_(code) {
  for (const std::span<uint8_t> global : code.globals()) {
    globals_.add(reinterpret_cast<uint64_t>(global.data()), static_cast<uint32_t>(global.size()));
  }
}

Bytes SteppedCode::initialMemory() {
  Bytes image;
  code_.resetGlobals();
  code_.readMemory(image);
  return image;
}

std::unique_ptr<Processor> SteppedCode::start(const Call &call) {
  std::shared_ptr<TrapHandler> handler = handler_.lock();
  if (!handler) {
    handler_ = handler = std::make_shared<TrapHandler>();
  }
  return std::make_unique<HostProcessor>(*this, std::move(handler), call);
}

} // namespace lockstep::oracle

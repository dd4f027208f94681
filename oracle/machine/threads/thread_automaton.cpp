#include "oracle/machine/threads/thread_automaton.h"

#include "oracle/machine/threads/decoder.h"

#include <bit>
#include <utility>

namespace lockstep::oracle {
namespace {

using Kind = ThreadAutomaton::Stop::Kind;

/// Intel and AMD both promise that an access within this many aligned bytes is not torn.
constexpr uint64_t kWordSize = 8;
constexpr uint64_t kVectorSize = 16;

MachineCode::Invocation invocationOf(const MachineCode &artifact, const Call &call) {
  MachineCode::Invocation invocation;
  artifact.prepare(call, invocation);
  return invocation;
}

uint64_t nextInstruction(const Stepper &stepper) {
  return static_cast<uint64_t>(stepper.registers().gregs[REG_RIP]);
}

} // namespace

ThreadAutomaton::ThreadAutomaton(const TrapHandler &handler, const MachineCode &artifact,
                                 const Call &call, uint64_t &stepsLeft)
    : globals_(artifact.globals()), invocation_(invocationOf(artifact, call)),
      stepper_(handler, invocation_.entry, invocation_.input.bytes.data(),
               invocation_.results.size()),
      stepsLeft_(stepsLeft) {
  start_.stop = runToStop(start_);
}

const ThreadAutomaton::Transition &ThreadAutomaton::advance(uint32_t from,
                                                            const AccessBytes &read) {
  Node &node = nodes_[from];
  const auto [entry, isNew] = node.transitions.try_emplace(read);
  Transition &transition = entry->second;
  if (!isNew) {
    return transition;
  }
  stepper_.restore(node.saved);
  for (size_t index = 0; index < read.size(); ++index) {
    *node.addresses[index] = read[index];
  }
  step(transition);
  if (node.stop.writes) {
    for (const uint8_t *address : node.addresses) {
      transition.written.push_back(*address);
    }
  }
  transition.stop = runToStop(transition);
  return transition;
}

void ThreadAutomaton::step(Transition &transition) {
  transition.instructions.push_back(nextInstruction(stepper_));
  stepsLeft_ -= stepsLeft_ != 0 ? 1 : 0;
  stepper_.step();
}

uint32_t ThreadAutomaton::runToStop(Transition &transition) {
  // Brent's way to find a cycle: compare with the state after the last power of two steps.
  constexpr size_t kFirstCheckpoint = 32;
  uint64_t checkpoint = 0;
  std::string checkpointKey;
  while (!stepper_.hasEnded()) {
    if (std::optional<Node> node = inspect()) {
      node->saved = stepper_.save();
      return intern(*std::move(node), stepper_.key());
    }
    if (stepsLeft_ == 0) {
      return intern({{.kind = Kind::Unknown, .reason = "it takes too many steps"}}, "long");
    }
    if (nextInstruction(stepper_) == checkpoint && stepper_.key() == checkpointKey) {
      return intern({{.kind = Kind::Endless}}, "endless");
    }
    if (const size_t count = transition.instructions.size();
        count >= kFirstCheckpoint && std::has_single_bit(count)) {
      checkpoint = nextInstruction(stepper_);
      checkpointKey = stepper_.key();
    }
    step(transition);
  }
  const std::span<const uint8_t> results = stepper_.results();
  return intern({{.kind = Kind::End, .results = {results.begin(), results.end()}}},
                "end" + std::string(results.begin(), results.end()));
}

/// Nothing if no other thread can tell when the next instruction runs.
std::optional<ThreadAutomaton::Node> ThreadAutomaton::inspect() const {
  const auto unknown = [&](std::string_view why) {
    const std::string text = disassemble(nextInstruction(stepper_)).text;
    return Node{{.kind = Kind::Unknown, .reason = "'" + text + "' " + std::string(why)}};
  };
  const std::optional<MemoryEffect> effect = decodeMemoryEffect(stepper_.registers());
  if (!effect) {
    return unknown("has addresses that cannot be decoded");
  }
  const bool locked = effect->fences || (effect->locked && !effect->operands.empty());
  Node node{{.kind = locked ? Kind::Locked : Kind::Access}};
  for (const MemoryOperand &operand : effect->operands) {
    if (stepper_.isOnStack(operand.address)) {
      continue;
    }
    const size_t before = node.addresses.size();
    // Code for an older processor may have asked this one for AVX before it came here.
    const bool wholeVector =
        effect->isAlignedMove && operand.size == kVectorSize && __builtin_cpu_supports("avx");
    locate(operand.address, operand.size, locked || wholeVector, node);
    if (node.addresses.size() == before) {
      if (locked) {
        return unknown("takes a lock outside the case's memory");
      }
      continue;
    }
    if (before != 0) {
      return unknown("accesses two globals");
    }
    node.stop.reads = operand.reads;
    node.stop.writes = operand.writes;
  }
  return locked || !node.addresses.empty() ? std::optional(std::move(node)) : std::nullopt;
}

/// Adds those of the bytes that lie in globals.
void ThreadAutomaton::locate(uint64_t address, uint32_t size, bool whole, Node &node) const {
  Stop &stop = node.stop;
  for (uint64_t byte = address; byte != address + size; ++byte) {
    uint32_t position = 0;
    for (const std::span<uint8_t> global : globals_) {
      if (const uint64_t offset = byte - reinterpret_cast<uint64_t>(global.data());
          offset < global.size()) {
        stop.positions.push_back(position + static_cast<uint32_t>(offset));
        node.addresses.push_back(&global[offset]);
      }
      position += static_cast<uint32_t>(global.size());
    }
    const auto count = static_cast<uint32_t>(stop.positions.size());
    const bool endsPiece = byte + 1 == address + size || (!whole && (byte + 1) % kWordSize == 0);
    if (endsPiece && count != (stop.pieceEnds.empty() ? 0 : stop.pieceEnds.back())) {
      stop.pieceEnds.push_back(count);
    }
  }
}

uint32_t ThreadAutomaton::intern(Node node, const std::string &key) {
  const auto [entry, isNew] = numbers_.try_emplace(key, static_cast<uint32_t>(nodes_.size()));
  if (isNew) {
    nodes_.push_back(std::move(node));
  }
  return entry->second;
}

} // namespace lockstep::oracle

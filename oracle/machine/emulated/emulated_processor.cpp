#include "oracle/machine/emulated/emulated_processor.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstring>

namespace lockstep::oracle {
namespace {

using EmulatedKind = MachineInstruction::Kind;

constexpr uint64_t kEmulatedStackAlignment = 16;
constexpr uint32_t kPairSize = 16;

} // namespace

EmulatedProcessor::EmulatedProcessor(EmulatedMachine &emulator, const GlobalMap &globals,
                                     bool pairsAreAtomic, const Start &start)
    : emulator_(emulator), globals_(globals), pairsAreAtomic_(pairsAreAtomic),
      results_(llvm::alignDown(emulator.image().end() - start.resultSize, kEmulatedStackAlignment)),
      resultSize_(start.resultSize),
      notes_{llvm::alignDown(results_ - start.input.size(), kEmulatedStackAlignment)} {
  const uint64_t input = notes_.lowestWritten;
  std::ranges::fill(usedStack(), 0);
  std::ranges::copy(start.input, usedStack().begin());
  const InstructionSet::Facts &facts = emulator.facts();
  emulator.resetRegisters();
  emulator.setRegister(facts.arguments[0], input);
  emulator.setRegister(facts.arguments[1], results_);
  emulator.setRegister(facts.stackPointer, input);
  emulator.setRegister(facts.returnAddress, emulator.exitAddress());
  emulator.setRegister(facts.programCounter, start.entry);
}

std::span<uint8_t> EmulatedProcessor::usedStack() const {
  const ProgramImage &image = emulator_.image();
  return image.bytes(notes_.lowestWritten, image.end() - notes_.lowestWritten);
}

Bytes EmulatedProcessor::results() const {
  const std::span<const uint8_t> bytes = emulator_.image().bytes(results_, resultSize_);
  return {bytes.begin(), bytes.end()};
}

/// The emulator tells an address only by using it, so a step that touches a global is taken back.
Processor::Next EmulatedProcessor::stepAlone() {
  if (const std::string_view helper = emulator_.image().atomicHelperAt(nextAddress());
      !helper.empty()) {
    return Obstacle{fmt::format("it leaves an atomic to the library function {}", helper)};
  }
  const DecodedInstruction *decoded = emulator_.decode(nextAddress());
  if (decoded == nullptr) {
    return Obstacle{"it has an instruction that the emulator lacks"};
  }
  const bool isOtherwise =
      decoded->otherwise && !emulator_.set().conditionHolds(emulator_.engine(), decoded->encoding);
  const MachineInstruction &instruction = isOtherwise ? *decoded->otherwise : decoded->instruction;
  const std::span<const uint8_t> registers = emulator_.saveRegisters();
  const EmulatedMachine::Touch touch = emulator_.step();

  const bool isConditional = instruction.kind == EmulatedKind::StoreConditional;
  SharedAccess access{&instruction, touch.reads && !isConditional, touch.writes || isConditional,
                      touch.address, touch.size()};
  if (touch.size() != 0 && touch.address < emulator_.image().stackBase()) {
    globals_.locate(access, granuleOf(*decoded, touch));
  }
  if (access.positions.empty() || touch.obstacle) {
    return finishAlone(instruction, touch);
  }
  emulator_.undoWrites(touch);
  emulator_.restoreRegisters(registers);
  if (isConditional && notes_.linkedSize != access.size) {
    return Obstacle{fmt::format("'{}' is not as wide as its load", instruction.text)};
  }
  return access;
}

Processor::Next EmulatedProcessor::finishAlone(const MachineInstruction &instruction,
                                               const EmulatedMachine::Touch &touch) {
  if (touch.obstacle) {
    emulator_.undoWrites(touch);
    const auto &[reason, isFault] = *touch.obstacle;
    return Obstacle{isFault ? reason : fmt::format("'{}' {}", instruction.text, reason), isFault};
  }
  if (touch.writes && touch.address < emulator_.image().stackBase()) {
    emulator_.undoWrites(touch);
    return Obstacle{fmt::format("'{}' writes outside the case's memory", instruction.text)};
  }
  if (touch.writes && touch.address < notes_.lowestWritten) {
    // Other threads have used the same stack, and what they left would tell equal states apart.
    if (touch.end < notes_.lowestWritten) {
      std::ranges::fill(emulator_.image().bytes(touch.end, notes_.lowestWritten - touch.end), 0);
    }
    notes_.lowestWritten = touch.address;
  }
  if (instruction.kind == EmulatedKind::ClearLink) {
    notes_ = {notes_.lowestWritten};
  }
  return RunInstruction{&instruction, touch.address, touch.size(), touch.writes};
}

uint32_t EmulatedProcessor::granuleOf(const DecodedInstruction &decoded,
                                      const EmulatedMachine::Touch &touch) const {
  using enum DecodedInstruction::Extent;
  const MachineInstruction &instruction = decoded.instruction;
  const bool isAtomicPair =
      decoded.extent == WholeIfPairsAre && pairsAreAtomic_ && touch.address % kPairSize == 0;
  if (instruction.isAtomicUpdate() || instruction.kind == EmulatedKind::StoreConditional ||
      decoded.extent == Whole || isAtomicPair) {
    return 0;
  }
  return std::min(touch.granule, emulator_.facts().wordSize);
}

std::optional<AccessBytes> EmulatedProcessor::stepShared(const SharedAccess &access,
                                                         const AccessBytes &read, bool fails) {
  const EmulatedKind kind = access.instruction->kind;
  const std::span<uint8_t> memory = emulator_.image().bytes(access.address, access.size);
  const AccessBytes before(memory.begin(), memory.end());
  for (const auto [offset, byte] : llvm::zip(access.offsets, read)) {
    memory[offset] = byte;
  }
  bool writes = access.writes && !fails;
  if (kind == EmulatedKind::LoadLinked) {
    notes_ = {notes_.lowestWritten, access.size};
    std::ranges::copy(memory, notes_.linkedBytes.begin());
  } else if (kind == EmulatedKind::StoreConditional) {
    // Unicorn lets it succeed if memory still holds what was loaded.
    std::copy_n(notes_.linkedBytes.begin(), memory.size(), memory.begin());
    memory.front() ^= fails ? 1 : 0;
    notes_ = {notes_.lowestWritten};
  } else if (kind == EmulatedKind::CompareAndSwap) {
    const uint32_t encoding = emulator_.decode(nextAddress())->encoding;
    writes = std::ranges::equal(
        memory, emulator_.set().expectedBy(emulator_.engine(), encoding, access.size));
  }
  emulator_.step();
  AccessBytes written;
  for (const uint32_t offset : access.offsets) {
    written.push_back(memory[offset]);
  }
  std::ranges::copy(before, memory.begin());
  return writes ? std::optional(std::move(written)) : std::nullopt;
}

Bytes EmulatedProcessor::save() const {
  Bytes saved(sizeof notes_);
  std::memcpy(saved.data(), &notes_, sizeof notes_);
  llvm::append_range(saved, usedStack());
  llvm::append_range(saved, emulator_.saveRegisters());
  return saved;
}

void EmulatedProcessor::restore(const Bytes &saved) {
  std::memcpy(static_cast<void *>(&notes_), saved.data(), sizeof notes_);
  const std::span<const uint8_t> rest = std::span(saved).subspan(sizeof notes_);
  const std::span<uint8_t> stack = usedStack();
  std::ranges::copy(rest.first(stack.size()), stack.begin());
  emulator_.restoreRegisters(rest.subspan(stack.size()));
}

std::string EmulatedProcessor::key() const {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(save());
  return {reinterpret_cast<const char *>(&hash), sizeof hash};
}

} // namespace lockstep::oracle

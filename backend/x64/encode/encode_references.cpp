#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <array>

// The places in the code that reach other functions and the globals.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// How far the ModRM byte lies from the start of an instruction that has one.
size_t lengthOfOpcode(const uint8_t *instruction) {
  constexpr auto kPrefixes = std::to_array<uint8_t>({0x66, 0xf0, 0xf2, 0xf3});
  constexpr auto kSecondEscapes = std::to_array<uint8_t>({0x38, 0x3a});
  constexpr uint8_t kFirstEscape = 0x0f;
  constexpr uint8_t kRexPrefixes = 0x40;
  constexpr uint8_t kHighNibble = 0xf0;
  constexpr uint8_t kLongVex = 0xc4;
  constexpr uint8_t kShortVex = 0xc5;

  const uint8_t *byte = instruction;
  while (std::ranges::count(kPrefixes, *byte) != 0 || (*byte & kHighNibble) == kRexPrefixes) {
    ++byte;
  }
  if (*byte == kLongVex || *byte == kShortVex) {
    byte += *byte == kLongVex ? 3 : 2;
  } else if (*byte == kFirstEscape) {
    byte += 1 + std::ranges::count(kSecondEscapes, byte[1]);
  }
  return byte + 1 - instruction;
}

} // namespace

/// Makes the last four bytes a reference.
void Encoder::referTo(Reference::Kind kind, int64_t symbol) {
  const auto position = static_cast<uint32_t>(getSize() - sizeof(uint32_t));
  patchDistance(position, getSize(), 0);
  code_.references.push_back({kind, position, static_cast<uint32_t>(symbol)});
}

/// For the instruction that Xbyak is about to write. It does not tell where in that it puts the
/// displacement, so `findDisplacements` looks afterwards.
void Encoder::noteDataReference(Base section) const {
  code_.references.push_back(
      {section == Base::Variables ? Reference::Kind::Variables : Reference::Kind::Constants,
       static_cast<uint32_t>(getSize())});
}

void Encoder::findDisplacements(size_t firstReference) {
  for (Reference &reference : std::span(code_.references).subspan(firstReference)) {
    if (reference.kind >= Reference::Kind::Variables) {
      reference.position += lengthOfOpcode(getCode() + reference.position) + 1;
    }
  }
}

} // namespace lockstep::x64

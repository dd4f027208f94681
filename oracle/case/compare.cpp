#include "oracle/case/compare.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/float_bits.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kAddressSize = kPtr.storeSize();
constexpr uint64_t kLowestAddress = 1U << 16U;
/// How much of a long difference is shown.
constexpr size_t kShownClauses = 4;
constexpr size_t kShownCharacters = 600;
constexpr size_t kShownOutput = 60;

bool holdsNan(std::span<const uint8_t> image, const AnyNan &nan) {
  return ir::isNanBits(nan.type, readBits(image, nan.position, nan.type.storeSize()));
}

uint64_t pointerAt(std::span<const uint8_t> image, uint32_t position) {
  return static_cast<uint64_t>(readBits(image, position, kAddressSize));
}

/// With nothing stated of the output, the place of an exit within it is open too.
template <typename Image, typename Match>
bool sameExit(const Expectation &expectation, const Exit<Pattern> &expected, const Exit<Image> &got,
              const Match &match) {
  return expected.number == got.number &&
         (!expectation.output || expected.outputSize == got.outputSize) &&
         match(expected.snapshot, got.snapshot);
}

bool isImpliedBy(const Pattern &stated, const Pattern &known) {
  if (stated.bytes.size() != known.bytes.size()) {
    return false;
  }
  // No early exit, so that the loop is vectorised.
  uint8_t wrong = 0;
  for (size_t index = 0; index < stated.bytes.size(); ++index) {
    const uint8_t unknown = ~known.compared[index];
    wrong |= ((stated.bytes[index] ^ known.bytes[index]) | unknown) & stated.compared[index];
  }
  if (wrong != 0) {
    return false;
  }
  const auto knownAt = [&](uint32_t position, Type type) {
    return fieldAt(known, position, type, position + type.storeSize());
  };
  const auto isKnownNan = [&](const AnyNan &nan) {
    const Field field = knownAt(nan.position, nan.type);
    return field.type == nan.type && (field.anyNan || ir::isNanBits(nan.type, field.bits));
  };
  const auto isKnownPointer = [&](const Relocation &pointer) {
    return knownAt(pointer.position, kPtr).pointer == pointer.target;
  };
  return std::ranges::all_of(stated.nans, isKnownNan) &&
         std::ranges::all_of(stated.pointers, isKnownPointer);
}

bool isImpliedBy(const std::optional<Pattern> &stated, const std::optional<Pattern> &known) {
  return !stated || (known && isImpliedBy(*stated, *known));
}

/// The number of exits that agree before the first that does not.
size_t agreeingExits(const Expectation &stated, const std::vector<Exit<Pattern>> &known) {
  const auto agree = [&](const Exit<Pattern> &expected, const Exit<Pattern> &got) {
    return sameExit(stated, expected, got, [](const Pattern &first, const Pattern &second) {
      return isImpliedBy(first, second);
    });
  };
  return static_cast<size_t>(std::ranges::mismatch(*stated.exits, known, agree).in2 -
                             known.begin());
}

std::optional<Address> symbolize(const Module &module, const Addresses &addresses, uint64_t value) {
  // In WebAssembly, the address of a function is a small number.
  if (value < kLowestAddress) {
    return std::nullopt;
  }
  std::optional<Address> justPast;
  for (const GlobalId global : ir::globalsOf(module)) {
    const uint64_t offset = value - addresses.globals[global.index];
    const Address address{.global = global, .offset = static_cast<int64_t>(offset)};
    if (offset < module.global(global).bytes.size()) {
      return address;
    }
    if (offset == module.global(global).bytes.size()) {
      justPast = address;
    }
  }
  const auto function = std::ranges::find(addresses.functions, value);
  if (function != addresses.functions.end()) {
    return Address{.function = {static_cast<uint32_t>(function - addresses.functions.begin())}};
  }
  return justPast;
}

/// A wrong pointer that points to nothing known is left open, as it may change from run to run.
Field observePointer(const Module &module, const Addresses &addresses, const Relocation &expected,
                     uint64_t value) {
  Field field{.position = expected.position, .type = kPtr};
  if (value == addresses.of(expected.target)) {
    field.pointer = expected.target;
  } else if (value < kLowestAddress) {
    field.bits = value;
    field.compared = UINT64_MAX;
  } else {
    field.pointer = symbolize(module, addresses, value);
  }
  return field;
}

Pattern observe(const Module &module, const Bytes &image, const Addresses &addresses,
                const Pattern *shape) {
  if (shape == nullptr || shape->bytes.size() != image.size()) {
    return exactPattern(image);
  }
  Pattern seen{.bytes = image, .compared = shape->compared};
  std::ranges::transform(seen.bytes, seen.compared, seen.bytes.begin(), std::bit_and{});
  for (const AnyNan &nan : shape->nans) {
    const bool isNan = holdsNan(image, nan);
    putField(seen, {.position = nan.position,
                    .type = nan.type,
                    .bits = readBits(image, nan.position, nan.type.storeSize()),
                    .compared = isNan ? 0 : ir::lowMask(nan.type.bits()),
                    .anyNan = isNan});
  }
  for (const Relocation &pointer : shape->pointers) {
    putField(seen, observePointer(module, addresses, pointer, pointerAt(image, pointer.position)));
  }
  // Where a number was expected and a pointer came, the pointer is named rather than shown.
  for (uint32_t position = 0; position + kAddressSize <= image.size(); position += kAddressSize) {
    const uint64_t value = pointerAt(image, position);
    if (pointerAt(shape->compared, position) != UINT64_MAX ||
        value == pointerAt(shape->bytes, position)) {
      continue;
    }
    if (const std::optional<Address> pointer = symbolize(module, addresses, value)) {
      putField(seen, {.position = position, .type = kPtr, .pointer = pointer});
    }
  }
  return seen;
}

std::string showMemory(const Module &module, const Pattern &memory, const Pattern &other) {
  std::vector<std::string> clauses = formatMemory(module, memory, other);
  if (clauses.size() > kShownClauses) {
    clauses.resize(kShownClauses);
    clauses.emplace_back("...");
  }
  const std::string text = fmt::to_string(fmt::join(clauses, ", "));
  return text.size() > kShownCharacters ? text.substr(0, kShownCharacters) + "..." : text;
}

/// Without the bytes of which `shape` says nothing, since they make no difference.
Pattern restrictTo(const Pattern &shape, const Pattern &known) {
  const auto size = static_cast<uint32_t>(shape.bytes.size());
  std::vector<bool> asked(size);
  for (const Field &field : fieldsOf(shape, 0, size, kI8)) {
    std::fill(asked.begin() + field.position, asked.begin() + field.end(),
              field.compared != 0 || field.anyNan || field.pointer);
  }
  Pattern restricted = blankPattern(size);
  for (const Field &field : fieldsOf(known, 0, size, kI8)) {
    if (std::any_of(asked.begin() + field.position, asked.begin() + field.end(), std::identity{})) {
      putField(restricted, field);
    }
  }
  return restricted;
}

Difference describeMemory(const Module &module, const Pattern &expected, const Pattern &known) {
  const Pattern got = restrictTo(expected, known);
  return {showMemory(module, expected, got), showMemory(module, got, expected)};
}

Difference describeOutput(std::string_view expected, std::string_view got) {
  const auto same =
      static_cast<size_t>(std::ranges::mismatch(expected, got).in1 - expected.begin());
  const size_t start = same > kShownOutput ? same - kShownOutput / 2 : 0;
  const auto show = [&](std::string_view output) {
    const std::string_view part = output.substr(start, same - start + kShownOutput);
    return fmt::format("{}{}{}", start != 0 ? fmt::format("after {} bytes, ", start) : "",
                       formatOutput(part), start + part.size() < output.size() ? "..." : "");
  };
  return {show(expected), show(got)};
}

Difference describeExits(const Module &module, const Expectation &expected,
                         const std::vector<Exit<Pattern>> &got) {
  const size_t index = agreeingExits(expected, got);
  const bool showPlace = expected.output && !expected.output->empty();
  const auto show = [&](const std::vector<Exit<Pattern>> &exits) -> std::string {
    if (index == exits.size()) {
      return index == 0 ? "no exit" : "no further exit";
    }
    const std::string text = formatExit(module, exits[index]);
    return showPlace ? fmt::format("{} after {} bytes of output", text, exits[index].outputSize)
                     : text;
  };
  return {show(*expected.exits), show(got)};
}

/// For two values that print alike: adds the first byte in which they differ.
Difference withDifferingBits(Difference difference, const Pattern &expected, const Pattern &got) {
  const size_t size = std::min(expected.bytes.size(), got.bytes.size());
  for (size_t index = 0; index < size && difference.expected == difference.got; ++index) {
    const unsigned compared = expected.compared[index];
    const unsigned open = compared & ~unsigned{got.compared[index]};
    const unsigned wrong = (expected.bytes[index] ^ got.bytes[index]) & compared;
    if (open != 0) {
      difference.got += fmt::format(" (bits {:#04x} of byte {} are undefined)", open, index);
    } else if (wrong != 0) {
      difference.got += fmt::format(" (bits {:#04x} of byte {} differ: it is {:#04x}, not {:#04x})",
                                    wrong, index, got.bytes[index], expected.bytes[index]);
    }
  }
  return difference;
}

} // namespace

bool matches(const Pattern &pattern, std::span<const uint8_t> image, const Addresses &addresses) {
  if (image.size() != pattern.bytes.size()) {
    return false;
  }
  // No early exit, so that the loop is vectorised.
  const uint8_t *bytes = pattern.bytes.data();
  const uint8_t *compared = pattern.compared.data();
  uint8_t wrong = 0;
  for (size_t index = 0; index < image.size(); ++index) {
    wrong |= (image[index] ^ bytes[index]) & compared[index];
  }
  const auto isNan = [&](const AnyNan &nan) { return holdsNan(image, nan); };
  const auto pointsRight = [&](const Relocation &pointer) {
    return pointerAt(image, pointer.position) == addresses.of(pointer.target);
  };
  return wrong == 0 && std::ranges::all_of(pattern.nans, isNan) &&
         std::ranges::all_of(pattern.pointers, pointsRight);
}

bool matches(const Expectation &expectation, const Outcome &outcome, const Addresses &addresses) {
  const auto match = [&](const Pattern &pattern, const Bytes &image) {
    return matches(pattern, image, addresses);
  };
  const auto same = [&](const Exit<Pattern> &expected, const Exit<Bytes> &got) {
    return sameExit(expectation, expected, got, match);
  };
  return (!expectation.results || match(*expectation.results, outcome.results)) &&
         (!expectation.memory || match(*expectation.memory, outcome.memory)) &&
         (!expectation.output || *expectation.output == outcome.output) &&
         (!expectation.exits || std::ranges::equal(*expectation.exits, outcome.exits, same));
}

bool implies(const Expectation &known, const Expectation &stated) {
  const bool exitsAgree =
      !stated.exits || (known.exits && known.exits->size() == stated.exits->size() &&
                        agreeingExits(stated, *known.exits) == stated.exits->size());
  return isImpliedBy(stated.results, known.results) && isImpliedBy(stated.memory, known.memory) &&
         (!stated.output || stated.output == known.output) && exitsAgree;
}

Expectation observe(const Module &module, const Outcome &outcome, const Addresses &addresses,
                    const Expectation &shape) {
  Expectation seen{
      .results =
          observe(module, outcome.results, addresses, shape.results ? &*shape.results : nullptr),
      .memory = observe(module, outcome.memory, addresses, shape.memory ? &*shape.memory : nullptr),
      .output = outcome.output};
  seen.exits.emplace();
  for (const Exit<Bytes> &exit : outcome.exits) {
    const size_t index = seen.exits->size();
    const bool expected =
        shape.exits && index < shape.exits->size() && (*shape.exits)[index].number == exit.number;
    const Pattern *snapshot = expected ? &(*shape.exits)[index].snapshot : nullptr;
    seen.exits->push_back(
        {exit.number, observe(module, exit.snapshot, addresses, snapshot), exit.outputSize});
  }
  return seen;
}

Difference describeDifference(const Module &module, std::span<const Type> resultTypes,
                              const Expectation &expected, const Expectation &got) {
  if (!isImpliedBy(expected.results, got.results)) {
    return withDifferingBits({formatResults(module, resultTypes, *expected.results),
                              formatResults(module, resultTypes, *got.results)},
                             *expected.results, *got.results);
  }
  if (!isImpliedBy(expected.memory, got.memory)) {
    return withDifferingBits(describeMemory(module, *expected.memory, *got.memory),
                             *expected.memory, *got.memory);
  }
  if (expected.output && expected.output != got.output) {
    return describeOutput(*expected.output, *got.output);
  }
  return describeExits(module, expected, *got.exits);
}

} // namespace lockstep::oracle

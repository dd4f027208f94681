#include "backend/ir/op_table.h"
#include "backend/ir/try.h"
#include "generators/generator.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <optional>

// A profile is written `add:65-128,vector.frexp:64-64`.
namespace lockstep::generators {
namespace {

constexpr llvm::StringLiteral kVectorPrefix = "vector.";

Result<Avoidance> parseAvoidance(llvm::StringRef text) {
  auto [name, range] = text.split(':');
  const auto [low, high] = range.split('-');
  Avoidance avoidance{.vector = name.consume_front(kVectorPrefix)};
  const std::optional<Op> op = ir::findOp(name);
  if (!op) {
    return fail(fmt::format("the profile names an unknown op, '{}'", name.str()));
  }
  avoidance.op = *op;
  constexpr unsigned kDecimal = 10;
  if (low.getAsInteger(kDecimal, avoidance.minBits) ||
      high.getAsInteger(kDecimal, avoidance.maxBits) || avoidance.minBits > avoidance.maxBits) {
    return fail(
        fmt::format("'{}' in the profile needs a range of widths, as in add:65-128", text.str()));
  }
  return avoidance;
}

} // namespace

bool Profile::avoids(const ir::Body &body, Op op, std::span<const Value> operands,
                     ir::ResultTypes results) const {
  return std::ranges::any_of(avoided, [&](const Avoidance &avoidance) {
    if (avoidance.op != op) {
      return false;
    }
    unsigned widest = results.first.bits();
    bool vector = results.first.isVector();
    for (const Value operand : operands) {
      const Type type = body.type(operand);
      widest = std::max(widest, type.isPointer() ? 0 : type.bits());
      vector = vector || type.isVector();
    }
    return vector == avoidance.vector && widest >= avoidance.minBits && widest <= avoidance.maxBits;
  });
}

std::string formatProfile(const Profile &profile) {
  std::string text;
  for (const Avoidance &avoidance : profile.avoided) {
    text += fmt::format("{}{}{}:{}-{}", text.empty() ? "" : ",",
                        avoidance.vector ? kVectorPrefix.data() : "", ir::nameOf(avoidance.op),
                        avoidance.minBits, avoidance.maxBits);
  }
  return text;
}

Result<Profile> parseProfile(std::string_view text) {
  Profile profile;
  if (text.empty()) {
    return profile;
  }
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    profile.avoided.push_back(LOCKSTEP_TRY(parseAvoidance(part)));
  }
  return profile;
}

} // namespace lockstep::generators

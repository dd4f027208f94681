#include "oracle/case/profile.h"

#include "backend/ir/op_table.h"
#include "backend/ir/try.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lockstep::oracle {
namespace {

constexpr llvm::StringLiteral kVectorPrefix = "vector.";

// In the order of the enumerators.
constexpr auto kAbilityNames =
    std::to_array<std::string_view>({"vector", "f16", "f32", "f64", "i128", "odd-widths",
                                     "musttail", "variadic", "byval", "two-results", "wider-ir"});

bool needs(Type type, Ability ability) {
  const bool isUsualWidth =
      type.bits() == 1 || (type.bits() >= kBitsPerByte && std::has_single_bit(type.bits()));
  switch (ability) {
  case Ability::Vectors:
    return type.isVector();
  case Ability::F16:
    return type.element() == kF16;
  case Ability::F32:
    return type.element() == kF32;
  case Ability::F64:
    return type.element() == kF64;
  case Ability::WideIntegers:
    return type.isInteger() && type.bits() > kI64.bits();
  case Ability::OddWidths:
    return type.isInteger() && !isUsualWidth;
  default:
    return false;
  }
}

bool needs(const Signature &signature, Ability ability) {
  const auto paramNeeds = [&](const Param &param) {
    return needs(param.type, ability) ||
           (ability == Ability::ByValue && param.passing != Passing::Direct);
  };
  return std::ranges::any_of(signature.params, paramNeeds) ||
         std::ranges::any_of(signature.results, paramNeeds) ||
         (ability == Ability::Variadic && signature.variadic) ||
         (ability == Ability::TwoResults && signature.results.size() == 2);
}

bool needs(const ir::Body &body, std::span<const Value> operands, Type result, Ability ability) {
  return needs(result, ability) || std::ranges::any_of(operands, [&](Value operand) {
           return needs(body.type(operand), ability);
         });
}

std::optional<std::string_view> firstAvoidedAt(const Profile &profile, const ir::Body &body,
                                               Value value) {
  const Details &details = body.details(value);
  for (const Ability ability : profile.lacking) {
    if (needs(body, body.operands(value), body.type(value), ability) ||
        needs(details.memoryType, ability) ||
        (ability == Ability::MustTail && details.tail == TailKind::Must)) {
      return nameOf(ability);
    }
  }
  if (profile.avoids(body, body.op(value), body.operands(value), body.resultTypes(value))) {
    return ir::nameOf(body.op(value));
  }
  return std::nullopt;
}

Result<Profile> parseEntry(llvm::StringRef text) {
  if (const auto *name = std::ranges::find(kAbilityNames, std::string_view(text));
      name != kAbilityNames.end()) {
    return Profile{.lacking = {static_cast<Ability>(name - kAbilityNames.begin())}};
  }
  auto [name, range] = text.split(':');
  Avoidance avoidance{.vector = name.consume_front(kVectorPrefix)};
  const std::optional<Op> op = ir::findOp(name);
  if (!op) {
    return fail(fmt::format("the profile names an unknown op, '{}'; besides ops it may name {}",
                            name.str(), fmt::join(kAbilityNames, ", ")));
  }
  avoidance.op = *op;
  if (!text.contains(':')) {
    const Avoidance onVectors{.op = *op, .vector = true};
    return avoidance.vector ? Profile{{onVectors}} : Profile{{avoidance, onVectors}};
  }
  constexpr unsigned kDecimal = 10;
  const auto [low, high] = range.split('-');
  if (low.getAsInteger(kDecimal, avoidance.minBits) ||
      high.getAsInteger(kDecimal, avoidance.maxBits) || avoidance.minBits > avoidance.maxBits) {
    return fail(
        fmt::format("'{}' in the profile needs a range of widths, as in add:65-128", text.str()));
  }
  return Profile{{avoidance}};
}

} // namespace

std::string_view nameOf(Ability ability) { return kAbilityNames[static_cast<size_t>(ability)]; }

Avoidance avoidanceOf(const ir::Body &body, Op op, std::span<const Value> operands,
                      ir::ResultTypes results) {
  unsigned widest = results.first.bits();
  bool vector = results.first.isVector();
  for (const Value operand : operands) {
    const Type type = body.type(operand);
    widest = std::max(widest, type.isPointer() ? 0 : type.bits());
    vector = vector || type.isVector();
  }
  return {op, static_cast<uint8_t>(widest), static_cast<uint8_t>(widest), vector};
}

bool Profile::lacks(Ability ability) const { return llvm::is_contained(lacking, ability); }

bool Profile::avoids(const ir::Body &body, Op op, std::span<const Value> operands,
                     ir::ResultTypes results) const {
  const auto isNeeded = [&](Ability ability) {
    return needs(body, operands, results.first, ability);
  };
  const auto covers = [&](const Avoidance &avoidance) {
    if (avoidance.op != op) {
      return false;
    }
    const Avoidance exact = avoidanceOf(body, op, operands, results);
    return exact.vector == avoidance.vector && exact.minBits >= avoidance.minBits &&
           exact.maxBits <= avoidance.maxBits;
  };
  return std::ranges::any_of(lacking, isNeeded) || std::ranges::any_of(avoided, covers);
}

std::optional<std::string_view> Profile::firstAvoidedIn(const Module &module) const {
  for (const FunctionId function : ir::functionsOf(module)) {
    for (const Ability ability : lacking) {
      if (needs(module.signature(function), ability)) {
        return nameOf(ability);
      }
    }
    const ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value value : body.instructions(block)) {
        if (const auto name = firstAvoidedAt(*this, body, value)) {
          return name;
        }
      }
    }
  }
  return std::nullopt;
}

void Profile::add(const Profile &other) {
  for (const Avoidance &avoidance : other.avoided) {
    if (!llvm::is_contained(avoided, avoidance)) {
      avoided.push_back(avoidance);
    }
  }
  for (const Ability ability : other.lacking) {
    if (!lacks(ability)) {
      lacking.push_back(ability);
    }
  }
}

std::string formatProfile(const Profile &profile) {
  std::vector<std::string> entries;
  entries.reserve(profile.lacking.size() + profile.avoided.size());
  for (const Ability ability : profile.lacking) {
    entries.emplace_back(nameOf(ability));
  }
  const auto avoidsWholly = [&](Op op, bool vector) {
    return llvm::is_contained(profile.avoided, Avoidance{.op = op, .vector = vector});
  };
  for (const auto &[op, minBits, maxBits, vector] : profile.avoided) {
    if (!avoidsWholly(op, false) || !avoidsWholly(op, true)) {
      entries.push_back(fmt::format("{}{}:{}-{}", vector ? kVectorPrefix.data() : "",
                                    ir::nameOf(op), minBits, maxBits));
    } else if (!llvm::is_contained(entries, ir::nameOf(op))) {
      entries.emplace_back(ir::nameOf(op));
    }
  }
  return fmt::to_string(fmt::join(entries, ","));
}

Result<Profile> parseProfile(std::string_view text) {
  Profile profile;
  if (text.empty()) {
    return profile;
  }
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    profile.add(LOCKSTEP_TRY(parseEntry(part)));
  }
  return profile;
}

} // namespace lockstep::oracle

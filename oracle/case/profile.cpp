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
constexpr auto kFeatureNames =
    std::to_array<std::string_view>({"vector", "f16", "f32", "f64", "i128", "odd-widths",
                                     "musttail", "variadic", "byval", "two-results"});

std::string_view nameOf(Feature feature) { return kFeatureNames[static_cast<size_t>(feature)]; }

bool needs(Type type, Feature feature) {
  const bool isUsualWidth =
      type.bits() == 1 || (type.bits() >= kBitsPerByte && std::has_single_bit(type.bits()));
  switch (feature) {
  case Feature::Vectors:
    return type.isVector();
  case Feature::F16:
    return type.element() == kF16;
  case Feature::F32:
    return type.element() == kF32;
  case Feature::F64:
    return type.element() == kF64;
  case Feature::WideIntegers:
    return type.isInteger() && type.bits() > kI64.bits();
  case Feature::OddWidths:
    return type.isInteger() && !isUsualWidth;
  default:
    return false;
  }
}

bool needs(const Signature &signature, Feature feature) {
  const auto paramNeeds = [&](const Param &param) {
    return needs(param.type, feature) ||
           (feature == Feature::ByValue && param.passing != Passing::Direct);
  };
  return std::ranges::any_of(signature.params, paramNeeds) ||
         std::ranges::any_of(signature.results, paramNeeds) ||
         (feature == Feature::Variadic && signature.variadic) ||
         (feature == Feature::TwoResults && signature.results.size() == 2);
}

bool needs(const ir::Body &body, std::span<const Value> operands, Type result, Feature feature) {
  return needs(result, feature) || std::ranges::any_of(operands, [&](Value operand) {
           return needs(body.type(operand), feature);
         });
}

std::optional<std::string_view> firstAvoidedAt(const Profile &profile, const ir::Body &body,
                                               Value value) {
  const Details &details = body.details(value);
  for (const Feature feature : profile.lacking) {
    if (needs(body, body.operands(value), body.type(value), feature) ||
        needs(details.memoryType, feature) ||
        (feature == Feature::MustTail && details.tail == TailKind::Must)) {
      return nameOf(feature);
    }
  }
  if (profile.avoids(body, body.op(value), body.operands(value), body.resultTypes(value))) {
    return ir::nameOf(body.op(value));
  }
  return std::nullopt;
}

Result<Profile> parseEntry(llvm::StringRef text) {
  if (const auto *name = std::ranges::find(kFeatureNames, std::string_view(text));
      name != kFeatureNames.end()) {
    return Profile{.lacking = {static_cast<Feature>(name - kFeatureNames.begin())}};
  }
  auto [name, range] = text.split(':');
  Avoidance avoidance{.vector = name.consume_front(kVectorPrefix)};
  const std::optional<Op> op = ir::findOp(name);
  if (!op) {
    return fail(fmt::format("the profile names an unknown op, '{}'; besides ops it may name {}",
                            name.str(), fmt::join(kFeatureNames, ", ")));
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

bool Profile::lacks(Feature feature) const { return llvm::is_contained(lacking, feature); }

bool Profile::avoids(const ir::Body &body, Op op, std::span<const Value> operands,
                     ir::ResultTypes results) const {
  const auto isNeeded = [&](Feature feature) {
    return needs(body, operands, results.first, feature);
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
    for (const Feature feature : lacking) {
      if (needs(module.signature(function), feature)) {
        return nameOf(feature);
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
  for (const Feature feature : other.lacking) {
    if (!lacks(feature)) {
      lacking.push_back(feature);
    }
  }
}

std::string formatProfile(const Profile &profile) {
  std::vector<std::string> entries;
  entries.reserve(profile.lacking.size() + profile.avoided.size());
  for (const Feature feature : profile.lacking) {
    entries.emplace_back(nameOf(feature));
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

#include "oracle/engines/registry.h"

#include "backend/ir/try.h"
#include "oracle/engines/pair_engine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace lockstep::oracle {
namespace {

const EngineKind *findKind(std::span<const EngineKind> kinds, std::string_view spec) {
  const std::string_view name = spec.substr(0, spec.find(':'));
  const auto kind = std::ranges::find_if(kinds, [&](const EngineKind &candidate) {
    return candidate.matches ? candidate.matches(name) : candidate.name == name;
  });
  return kind == kinds.end() ? nullptr : &*kind;
}

/// A plus also occurs in paths and in `attr=+avx2`, so one joins a pair only after an engine, and
/// after an engine's options only before another engine.
std::optional<size_t> findPairSign(std::span<const EngineKind> kinds, std::string_view spec) {
  const std::vector<std::string_view> parts =
      splitOutsideBrackets(spec, '+').value_or(std::vector<std::string_view>{});
  for (size_t index = 1; index < parts.size(); ++index) {
    const auto sign = static_cast<size_t>(parts[index].data() - spec.data()) - 1;
    const std::string_view first = spec.substr(0, sign);
    if (findKind(kinds, first) != nullptr &&
        (!first.contains(':') || findKind(kinds, parts[index]) != nullptr)) {
      return sign;
    }
  }
  return std::nullopt;
}

} // namespace

Result<std::unique_ptr<Engine>> EngineRegistry::create(std::string_view spec) const {
  if (const std::optional<size_t> sign = findPairSign(kinds_, spec)) {
    std::unique_ptr<Engine> callers = LOCKSTEP_TRY(create(spec.substr(0, *sign)));
    std::unique_ptr<Engine> callees = LOCKSTEP_TRY(create(spec.substr(*sign + 1)));
    return makePairEngine(std::move(callers), std::move(callees));
  }
  const EngineSpec parsed = LOCKSTEP_TRY(parseEngineSpec(spec));
  const EngineKind *kind = findKind(kinds_, parsed.name);
  if (kind == nullptr) {
    std::vector<std::string_view> names;
    names.reserve(kinds_.size());
    for (const EngineKind &known : kinds_) {
      names.emplace_back(known.name);
    }
    return fail(fmt::format("unknown engine '{}'; the engines are {}", parsed.name,
                            fmt::join(names, ", ")));
  }
  return kind->create(parsed);
}

} // namespace lockstep::oracle

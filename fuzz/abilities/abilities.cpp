#include "fuzz/abilities/abilities.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/text/quoting.h"
#include "oracle/system/files.h"
#include "oracle/system/folders.h"
#include "oracle/worker/worker.h"

#include <fmt/format.h>
#include <llvm/Support/JSON.h>

#include <iostream>
#include <optional>
#include <utility>

namespace lockstep::fuzz {
namespace {

namespace json = llvm::json;

/// It is part of the key, so no release meets the entries of another format.
constexpr int kCacheFormat = 1;

std::string toText(const Abilities &abilities) {
  json::Array failures;
  for (const auto &[name, text] : abilities.failures) {
    failures.push_back(json::Object{{"name", name}, {"case", text}});
  }
  const json::Value entry = json::Object{{"format", kCacheFormat},
                                         {"cannot", formatProfile(abilities.cannot)},
                                         {"failures", std::move(failures)}};
  std::string text;
  llvm::raw_string_ostream(text) << entry;
  return text;
}

std::optional<Abilities> fromText(std::string_view text) {
  const std::optional<json::Value> value = llvm::expectedToOptional(json::parse(text));
  const json::Object *entry = value ? value->getAsObject() : nullptr;
  if (entry == nullptr || !entry->getString("cannot") || entry->getArray("failures") == nullptr) {
    return std::nullopt;
  }
  Result<oracle::Profile> cannot = oracle::parseProfile(*entry->getString("cannot"));
  if (!cannot) {
    return std::nullopt;
  }
  Abilities abilities{*std::move(cannot)};
  for (const json::Value &element : *entry->getArray("failures")) {
    json::Path::Root root;
    json::ObjectMapper fields(element, root);
    FailedProbe &failure = abilities.failures.emplace_back();
    if (!fields || !fields.map("name", failure.name) || !fields.map("case", failure.text)) {
      return std::nullopt;
    }
  }
  return abilities;
}

} // namespace

Result<Abilities> abilitiesOf(const oracle::EngineRegistry &registry, const std::string &spec,
                              const oracle::WorkerLimits &limits, Thoroughness thoroughness) {
  const std::optional<oracle::Outsider> outsider =
      LOCKSTEP_TRY(createEngine(registry, spec))->outsider();
  if (!outsider) {
    return {};
  }
  std::optional<Result<std::string>> probed;
  const auto probe = [&]() -> Result<std::string> {
    if (thoroughness == Thoroughness::EveryOp) {
      std::cerr << printable(fmt::format("lockstep: probing what {} can do\n", spec));
    }
    const auto worker =
        LOCKSTEP_TRY(oracle::Worker::start({.registry = &registry, .limits = limits}));
    return toText(LOCKSTEP_TRY(interview(*worker, spec, outsider->excluded, thoroughness)));
  };
  const auto probeOnce = [&] { return probed ? *probed : probed.emplace(probe()); };
  // What Lockstep itself can write for a compiler changes from one build to the next.
  const std::string key =
      fmt::format("abilities {} {} {} {} {}", kCacheFormat, std::to_underlying(thoroughness),
                  limits.hangSeconds, oracle::identityOf("/proc/self/exe"), outsider->identity);
  if (auto cached = fromText(oracle::cachedText(key, probeOnce).value_or(""))) {
    return *std::move(cached);
  }
  // A cache that is damaged or cannot be written only costs time.
  const Result<std::string> text = probeOnce();
  if (!text) {
    std::cerr << printable(
        fmt::format("lockstep: warning: cannot probe {}: {}\n", spec, text.error().message));
    return Abilities{outsider->excluded};
  }
  return fromText(*text).value();
}

} // namespace lockstep::fuzz

#include "fuzz/abilities/answer_cache.h"

#include "backend/ir/try.h"
#include "oracle/system/files.h"
#include "oracle/system/folders.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <optional>
#include <utility>

namespace lockstep::fuzz {
namespace {

/// It is part of the key, so no release meets the entries of another format.
constexpr int kCacheFormat = 3;

std::string toText(const Abilities &abilities) {
  nlohmann::json failures = nlohmann::json::array();
  for (const auto &[name, text] : abilities.failures) {
    failures.push_back({{"name", name}, {"case", text}});
  }
  const nlohmann::json entry = {{"format", kCacheFormat},
                                {"cannot", formatProfile(abilities.cannot)},
                                {"hands_on", formatProfile(abilities.handsOn)},
                                {"refusals", abilities.refusals},
                                {"failures", failures},
                                {"broken_types", abilities.brokenTypes},
                                {"broken", formatProfile(abilities.broken)},
                                {"hopeless", abilities.isHopeless}};
  return entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result<Abilities> fromText(std::string_view text) {
  try {
    const nlohmann::json entry = nlohmann::json::parse(text);
    Abilities abilities;
    abilities.cannot = LOCKSTEP_TRY(oracle::parseProfile(entry.at("cannot").get<std::string>()));
    abilities.handsOn = LOCKSTEP_TRY(oracle::parseProfile(entry.at("hands_on").get<std::string>()));
    abilities.broken = LOCKSTEP_TRY(oracle::parseProfile(entry.at("broken").get<std::string>()));
    entry.at("refusals").get_to(abilities.refusals);
    entry.at("broken_types").get_to(abilities.brokenTypes);
    entry.at("hopeless").get_to(abilities.isHopeless);
    for (const nlohmann::json &failure : entry.at("failures")) {
      abilities.failures.push_back({failure.at("name"), failure.at("case")});
    }
    return abilities;
  } catch (const nlohmann::json::exception &error) {
    return fail(error.what());
  }
}

} // namespace

AnswerCache::AnswerCache(const oracle::EngineRegistry &registry, const oracle::Outsider &outsider,
                         const oracle::WorkerLimits &limits, std::function<bool()> shouldAbandon)
    : setup_{.registry = &registry, .limits = limits},
      // What Lockstep itself can write for a compiler changes from one build to the next.
      key_(fmt::format("abilities {} {} {}", kCacheFormat, oracle::identityOf("/proc/self/exe"),
                       outsider.identity)),
      shouldAbandon_(std::move(shouldAbandon)) {}

Result<Abilities> AnswerCache::answer(std::string_view topic,
                                      const std::function<Result<Abilities>()> &ask) {
  std::optional<Result<Abilities>> asked;
  const auto askForText = [&]() -> Result<std::string> {
    const Result<Abilities> &answers = asked.emplace(ask());
    return answers ? Result<std::string>(toText(*answers)) : std::unexpected(answers.error());
  };
  const Result<std::string> text =
      oracle::cachedText(fmt::format("{} {}", key_, topic), askForText);
  if (asked) {
    return *std::move(asked);
  }
  // A cache that is damaged or cannot be written only costs time.
  Result<Abilities> cached = fromText(text.value_or(""));
  return cached ? std::move(cached) : ask();
}

oracle::Probe AnswerCache::probe(const oracle::Case &subject, const std::string &engine,
                                 const oracle::ProbeOptions &options) {
  if (!worker_) {
    Result<std::unique_ptr<oracle::Worker>> started = oracle::Worker::start(setup_);
    if (!started) {
      return {.status = oracle::Probe::Status::Rejected, .reason = started.error().message};
    }
    worker_ = *std::move(started);
    worker_->abandonWhen(shouldAbandon_);
  }
  return worker_->probe(subject, engine, options);
}

} // namespace lockstep::fuzz

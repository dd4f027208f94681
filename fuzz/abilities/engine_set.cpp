#include "fuzz/abilities/engine_set.h"

#include "backend/ir/try.h"
#include "fuzz/store/version.h"
#include "oracle/engine/bundler.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {

Result<std::unique_ptr<oracle::Engine>> createEngine(const oracle::EngineRegistry &registry,
                                                     const std::string &spec) {
  auto engine = registry.create(spec);
  if (!engine && !engine.error().message.contains(spec)) {
    return fail(fmt::format("engine '{}': {}", spec, engine.error().message));
  }
  return engine;
}

Result<std::vector<oracle::Destination>> destinationsOf(const oracle::EngineRegistry &registry,
                                                        std::span<const std::string> specs) {
  std::vector<oracle::Destination> destinations;
  for (const std::string &spec : specs) {
    const auto engine = LOCKSTEP_TRY(createEngine(registry, spec));
    if (!engine->info().destination.target->isHost()) {
      destinations.push_back(engine->info().destination);
    }
  }
  return destinations;
}

oracle::DescribedCompiler *describedCompilerOf(oracle::Engine &engine) {
  return engine.bundler() != nullptr ? engine.bundler()->described() : nullptr;
}

Result<EngineSet> EngineSet::create(const oracle::EngineRegistry &registry,
                                    std::span<const std::string> specs) {
  EngineSet set;
  for (const std::string &spec : specs) {
    set.engines_[spec] = LOCKSTEP_TRY(createEngine(registry, spec));
  }
  // The registry refuses a pair with an engine that is not in process.
  for (size_t hub = 0; hub < specs.size() && set.pairs_.empty(); ++hub) {
    for (const std::string &other : specs.subspan(hub + 1)) {
      if (set.addPair(registry, specs[hub], other)) {
        set.addPair(registry, other, specs[hub]);
      }
    }
  }
  return set;
}

bool EngineSet::addPair(const oracle::EngineRegistry &registry, const std::string &caller,
                        const std::string &callee) {
  const std::string spec = caller + "+" + callee;
  auto engine = registry.create(spec);
  if (!engine || engines_.contains(spec)) {
    return false;
  }
  engines_[spec] = std::move(*engine);
  pairs_.push_back(spec);
  return true;
}

bool EngineSet::startsCompilers() const {
  return std::ranges::any_of(engines_,
                             [](const auto &entry) { return entry.second->bundler() != nullptr; });
}

oracle::EngineInfo EngineSet::infoOf(const std::string &spec) const {
  const auto found = engines_.find(spec);
  if (found == engines_.end()) {
    return {.spec = spec, .version = versionLine()};
  }
  return found->second->info();
}

const oracle::Engine *EngineSet::find(const std::string &spec) const {
  const auto found = engines_.find(spec);
  return found == engines_.end() ? nullptr : found->second.get();
}

std::vector<oracle::EngineInfo> EngineSet::infos() const {
  std::vector<oracle::EngineInfo> infos;
  infos.reserve(engines_.size());
  for (const auto &[spec, engine] : engines_) {
    infos.push_back(engine->info());
  }
  return infos;
}

} // namespace lockstep::fuzz

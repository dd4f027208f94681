#include "fuzz/blame/stock_compilers.h"

#include "fuzz/blame/spec_edit.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

namespace lockstep::fuzz {

std::string StockCompilers::stockSpecOf(const std::string &spec) {
  const SpecEdit edit(spec);
  return edit.name() == "llvm"
             ? edit.named(fmt::format("llvm-{}", LLVM_VERSION_MAJOR)).without({"folder"}).text()
             : spec;
}

const oracle::Engine *StockCompilers::engineOf(const std::string &spec) {
  const std::scoped_lock lock(enginesMutex_);
  const auto [place, isFirst] = engines_.try_emplace(spec);
  if (isFirst) {
    place->second = registry_->create(spec).value_or(nullptr);
  }
  return place->second.get();
}

CompilerMap *StockCompilers::mapOf(const std::string &spec) {
  if (!setsBreakpoints_) {
    return nullptr;
  }
  const SpecEdit stock(stockSpecOf(spec));
  SpecEdit build(stock.name());
  build = stock.has("bin") ? build.with("bin", stock.valueOf("bin")) : build;
  const std::scoped_lock lock(mapsMutex_);
  const auto [place, isFirst] = maps_.try_emplace(build.text());
  if (!isFirst) {
    return place->second.get();
  }
  // A build of one's own need not have an `opt`.
  const oracle::Engine *engine = engineOf(build.text());
  engine = engine != nullptr ? engine : engineOf(build.with("noopt").text());
  if (engine != nullptr && engine->stockTools() != nullptr) {
    const auto files = engine->stockTools()->compilerFiles();
    place->second = files ? CompilerMap::create(*files).value_or(nullptr) : nullptr;
  }
  return place->second.get();
}

} // namespace lockstep::fuzz

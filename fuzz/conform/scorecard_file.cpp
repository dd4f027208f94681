#include "fuzz/conform/scorecard_file.h"

#include "backend/ir/op_table.h"
#include "fuzz/store/known_case.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace lockstep::fuzz {
namespace {

using Json = nlohmann::ordered_json;

std::string_view keyFor(Mark mark) {
  if (mark == Mark::Pass) {
    return "pass";
  }
  return mark == Mark::Fail ? "fail" : "unsupported";
}

std::set<std::string> passesIn(const Json &ops) {
  std::set<std::string> names;
  for (const auto &[op, types] : ops.get_ref<const Json::object_t &>()) {
    for (const auto &[type, square] : types.get_ref<const Json::object_t &>()) {
      const std::string forms = square.value(keyFor(Mark::Pass), "");
      for (const llvm::StringRef form : llvm::split(forms, ' ')) {
        names.insert(fmt::format("{} {} {}", op, type, form.str()));
      }
    }
  }
  return names;
}

Result<Passes> readPasses(const Json &file, std::span<const std::string> engines) {
  if (file.at("format") != kScorecardFormat) {
    return fail(fmt::format("the scorecard has format {}, and this version reads {}",
                            file.at("format").dump(), kScorecardFormat));
  }
  const auto &stored = file.at("scorecard").get_ref<const Json::object_t &>();
  Passes passes;
  for (const std::string &engine : engines) {
    for (const auto &[spec, ops] : stored) {
      if (isSameEngine(spec, engine) || (stored.size() == 1 && engines.size() == 1)) {
        passes[engine] = passesIn(ops);
      }
    }
  }
  if (passes.empty()) {
    return fail("the scorecard has none of this run's engines");
  }
  return passes;
}

} // namespace

std::string scorecardJson(const Scorecard &scorecard) {
  Json engines = Json::object();
  for (const EngineScores &engine : scorecard.engines) {
    Json &ops = engines[engine.spec] = Json::object();
    for (size_t index = 0; index < scorecard.cells.size(); ++index) {
      const generators::Cell &cell = scorecard.cells[index];
      if (const Mark mark = engine.scores[index].mark; mark != Mark::NotRun) {
        Json &forms = ops[cell.row()][toString(cell.type)][keyFor(mark)];
        forms = forms.is_null() ? cell.form : forms.get<std::string>() + " " + cell.form;
      }
    }
  }
  const Json file = {{"format", kScorecardFormat}, {"scorecard", std::move(engines)}};
  return file.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Result<Passes> parseExpectedPasses(std::string_view text, std::span<const std::string> engines) {
  try {
    return readPasses(Json::parse(text), engines);
  } catch (const Json::exception &error) {
    // What comes before is the library's own name for the error.
    const llvm::StringRef cause = llvm::StringRef(error.what()).split("] ").second;
    return fail("not a scorecard: " + cause.str());
  }
}

bool isLost(const Passes &expected, const EngineScores &engine, const generators::Cell &cell,
            const Score &score) {
  const auto passes = expected.find(engine.spec);
  return score.mark == Mark::Unsupported && passes != expected.end() &&
         passes->second.contains(cell.name());
}

} // namespace lockstep::fuzz

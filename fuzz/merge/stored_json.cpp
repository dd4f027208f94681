#include "fuzz/merge/stored_json.h"

#include "fuzz/conform/scorecard_file.h"
#include "fuzz/store/json_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace lockstep::fuzz {
namespace {

constexpr std::array kMarks = {std::pair{"pass", &Square::pass}, std::pair{"fail", &Square::fail},
                               std::pair{"unsupported", &Square::unsupported}};

Square readSquare(const Json &json) {
  Square square;
  for (const auto &[key, forms] : kMarks) {
    const std::string text = json.value(key, "");
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    (square.*forms).assign(words.begin(), words.end());
  }
  return square;
}

std::vector<StoredScores> readScorecard(const Json &json) {
  std::vector<StoredScores> scorecard;
  for (const auto &[engine, ops] : membersOf(json.at("scorecard"))) {
    StoredScores &scores = scorecard.emplace_back(engine);
    for (const auto &[op, types] : membersOf(ops)) {
      StoredScores::Row &row = scores.rows.emplace_back(op);
      for (const auto &[type, square] : membersOf(types)) {
        row.squares[type] = readSquare(square);
        if (std::ranges::count(scores.types, type) == 0) {
          scores.types.push_back(type);
        }
      }
    }
  }
  return scorecard;
}

Json toJson(const Square &square) {
  Json json = Json::object();
  for (const auto &[key, forms] : kMarks) {
    if (!(square.*forms).empty()) {
      json[key] = fmt::format("{}", fmt::join(square.*forms, " "));
    }
  }
  return json;
}

} // namespace

Result<std::vector<StoredScores>> parseScorecard(std::string_view json) {
  return parseWith(json, readScorecard);
}

std::string scorecardJson(std::span<const StoredScores> scorecard) {
  Json engines = Json::object();
  for (const StoredScores &scores : scorecard) {
    Json &ops = engines[scores.engine] = Json::object();
    for (const auto &[op, squares] : scores.rows) {
      for (const std::string &type : scores.types) {
        if (squares.contains(type)) {
          ops[op][type] = toJson(squares.at(type));
        }
      }
    }
  }
  return Json{{"format", kScorecardFormat}, {"scorecard", std::move(engines)}}.dump(1) + "\n";
}

} // namespace lockstep::fuzz

#include "fuzz/store/known_case.h"

#include "backend/ir/try.h"
#include "fuzz/store/embedded_files.h"
#include "fuzz/store/files.h"
#include "fuzz/store/finding_record.h"
#include "fuzz/store/summary.h"
#include "generators/front_ends.h"
#include "oracle/case/case_file.h"
#include "oracle/engine/engine_spec.h"
#include "oracle/formats/load_case.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

using Options = std::set<std::pair<std::string, std::string>>;

Options optionsOf(std::string_view spec) {
  Options options;
  for (const auto &[key, value] :
       oracle::parseEngineSpec(spec).value_or(oracle::EngineSpec{}).options) {
    options.emplace(key, value);
  }
  return options;
}

llvm::StringRef nameIn(llvm::StringRef spec) { return spec.split(':').first; }

/// `llvm` and `llvm-22` are one compiler: its version tells releases apart.
llvm::StringRef compilerIn(llvm::StringRef spec) {
  const auto [stem, release] = nameIn(spec).rsplit('-');
  return !release.empty() && std::ranges::all_of(release, llvm::isDigit) ? stem : nameIn(spec);
}

bool hasVersion(std::string_view description, llvm::StringRef version) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(description, words);
  return std::ranges::any_of(words, [&](llvm::StringRef word) {
    return word.consume_front(version) && (word.empty() || !llvm::isDigit(word.front()));
  });
}

bool isCompilerOf(const KnownCase::WrongIn &wrong, const oracle::EngineInfo &engine) {
  const auto isInstalled = [&](const std::string &version) {
    return hasVersion(engine.version, version);
  };
  return compilerIn(wrong.engine) == compilerIn(engine.spec) &&
         (wrong.versions.empty() || std::ranges::any_of(wrong.versions, isInstalled));
}

/// It holds for each engine above it that has none yet.
Result<void> readKind(llvm::StringRef name, KnownCase &known) {
  const std::optional<oracle::FindingKind> kind = oracle::findingKindNamed(name);
  if (!kind) {
    return fail(fmt::format("'{}' is not a kind of finding, such as wrong-code", name.str()));
  }
  if (known.wrongIn.empty()) {
    return fail("'fails:' belongs after a 'known:' line");
  }
  for (KnownCase::WrongIn &wrong : known.wrongIn) {
    wrong.kind = wrong.kind.value_or(*kind);
  }
  return {};
}

Result<void> readComment(llvm::StringRef key, llvm::StringRef value, KnownCase &known) {
  if (key == "known") {
    LOCKSTEP_TRY(oracle::parseEngineSpec(value));
    known.wrongIn.push_back({value.str()});
  } else if (key == "versions") {
    if (known.wrongIn.empty()) {
      return fail("'versions:' belongs after a 'known:' line");
    }
    llvm::SmallVector<llvm::StringRef> versions;
    llvm::SplitString(value, versions, " \t,");
    known.wrongIn.back().versions.assign(versions.begin(), versions.end());
  } else if (key == "fails") {
    return readKind(value, known);
  } else if (key == "blame") {
    known.blame = value;
  } else if (key == "cause") {
    known.cause = value;
  } else if (key == "link") {
    known.link = value;
  }
  return {};
}

Result<void> readComments(KnownCase &known) {
  llvm::StringRef text = known.contents;
  text.consume_front("\xEF\xBB\xBF");
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line = line.trim(); !line.consume_front(";")) {
      continue;
    }
    const auto [key, value] = line.split(':');
    if (const Result<void> read = readComment(key.trim(), value.trim(), known); !read) {
      return fail(read.error().message, number);
    }
  }
  return {};
}

/// `record` is the `finding.json` that stands beside the case, if one does.
Result<KnownCase> makeKnownCase(const fs::path &path, std::string_view contents,
                                Result<oracle::Case> subject,
                                const std::optional<std::string> &record) {
  if (!subject) {
    return fail(describeAt(path.string(), subject.error()));
  }
  KnownCase known{path.string(), std::string(contents), std::move(*subject)};
  if (record) {
    const Result<FindingRecord> stored = parseFindingJson(*record);
    if (!stored) {
      return fail(describeAt((path.parent_path() / kFindingFile).string(), stored.error()));
    }
    for (const std::string &engine : enginesOf(stored->disagreement.engine, stored->otherEngines)) {
      known.wrongIn.push_back({engine, {}, stored->disagreement.kind});
    }
    known.blame = stored->blame;
    known.link = stored->link;
    known.record = *stored;
  }
  if (const Result<void> read = readComments(known); !read) {
    return fail(describeAt(known.name, read.error()));
  }
  if (known.wrongIn.empty()) {
    return fail(known.name + ": no '; known: ENGINE' line says where this case is wrong");
  }
  return known;
}

} // namespace

bool isSameEngine(std::string_view one, std::string_view other) {
  return nameIn(one) == nameIn(other) && optionsOf(one) == optionsOf(other);
}

std::optional<std::string> stockEngineOf(std::string_view spec) {
  const oracle::EngineSpec parsed = oracle::parseEngineSpec(spec).value_or(oracle::EngineSpec{});
  std::vector<std::string> kept;
  for (const auto &[key, value] : parsed.options) {
    if (key != "bin") {
      kept.push_back(value.empty() ? key : fmt::format("{}={}", key, value));
    }
  }
  if (kept.size() == parsed.options.size()) {
    return std::nullopt;
  }
  return kept.empty() ? parsed.name : parsed.name + ":" + llvm::join(kept, ",");
}

bool KnownCase::lists(const oracle::EngineInfo &engine) const {
  const std::string stock = stockEngineOf(engine.spec).value_or(engine.spec);
  return std::ranges::any_of(wrongIn, [&](const WrongIn &wrong) {
    const Options listed = optionsOf(wrong.engine);
    return isCompilerOf(wrong, engine) &&
           (listed == optionsOf(engine.spec) || (isBuiltIn && listed == optionsOf(stock)));
  });
}

bool KnownCase::covers(const oracle::EngineInfo &engine, std::string_view culprit) const {
  return lists(engine) || (!blame.empty() && blame == culprit && isOf(engine));
}

bool KnownCase::isOf(const oracle::EngineInfo &engine) const {
  return std::ranges::any_of(wrongIn,
                             [&](const WrongIn &wrong) { return isCompilerOf(wrong, engine); });
}

bool KnownCase::mayFailAs(const oracle::EngineInfo &engine, oracle::FindingKind kind) const {
  return std::ranges::any_of(wrongIn, [&](const WrongIn &wrong) {
    return isCompilerOf(wrong, engine) && wrong.kind.value_or(kind) == kind;
  });
}

bool KnownCase::saysHowItFails() const {
  return std::ranges::all_of(wrongIn, [](const WrongIn &wrong) { return wrong.kind.has_value(); });
}

Result<std::vector<KnownCase>> builtInKnownCases() {
  const EmbeddedFiles &files = embeddedKnownFiles();
  std::vector<KnownCase> cases;
  for (const auto &[name, contents] : files) {
    const fs::path path = name;
    const std::string recordPath = path.parent_path() / kFindingFile;
    const auto found = files.find(recordPath);
    const auto record =
        found == files.end() ? std::nullopt : std::optional<std::string>(found->second);
    if (record && path.stem() != kCaseStem) {
      continue;
    }
    Result<oracle::Case> subject = oracle::parseCase(contents);
    // The linked LLVM may be older than the one that wrote it. Its bug then counts as new.
    if (subject || path.extension() != ".ll") {
      cases.push_back(LOCKSTEP_TRY(makeKnownCase(path, contents, std::move(subject), record)));
      cases.back().isBuiltIn = true;
    }
  }
  return cases;
}

Result<std::vector<KnownCase>> loadKnownCases(const fs::path &folder) {
  std::vector<KnownCase> cases;
  for (const fs::path &path : LOCKSTEP_TRY(findCaseFiles(folder))) {
    // Left unreduced in a folder that was given to `--out`.
    if (path.stem() == kOriginalStem) {
      continue;
    }
    std::optional<std::string> record;
    if (const fs::path beside = path.parent_path() / kFindingFile; fs::exists(beside)) {
      record = LOCKSTEP_TRY(readFile(beside));
    }
    const std::string contents = LOCKSTEP_TRY(readFile(path));
    cases.push_back(LOCKSTEP_TRY(
        makeKnownCase(path, contents, oracle::loadCase(path, generators::kFrontEnds), record)));
  }
  return cases;
}

} // namespace lockstep::fuzz

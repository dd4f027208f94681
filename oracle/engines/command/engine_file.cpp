#include "oracle/engines/command/engine_file.h"

#include "backend/ir/try.h"
#include "oracle/engines/command/placeholders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <toml++/toml.h>

#include <array>
#include <cmath>
#include <initializer_list>

namespace lockstep::oracle {
namespace {

using Names = std::vector<std::string>;
using Node = toml::node;

constexpr int64_t kFormatVersion = 1;

std::unexpected<Error> failAt(const toml::source_region &place, std::string message) {
  return fail(std::move(message), place.begin.line, place.begin.column);
}

Result<std::string> stringOf(const Node &node) {
  if (!node.is_string()) {
    return failAt(node.source(), "expected a string in quotes");
  }
  return node.as_string()->get();
}

Result<double> positiveOf(const Node &node) {
  constexpr double kLargest = 1e15;
  const double number = node.value_or(0.0);
  if (std::isnan(number) || number <= 0 || number >= kLargest) {
    return failAt(node.source(), "expected a number above 0");
  }
  return number;
}

template <typename T, typename Read>
Result<std::vector<T>> listOf(const Node &node, std::string_view example, const Read &read) {
  if (!node.is_array()) {
    return failAt(node.source(), fmt::format("expected a list, such as {}", example));
  }
  std::vector<T> list;
  for (const Node &element : *node.as_array()) {
    list.push_back(LOCKSTEP_TRY(read(element)));
  }
  return list;
}

Result<Names> stringsOf(const Node &node) {
  return listOf<std::string>(node, R"(["one", "two"])", stringOf);
}

Result<const toml::table *> tableOf(const Node &node) {
  if (!node.is_table()) {
    return failAt(node.source(), "expected a table, such as { key = \"value\" }");
  }
  return node.as_table();
}

/// A table with every required key, and no others than the optional ones.
Result<const toml::table *> recordOf(const Node &node, Names keys, const Names &optional) {
  const toml::table *table = LOCKSTEP_TRY(tableOf(node));
  const size_t required = keys.size();
  llvm::append_range(keys, optional);
  for (const auto &[key, value] : *table) {
    if (!llvm::is_contained(keys, key.str())) {
      return failAt(key.source(), fmt::format("unknown key '{}'; the keys here are {}", key.str(),
                                              fmt::join(keys, ", ")));
    }
  }
  for (const std::string &key : std::span(keys).first(required)) {
    if (!table->contains(key)) {
      return failAt(node.source(), fmt::format("the key '{}' is missing", key));
    }
  }
  return table;
}

/// Leaves `into` alone if the key is absent.
template <typename T, typename Read>
Result<void> readKey(const toml::table &table, std::string_view key, T &into, const Read &read) {
  if (const Node *node = table.get(key)) {
    into = LOCKSTEP_TRY(read(*node));
  }
  return {};
}

Result<std::string> choiceOf(const Node &node, std::string_view what, const Names &choices) {
  std::string word = LOCKSTEP_TRY(stringOf(node));
  if (!llvm::is_contained(choices, word)) {
    return failAt(node.source(), fmt::format("unknown {} '{}'; the choices are {}", what, word,
                                             fmt::join(choices, ", ")));
  }
  return word;
}

Result<Profile> statedInabilities(const Node &node) {
  const Names entries = LOCKSTEP_TRY(stringsOf(node));
  Result<Profile> profile = parseProfile(llvm::join(entries, ","));
  if (!profile) {
    return failAt(node.source(), profile.error().message);
  }
  return profile;
}

/// Text whose placeholders are all among `names`.
Result<std::string> patternOf(const Node &node, const Names &names) {
  std::string text = LOCKSTEP_TRY(stringOf(node));
  const Result<std::vector<Piece>> pieces = splitAtPlaceholders(text);
  if (!pieces) {
    return failAt(node.source(), pieces.error().message);
  }
  for (const auto &[name, isPlaceholder] : *pieces) {
    if (isPlaceholder &&
        !llvm::is_contained(names, name.starts_with("file:") ? "file:NAME" : name)) {
      return failAt(node.source(), fmt::format("unknown placeholder '{}'; those here are {}", name,
                                               fmt::join(names, ", ")));
    }
  }
  return text;
}

class Reader {
public:
  explicit Reader(const std::filesystem::path &path)
      : file_{.folder = std::filesystem::absolute(path).parent_path(), .family = path.stem()} {}

  Result<EngineFile> read(const toml::table &root) && {
    if (const Node *version = root.get("version");
        version != nullptr && version->value_exact<int64_t>() != kFormatVersion) {
      return failAt(version->source(), "this Lockstep reads only `version = 1`, with no quotes");
    }
    LOCKSTEP_TRY(recordOf(root, {"version", "format", "run"},
                          {"summary", "family", "target", "dialect", "cannot", "variants",
                           "version_command", "setup", "compile", "refusals", "crashes", "tools",
                           "options", "limits", "export", "steps", "measure"}));
    LOCKSTEP_TRY(readKey(root, "summary", file_.summary, stringOf));
    LOCKSTEP_TRY(readKey(root, "family", file_.family, stringOf));
    LOCKSTEP_TRY(readKey(root, "cannot", file_.cannot, statedInabilities));
    LOCKSTEP_TRY(readKey(root, "variants", file_.variants, stringsOf));
    LOCKSTEP_TRY(readKey(root, "refusals", file_.refusals, stringsOf));
    LOCKSTEP_TRY(readKey(root, "crashes", file_.crashes, stringsOf));
    LOCKSTEP_TRY(readFormat(root));
    LOCKSTEP_TRY(readTarget(root.get("target")));
    LOCKSTEP_TRY(readNamed(root.get("tools"), &Reader::readTool));
    LOCKSTEP_TRY(readNamed(root.get("options"), &Reader::readOption));
    LOCKSTEP_TRY(readLimits(root.get("limits")));
    LOCKSTEP_TRY(readCommands(root));
    LOCKSTEP_TRY(readExport(root.get("export")));
    LOCKSTEP_TRY(readMeasure(root.get("measure")));
    LOCKSTEP_TRY(readKey(root, "steps", file_.steps, [&](const Node &list) {
      return listOf<EngineFile::Step>(list, R"([{ name = "codegen", options = "O0" }])",
                                      std::bind_front(&Reader::stepOf, this));
    }));
    return std::move(file_);
  }

private:
  using NamedReader = Result<void> (Reader::*)(const std::string &name, const Node &node);

  Result<void> readFormat(const toml::table &root) {
    Names formats;
    for (const SourceFormat &format : sourceFormats()) {
      formats.emplace_back(format.name);
    }
    file_.format = findSourceFormat(LOCKSTEP_TRY(choiceOf(*root.get("format"), "format", formats)));
    file_.cannot.add(parseProfile(file_.format->cannot).value());
    if (file_.format->registersFor != nullptr) {
      placeholders_.emplace_back(kRegistersPlaceholder);
    }
    return readKey(root, "dialect", file_.dialect.words, std::bind_front(&Reader::dialectOf, this));
  }

  Result<Names> dialectOf(const Node &list) const {
    const Names words(file_.format->dialectWords.begin(), file_.format->dialectWords.end());
    if (words.empty()) {
      return failAt(list.source(), fmt::format("'{}' has no dialects", file_.format->name));
    }
    return listOf<std::string>(list, fmt::format("[\"{}\"]", words.front()),
                               [&](const Node &word) { return choiceOf(word, "dialect", words); });
  }

  Result<EngineFile::Step> stepOf(const Node &node) const {
    const toml::table &table = *LOCKSTEP_TRY(recordOf(node, {"name", "options"}, {"dialect"}));
    EngineFile::Step step;
    LOCKSTEP_TRY(readKey(table, "name", step.name, stringOf));
    if (step.name.empty()) {
      return failAt(table.get("name")->source(), "a step needs a name");
    }
    LOCKSTEP_TRY(readKey(table, "options", step.options, stringOf));
    LOCKSTEP_TRY(
        readKey(table, "dialect", step.dialect, std::bind_front(&Reader::dialectOf, this)));
    return step;
  }

  Result<void> readMeasure(const Node *node) {
    if (node == nullptr) {
      return {};
    }
    const toml::table &table =
        *LOCKSTEP_TRY(recordOf(*node, {"compile", "seconds"}, {"parse", "bytes"}));
    EngineFile::Measure &measure = file_.measure.emplace();
    const auto several = std::bind_front(&Reader::commandsOf, this);
    LOCKSTEP_TRY(readKey(table, "compile", measure.compile, several));
    LOCKSTEP_TRY(readKey(table, "parse", measure.parse, several));
    LOCKSTEP_TRY(readKey(table, "seconds", measure.seconds, stringOf));
    return readKey(table, "bytes", measure.bytes, stringOf);
  }

  Result<void> readTarget(const Node *node) {
    if (node == nullptr) {
      return {};
    }
    const Result<const Target *> target = findTarget(LOCKSTEP_TRY(stringOf(*node)));
    if (!target) {
      return failAt(node->source(), target.error().message);
    }
    if ((*target)->isBigEndian() && file_.format->name == "c") {
      return failAt(node->source(), "C is written only for little-endian targets");
    }
    if (!(*target)->isHost() && file_.format->isOnlyForHost) {
      return failAt(node->source(), fmt::format("'{}' takes no target", file_.format->name));
    }
    file_.dialect.target = *target;
    return {};
  }

  Result<void> readNamed(const Node *node, NamedReader read) {
    if (node == nullptr) {
      return {};
    }
    const toml::table *table = LOCKSTEP_TRY(tableOf(*node));
    for (const auto &[key, value] : *table) {
      const std::string name(key.str());
      const auto isPlain = [](char c) { return llvm::isLower(c) || llvm::isDigit(c) || c == '_'; };
      if (!llvm::isLower(name[0]) || !llvm::all_of(name, isPlain)) {
        return failAt(key.source(), "a name starts with a-z, and goes on with a-z, 0-9 and _");
      }
      if (name == "text" || llvm::is_contained(placeholders_, name)) {
        return failAt(key.source(), fmt::format("the name '{}' is taken", name));
      }
      placeholders_.push_back(name);
      LOCKSTEP_TRY((this->*read)(name, value));
    }
    return {};
  }

  Result<void> readTool(const std::string &name, const Node &node) {
    const toml::table &table = *LOCKSTEP_TRY(recordOf(node, {"program"}, {"package"}));
    LOCKSTEP_TRY(readKey(table, "program", file_.tools[name].program, stringOf));
    return readKey(table, "package", file_.tools[name].package, stringOf);
  }

  Result<void> readOption(const std::string &name, const Node &node) {
    const toml::table &table = *LOCKSTEP_TRY(recordOf(node, {"default"}, {"choices"}));
    EngineFile::Option &option = file_.options[name];
    LOCKSTEP_TRY(readKey(table, "choices", option.choices, stringsOf));
    return readKey(table, "default", option.value, [&](const Node &value) {
      return option.choices.empty() ? stringOf(value) : choiceOf(value, name, option.choices);
    });
  }

  Result<void> readLimits(const Node *node) {
    if (node == nullptr) {
      return {};
    }
    const toml::table &table = *LOCKSTEP_TRY(recordOf(*node, {}, {"cpu_seconds", "output_bytes"}));
    LOCKSTEP_TRY(readKey(table, "cpu_seconds", file_.limits.cpuSeconds, positiveOf));
    auto bytes = static_cast<double>(file_.limits.outputBytes);
    LOCKSTEP_TRY(readKey(table, "output_bytes", bytes, positiveOf));
    file_.limits.outputBytes = static_cast<uint64_t>(bytes);
    return {};
  }

  Result<Command> commandOf(const Node &node) const {
    Command command =
        LOCKSTEP_TRY(listOf<std::string>(node, R"(["program", "argument"])", [&](const Node &word) {
          return patternOf(word, placeholders_);
        }));
    if (command.empty() || command.front().empty()) {
      return failAt(node.source(), "a command starts with its program");
    }
    return command;
  }

  Result<std::vector<Command>> commandsOf(const Node &node) const {
    constexpr std::string_view kExample = R"([["program", "argument"], ["next"]])";
    if (node.is_homogeneous(toml::node_type::string)) {
      return failAt(node.source(), fmt::format("expected a list of commands: {}", kExample));
    }
    return listOf<Command>(node, kExample, std::bind_front(&Reader::commandOf, this));
  }

  Result<void> readCommands(const toml::table &root) {
    const auto one = std::bind_front(&Reader::commandOf, this);
    const auto several = std::bind_front(&Reader::commandsOf, this);
    LOCKSTEP_TRY(readKey(root, "version_command", file_.versionCommand, one));
    LOCKSTEP_TRY(readKey(root, "setup", file_.setup, several));
    LOCKSTEP_TRY(readKey(root, "compile", file_.compile, several));
    LOCKSTEP_TRY(readKey(root, "run", file_.run, one));
    file_.runMayCompile = !file_.run.front().starts_with("{work}");
    return {};
  }

  Result<void> readExport(const Node *node) {
    if (node == nullptr) {
      return {};
    }
    const toml::table &table =
        *LOCKSTEP_TRY(recordOf(*node, {"file", "template"}, {"steps", "run"}));
    EngineFile::Export &exported = file_.exported.emplace();
    LOCKSTEP_TRY(readKey(table, "file", exported.file, stringOf));
    const Names taken = {
        "case.lir",    "original.lir", "case.ll",
        "original.ll", "report.md",    "finding.json",
        "repro.sh",    "repro.out",    fmt::format("repro.{}", file_.format->name)};
    if (exported.file.empty() || exported.file.starts_with('.') || exported.file.contains('/') ||
        llvm::is_contained(taken, exported.file)) {
      return failAt(table.get("file")->source(),
                    "expected a plain file name that a finding does not have already");
    }
    LOCKSTEP_TRY(
        readKey(table, "steps", exported.steps, std::bind_front(&Reader::commandsOf, this)));
    LOCKSTEP_TRY(readKey(table, "run", exported.run, std::bind_front(&Reader::commandOf, this)));
    Names names = {"text", "output", "file:NAME"};
    if (file_.format->registersFor != nullptr) {
      names.emplace_back(kRegistersPlaceholder);
    }
    llvm::append_range(names, llvm::make_first_range(file_.options));
    return readKey(table, "template", exported.pattern,
                   [&](const Node &text) { return patternOf(text, names); });
  }

  EngineFile file_;
  Names placeholders_ = {"source", "work", "driver", "cache", "here"};
};

Result<toml::table> parseToml(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error &error) {
    return failAt(error.source(), std::string(error.description()));
  }
}

} // namespace

Result<EngineFile> parseEngineFile(std::string_view text, const std::filesystem::path &path) {
  const Result<toml::table> root = parseToml(text);
  Result<EngineFile> file = root ? Reader(path).read(*root) : std::unexpected(root.error());
  if (!file) {
    const auto &[message, line, column] = file.error();
    return fail(fmt::format("{}:{}:{}: {}", path.string(), line, column, message));
  }
  return file;
}

const SourceFormat *findSourceFormat(std::string_view name) {
  const std::span formats = sourceFormats();
  const auto found = std::ranges::find(formats, name, &SourceFormat::name);
  return found == formats.end() ? nullptr : &*found;
}

} // namespace lockstep::oracle

#include "oracle/engines/command/command_repro.h"

#include "oracle/engines/command/exported_test.h"
#include "oracle/engines/command/placeholders.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kEmptyDriver =
    R"(# The program has its own main, so the driver's place is taken by an empty file.
echo 'typedef int no_driver;' >driver.c
)";

bool mentions(std::span<const Command> commands, std::string_view text) {
  return llvm::any_of(commands, [&](const Command &command) {
    return llvm::any_of(command, [&](const std::string &word) { return word.contains(text); });
  });
}

/// Those of ours that a reproducer must take along.
std::vector<std::string_view> runtimeFilesOf(const EngineFile &file) {
  std::vector<std::string_view> names = {kFreestandingFile, kWasmRunnerFile, kAlignedMallocFile};
  std::erase_if(names, [&](std::string_view name) {
    return !mentions(file.setup, name) && !mentions(file.compile, name) &&
           !mentions({&file.run, 1}, name);
  });
  return names;
}

class CommandSteps {
public:
  CommandSteps(const ReproRequest &request, const Toolchain &toolchain, const EngineFile &recipe,
               std::string_view source)
      : request_(request), toolchain_(toolchain), file_(recipe), source_(source) {}

  ReproScript write() {
    std::string steps = allSteps();
    std::string run = lineFor(file_.run);
    return {.tools = usedTools_,
            .steps = std::move(steps),
            .run = std::move(run),
            .refusals = refusals(),
            .crashes = file_.crashes,
            .anyErrorIsCrash = recordsPlainFailure(),
            .runMayCompile = file_.runMayCompile};
  }

private:
  std::string allSteps() {
    std::vector<Command> all = file_.setup;
    llvm::append_range(all, file_.compile);
    all.push_back(file_.run);
    std::string steps(mentions(all, "{driver}") ? kEmptyDriver : "");
    for (const std::string_view name : runtimeFilesOf(file_)) {
      steps += fmt::format("cp -- \"$here/{}\" .\n", name);
    }
    for (const Command &command : file_.setup) {
      steps += lineFor(command) + " || finish 125 \"the setup failed\"\n";
    }
    for (const Command &command : file_.compile) {
      steps += "compile " + lineFor(command) + "\n";
    }
    return steps;
  }

  std::string lineFor(const Command &command) {
    std::vector<std::string> words;
    for (const std::string &pattern : command) {
      std::string word;
      const std::vector<Piece> pieces = splitAtPlaceholders(pattern).value();
      for (const auto &[text, isPlaceholder] : pieces) {
        word += isPlaceholder ? wordFor(text) : shellWord(text);
      }
      if (!word.empty()) {
        words.push_back(word);
      }
    }
    return fmt::to_string(fmt::join(words, " "));
  }

  std::string wordFor(const std::string &placeholder) {
    if (placeholder == "source") {
      return fmt::format("\"$here/repro.{}\"", file_.format->name);
    }
    if (placeholder == "work" || placeholder == "cache") {
      return "\"$work\"";
    }
    if (placeholder == "driver") {
      return "\"$work/driver.c\"";
    }
    if (placeholder == kRegistersPlaceholder && file_.format->registersFor != nullptr) {
      return shellWord(file_.format->registersFor(source_));
    }
    if (file_.tools.contains(placeholder)) {
      const std::string variable = llvm::StringRef(placeholder).upper();
      const std::string &program = file_.tools.at(placeholder).program;
      usedTools_[variable] = program.contains('/') ? valueOf(placeholder) : program;
      return fmt::format("\"${}\"", variable);
    }
    const std::string value = valueOf(placeholder);
    return value.empty() ? value : shellWord(value);
  }

  std::string valueOf(const std::string &placeholder) const {
    const Command value = toolchain_.expand({"{" + placeholder + "}"}, {});
    return value.empty() ? "" : value.front();
  }

  /// A missing symbol is a refusal if it is a library's, and the recorded crash if it is the
  /// case's.
  std::vector<std::string> refusals() const {
    std::vector<std::string> texts = file_.refusals;
    std::erase_if(texts, [&](const std::string &text) {
      return request_.failure && request_.failure->message.contains(text);
    });
    return texts;
  }

  /// Whether the recorded crash is an error that the engine file lists nowhere.
  bool recordsPlainFailure() const {
    if (!request_.failure || request_.failure->kind != Failure::Kind::CompilerCrash) {
      return false;
    }
    const std::string &message = request_.failure->message;
    return message.contains(": exit status") &&
           llvm::none_of(file_.crashes, [&](const std::string &x) { return message.contains(x); });
  }

  const ReproRequest &request_;
  const Toolchain &toolchain_;
  const EngineFile &file_;
  std::string_view source_;
  std::map<std::string, std::string> usedTools_;
};

} // namespace

std::vector<ReproFile> reproduceWithCommands(const ReproRequest &request,
                                             const Toolchain &toolchain, const EngineFile &recipe,
                                             const std::string &firstSteps) {
  const Result<std::string> source = recipe.format->writeProgram(request.subject, recipe.dialect);
  if (!source) {
    return {{"repro.error", source.error().message + "\n"}};
  }
  std::vector<ReproFile> files = {{fmt::format("repro.{}", recipe.format->name), *source}};
  ReproScript script = CommandSteps(request, toolchain, recipe, *source).write();
  script.steps.insert(0, firstSteps);
  llvm::append_range(files, scriptFiles(script, request));
  for (const std::string_view name : runtimeFilesOf(recipe)) {
    files.push_back({std::string(name), toolchain.runtimeFiles().at(name)});
  }
  if (recipe.exported) {
    files.push_back(exportTest(request, toolchain, *source));
  }
  return files;
}

} // namespace lockstep::oracle

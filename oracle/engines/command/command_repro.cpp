#include "oracle/engines/command/command_repro.h"

#include "backend/ir/try.h"
#include "oracle/engines/command/embedded.h"
#include "oracle/engines/command/placeholders.h"
#include "oracle/engines/llvm/llvm_repro.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kScript = R"sh(#!/usr/bin/env bash
# Shows {symptom} with the compiler's own tools. Fit for `git bisect run`, it exits with
# 1 for that failure, 0 for the right result, and 125 when it cannot tell.
set -u

absolute() {{
  case $1 in */*) realpath -sm -- "$1" ;; *) echo "$1" ;; esac
}}

# The environment may name other tools, and another limit on each step.
{tools}CPU_SECONDS=${{CPU_SECONDS:-3}}

here=$(realpath -- "$(dirname -- "${{BASH_SOURCE[0]}}")")
work=$(mktemp -d) || exit 125
trap 'rm -rf -- "$work"' EXIT
cd -- "$work" || exit 125
ulimit -c 0
ulimit -S -s 122880 2>/dev/null

finish() {{
  echo "$2" >&2
  exit "$1"
}}

# The limit is on CPU time, so a busy machine makes no hang. Past it, the status is 137.
limited() {{
  (ulimit -t "$CPU_SECONDS" && LC_ALL=C exec "$@") </dev/null >stdout 2>stderr
  status=$?
  cat stderr >&2
}}

refused() {{
  {refused}
}}

crashed() {{
  [ "$status" -gt 128 ] || {crashed}
}}

compile() {{
  limited "$@"
  case $status in
    0) return ;;
    126 | 127) finish 125 "$1 did not start" ;;
    137) finish {compilerHang} "$1 did not finish" ;;
  esac
  if ! refused && crashed; then
    finish {compilerCrash} "$1 crashed"
  fi
  finish {otherFailure} "$1 failed with status $status"
}}

{steps}
if [ "$status" -ne 0 ] && refused; then
  finish 125 "the case was refused"
fi
{checks}case $status in
  0) finish 0 "the result is right" ;;
  1) finish {wrongResult} "the result is wrong" ;;
  137) finish {runHang} "the program did not finish" ;;
  126 | 127) finish 125 "the program did not start" ;;
  *) finish {runCrash} "the program ended with status $status" ;;
esac
)sh";

constexpr std::string_view kCheckCompilerStatus =
    R"(if [ "$status" -eq 1 ] && crashed; then
  finish {} "the compiler crashed"
fi
)";

constexpr std::string_view kCheckOutput =
    R"(if [ "$status" -eq 0 ] && ! cmp -- "$here/repro.out" stdout >&2; then
  status=1
fi
)";

constexpr std::string_view kEmptyDriver =
    R"(# The program has its own main, so the driver's place is taken by an empty file.
echo 'typedef int no_driver;' >driver.c
)";

constexpr std::string_view kRuntime = "freestanding.c";

bool mentions(std::span<const Command> commands, std::string_view text) {
  return llvm::any_of(commands, [&](const Command &command) {
    return llvm::any_of(command, [&](const std::string &word) { return word.contains(text); });
  });
}

class ScriptWriter {
public:
  ScriptWriter(const ReproRequest &request, const Toolchain &toolchain, const EngineFile &recipe)
      : request_(request), toolchain_(toolchain), file_(recipe) {}

  std::string write(bool comparesOutput) {
    using enum Failure::Kind;
    const std::string steps = allSteps();
    std::string checks =
        file_.runMayCompile ? fmt::format(kCheckCompilerStatus, statusFor({CompilerCrash})) : "";
    checks += comparesOutput ? kCheckOutput : "";
    // One process that compiles and runs does not say which of the two it died in.
    const Failure::Kind earlyCrash = file_.runMayCompile ? CompilerCrash : RunCrash;
    const Failure::Kind earlyHang = file_.runMayCompile ? CompilerHang : RunHang;
    return fmt::format(
        kScript, fmt::arg("symptom", symptomOf(request_.failure)),
        fmt::arg("tools", toolSettings()), fmt::arg("refused", searchFor(file_.refusals)),
        fmt::arg("crashed", searchFor(file_.crashes)), fmt::arg("steps", steps),
        fmt::arg("checks", checks), fmt::arg("compilerHang", statusFor({CompilerHang})),
        fmt::arg("compilerCrash", statusFor({CompilerCrash})),
        fmt::arg("otherFailure", recordsPlainFailure() ? 1 : kCannotTell),
        fmt::arg("wrongResult", request_.failure ? kCannotTell : 1),
        fmt::arg("runHang", statusFor({RunHang, earlyHang})),
        fmt::arg("runCrash", statusFor({RunCrash, earlyCrash})));
  }

private:
  static constexpr int kCannotTell = 125;

  std::string allSteps() {
    std::vector<Command> all = file_.setup;
    llvm::append_range(all, file_.compile);
    all.push_back(file_.run);
    std::string steps(mentions(all, "{driver}") ? kEmptyDriver : "");
    if (mentions(all, kRuntime)) {
      steps += fmt::format("cp -- \"$here/{}\" .\n", kRuntime);
    }
    for (const Command &command : file_.setup) {
      steps += lineFor(command) + " || finish 125 \"the setup failed\"\n";
    }
    for (const Command &command : file_.compile) {
      steps += "compile " + lineFor(command) + "\n";
    }
    return steps + "limited " + lineFor(file_.run);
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

  std::string toolSettings() const {
    std::string text;
    for (const auto &[variable, program] : usedTools_) {
      text +=
          fmt::format("{0}=${{{0}:-{1}}} {0}=$(absolute \"${0}\")\n", variable, shellWord(program));
    }
    return text;
  }

  static std::string searchFor(std::span<const std::string> texts) {
    std::string command = "grep -qF";
    for (const std::string &text : texts) {
      command += " -e " + shellWord(text);
    }
    return texts.empty() ? "false" : command + " stdout stderr";
  }

  /// A failure other than the recorded one says nothing about it.
  int statusFor(std::initializer_list<Failure::Kind> seen) const {
    return request_.failure && llvm::is_contained(seen, request_.failure->kind) ? 1 : kCannotTell;
  }

  /// Whether the recorded crash is an error that the engine file lists nowhere.
  bool recordsPlainFailure() const {
    if (statusFor({Failure::Kind::CompilerCrash}) != 1) {
      return false;
    }
    const std::string &message = request_.failure->message;
    return message.contains(": exit status") &&
           llvm::none_of(file_.crashes, [&](const std::string &x) { return message.contains(x); });
  }

  const ReproRequest &request_;
  const Toolchain &toolchain_;
  const EngineFile &file_;
  std::map<std::string, std::string> usedTools_;
};

Result<std::string> exportTest(const Toolchain &toolchain, const EngineFile::Export &exported,
                               const std::string &source) {
  const WorkFolder work = LOCKSTEP_TRY(toolchain.workOn(source));
  for (const Command &step : exported.steps) {
    const Completion completion =
        runToEnd(toolchain.expand(step, work.path()), work.path(), toolchain.file().limits);
    if (!completion.ending.succeeded()) {
      return fail(toolchain.compileFailure(step, completion, work.path()).message);
    }
  }
  std::string test;
  const std::vector<Piece> pieces = LOCKSTEP_TRY(splitAtPlaceholders(exported.pattern));
  for (const auto &[text, isPlaceholder] : pieces) {
    if (llvm::StringRef name = text; isPlaceholder && name.consume_front("file:")) {
      test += LOCKSTEP_TRY(readFile(work.path() / name.str()));
    } else if (isPlaceholder) {
      test += text == "text" ? source : toolchain.file().options.at(text).value;
    } else {
      test += text;
    }
  }
  return test;
}

} // namespace

std::vector<ReproFile> reproduceWithCommands(const ReproRequest &request,
                                             const Toolchain &toolchain, const EngineFile &recipe) {
  const Result<std::string> source = recipe.format->writeProgram(request.subject, recipe.dialect);
  if (!source) {
    return {{"repro.error", source.error().message + "\n"}};
  }
  const std::optional<std::string> output =
      rightOutput(request.subject, makeSelfChecking(request.subject));
  std::vector<ReproFile> files = {
      {fmt::format("repro.{}", recipe.format->name), *source},
      {"repro.sh", ScriptWriter(request, toolchain, recipe).write(output.has_value()), true}};
  if (output) {
    files.push_back({"repro.out", *output});
  }
  if (mentions(recipe.setup, kRuntime)) {
    const std::string path = fmt::format("runtime/{}", kRuntime);
    files.push_back({std::string(kRuntime), std::string(embeddedCommandFiles().at(path))});
  }
  if (recipe.exported) {
    const Result<std::string> test = exportTest(toolchain, *recipe.exported, *source);
    files.push_back(test
                        ? ReproFile{recipe.exported->file, *test}
                        : ReproFile{recipe.exported->file + ".error", test.error().message + "\n"});
  }
  return files;
}

} // namespace lockstep::oracle

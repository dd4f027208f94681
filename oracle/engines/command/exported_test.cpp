#include "oracle/engines/command/exported_test.h"

#include "backend/ir/try.h"
#include "oracle/engines/command/placeholders.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/formats/llvm_import.h"

#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {
namespace {

/// A reduced case needs far less, and a hang is waited out.
constexpr double kSecondsForTest = 2;

struct TestProgram {
  std::string source;
  /// What it prints when all is well.
  std::string output;
};

/// Those with less around the case than a reproducer has, the shortest first.
std::vector<TestProgram> shortPrograms(const ReproRequest &request, const EngineFile &file) {
  std::vector<TestProgram> programs;
  const Result<Case> subject = importCase(request.subject);
  if (!subject) {
    return programs;
  }
  const auto add = [&](const std::optional<Module> &module, const std::string &output) {
    if (Result<std::string> text = module ? file.format->write(*module, file.dialect) : fail("")) {
      programs.push_back({*std::move(text), output});
    }
  };
  const Failure::Kind kind = request.failure.value_or(Failure()).kind;
  if ((kind == Failure::Kind::CompilerCrash || kind == Failure::Kind::CompilerHang) &&
      !subject->module.findFunction("main")) {
    add(subject->module, "");
  }
  const std::string output = rightOutput(*subject).value_or("");
  Case resultsOnly = *subject;
  for (Call &call : resultsOnly.calls) {
    call.stated = Expectation{.results = call.stated.value_or(Expectation()).results};
  }
  add(makeDirectlyChecking(resultsOnly), output);
  add(makeDirectlyChecking(*subject), output);
  return programs;
}

bool showsFailure(const ReproRequest &request, const Completion &completion,
                  const TestProgram &program) {
  const Ending &ending = completion.ending;
  if (!request.failure) {
    return ending.kind == Ending::Kind::Exited &&
           (ending.number == 1 || (ending.number == 0 && completion.output != program.output));
  }
  const Failure::Kind kind = request.failure->kind;
  const bool hangs = kind == Failure::Kind::CompilerHang || kind == Failure::Kind::RunHang;
  return !ending.succeeded() && ending.kind != Ending::Kind::NotStarted &&
         hangs == (ending.kind == Ending::Kind::Hung);
}

Result<std::string> filledTemplate(const Toolchain &toolchain, const TestProgram &program,
                                   const std::filesystem::path &work) {
  std::string test;
  const std::vector<Piece> pieces =
      LOCKSTEP_TRY(splitAtPlaceholders(toolchain.file().exported->pattern));
  for (const auto &[text, isPlaceholder] : pieces) {
    if (llvm::StringRef name = text; isPlaceholder && name.consume_front("file:")) {
      test += LOCKSTEP_TRY(readFile(work / name.str()));
    } else if (!isPlaceholder) {
      test += text;
    } else if (text == "text" || (text == "output" && !toolchain.file().options.contains(text))) {
      test += text == "text" ? program.source : program.output;
    } else {
      const Command value = toolchain.expand({"{" + text + "}"}, work);
      test += value.empty() ? "" : value.front();
    }
  }
  return test;
}

Result<std::string> testFrom(const ReproRequest &request, const Toolchain &toolchain,
                             const TestProgram &program) {
  const EngineFile::Export &exported = *toolchain.file().exported;
  const WorkFolder folder = LOCKSTEP_TRY(toolchain.workOn(program.source));
  const std::filesystem::path &work = folder.path();
  for (const Command &step : exported.steps) {
    const Completion completion =
        runToEnd(toolchain.expand(step, work), work, toolchain.file().limits);
    if (!completion.ending.succeeded()) {
      return fail(toolchain.compileFailure(step, completion, work).message);
    }
  }
  if (!exported.run.empty()) {
    const Completion completion =
        runToEnd(toolchain.expand(exported.run, work), work, {.cpuSeconds = kSecondsForTest});
    if (toolchain.refusalIn(completion.output, work) ||
        !showsFailure(request, completion, program)) {
      return fail("the test does not show the failure: " + toolchain.describe(completion, work));
    }
  }
  return filledTemplate(toolchain, program, work);
}

} // namespace

ReproFile exportTest(const ReproRequest &request, const Toolchain &toolchain,
                     const std::string &program) {
  const EngineFile &file = toolchain.file();
  // Only a run can tell whether a shorter program will do.
  std::vector<TestProgram> programs;
  if (!file.exported->run.empty()) {
    programs = shortPrograms(request, file);
  }
  programs.push_back({program, rightOutput(request.subject).value_or("")});
  Result<std::string> test;
  for (const TestProgram &each : programs) {
    if (test = testFrom(request, toolchain, each); test) {
      return {file.exported->file, *test};
    }
  }
  return {file.exported->file + ".error", test.error().message + "\n"};
}

} // namespace lockstep::oracle

#include "oracle/engines/command/toolchain.h"

#include "backend/ir/try.h"
#include "oracle/engine/crash_words.h"
#include "oracle/engines/command/embedded.h"
#include "oracle/engines/command/placeholders.h"
#include "oracle/machine/coverage/embedded.h"
#include "oracle/system/clipped.h"
#include "oracle/system/room.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRuntimeFolder = "runtime/";
constexpr size_t kLongestHeadline = 300;
constexpr size_t kLongestLog = 2048;
/// Any other status is that of a panic, an abort or a shell whose command died.
constexpr int kStatusOfRefusal = 1;

/// Tells one build of a file from the next, without reading hundreds of megabytes.
std::string identityOf(const std::string &path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::is_regular_file(status)) {
    return path;
  }
  return fmt::format("{} {} {}", path, status.getSize(),
                     status.getLastModificationTime().time_since_epoch().count());
}

/// The last line with the first of the texts that is there at all.
std::optional<llvm::StringRef> findLine(llvm::StringRef log, const auto &texts) {
  for (const std::string_view text : texts) {
    if (const size_t position = log.rfind(text); position != llvm::StringRef::npos) {
      return log.substr(log.rfind('\n', position) + 1).split('\n').first;
    }
  }
  return std::nullopt;
}

/// So that a message reads the same every time.
std::string withoutFolder(llvm::StringRef text, const fs::path &folder) {
  const std::string prefix = folder.string() + "/";
  return llvm::join(llvm::to_vector(llvm::split(text, prefix)), "");
}

/// Whether an assembler, a linker or a loader finds fault with what the compiler passed on as done:
/// it is missing, unreadable, or lacks a symbol that the module defines.
bool tellsOfSpoiltOutput(llvm::StringRef log, const fs::path &work) {
  static const llvm::Regex complaint(
      "undefined (reference to|symbol:?) [`']?([a-z0-9]+_)?"
      "(lockstep_(f|g|entry)[0-9]+|lockstep_canary|main)[[:>:]]|Assembler messages:|file (format "
      ")?not recognized|unknown file type");
  const llvm::Regex missing(llvm::Regex::escape(work.string()) +
                            "/[^ :]+'?: No such file or directory");
  return complaint.match(log) || missing.match(log);
}

} // namespace

std::optional<std::string> findProgram(const std::string &program, const fs::path &folder) {
  if (program.contains('/')) {
    const std::string path = (folder / program).lexically_normal();
    return llvm::sys::fs::can_execute(path) ? std::optional(path) : std::nullopt;
  }
  if (program.empty()) {
    return std::nullopt;
  }
  const auto path = llvm::sys::findProgramByName(program);
  return path ? std::optional(fs::absolute(*path).string()) : std::nullopt;
}

Result<Toolchain> Toolchain::create(EngineFile file) {
  Toolchain toolchain(std::move(file));
  LOCKSTEP_TRY(toolchain.findTools());
  LOCKSTEP_TRY(toolchain.runSetup());
  LOCKSTEP_TRY(toolchain.checkDialect());
  const EngineFile &own = toolchain.file_;
  std::string key = fmt::format("{} {} {} {} {} {} {}", own.format->name, own.dialect.target->name,
                                own.dialect.words, formatProfile(own.cannot), own.refusals,
                                own.crashes, toolchain.values_.at("cache"));
  for (const Command &command : own.compile) {
    key += toolchain.keyOf(command);
  }
  toolchain.fingerprint_ = shortHash(key + toolchain.keyOf(own.run));
  LOCKSTEP_TRY(toolchain.findVersion());
  return toolchain;
}

Result<void> Toolchain::findTools() {
  values_["here"] = file_.folder;
  for (const auto &[name, option] : file_.options) {
    values_[name] = option.value;
  }
  for (const auto &[name, tool] : file_.tools) {
    const std::optional<std::string> path = findProgram(tool.program, file_.folder);
    if (!path) {
      return fail(fmt::format("cannot find the program '{}'{}", tool.program,
                              tool.package.empty() ? "" : "; install the package " + tool.package));
    }
    values_[name] = *path;
  }
  // A program may also be named in its command, with no entry among the tools.
  std::vector<Command> commands = file_.compile;
  commands.push_back(file_.run);
  for (const Command &command : commands) {
    const std::string &first = command.front();
    if (!first.contains("{work}") && !first.contains("{cache}")) {
      const Command program = expand({first}, {});
      if (program.empty() || !findProgram(program.front(), "/")) {
        return fail(fmt::format("cannot find the program '{}'", fmt::join(program, "")));
      }
    }
  }
  return {};
}

std::map<std::string_view, std::string> Toolchain::runtimeFiles() const {
  std::map<std::string_view, std::string> files(embeddedBreakpointFiles().begin(),
                                                embeddedBreakpointFiles().end());
  for (const auto &[path, text] : embeddedCommandFiles()) {
    if (path.starts_with(kRuntimeFolder) && !path.contains("/freestanding/")) {
      files[path.substr(kRuntimeFolder.size())] = text;
    }
  }
  // One file, so that a reproducer needs only one.
  std::string &freestanding = files[kFreestandingFile];
  freestanding = fmt::format("{}\n", file_.dialect.target->startStub);
  for (const char *part : {"system", "memory", "integers", "atomics", "numbers", "floats"}) {
    const std::string path = fmt::format("{}freestanding/{}.c", kRuntimeFolder, part);
    freestanding += fmt::format("\n{}", embeddedCommandFiles().at(path));
  }
  return files;
}

Result<void> Toolchain::runSetup() {
  const std::map<std::string_view, std::string> runtime = runtimeFiles();
  std::string key = fmt::format("setup {}", runtime);
  for (const Command &command : file_.setup) {
    key += keyOf(command);
  }
  const auto useFolder = [&](const fs::path &folder) {
    values_["cache"] = folder;
    values_["driver"] = folder / "driver.c";
  };
  const auto fill = [&](const fs::path &folder) -> Result<void> {
    useFolder(folder);
    for (const auto &[name, text] : runtime) {
      LOCKSTEP_TRY(writeFile(folder / name, text));
    }
    const WorkFolder work = LOCKSTEP_TRY(WorkFolder::create());
    for (const Command &command : file_.setup) {
      LOCKSTEP_TRY(outputOf(command, work.path()));
    }
    return {};
  };
  useFolder(LOCKSTEP_TRY(cachedFolder(key, fill)));
  return {};
}

Result<void> Toolchain::checkDialect() {
  for (const DialectSample &sample : file_.format->samples) {
    if (file_.compile.empty() || !file_.dialect.has(sample.word)) {
      continue;
    }
    const Command &command = file_.compile.front();
    const auto tryIt = [&]() -> Result<std::string> {
      const WorkFolder work = LOCKSTEP_TRY(workOn(sample.source));
      const Result<std::string> output = outputOf(command, work.path());
      if (const auto lack =
              output ? std::nullopt : lackOfRoom(work.path(), output.error().message)) {
        return fail(*lack);
      }
      return output ? "yes" : "no";
    };
    const std::string key = fmt::format("sample {} {}", keyOf(command), sample.source);
    if (LOCKSTEP_TRY(cachedText(key, tryIt)) != "yes") {
      std::erase(file_.dialect.words, sample.word);
    }
  }
  return {};
}

Result<void> Toolchain::findVersion() {
  version_ = "build " + fingerprint_;
  if (file_.versionCommand.empty()) {
    return {};
  }
  const std::string output = LOCKSTEP_TRY(cachedOutput(file_.versionCommand));
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    if (llvm::any_of(line, llvm::isDigit)) {
      version_ = line.trim();
      break;
    }
  }
  return {};
}

Result<WorkFolder> Toolchain::workOn(std::string_view source) const {
  Result<WorkFolder> work = WorkFolder::create();
  if (work) {
    LOCKSTEP_TRY(writeFile(expand({"{source}"}, work->path()).front(), source));
  }
  return work;
}

Command Toolchain::expand(const Command &command, const fs::path &work) const {
  std::map<std::string, std::string> values = values_;
  values["work"] = work;
  values["source"] = work / fmt::format("case.{}", file_.format->name);
  Command expanded;
  for (const std::string &pattern : command) {
    std::string argument;
    const std::vector<Piece> pieces = splitAtPlaceholders(pattern).value();
    for (const auto &[text, isPlaceholder] : pieces) {
      if (isPlaceholder && text == kRegistersPlaceholder && file_.format->registersFor != nullptr) {
        values[text] = file_.format->registersFor(readFile(values["source"]).value_or(""));
      }
      argument += isPlaceholder ? values[text] : text;
    }
    if (!argument.empty()) {
      expanded.push_back(std::move(argument));
    }
  }
  return expanded;
}

std::string Toolchain::keyOf(const Command &command) const {
  const Command arguments = expand(command, "work");
  std::string key = fmt::format("\n{}", arguments);
  for (const std::string &argument : arguments) {
    const bool isProgram = &argument == &arguments.front();
    const std::string path = isProgram ? findProgram(argument, "/").value_or("") : argument;
    key += path.starts_with('/') ? identityOf(path) : "";
  }
  return key;
}

Result<std::string> Toolchain::outputOf(const Command &command, const fs::path &work) const {
  const Command arguments = expand(command, work);
  // The file's own limits are meant for its compiler.
  Completion completion = runToEnd(arguments, work, {});
  if (!completion.ending.succeeded()) {
    if (const std::optional<Failure> failure = machineFailure(completion, work)) {
      return fail(failure->message);
    }
    return fail(fmt::format("`{}` failed with {}", withoutFolder(llvm::join(arguments, " "), work),
                            describe(completion, work)));
  }
  return std::move(completion.output);
}

Result<std::string> Toolchain::cachedOutput(const Command &command, std::string_view source) const {
  return cachedText(fmt::format("output {} {}", keyOf(command), source),
                    [&]() -> Result<std::string> {
                      const WorkFolder work = LOCKSTEP_TRY(workOn(source));
                      return outputOf(command, work.path());
                    });
}

std::string Toolchain::describe(const Completion &completion, const fs::path &work) const {
  const llvm::StringRef log = llvm::StringRef(completion.output).trim();
  std::string text = completion.ending.describe();
  if (log.empty() || completion.ending.kind == Ending::Kind::Flooded) {
    return text;
  }
  const llvm::StringRef headline =
      findLine(log, file_.crashes)
          .value_or(findLine(log, kCrashWords).value_or(log.split('\n').first));
  text += ": " + clipped(headline.trim(), kLongestHeadline);
  if (headline != log) {
    // The start of a long log may be all warnings.
    const size_t start = headline.begin() - log.begin();
    const bool isInStart = start + kLongestHeadline < kLongestLog;
    text += "\n" + clipped(log.substr(isInStart ? 0 : start), kLongestLog);
  }
  return withoutFolder(text, work);
}

std::optional<Failure> Toolchain::refusalIn(std::string_view text, const fs::path &work) const {
  const std::optional<llvm::StringRef> line = findLine(text, file_.refusals);
  if (!line) {
    return std::nullopt;
  }
  return Failure{Failure::Kind::Unsupported,
                 withoutFolder(line->trim().take_front(kLongestHeadline), work)};
}

std::optional<Failure> Toolchain::machineFailure(const Completion &completion,
                                                 const fs::path &work) {
  const Ending &ending = completion.ending;
  if (ending.kind == Ending::Kind::NotStarted &&
      llvm::is_contained({EAGAIN, ENOMEM, EMFILE, ENFILE}, ending.number)) {
    return Failure{Failure::Kind::Machine, "a compiler " + ending.describe()};
  }
  std::optional<std::string> lack = lackOfRoom(work, ending.describe() + " " + completion.output);
  return lack ? std::optional(Failure{Failure::Kind::Machine, *std::move(lack)}) : std::nullopt;
}

Failure Toolchain::compileFailure(const Command &command, const Completion &completion,
                                  const fs::path &work) const {
  using enum Ending::Kind;
  const Ending::Kind how = completion.ending.kind;
  if (std::optional<Failure> failure = machineFailure(completion, work)) {
    return *std::move(failure);
  }
  const bool isSpoilt = tellsOfSpoiltOutput(completion.output, work);
  if (std::optional<Failure> refusal = refusalIn(completion.output, work);
      refusal && !isSpoilt && (how == Exited || how == Signalled)) {
    return *std::move(refusal);
  }
  const Command program = expand({command.front()}, work);
  std::string message = fmt::format("{}: {}", fs::path(program.front()).filename().string(),
                                    describe(completion, work));
  if (how == Hung) {
    return {Failure::Kind::CompilerHang, std::move(message)};
  }
  const bool refused =
      how == Exited && completion.ending.number == kStatusOfRefusal && file_.refusals.empty() &&
      !isSpoilt && !findLine(completion.output, file_.crashes) && !tellsOfCrash(completion.output);
  return {refused ? Failure::Kind::Unsupported : Failure::Kind::CompilerCrash, std::move(message)};
}

} // namespace lockstep::oracle

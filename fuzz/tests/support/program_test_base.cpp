#include "fuzz/tests/support/program_test_base.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

void redirect(int descriptor, const fs::path &path) {
  dup2(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600), descriptor);
}

const llvm::json::Value &member(const llvm::json::Value &object, std::string_view key) {
  const llvm::json::Value *value = object.getAsObject()->get(key);
  if (value == nullptr) {
    throw std::runtime_error(fmt::format("no '{}' in the JSON", key));
  }
  return *value;
}

} // namespace

llvm::json::Object parseObject(std::string_view text) {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value || value->getAsObject() == nullptr) {
    llvm::consumeError(value.takeError());
    throw std::runtime_error(fmt::format("not one JSON object: {}", text));
  }
  return std::move(*value->getAsObject());
}

llvm::json::Object Ended::json() const { return parseObject(out); }

int64_t Ended::number(std::string_view key) const {
  return member(json(), key).getAsInteger().value();
}

int64_t Ended::engineNumber(std::string_view engine, std::string_view key) const {
  return member(member(member(json(), "engines"), engine), key).getAsInteger().value();
}

std::vector<ListedFinding> Ended::findings() const {
  const llvm::json::Value whole = json();
  std::vector<ListedFinding> findings;
  for (const llvm::json::Value &each : *member(whole, "findings").getAsArray()) {
    const auto text = [&](const char *key) {
      return member(each, key).getAsString().value().str();
    };
    findings.push_back({text("id"), text("kind"), text("engine"), text("blame"), text("dir"),
                        member(each, "known").getAsBoolean().value(),
                        member(each, "flaky").getAsBoolean().value(),
                        member(each, "instructions").getAsInteger().value(),
                        member(each, "count").getAsInteger().value(), text("title")});
    for (const llvm::json::Value &engine : *member(each, "engines").getAsArray()) {
      findings.back().engines.push_back(engine.getAsString().value().str());
    }
  }
  return findings;
}

std::vector<std::string> Ended::findingIds() const {
  std::vector<std::string> ids;
  for (const ListedFinding &finding : findings()) {
    ids.push_back(finding.id);
  }
  return ids;
}

pid_t ProgramTest::start(const Arguments &arguments, const Launch &launch) {
  const fs::path program = fs::read_symlink("/proc/self/exe").parent_path() / "faulty_lockstep";
  std::vector<const char *> words{program.c_str()};
  for (const std::string &argument : arguments) {
    words.push_back(argument.c_str());
  }
  words.push_back(nullptr);

  const pid_t process = fork();
  if (process == 0) {
    fs::current_path(folder.path());
    redirect(STDOUT_FILENO, streams_ / fmt::format("{}.out", getpid()));
    redirect(STDERR_FILENO, launch.terminal.empty() ? streams_ / fmt::format("{}.err", getpid())
                                                    : fs::path(launch.terminal));
    if (launch.maxFileSize) {
      const rlimit limit{*launch.maxFileSize, *launch.maxFileSize};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    execv(program.c_str(), const_cast<char *const *>(words.data()));
    _exit(127);
  }
  if (process < 0) {
    throw std::runtime_error("cannot fork");
  }
  running_.push_back(process);
  return process;
}

Ended ProgramTest::finish(pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  std::erase(running_, process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          streams_.read(fmt::format("{}.out", process)),
          streams_.read(fmt::format("{}.err", process))};
}

void ProgramTest::TearDown() {
  while (!running_.empty()) {
    kill(running_.back(), SIGKILL);
    finish(running_.back());
  }
}

std::map<std::string, std::string> ProgramTest::filesUnder(const std::string &name) const {
  std::map<std::string, std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder / name, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) {
      files[entry->path().lexically_relative(folder.path())] = folder.read(entry->path());
    }
  }
  return files;
}

std::string caseWith(std::string_view op) {
  return fmt::format(R"(; run: @f(100, 3)
; run: @f(-100, 2)
define i32 @f(i32 %x, i32 %y) {{
entry:
  %a = add i32 %x, 7
  %b = and i32 %y, 15
  %c = {} i32 %a, %b
  %d = or i32 %c, 1
  %e = add i32 %d, %y
  ret i32 %e
}}
)",
                     op);
}

} // namespace lockstep::fuzz

#include "oracle/system/process.h"

#include "oracle/system/process_tree.h"
#include "oracle/system/tool_server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

namespace lockstep::oracle {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckInterval = 100ms;
constexpr auto kFirstPause = 1ms;
constexpr size_t kChunkSize = size_t{64} << 10U;
/// Linux leaves room for this much below any stack, so it can be granted after the start.
constexpr rlim_t kStackSize = rlim_t{120} << 20U;

struct Pipe {
  Descriptor ours;
  Descriptor theirs;
};

Pipe pipeFromChild() {
  std::array ends{-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Unlike a pipe, a socket can be written without the risk of SIGPIPE.
Pipe pipeToChild() {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<std::string> environmentFor(const std::filesystem::path &folder,
                                        std::vector<std::string> own) {
  // Messages are matched in English, and naming the frames of a crash takes LLVM seconds.
  own.insert(own.end(), {"TMPDIR=" + folder.string(), "LC_ALL=C", "LLVM_DISABLE_SYMBOLIZATION=1"});
  std::vector<std::string> variables = own;
  for (char **entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view start = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(own, [&](const std::string &x) { return x.starts_with(start); })) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string &x) { return x.data(); });
  return pointers;
}

void setResourceLimits(pid_t id) {
  const rlimit noCoreFiles{};
  prlimit(id, RLIMIT_CORE, &noCoreFiles, nullptr);
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(std::max(stack.rlim_cur, kStackSize), stack.rlim_max);
  prlimit(id, RLIMIT_STACK, &stack, nullptr);
}

void killTree(pid_t root) {
  kill(root, SIGSTOP);
  for (const pid_t child : childrenOf(root)) {
    killTree(child);
  }
  kill(root, SIGKILL);
}

} // namespace

std::string Ending::describe() const {
  switch (kind) {
  case Kind::Exited:
    return fmt::format("exit status {}", number);
  case Kind::Signalled:
    return sigabbrev_np(number) != nullptr ? fmt::format("SIG{}", sigabbrev_np(number))
                                           : fmt::format("signal {}", number);
  case Kind::Hung:
    return "no end within the time limit";
  case Kind::Flooded:
    return "more output than the limit";
  case Kind::NotStarted:
    return fmt::format("cannot be started ({})", strerrordesc_np(number));
  }
  std::unreachable();
}

std::expected<pid_t, int> spawn(Command command, const std::filesystem::path &folder,
                                std::array<int, 3> streams, std::vector<std::string> variables) {
  if (command.empty()) {
    return std::unexpected(ENOENT);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  std::vector<std::string> environment = environmentFor(folder, std::move(variables));
  pid_t id = 0;
  const int error = posix_spawnp(&id, command.front().c_str(), &actions, nullptr,
                                 pointersTo(command).data(), pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? std::expected<pid_t, int>(id) : std::unexpected(error);
}

Process::Process(const Command &command, const std::filesystem::path &folder, ProcessLimits limits)
    : limits_(limits) {
  Pipe input = pipeToChild();
  Pipe output = pipeFromChild();
  Pipe error = pipeFromChild();
  adopt(spawn(command, folder,
              {input.theirs.number(), output.theirs.number(), error.theirs.number()}));
  inputPipe_ = std::move(input.ours);
  outputPipe_ = std::move(output.ours);
  errorPipe_ = std::move(error.ours);
}

Process::Process(const Command &command, const std::filesystem::path &folder, ProcessLimits limits,
                 ToolServer *server)
    : limits_(limits) {
  Pipe output = pipeFromChild();
  const int stream = output.theirs.number();
  if (const auto copy = server != nullptr ? server->start(command, folder, stream) : std::nullopt) {
    adopt(*copy);
  } else {
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    adopt(spawn(command, folder, {nothing.number(), stream, stream}));
  }
  outputPipe_ = std::move(output.ours);
}

void Process::adopt(std::expected<pid_t, int> started) {
  if (!started) {
    ending_ = {Ending::Kind::NotStarted, started.error()};
    return;
  }
  id_ = *started;
  setResourceLimits(id_);
}

Process::~Process() { stop(Ending::Kind::Hung); }

void Process::send(std::string_view input) { input_ += input; }

void Process::closeInput() {
  inputEnds_ = true;
  if (input_.empty()) {
    inputPipe_ = {};
  }
}

std::optional<std::string> Process::readLine() {
  size_t end = output_.find('\n', outputTaken_);
  while (end == std::string::npos && outputPipe_) {
    output_.erase(0, std::exchange(outputTaken_, 0));
    const size_t searched = output_.size();
    transfer();
    end = output_.find('\n', searched);
  }
  if (outputTaken_ >= output_.size()) {
    return std::nullopt;
  }
  end = std::min(end, output_.size());
  const size_t start = std::exchange(outputTaken_, end + 1);
  return output_.substr(start, end - start);
}

void Process::renewLimits(ProcessLimits limits) {
  limits_ = limits;
  received_ = 0;
  cpuAtStart_.reset();
  blockedSeconds_ = 0;
}

Ending Process::finish() {
  inputPipe_ = {};
  while (outputPipe_ || errorPipe_) {
    transfer();
    output_.clear();
  }
  // A program closes its streams a moment before it ends. Without a pidfd this only sleeps.
  const Descriptor end(ending_ ? -1 : static_cast<int>(syscall(SYS_pidfd_open, id_, 0)));
  for (std::chrono::milliseconds pause = kFirstPause; !ending_;
       pause = std::min(2 * pause, kCheckInterval)) {
    pollfd ended{end.number(), POLLIN};
    poll(&ended, 1, static_cast<int>(pause.count()));
    checkOn(pause);
  }
  return *ending_;
}

void Process::transfer() {
  std::array<pollfd, 3> streams = {{{input_.empty() ? -1 : inputPipe_.number(), POLLOUT},
                                    {outputPipe_.number(), POLLIN},
                                    {errorPipe_.number(), POLLIN}}};
  const auto &[input, output, errors] = streams;
  if (poll(streams.data(), streams.size(), kCheckInterval.count()) == 0) {
    // What it has left running may hold the streams open for ever.
    if (ending_) {
      stop(ending_->kind);
    } else {
      checkOn(kCheckInterval);
    }
    return;
  }
  if (input.revents != 0) {
    writeInput();
  }
  if (output.revents != 0) {
    receive(outputPipe_, output_);
  }
  if (errors.revents != 0) {
    receive(errorPipe_, errors_);
  }
  if (received_ > limits_.outputBytes) {
    stop(Ending::Kind::Flooded);
    ending_ = {Ending::Kind::Flooded};
  }
}

void Process::writeInput() {
  const ssize_t count = ::send(inputPipe_.number(), input_.data() + inputSent_,
                               input_.size() - inputSent_, MSG_NOSIGNAL | MSG_DONTWAIT);
  const bool isBroken = count < 0 && errno != EAGAIN && errno != EINTR;
  inputSent_ += std::max<ssize_t>(count, 0);
  if (inputSent_ == input_.size()) {
    input_.clear();
    inputSent_ = 0;
  }
  if (isBroken || (inputEnds_ && input_.empty())) {
    inputPipe_ = {};
  }
}

void Process::receive(Descriptor &from, std::string &into) {
  std::array<char, kChunkSize> chunk;
  const ssize_t count = read(from.number(), chunk.data(), chunk.size());
  if (count > 0) {
    into.append(chunk.data(), count);
    received_ += count;
  } else if (count == 0 || errno != EINTR) {
    from = {};
  }
}

void Process::checkOn(std::chrono::duration<double> waited) {
  if (int status = 0; waitpid(id_, &status, WNOHANG) != 0) {
    ending_ = WIFSIGNALED(status) ? Ending{Ending::Kind::Signalled, WTERMSIG(status)}
                                  : Ending{Ending::Kind::Exited, WEXITSTATUS(status)};
    return;
  }
  if (waited < kCheckInterval) {
    return;
  }
  // Time spent waiting for a core never counts, so a loaded machine makes no hang.
  const TreeUsage usage = measureTree(id_);
  if (std::exchange(latestCpu_, usage.cpuSeconds) == usage.cpuSeconds && !usage.busy) {
    blockedSeconds_ += waited.count();
  }
  cpuAtStart_ = cpuAtStart_.value_or(usage.cpuSeconds);
  if (std::max(usage.cpuSeconds - *cpuAtStart_, blockedSeconds_) > limits_.cpuSeconds) {
    stop(Ending::Kind::Hung);
  }
}

void Process::stop(Ending::Kind reason) {
  if (!ending_) {
    killTree(id_);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
    ending_ = {reason};
  }
  inputPipe_ = {};
  outputPipe_ = {};
  errorPipe_ = {};
}

Completion runToEnd(const Command &command, const std::filesystem::path &folder,
                    ProcessLimits limits, const LineTaker &takeLine, ToolServer *server) {
  Process process(command, folder, limits, server);
  std::string output;
  while (const std::optional<std::string> line = process.readLine()) {
    if (!takeLine || !takeLine(*line)) {
      output += *line + "\n";
    }
  }
  return {process.finish(), std::move(output)};
}

} // namespace lockstep::oracle

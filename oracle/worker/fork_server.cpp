#include "oracle/worker/fork_server.h"

#include "backend/ir/try.h"
#include "oracle/system/process_tree.h"
#include "oracle/system/wire.h"

#include <fcntl.h>
#include <llvm/Support/Errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>

namespace lockstep::oracle {
namespace {

int waitFor(pid_t process) {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, process, &status, 0);
  return status;
}

void keepOnlyDescriptors(int control, int output) {
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  const int highest = std::max(control, output);
  for (int number = STDERR_FILENO + 1; number < highest; ++number) {
    if (number != control && number != output) {
      close(number);
    }
  }
  closefrom(highest + 1);
}

void settleSignals() {
  // A scheduler sends these to every process of a job, and they must not look like a crash. Unlike
  // an ignored signal, a handled one has its usual effect on the programs that an engine runs.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int /*signal*/) {});
  }
  // A sanitizer's handlers would turn each of these into the same exit status.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGCHLD}) {
    std::signal(signal, SIG_DFL);
  }
  const rlimit noCoreFiles{};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
}

/// Returns the child's wait status. A descendant that has left its group comes to us as an orphan.
int killFamily(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  const int status = waitFor(child);
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    const std::vector<pid_t> orphans = childrenOf(getpid());
    if (orphans.empty()) {
      break;
    }
    for (const pid_t orphan : orphans) {
      kill(orphan, SIGKILL);
      waitFor(orphan);
    }
  }
  return status;
}

[[noreturn]] void serve(const Channel &control, const std::function<void(Channel &)> &body) {
  while (Channel channel = control.receiveChannel()) {
    const pid_t child = fork();
    if (child == 0) {
      close(control.number());
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      // When the machine runs out of memory, a worker is the process to lose.
      std::ofstream("/proc/self/oom_score_adj") << "1000";
      body(channel);
      _exit(0);
    }
    const int reply = child > 0 ? child : -errno;
    channel = {};
    control.send(wire::encode(reply));
    if (child > 0) {
      // The order to reap, or our parent's death.
      control.receive();
      control.send(wire::encode(killFamily(child)));
    }
  }
  _exit(0);
}

} // namespace

Result<std::unique_ptr<ForkServer>> ForkServer::start(int output,
                                                      const std::function<void(Channel &)> &body) {
  auto [ours, theirs] = LOCKSTEP_TRY(Channel::open());
  // Or a child that calls exit would write our buffered output again.
  std::fflush(nullptr);
  const pid_t id = fork();
  if (id < 0) {
    return systemFailure("start a worker");
  }
  if (id == 0) {
    // In a group of its own it survives a kill of ours, for long enough to clean up.
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keepOnlyDescriptors(theirs.number(), output);
    settleSignals();
    serve(theirs, body);
  }
  return std::make_unique<ForkServer>(id, std::move(ours));
}

ForkServer::~ForkServer() {
  control_ = {};
  waitFor(id_);
}

Result<int> ForkServer::receiveNumber() {
  const std::optional<std::string> reply = control_.receive();
  if (!reply) {
    return fail("the process that starts workers was killed");
  }
  return wire::Reader(*reply).next<int>();
}

Result<ForkServer::Child> ForkServer::spawn() {
  auto [ours, theirs] = LOCKSTEP_TRY(Channel::open());
  control_.sendChannel(theirs);
  const int id = LOCKSTEP_TRY(receiveNumber());
  if (id < 0) {
    errno = -id;
    return systemFailure("start a worker");
  }
  return Child{id, std::move(ours)};
}

Result<int> ForkServer::reap() {
  control_.send({});
  return receiveNumber();
}

} // namespace lockstep::oracle

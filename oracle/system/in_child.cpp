#include "oracle/system/in_child.h"

#include "oracle/system/channel.h"

#include <fcntl.h>
#include <llvm/Support/Errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lockstep::oracle {
namespace {

constexpr unsigned kWaitingFactor = 20;

} // namespace

std::optional<std::string> runInChild(const std::function<std::string()> &work,
                                      unsigned cpuSeconds) {
  Result<std::pair<Channel, Channel>> ends = Channel::open();
  const pid_t child = ends ? fork() : -1;
  if (child < 0) {
    return std::nullopt;
  }
  if (child == 0) {
    const rlimit time{cpuSeconds, cpuSeconds};
    const rlimit noCore{};
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &noCore);
    // A lock that another thread held stays held, and waiting for it takes no CPU time.
    alarm(kWaitingFactor * cpuSeconds);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    ends->first = {};
    _exit(ends->second.send(work()) ? 0 : 1);
  }
  ends->second = {};
  std::optional<std::string> reply = ends->first.receive();
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  return reply;
}

} // namespace lockstep::oracle

#include "oracle/system/tool_server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/Errno.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <map>
#include <span>

namespace lockstep::oracle {
namespace {

/// A report tries each release once. Keeping all their tools would count against a worker's memory.
constexpr unsigned kLoadingUse = 2;
constexpr unsigned kMostLoaded = 6;

} // namespace

ToolServer &ToolServer::of(const std::string &program, const std::filesystem::path &library) {
  static std::map<std::string, ToolServer> servers;
  return servers.try_emplace(program, library).first->second;
}

std::optional<pid_t> ToolServer::start(const Command &command, const std::filesystem::path &folder,
                                       int output) {
  static unsigned loaded = 0;
  const bool isWanted = !hitLog_.empty() || (++uses_ >= kLoadingUse && loaded < kMostLoaded);
  if (isWanted && !std::exchange(wasLoaded_, true)) {
    ++loaded;
    load(command.front());
  }
  if (!socket_) {
    return std::nullopt;
  }
  std::string request = fmt::format("/proc/{}/fd/{}", getpid(), output) + '\0';
  request += hitLog_ + '\0' + folder.string() + '\0';
  for (const std::string &argument : std::span(command).subspan(1)) {
    request += argument + '\0';
  }
  const bool sent = send(socket_.number(), request.data(), request.size(), MSG_NOSIGNAL) > 0;
  return sent ? receiveId() : std::nullopt;
}

void ToolServer::load(const std::string &program) {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    // The path is relative because LD_PRELOAD cannot hold a space.
    id_ = spawn({program, "--version"}, library_.parent_path(),
                {theirs.number(), nowhere.number(), nowhere.number()},
                {"LD_PRELOAD=./" + library_.filename().string(), "LD_BIND_NOW=1"})
              .value_or(0);
  }
  if (id_ == 0 || receiveId() != id_) {
    stop();
  }
}

std::optional<pid_t> ToolServer::receiveId() const {
  pid_t id = 0;
  const ssize_t size = llvm::sys::RetryAfterSignal(-1, recv, socket_.number(), &id, sizeof(id), 0);
  return size == sizeof(id) && id > 0 ? std::optional(id) : std::nullopt;
}

void ToolServer::stop() {
  socket_ = {};
  if (const pid_t id = std::exchange(id_, 0); id != 0) {
    kill(id, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, waitpid, id, nullptr, 0);
  }
}

} // namespace lockstep::oracle

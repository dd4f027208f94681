#include "oracle/system/channel.h"

#include "oracle/system/wire.h"

#include <fmt/format.h>
#include <llvm/Support/Errno.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace lockstep::oracle {
namespace {

/// Anything longer is not a message, but what miscompiled code left of one.
constexpr size_t kMaxMessageSize = size_t{1} << 30U;

/// One byte of data, with room for one descriptor beside it.
struct DescriptorMessage {
  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

} // namespace

std::unexpected<Error> systemFailure(std::string_view action) {
  return fail(fmt::format("cannot {}: {}", action, llvm::sys::StrError()));
}

Result<std::pair<Channel, Channel>> Channel::open() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return systemFailure("connect to a worker");
  }
  return std::pair(Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1])));
}

bool Channel::send(std::string_view message) const {
  const std::string framed = wire::encode(message.size()).append(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t sent =
        llvm::sys::RetryAfterSignal(-1, ::send, number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent <= 0) {
      return false;
    }
    rest.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

bool Channel::readExactly(void *target, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = llvm::sys::RetryAfterSignal(
        -1, ::read, number(), static_cast<char *>(target) + done, size - done);
    if (count <= 0) {
      return false;
    }
    done += static_cast<size_t>(count);
  }
  return true;
}

std::optional<std::string> Channel::receive() const {
  size_t size = 0;
  if (!readExactly(&size, sizeof size) || size > kMaxMessageSize) {
    return std::nullopt;
  }
  std::string message(size, '\0');
  if (!readExactly(message.data(), size)) {
    return std::nullopt;
  }
  return message;
}

bool Channel::wait(std::chrono::milliseconds time) const {
  pollfd watched{.fd = number(), .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(time.count())) > 0;
}

bool Channel::sendChannel(const Channel &channel) const {
  DescriptorMessage message;
  cmsghdr *rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  const int sent = channel.number();
  std::memcpy(CMSG_DATA(rights), &sent, sizeof sent);
  return llvm::sys::RetryAfterSignal(-1, sendmsg, number(), &message.header, MSG_NOSIGNAL) == 1;
}

Channel Channel::receiveChannel() const {
  DescriptorMessage message;
  if (llvm::sys::RetryAfterSignal(-1, recvmsg, number(), &message.header, MSG_CMSG_CLOEXEC) != 1) {
    return {};
  }
  int received = -1;
  if (const cmsghdr *rights = CMSG_FIRSTHDR(&message.header)) {
    std::memcpy(&received, CMSG_DATA(rights), sizeof received);
  }
  return Channel(Descriptor(received));
}

} // namespace lockstep::oracle

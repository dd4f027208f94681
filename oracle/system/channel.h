#pragma once

#include "oracle/system/descriptor.h"

#include <lockstep/result.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::oracle {

/// The error for a system call that has just failed.
std::unexpected<Error> systemFailure(std::string_view action);

/// One end of a connection between two processes that carries whole messages.
class Channel {
public:
  static Result<std::pair<Channel, Channel>> open();

  Channel() = default;
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  explicit operator bool() const { return static_cast<bool>(socket_); }
  int number() const { return socket_.number(); }

  /// False if the other end is gone.
  bool send(std::string_view message) const;
  /// Nothing if the other end is gone.
  std::optional<std::string> receive() const;
  /// Whether `receive` has something to report before the time is up.
  bool wait(std::chrono::milliseconds time) const;

  bool sendChannel(const Channel &channel) const;
  /// A closed channel if the other end is gone.
  Channel receiveChannel() const;

private:
  bool readExactly(void *target, size_t size) const;

  Descriptor socket_;
};

} // namespace lockstep::oracle

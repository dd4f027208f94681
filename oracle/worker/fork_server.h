#pragma once

#include "oracle/system/channel.h"

#include <lockstep/result.h>

#include <sys/types.h>

#include <functional>
#include <memory>

namespace lockstep::oracle {

/// A small process that starts one child at a time, and outlives neither it nor us.
///
/// Forking a program that has threads is unsafe, so the server is forked before there are any, and
/// every child is a copy of that one moment. When we die, however suddenly, the server sees its
/// connection close and kills the child with all that the child has started.
class ForkServer {
public:
  struct Child {
    pid_t id = 0;
    Channel channel;
  };

  /// Children run `body`, with `output` as their standard output and error. They keep that
  /// descriptor, and no other of ours.
  static Result<std::unique_ptr<ForkServer>> start(int output,
                                                   const std::function<void(Channel &)> &body);

  ForkServer(pid_t id, Channel control) : id_(id), control_(std::move(control)) {}
  ForkServer(const ForkServer &) = delete;
  ForkServer(ForkServer &&) = delete;
  ForkServer &operator=(const ForkServer &) = delete;
  ForkServer &operator=(ForkServer &&) = delete;
  ~ForkServer();

  Result<Child> spawn();
  /// Kills the child unless it has ended, and gives its wait status.
  Result<int> reap();

private:
  Result<int> receiveNumber();

  pid_t id_;
  Channel control_;
};

} // namespace lockstep::oracle

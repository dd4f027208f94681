#pragma once

#include <sys/types.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <string>
#include <thread>

namespace lockstep::oracle {

/// Waits for what another process will do. The limit only keeps a failing test from hanging.
inline bool eventually(const std::function<bool()> &condition) {
  using namespace std::chrono_literals;
  const auto limit = std::chrono::steady_clock::now() + 120s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) {
      return false;
    }
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

/// A zombie that nobody has collected yet is not alive.
inline bool isAlive(pid_t process) {
  std::ifstream file("/proc/" + std::to_string(process) + "/stat");
  std::string line;
  return std::getline(file, line) && !line.contains(") Z ");
}

} // namespace lockstep::oracle

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

// What the targets share of libFuzzer's conventions.
namespace lockstep::fuzz {

inline std::string_view textOf(const uint8_t *data, size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

inline size_t copyTo(uint8_t *data, std::string_view text) {
  std::ranges::copy(text, data);
  return text.size();
}

/// libFuzzer keeps the input of a process that aborts.
[[noreturn]] inline void reportAndAbort(std::string_view report) {
  std::cerr << report << "\n";
  std::abort();
}

/// libFuzzer's own limit of 4,096 bytes would leave out most programs. A later flag still wins.
inline void allowLongInputs(int *argc, char ***argv) {
  static std::string flag = "-max_len=65536";
  static std::vector<char *> arguments(*argv, *argv + *argc + 1);
  arguments.insert(arguments.begin() + 1, flag.data());
  *argv = arguments.data();
  ++*argc;
}

} // namespace lockstep::fuzz

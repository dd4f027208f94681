#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// What a build of LLVM shows of why it fails on a case.
struct Cause {
  /// Numbers of blocks mean the same only within one build.
  std::string build;
  /// The pass and how it goes wrong, such as "instcombine: poison".
  std::string stage;
  /// The guilty rewrite or the frames of the crash, in words. An id is made of these two.
  std::string site;
  /// Whether the blocks may show that another site is the same cause. They cannot where they are
  /// mostly how a large pass goes about any case.
  bool blocksSuffice = false;
  /// Ascending: the blocks that are peculiar to the case, and those that it reaches and a plain
  /// program does not. A crash that is told by its frames has only the first.
  std::vector<uint32_t> core;
  std::vector<uint32_t> reached;
};

/// A function of the compiler in which to look.
struct Suspect {
  std::string function;
  /// Its file or, if it has no name, the last function before it that has. Empty if not known.
  std::string source;
};

} // namespace lockstep::fuzz

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The maker of the cases that errands give.
inline constexpr std::string_view kEvolution = "evolution";

/// A case that a run has kept: in a file, or else as text.
struct KeptCase {
  std::string path;
  std::string text;
};

/// What to make of a kept case.
struct Errand {
  enum class Kind : uint8_t {
    Replay,      ///< itself, as it is not known what it reaches in this build
    Expressions, ///< each of them alone, to learn which reaches the blocks
    Pieces,      ///< likewise its functions, or what each store needs
    Neighbours   ///< mutants and crossings
  };

  Kind kind = Kind::Replay;
  /// Its place in the batch.
  uint32_t slot = 0;
  /// Comes back as the note of the case.
  std::string note;
  KeptCase parent;
  KeptCase donor;
  /// The rare blocks that the parent reaches.
  std::vector<uint32_t> blocks;
  /// The most functions to make.
  uint32_t functions = 1;
  /// Whether the scouts reach those blocks, so that the engines are not needed.
  bool isForScouts = false;
};

/// What a timed run has learnt, for one batch of cases.
struct Plan {
  /// A generator profile, as text.
  std::string profile;
  /// One for each generator and then one for mutation, or none for the usual ones.
  std::vector<uint32_t> weights;
  /// A case's slot is the remainder of its position by this.
  uint32_t slots = 1;
  std::vector<Errand> errands;
};

/// As steering for a source. Empty steering is an empty plan.
std::string encodePlan(const Plan &plan);
Plan decodePlan(std::string_view steering);

} // namespace lockstep::fuzz

#pragma once

#include <lockstep/result.h>

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// Wherever a member holds several words, they are apart by spaces.
namespace lockstep::oracle {

inline constexpr std::string_view kLlvmTriple = "x86_64-unknown-linux-gnu";

/// What some of LLVM's features for a target ask of its emulator.
struct TargetFeature {
  /// One that ends in `*` stands for all that start so.
  std::string_view names;
  /// Added to the emulator's CPU if it starts with a comma, and else in its place. `{}` is the
  /// feature's name. An emulator that refuses it lacks the feature.
  std::string_view emulatorCpu;
  /// Assembly that an emulator without the feature cannot run.
  std::string_view instruction;
  std::string_view runtimeFlags;
  bool isScalable = false;

  /// Whether nothing says how to run it, so that it is always refused.
  bool isUnknown() const {
    return emulatorCpu.empty() && instruction.empty() && runtimeFlags.empty() && !isScalable;
  }
};

/// A mistake that some releases of an emulator make.
struct EmulatorFault {
  /// Goes on from the emulator's name: "rounds twice in xscvuxdsp".
  std::string_view description;
  /// The body of a C function that runs fixed instructions, and returns whether the fault is there.
  std::string_view probe;
  /// Of the instructions that may go wrong.
  std::string_view mnemonics;
  /// A profile of what must not even be tried, as it would hang.
  std::string_view cannot;
};

/// How the emulator is told the length of scalable vectors.
struct VectorLengths {
  /// For its CPU. `{}` is the length, in units of `bitsPerUnit`.
  std::string_view emulatorCpu;
  uint32_t bitsPerUnit = 1;
  /// 0 if the target has no scalable vectors.
  uint32_t bitsPerVscale = 0;
  uint32_t leastVscale = 1;
};

/// A machine that cases are compiled for.
struct Target {
  std::string_view name;
  std::string_view triple;
  /// As the oldest release has it.
  std::string_view dataLayout;
  /// The release from which the layout also aligns an `i128` to 16, or 0.
  unsigned alignsWideSince = 0;
  uint32_t pointerSize = sizeof(uint64_t);
  std::endian byteOrder = std::endian::little;
  /// LLVM's numbers for the calling conventions that it has besides C's, fastcc and coldcc.
  std::span<const unsigned> conventions;

  std::string_view cpu;
  /// Features and flags for `llc`, which match the runtime's.
  std::string_view features;
  std::string_view llcFlags;
  bool isPositionIndependent = false;
  /// For clang, which builds the runtime.
  std::string_view runtimeFlags;
  std::string_view linker = "ld.lld";
  std::string_view linkerFlags;
  /// C for the top of `freestanding.c`, which says what it must define. Empty for the host.
  std::string_view startStub;

  /// Empty for the host.
  std::string_view emulator;
  std::string_view emulatorPackage = "qemu-user";
  /// Those before the program, with an engine file's placeholders.
  std::string_view emulatorFlags = "-s 128M";
  std::string_view emulatorCpu;
  std::span<const TargetFeature> featureNeeds;
  VectorLengths vectorLengths;
  std::span<const EmulatorFault> faults;

  /// The release from which a half is converted by calls that the runtime answers.
  unsigned halfSince = 0;
  /// A feature without which LLVM does not claim that floats follow IEEE 754, or empty.
  std::string_view exactFloatsNeed;

  bool isHost() const { return emulator.empty(); }
  bool isBigEndian() const { return byteOrder == std::endian::big; }
  /// Whether pointers and byte order are those for which a `.lir` case states its results.
  bool hasHostMemory() const { return pointerSize == sizeof(uint64_t) && !isBigEndian(); }
};

/// The host comes first.
std::span<const Target> allTargets();
/// The error lists the names.
Result<const Target *> findTarget(std::string_view name);

/// A target as one release of LLVM has it.
struct Destination {
  const Target *target = &allTargets().front();
  /// What the code generator uses, whatever a module says.
  std::string dataLayout;
};

Destination destinationOf(const Target &target, unsigned release);

} // namespace lockstep::oracle

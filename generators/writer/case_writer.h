#pragma once

#include "generators/values/candidate.h"
#include "generators/values/domain.h"
#include "generators/values/input_rows.h"
#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <lockstep/module.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::generators {

/// The rarer types and attributes that a whole case may use. An engine that lacks one refuses the
/// module, so many cases do without.
struct Dialect {
  bool oddWidths = false;
  bool wideIntegers = false;
  bool halves = false;
  bool preemptableSymbols = false;
  bool oddLaneCounts = false;
  /// Whether odd widths and `i128` may be the lanes of vectors, which no front end asks for.
  bool oddLaneTypes = false;
  /// Only a profile takes these away.
  bool vectors = true;

  /// With only the integers that C has.
  Dialect withUsualWidths() const;
  /// For a function that has vectors.
  Dialect forVectors() const { return oddLaneTypes ? *this : withUsualWidths(); }
};

inline constexpr uint16_t kOutputAlignment = 16;

/// A function that the case calls.
struct Subject {
  FunctionId function;
  std::vector<Domain> domains;
  std::vector<oracle::Call> anchors;
  uint32_t rows = RowRequest::kDefaultCount;
  bool mayNotEnd = false;
};

/// Collects the functions and globals of one case, and gives each subject its inputs.
class CaseWriter {
public:
  CaseWriter(Random &random, const Profile &profile);

  Random &random() { return random_; }
  const Profile &profile() const { return profile_; }
  const Dialect &dialect() const { return dialect_; }
  Module &module() { return candidate_.subject.module; }

  /// An array with arbitrary contents, so that a stray access shows.
  GlobalId addGlobal(Type element, uint32_t count, uint16_t alignment);
  GlobalId addGlobal(Type element, uint32_t count, uint16_t alignment,
                     llvm::function_ref<Bits()> drawElement);
  /// The global through which functions export values, grown to at least `size` bytes.
  GlobalId outputs(uint32_t size);

  void addSubject(Subject subject) { subjects_.push_back(std::move(subject)); }
  void addCallee(FunctionId function) { candidate_.subject.callees.push_back(function); }
  /// Says that some poison flag rests on a guess. `finish` takes off those that an anchor breaks.
  void noteGuessedFlag() { guessedFlags_ = true; }
  /// Says that the builder refused something, which is a bug in the generator.
  void noteFault(const Error &error) { candidate_.fault = error.message; }

  Candidate finish() &&;

private:
  Random &random_;
  const Profile &profile_;
  Dialect dialect_;
  Candidate candidate_;
  std::vector<Subject> subjects_;
  GlobalId outputs_;
  bool guessedFlags_ = false;
};

} // namespace lockstep::generators

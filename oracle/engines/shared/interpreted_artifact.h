#pragma once

#include "oracle/case/llvm_reader.h"
#include "oracle/engine/call_judge.h"
#include "oracle/reference/refinement.h"

#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// What an optimiser made of a case, run in the reference. That skips the code generator, and
/// shows poison and undefined behaviour that machine code would hide.
class InterpretedArtifact final : public Artifact, public CallJudge {
public:
  using Optimizer = std::function<std::expected<Module, Failure>(const Module &)>;

  /// The optimiser may drop, add and reorder symbols, but not rename those that are exported.
  static std::expected<std::unique_ptr<Artifact>, Failure> create(const Case &subject,
                                                                  const Optimizer &optimize);
  /// `optimized` is what LLVM made of the case and its address table. `leftAlone` says, by
  /// function, which calls are right without being run.
  static std::unique_ptr<Artifact> create(const Case &subject, ReadModule optimized,
                                          std::vector<bool> leftAlone = {});

  CallJudge *callJudge() override { return this; }
  Ruling judge(const Call &call, const Expectation &expected) override;
  std::string text() const override;

  /// Unsupported: there is no machine code, and so no outcome.
  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override;
  const Addresses &addresses() const override { return noAddresses_; }

private:
  InterpretedArtifact(const Case &subject, Module optimized)
      : optimized_(std::move(optimized)), refinement_(subject, optimized_) {}
  InterpretedArtifact(const Case &subject, ReadModule optimized, std::vector<bool> leftAlone)
      : fromLlvm_(std::move(optimized)), leftAlone_(std::move(leftAlone)),
        refinement_(subject, *fromLlvm_->module) {}

  /// One of the two is the optimiser's output.
  Module optimized_;
  std::optional<ReadModule> fromLlvm_;
  std::vector<bool> leftAlone_;
  Refinement refinement_;
  Addresses noAddresses_;
};

} // namespace lockstep::oracle

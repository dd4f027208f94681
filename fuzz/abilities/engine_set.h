#pragma once

#include "oracle/engine/described_compiler.h"
#include "oracle/engines/registry.h"

#include <lockstep/result.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// The engines of a run, made in this process for what they can say. Only workers compile.
class EngineSet {
public:
  static Result<EngineSet> create(const oracle::EngineRegistry &registry,
                                  std::span<const std::string> specs);

  /// One engine with each of the others, both ways round, for calls across engines. All the
  /// possible pairs would cost more and meet the same conventions.
  const std::vector<std::string> &pairs() const { return pairs_; }
  /// Whether any engine is a command-line compiler.
  bool startsCompilers() const;
  /// Of an engine, a pair or the reference.
  oracle::EngineInfo infoOf(const std::string &spec) const;
  /// Null for the reference.
  const oracle::Engine *find(const std::string &spec) const;
  std::vector<oracle::EngineInfo> infos() const;

private:
  bool addPair(const oracle::EngineRegistry &registry, const std::string &caller,
               const std::string &callee);

  std::map<std::string, std::unique_ptr<oracle::Engine>> engines_;
  std::vector<std::string> pairs_;
};

/// Of those of the engines that are not for the host.
Result<std::vector<oracle::Destination>> destinationsOf(const oracle::EngineRegistry &registry,
                                                        std::span<const std::string> specs);

/// Null unless an engine file describes it.
oracle::DescribedCompiler *describedCompilerOf(oracle::Engine &engine);

/// With an error that names the spec.
Result<std::unique_ptr<oracle::Engine>> createEngine(const oracle::EngineRegistry &registry,
                                                     const std::string &spec);

} // namespace lockstep::fuzz
